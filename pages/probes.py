"""Probes: what each site knows, measured against a baseline."""

from ctxviz.ui.balance import offer_balance
from ctxviz.ui.guard import guarded
from ctxviz.ui.probes.controls import probe_controls, probe_sidebar
from ctxviz.ui.probes.running import show_experiment, show_other_work
from ctxviz.ui.state import PageState
from ctxviz.views.probes.view import Probes

state = PageState(Probes)
probe_controls(state, probe_sidebar(state))
job = None
with guarded():
    job = show_experiment(state)
    if state.view.probe in ("wsd", "both") and not state.view.train and not state.view.test:
        offer_balance(state)
show_other_work(state, job)
