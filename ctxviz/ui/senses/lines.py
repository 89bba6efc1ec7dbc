"""The map and the concordance, linked both ways; and the disagreements, as a concordance to settle."""

from collections import defaultdict
from typing import Any, get_args

import pandas as pd
import streamlit as st

from ctxviz.analysis.projection.plane import Method
from ctxviz.figures.map import scatter_figure
from ctxviz.figures.theme import Style, category_styles
from ctxviz.runtime.wording import counted
from ctxviz.ui import text
from ctxviz.ui.components.map import map_chart
from ctxviz.ui.guard import guarded
from ctxviz.ui.result import show
from ctxviz.ui.senses.panel import show_panel, use_data
from ctxviz.ui.senses.sitting import Sitting
from ctxviz.views.senses.agreement import AgreementView
from ctxviz.views.senses.base import label_styles
from ctxviz.views.senses.clusters import cluster_name
from ctxviz.views.senses.exchange import every_use
from ctxviz.views.senses.review import review_order, suspected_rows
from ctxviz.workspace.labels.book import Label

_TITLES = {"clusters": "Clusters", "labels": "My labels", "data": "The data's senses", "pca": "PCA", "umap": "UMAP"}


def show_concordance(sitting: Sitting) -> None:
    own = sitting.book.by(sitting.annotator)
    clusters = [cluster_name(number) for number in sitting.study.clusters(sitting.view.k)]
    order = review_order(sitting.study, sitting.book, sitting.annotator)
    suggestions = order["suggestion"].dropna().to_dict()
    turns = {row: turn for turn, row in enumerate(order.index)}
    suspected = suspected_rows(sitting.study, sitting.book, sitting.annotator)
    lines = _lines(sitting, sitting.uses, own)
    for row, line in enumerate(lines):
        line["cluster"] = clusters[row]
        line["suggestion"] = None if line["label"] else suggestions.get(row)
        line["suspected"] = row in suspected
        line["turn"] = turns.get(row, len(turns))
    left, right = st.columns([3, 7], gap="small")
    with right:
        spotlight = st.session_state.get(sitting.kept("spotlight"))
        shown = {"uses": lines, "final": False, "spotlight": spotlight and spotlight._asdict()}
        chosen = show_panel(sitting, "concordance", shown)
    with left, guarded():  # last, so that the lines need not wait for UMAP
        _show_map(sitting, clusters, [line["label"] for line in lines], chosen)


def forget_spotlight(sitting: Sitting) -> None:
    """Or the concordance would open next time with those lines chosen, ready for a stray key."""
    st.session_state.pop(sitting.kept("spotlight"), None)


def _show_map(sitting: Sitting, clusters: list[str], labels: list[str | None], chosen: list[str]) -> None:
    uses, state = sitting.uses, sitting.state
    colourings: dict[str, tuple[list[Any], dict[str, Style]]] = {
        "clusters": (clusters, category_styles(map(cluster_name, range(len(set(clusters)))))),
        "labels": (labels, label_styles(sitting.book)),
    }
    if sitting.data.has_senses:
        colourings["data"] = (list(uses["sense"]), sitting.view.sense_styles(sitting.data))
    state.keep_within("colour", colourings)
    if any(labels) and not state.has_chosen("colour"):
        state.assume(colour="labels")
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        shared: dict[str, Any] = {"format_func": _TITLES.__getitem__, "label_visibility": "collapsed"}
        st.selectbox("Colour by", list(colourings), **shared, **state.bind("colour"))
        st.selectbox("Layout", get_args(Method), width=95, **shared, **state.bind("method"))
    groups, styles = colourings[state.view.colour]

    def on_map(event: Any) -> None:
        if event.clicked is not None:
            sitting.point_at(uses[uses["id"] == event.clicked])
        elif event.lassoed:
            sitting.point_at(uses[uses["id"].isin(event.selected)], "Lasso" if event.selected else "")

    selected = list(uses.loc[uses["use_key"].isin(chosen), "id"])
    figure = scatter_figure(
        sitting.data, sitting.study.plane(state.view.method, state.view.seed), groups, styles, height=440
    )
    map_chart(figure, key="senses-map", selected=selected, on_change=on_map)
    text.notes(["A point is a use. Draw round some, or click one, to choose their lines."])


def _lines(sitting: Sitting, uses: pd.DataFrame, labels: dict[str, Label]) -> list[dict[str, Any]]:
    book, lines = sitting.book, []
    remarks = defaultdict(list)
    for (key, annotator), comment in book.comments.items():
        if annotator != sitting.annotator:
            remarks[key].append(f"{annotator}: “{comment}”")
    for use in uses.filter(["use_key", "sentence", "start", "end", "sense"]).to_dict("records"):
        key = use["use_key"]
        given = [*book.opinions.get(key, {}).values(), *([book.finals[key]] if key in book.finals else [])]
        lines.append(
            use_data(use)
            | {
                "label": labels[key].name if key in labels else None,
                "imported": use["sense"] if isinstance(use.get("sense"), str) else None,
                "opinions": [{"whose": _whose(one), "name": one.name} for one in given if one != labels.get(key)],
                "starred": key in book.stars,
                "comment": book.comments.get((key, sitting.annotator), ""),
                "remarks": remarks[key],
            }
        )
    return lines


def _whose(label: Label) -> str:
    return f"{label.annotator} ({label.mode})" if label.mode != "single" else label.annotator


def show_agreement(sitting: Sitting) -> None:
    book = sitting.book
    with guarded():
        show(sitting.part(AgreementView))
    if not book.disputed:
        return
    uses = every_use(sitting.view.data, [sitting.word], sitting.view.language)
    uses = uses[uses["use_key"].isin(book.disputed)]
    left = (~uses["use_key"].isin(book.finals)).sum()
    if len(uses):
        standing = f"{left:,} to settle" if left else "all settled"
        text.heading(f"{counted(len(uses), 'disagreement')}, {standing}")
        show_panel(sitting, "final", {"uses": _lines(sitting, uses, book.finals), "final": True})
