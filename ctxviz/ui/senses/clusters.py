"""The Clusters step: the cards of a word's clusters and their parts, and how they compare with the data's senses."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ctxviz.analysis.senses.space_files import find_space
from ctxviz.data.wordnet import find_wordnet
from ctxviz.models.sites import Site
from ctxviz.runtime.spreadsheet import csv_bytes
from ctxviz.runtime.wording import counted
from ctxviz.ui import assets, text
from ctxviz.ui.growing import partial_line, so_far
from ctxviz.ui.guard import guarded
from ctxviz.ui.pickers import site_name
from ctxviz.ui.result import show
from ctxviz.ui.senses.cards import show_card, show_set_apart
from ctxviz.ui.senses.session import AnnotationSession
from ctxviz.views.senses.cluster_agreement import BestSiteView, ContingencyView
from ctxviz.views.senses.clusters import ClustersView, all_labelled, clusters_summary, less_sure_note

MOST_CLUSTERS = 20
_AUTOMATIC = "Automatic"


def show_clusters(session: AnnotationSession) -> None:
    assets.add_styles("labelling/cards.css")
    with st.container(horizontal=True, vertical_alignment="center"):
        summary = st.container(horizontal=True, vertical_alignment="center")
        _cluster_options(session)
    with so_far(session.view) as view:
        _show_cards(session.so_far(view), summary)


def _show_cards(session: AnnotationSession, summary: DeltaGenerator) -> None:
    view, analysis = session.view, session.analysis
    tree, wordnet = analysis.tree(view.k), None if session.is_partial else find_wordnet()
    with summary:
        _show_summary(session)
    text.notes(less_sure_note(analysis))

    if wordnet and not analysis.wordnet_senses(wordnet):
        wordnet = None
    # WordNet's examples go through the model first, and the cards need not wait for that.
    wordnet_lists: list[Callable[[], None]] = []
    for coarse, numbered in enumerate(analysis.cards(view.k)):
        is_open = bool(numbered.parts) and (tree.one_sense or coarse + 1 in view.opened)
        wordnet_lists.append(show_card(session, numbered, wordnet, is_open=None if tree.one_sense else is_open))
        if is_open:
            with st.container(key=f"senses-parts-{coarse}", gap="small"):
                if tree.one_sense:
                    text.notes(["Kinds of use. They differ in topic or wording, probably not in sense."])
                parts = analysis.cards(view.k, within=coarse)
                wordnet_lists += [show_card(session, part, None if tree.one_sense else wordnet) for part in parts]
    if tree.outliers.any():
        show_set_apart(session, np.flatnonzero(tree.outliers))
    if session.is_partial:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        text.notes([*_how_to_read(session), *analysis.notices])
        _download(session.view_as(ClustersView))
    with guarded():
        for show_list in wordnet_lists:
            show_list()
    if session.data.has_senses and session.uses["sense"].nunique() > 1:
        with guarded():
            _show_comparison(session)


def _show_summary(session: AnnotationSession) -> None:
    if session.is_partial:
        partial_line()
    elif session.uses["use_key"].isin(session.snapshot.by(session.annotator)).all():
        text.summary(all_labelled(session.data, filtered=bool(session.view.selection.filters)))
        st.button("Check the doubtful ones", type="primary", on_click=partial(session.state.set, step="review"))
    else:
        text.summary(clusters_summary(session.analysis, session.view.k))


def _how_to_read(session: AnnotationSession) -> list[str]:
    notes = [
        "A card's title is the model's suggestion; its field has the label that most of its uses have, if any.",
        "Accept a cluster to make it a sense; two of one name become one sense.",
        "Collocates are far commoner around these uses than elsewhere.",
        "Substitutes are what the model offers in the word's place."
        if session.view.info.can_mask
        else "This model suggests no substitutes.",
    ]
    if session.analysis.contexts.is_english and not find_wordnet():
        notes.append("Get WordNet on the Data page to have its senses ranked for each cluster.")
    return [*notes, *filter(None, [session.analysis.space_credit])]


def _download(view: ClustersView) -> None:
    st.download_button(
        "CSV",
        lambda: csv_bytes(view.run().table),
        "clusters.csv",
        key="csv-senses-clusters",
        icon=":material/download:",
        type="tertiary",
        on_click="ignore",
    )


def _cluster_options(session: AnnotationSession) -> None:
    state, view = session.state, session.view
    st.selectbox(
        "Number of clusters",
        sorted({*range(min(MOST_CLUSTERS, len(session.data)) + 1), view.k}),
        format_func=lambda k: counted(k, "cluster") if k else "Clusters: auto",
        label_visibility="collapsed",
        width=135,
        **state.bind("k"),
    )
    automatic = "Sense space" if find_space(view.info, view.pooling) else "Late layers"
    st.selectbox(
        "Site",
        [_AUTOMATIC, *view.info.sites],
        format_func=lambda site: automatic if site == _AUTOMATIC else site_name(site),
        label_visibility="collapsed",
        width=185,
        **state.bind(
            "site", show=lambda site: site or _AUTOMATIC, read=lambda site: None if site == _AUTOMATIC else site
        ),
    )


def _show_comparison(session: AnnotationSession) -> None:
    st.space("small")
    show(session.view_as(ContingencyView))
    if st.toggle("Which site agrees best?", **session.state.bind("best_site")):
        table = show(session.view_as(BestSiteView)).table
        best = table.loc[table["ari"].idxmax()]
        site = Site(int(best["layer"]), best["sublayer"])
        st.button(f"Cluster at {site_name(site).lower()}", on_click=partial(session.state.set, site=site))
