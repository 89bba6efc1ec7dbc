"""`PageState`, on a script that can play any page."""

from streamlit.testing.v1 import AppTest

TYPED = ("My own [[play]].",)


def script():
    import streamlit as st

    from ctxviz.ui.state import PageState, write_link
    from ctxviz.views.registry import view_classes

    state = PageState(view_classes()[st.session_state["page"]])
    if st.session_state["page"] != "curves":  # as the word picker does on a page for one word
        state.assume(word=state.view.word[:1] or ("play",))
    if changes := st.session_state["changes"]:
        state.set(**changes)
    st.session_state["view"] = state.view
    write_link()


class Visit:
    def __init__(self):
        self.app = AppTest.from_function(script, default_timeout=120)

    def __call__(self, page, link=None, **changes):
        self.app.query_params.clear()
        self.app.query_params.update(link or {})
        self.app.session_state["page"], self.app.session_state["changes"] = page, changes
        assert not self.app.run().exception
        return self.app.session_state["view"]


def test_typed_sentences_come_back_with_their_word_and_data():
    visit = Visit()
    visit("neighbours", sentence=TYPED)
    visit("map", sentence=TYPED, pin=("7",))
    visit("curves", word=("play", "bank"))
    assert visit("neighbours").sentence == TYPED, "a word was only added"

    assert visit("map", word=("bank",)).sentence == ()
    visit("map", sentence=("A [[bank]].",))
    assert visit("neighbours").sentence == ()
    assert visit("neighbours", word=("play",)).sentence == TYPED
    assert (visit("map").sentence, visit("map").pin) == (TYPED, ("7",))

    visit("curves", data="other")
    assert visit("map").pin == ()
    visit("curves", data="starter")
    assert visit("map").sentence == TYPED
    assert visit("map", word=("bank",)).sentence == ("A [[bank]].",)


def test_a_sentence_that_brings_its_own_word_leaves_the_old_words_sentences():
    visit = Visit()
    visit("neighbours", sentence=TYPED)
    visit("neighbours", sentence=("A [[bank]].",), word=("bank",))
    assert visit("neighbours").sentence == ("A [[bank]].",)
    assert visit("neighbours", word=("play",)).sentence == TYPED


def test_a_links_sentences_stay_when_it_names_no_word_and_filters_go_with_the_word():
    visit = Visit()
    assert visit("map", link={"sentence": TYPED[0], "without_form": "plays"}).sentence == TYPED
    assert (visit("map").sentence, visit("map").without_form) == (TYPED, ("plays",))
    visit("map", word=("bank",))
    assert visit("map").without_form == ()


def test_the_link_holds_a_choice_while_the_page_still_works_on_it():
    def slow_page():
        import streamlit as st

        from ctxviz.runtime.progress import task
        from ctxviz.ui.guard import guarded
        from ctxviz.ui.state import PageState
        from ctxviz.views.curves.view import CurvesView

        with guarded():
            PageState(CurvesView).set(show="patching")
            with task("Patching"):
                st.session_state["meanwhile"] = st.query_params.to_dict()

    page = AppTest.from_function(slow_page, default_timeout=120)
    page.query_params.update(word="bank", show="heads")
    meanwhile = page.run().session_state["meanwhile"]
    assert (meanwhile["word"], meanwhile["show"]) == ("bank", "patching")
