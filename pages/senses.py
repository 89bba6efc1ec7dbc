"""Senses: check clusters, label uses, and compare annotators."""

import streamlit as st

from ctxviz.models.sites import find_site
from ctxviz.ui import pickers, text
from ctxviz.ui.senses import blind, clusters, concordance, files, header, inventory, panel, review, tags
from ctxviz.ui.senses.session import AnnotationSession, stay_on_last_word
from ctxviz.ui.state import PageState
from ctxviz.views.senses.page_options import SensesPageOptions

STEPS = {
    "clusters": clusters.show_clusters,
    "concordance": concordance.show_concordance,
    "review": review.show_review,
    "inventory": inventory.show_inventory,
    "tags": tags.show_tags,
    "agreement": concordance.show_agreement,
    "files": files.show_files,
}

panel.receive_leftovers()
state = PageState(SensesPageOptions)
stay_on_last_word(state)
with pickers.sidebar(state):
    st.number_input("Uses in the blind sample", min_value=0, step=10, help="0 for all.", **state.bind("sample"))
state.check("site", lambda site: site and find_site(site, state.view.info.sites))
header.settle_annotator(state)

session = AnnotationSession(state)
step = "blind" if state.view.blind else state.view.step
header.show_header(session)
with st.container():
    if not session.annotator:
        text.notice("To start labelling, type your name at the top right. Each label records who gave it.")
    elif step != "blind" and not session.snapshot.labels:
        files.offer_earlier_work(session)
if step != "concordance":
    concordance.forget_line_request(session)
with st.container(key=f"senses-step-{step}", gap="small"):
    if step != "blind":
        STEPS[step](session)
    elif session.annotator:
        blind.show_blind(session)
