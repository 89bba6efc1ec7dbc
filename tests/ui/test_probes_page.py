"""The parts of the Probes page that need the server or the workspace changed, run without a browser."""

import threading
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

import ctxviz
from ctxviz.runtime import access, jobs
from ctxviz.runtime.progress import task
from ctxviz.ui.probes import running
from ctxviz.ui.probes.prepared import prepared
from ctxviz.views.probes.senses import SenseProbe
from ctxviz.views.probes.view import Probes
from ctxviz.views.sources import import_source
from tests.support import ROOT, shared

pytestmark = pytest.mark.usefixtures("home")


def test_an_experiment_is_prepared_once_until_its_data_changes(tmp_path):
    uses, path = ctxviz.read("starter", word="bank").uses.drop(columns="use_key"), tmp_path / "bank.csv"
    uses.to_csv(path, index=False)
    view = Probes(model=str(shared("elmo")), data=import_source(str(path)))
    first, redrawn = prepared(view), prepared(replace(view, sublayer=("backward",)))
    assert redrawn.data is first.data
    drawn = [{trace.name for trace in experiment.result().figure.data} for experiment in (first, redrawn)]
    assert "forward" in drawn[0] - drawn[1] and "backward" in drawn[1]

    uses[1:].to_csv(path, index=False)
    assert import_source(str(path)) == view.data
    assert prepared(view).size == first.size - 1


def test_a_box_whose_usual_choice_is_worded_anew_is_a_new_box():
    def script():
        import streamlit as st

        from ctxviz.ui.probes.pick import pick
        from ctxviz.ui.state import PageState
        from ctxviz.views.probes.view import Probes

        pick(PageState(Probes), "test", "Score on", {"": st.session_state.get("usual", "Five folds")})

    page = AppTest.from_function(script, default_timeout=120).run()
    before = page.selectbox[0].id
    page.session_state["usual"] = "Held-out examples"
    assert page.run().selectbox[0].id != before


def test_on_a_shared_server_cancelling_anothers_job_comes_with_a_warning(monkeypatch):
    def until_cancelled(experiment):
        with task("Measuring") as advance:
            while not threading.Event().wait(0.02):
                advance(0)

    def visit():
        page = AppTest.from_file(str(ROOT / "pages" / "probes.py"), default_timeout=120)
        page.query_params.update(model=str(shared("elmo")), word="bank")
        return page.run()

    def cancel_button(page):
        return next(button for button in page.button if button.label.startswith("Cancel"))

    monkeypatch.setattr(access, "shared_server", lambda: True)
    monkeypatch.setenv("CTXVIZ_MODELS", str(shared("elmo")))
    monkeypatch.setattr(SenseProbe, "measure", until_cancelled)
    monkeypatch.setattr(running, "_QUICK", 0)
    starter, other = visit(), visit()
    (job,) = jobs.active()
    try:
        assert [cancel_button(page).label for page in (starter, other)] == ["Cancel", "Cancel it all the same"]
        cancel_button(other).click().run()
        assert job.wait(60) and job.status == "cancelled"
    finally:
        job.cancel()


@pytest.mark.parametrize("whole", [{"probe": "task"}, {"probe": "mix", "train": "starter"}])
def test_taking_a_whole_source_offers_no_words_and_leaves_other_pages_their_sample(whole):
    def script():
        import streamlit as st

        from ctxviz.ui.probes.controls import probe_sidebar
        from ctxviz.ui.state import PageState, write_link
        from ctxviz.views.map import MapView
        from ctxviz.views.probes.view import Probes

        if st.session_state.get("on the map"):
            st.session_state["limit"] = PageState(MapView).view.limit
        else:
            probe_sidebar(PageState(Probes))
        write_link()

    def limit_on_the_map(page):
        page.query_params.clear()
        page.session_state["on the map"] = True
        return page.run().session_state["limit"]

    first, reloaded = (AppTest.from_function(script, default_timeout=120) for _ in range(2))
    first.query_params.update(whole, limit="40")
    reloaded.query_params.update(first.run().query_params)
    assert not reloaded.run().exception and not reloaded.multiselect
    assert reloaded.session_state["link"]["limit"] == ["0"]
    assert (limit_on_the_map(first), limit_on_the_map(reloaded)) == (40, 500)
