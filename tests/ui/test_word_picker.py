import pytest
from streamlit.testing.v1 import AppTest

from ctxviz.views.sources import import_source

pytestmark = pytest.mark.usefixtures("home")


def picker():
    import streamlit as st

    from ctxviz.ui.state import PageState
    from ctxviz.ui.word_picker import word_picker
    from ctxviz.views.uses import UsesView

    state = PageState(UsesView)
    word_picker(state)
    st.session_state["left out"] = state.view.without_form
    st.session_state["uses"] = len(state.view.uses())


def test_a_word_with_hundreds_of_forms_has_switches_for_the_commonest_and_those_left_out(tmp_path):
    forms = [f"name{number}" for number in range(300)] + ["name7", "name7"]
    lines = [f"person,We met [[{form}]] on day {day}." for day, form in enumerate(forms)]
    (tmp_path / "people.csv").write_text("\n".join(["word,sentence", *lines]))
    page = AppTest.from_function(picker, default_timeout=120)
    page.query_params.update(data=import_source(str(tmp_path / "people.csv")), word="person", without_form="name99")
    (switches,) = page.run().pills
    assert switches.label == "The commonest of 300 forms"
    assert len(switches.options) == 31 and len(switches.value) == 30

    switches.unselect("name7").run()
    assert set(page.session_state["left out"]) == {"name7", "name99"}
    assert page.session_state["uses"] == 298
