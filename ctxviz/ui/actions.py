"""The buttons above every view: Export, and the one that adds it to a talk."""

import streamlit as st

from ctxviz.figures.export.sheet import SheetOptions, Size
from ctxviz.ui import present, text
from ctxviz.ui.copy_as import show_copy_as
from ctxviz.ui.guard import guarded
from ctxviz.ui.talk import in_browser
from ctxviz.ui.talk.current import choose, current_or_new, current_talk, shortened
from ctxviz.views.base import Result, View
from ctxviz.views.talk.exports import export, slides_of
from ctxviz.views.talk.recipe import entries_of, with_model_in_title
from ctxviz.workspace import talks
from ctxviz.workspace.talks import Talk

_SIZES: dict[Size, str] = {"slide": "Slide", "column": "Paper column", "page": "Page width"}
_PICTURES = {"SVG": ".svg", "PDF": ".pdf", "PNG": ".png", "HTML": ".html"}
_TABLES = {"CSV": ".csv", "LaTeX": ".tex", "Markdown": ".md"}


def show_actions(view: View, result: Result, *, key: str) -> None:
    if not present.presenting():
        with st.container(width="content"):
            _actions(view, result, key)


@st.fragment
def _actions(view: View, result: Result, key: str) -> None:
    """A fragment, so that neither opening the menu nor a click in it runs the page again."""
    with st.container(horizontal=True, vertical_alignment="center", width="content", key=f"actions-{key}"):
        menu = st.popover("Export", type="tertiary", icon=":material/download:", key=f"export-{key}", on_change="rerun")
        # A click goes to the talk that the button named when it was drawn.
        named, talk = st.session_state.get(f"add-{key}-talk"), current_talk()
        st.session_state[f"add-{key}-talk"] = talk
        label = text.label(f"Add to “{shortened(talk.title)}”") if talk else "Add to a new talk"
        added = st.button(label, type="tertiary", icon=":material/co_present:", key=f"add-{key}")
    if news := st.session_state.pop("talk-news", None):
        st.toast(news, icon=":material/co_present:")
    if menu.open:
        with menu, st.container(width=340):
            _export_menu(view, result, key)
    if added:
        with guarded():
            _add_to_talk(view, result, named)


def _export_menu(view: View, result: Result, key: str) -> None:
    look = _look_controls(key)
    moves = result.figure is not None and (bool(result.figure.frames) or not _is_complete(result))
    chosen = None
    for formats in (_PICTURES | ({"GIF": ".gif"} if moves else {}), _TABLES):
        with st.container(horizontal=True, gap="xsmall"):
            for name, ending in formats.items():
                if st.button(name, key=f"export-{key}{ending}", width="stretch"):
                    chosen = ending
    show_copy_as(view, result, key)
    if chosen:
        with guarded():
            name = in_browser.file_name(result.title, chosen)
            if chosen in (".svg", ".png"):
                in_browser.save_drawn(name, slides_of(result, look.size)[0], look)
            else:
                in_browser.save(name, export(_whole(view, result), chosen, look))


def _look_controls(key: str) -> SheetOptions:
    """Size, title and caption of an export. They last for the session, since a paper's figures share them."""
    last: SheetOptions = st.session_state.get("export-look", SheetOptions())
    size = st.segmented_control(
        "Size",
        _SIZES,
        default=last.size,
        format_func=_SIZES.__getitem__,
        required=True,
        label_visibility="collapsed",
        width="stretch",
        key=f"export-{key}-size",
    )
    with st.container(horizontal=True):
        title = st.checkbox("Title", last.title if size == last.size else size == "slide", key=f"export-{key}-{size}")
        caption = st.checkbox("Caption", last.caption, help="Model, data, site and seed.", key=f"export-{key}-caption")
    look = st.session_state["export-look"] = SheetOptions(size=size, title=title, caption=caption)
    return look


def _add_to_talk(view: View, result: Result, named: Talk | None) -> None:
    entries = entries_of(view, _whole(view, result))
    talk = named or current_or_new()
    others = talks.entries(talk.id)
    entries = [entry._replace(slide=with_model_in_title(entry.slide, view, others)) for entry in entries]
    count, added = talks.add_once(talk.id, entries)
    choose(talk.id)
    slides = f"slide {count}" if len(entries) == 1 else f"slides {count - 1} and {count}"
    news = text.label(f"{'Added to' if added else 'Already in'} “{talk.title}” as {slides}.")
    if not named:  # the page's other buttons must now name the new talk too
        st.session_state["talk-news"] = news
        st.rerun()
    st.toast(news, icon=":material/co_present:")


def _is_complete(result: Result) -> bool:
    """False for a map that is shown before all its layers are computed."""
    return getattr(result, "complete", True)


def _whole(view: View, result: Result) -> Result:
    return result if _is_complete(result) else view.run()
