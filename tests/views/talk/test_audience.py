import pytest

from ctxviz.figures.export.sheet import SheetOptions, sheet_html
from ctxviz.figures.export.slide import Slide
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.codec import from_json
from ctxviz.views.data_view import DataView
from ctxviz.views.talk.audience import audience_slide
from ctxviz.views.talk.recipe import entries_of
from ctxviz.workspace.talks import TalkSlide
from tests.support import SMALL_MODEL

PREPARED = ["The new [[play]] opens tonight.", "What a [[play]] by the catcher!"]


def talk(**options):
    """A text slide, then a view of "play"."""
    view = from_json({"model": SMALL_MODEL, "word": ["play"], **options})
    return [TalkSlide(Slide(kind="text", title="Words", notes="Ask the room")), entries_of(view, view.run())[-1]]


def asked(entries, index, *inputs):
    return audience_slide(entries, index, inputs, DataView(model=SMALL_MODEL))


def test_sentences_take_the_prepared_ones_places_in_turn():
    entries = talk(kind="compare", sentence=PREPARED)

    def sentences(*inputs):
        return [(line.target, str(line)) for line in asked(entries, 1, *inputs).picture.sentences]

    assert sentences("She played Ophelia.") == [
        ("played", "She played Ophelia."),
        ("play", "The new play opens tonight."),
    ]
    assert sentences("Fair play!", "Kids [[play]] a play.") == [("play", "Kids play a play."), ("play", "Fair play!")]
    assert [target.lower() for target, _ in sentences("We fished from the bank.")] == ["bank", "bank"]
    assert [target for target, _ in sentences("A [[zebra]] ran.", "A [[zebra]] crossing.")] == ["zebra", "zebra"]
    assert [target for target, _ in sentences("A [[zebra]] ran.", "Zebras cross here.")] == ["Zebras", "zebra"]
    assert [target for target, _ in sentences("An [[attic]] room.")] == ["attic", "attic"]  # the data has it once


@pytest.mark.parametrize("kind", ["neighbours", "curves"])
def test_a_word_that_the_data_lacks_is_not_given_another_words_sense(kind):
    with pytest.raises(CtxvizError, match="no use of “zebra”"):
        asked(talk(kind=kind), 1, "The [[zebra]] ate the hay.")


def test_the_static_table_takes_any_word():
    entries = talk(kind="neighbours", show="static", sentence=PREPARED)
    shown = sheet_html(asked(entries, 1, "zebra", "bank"), SheetOptions(), "")
    assert ">zebra<" in shown and ">bank<" in shown


def test_a_title_names_its_model_in_a_talk_of_several():
    entries = talk(kind="neighbours")
    other = TalkSlide(Slide(), {"view": {"kind": "map", "model": "my-elmo"}})
    assert asked(entries, 1, "bank").title == "Nearest neighbours"
    assert asked([*entries, other], 1, "bank").title == f"Nearest neighbours ({DataView(model=SMALL_MODEL).info.name})"


def test_a_word_recomputes_the_slides_own_figure():
    entries = talk(kind="curves", show="summary", without_form=["plays"])
    slide = asked(entries, 1, "bank")
    assert slide.title == entries[1].slide.title
    assert "“bank”" in slide.picture.caption and "plays" not in slide.picture.caption
    assert slide.picture.table != entries[1].slide.picture.table


@pytest.mark.parametrize("index", [0, 1])
def test_a_slide_that_takes_no_sentence_shows_its_neighbours(index):
    slide = asked(talk(kind="curves"), index, "<b>They</b> play the cello.")
    assert slide.title == "Nearest neighbours"
    assert '&lt;b&gt;They&lt;/b&gt; <u class="cv-target">play</u> the cello.' in sheet_html(slide, SheetOptions(), "")


def test_a_talk_without_figures_takes_a_word_and_keeps_the_notes():
    slide = asked(talk(kind="curves")[:1], 0, "bank")
    assert "“bank”" in slide.picture.caption
    assert slide.notes == "Ask the room"


@pytest.mark.parametrize(("text", "message"), [("bankk", "bank"), ("Nothing here is known.", r"\[\[like this\]\]")])
def test_what_cannot_be_shown_is_refused_with_a_remedy(text, message):
    with pytest.raises(CtxvizError, match=message):
        asked(talk(kind="curves"), 1, text)
