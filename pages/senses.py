"""Senses: check clusters, label uses, and compare annotators."""

import streamlit as st

from ctxviz.models.sites import find_site
from ctxviz.ui import pickers, text
from ctxviz.ui.senses import cards, files, header, inventory, lines, panel, review
from ctxviz.ui.senses.sitting import Sitting
from ctxviz.ui.state import PageState
from ctxviz.views.senses.workbench import Workbench

STEPS = {
    "clusters": cards.show_clusters,
    "concordance": lines.show_concordance,
    "review": review.show_review,
    "inventory": inventory.show_inventory,
    "agreement": lines.show_agreement,
    "files": files.show_files,
}

panel.receive_leftovers()
# A site that was scrubbed to on the map is rarely one to cluster at.
state = PageState(Workbench, unshared={"site"})
with pickers.sidebar(state):
    st.number_input("Uses in the blind sample", min_value=0, step=10, help="0 for all.", **state.bind("sample"))
state.check("site", lambda site: site and find_site(site, state.view.info.sites))
header.settle_annotator(state)

sitting = Sitting(state)
step = "blind" if state.view.blind else state.view.step
header.show_header(sitting)
with st.container():
    if not sitting.annotator:
        text.notice("To start labelling, type your name at the top right. Each label records who gave it.")
    elif step != "blind" and not sitting.book.labels:
        files.offer_earlier_work(sitting)
if step != "concordance":
    lines.forget_spotlight(sitting)
with st.container(key=f"senses-step-{step}", gap="small"):
    if step != "blind":
        STEPS[step](sitting)
    elif sitting.annotator:
        review.show_blind(sitting)
