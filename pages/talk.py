"""Talk: the slides gathered from the other pages, the files to give them with, and the stage."""

from ctxviz.ui import present, text
from ctxviz.ui.talk import library, slides, stage, toolbar
from ctxviz.views.talk.missing_models import undrawn_slides
from ctxviz.workspace import talks

if present.presenting():
    stage.show_stage()
else:
    talk = library.pick_talk()
    entries = talks.entries(talk.id) if talk else []
    if talk and entries:
        toolbar.show_toolbar(talk, entries)
    else:
        library.show_empty(talk)
    for message in undrawn_slides(entries):
        text.notice(message)
    slides.show_slides(talk, entries)
