"""Talk: the slides gathered from the other pages, and the files to give them with."""

from ctxviz.ui.talk import library, slides, toolbar
from ctxviz.workspace import talks

talk = library.pick_talk()
entries = talks.entries(talk.id) if talk else []
if talk and entries:
    toolbar.show_toolbar(talk, entries)
else:
    library.show_empty(talk)
slides.show_slides(entries)
