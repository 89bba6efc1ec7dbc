"""The controls that every page shares. Data, word and model are picked in the sidebar and nowhere else."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ctxviz.data.names import STARTER
from ctxviz.models.base import Precision
from ctxviz.models.info import known_models
from ctxviz.models.locate import hub_id
from ctxviz.models.sites import DEFAULT_MODEL, Site, default_site, default_sublayers, find_site, sublayers_of
from ctxviz.runtime import access
from ctxviz.runtime.errors import CtxvizError
from ctxviz.ui.device_picker import device_picker
from ctxviz.ui.present import audience_word
from ctxviz.ui.state import PageState
from ctxviz.ui.text import WORD_JOINER, notes
from ctxviz.ui.word_picker import settle_language, word_picker
from ctxviz.views.labelled import label_choices
from ctxviz.views.sources import list_sources, open_source
from ctxviz.workspace.datasets import find, stored_datasets
from ctxviz.workspace.labels import TEAM

_NORMALISE = {"none": "As they are", "centre": "Centred", "standardise": "Standardised"}


def sidebar(state: PageState[Any], *, several_words: bool = False, whole_source: bool = False) -> DeltaGenerator:
    """Draws the pickers, and gives the one disclosure, to which the page adds its own rare options.

    A page that takes a `whole_source` gets no choice of words.
    """
    with st.sidebar:
        _data_picker(state)
        if whole_source:
            settle_language(state)
            notes(["A whole dataset is taken here, so there is no word to choose."])
        else:
            word_picker(state, several=several_words)
        _labels_picker(state)
        _model_picker(state)
        more = st.expander("More options")
        notes([open_source(state.view.data).credit])
    if not whole_source:
        audience_word(state)
    with more:
        if hasattr(state.view, "normalise"):
            st.selectbox(
                "Vectors",
                _NORMALISE,
                format_func=_NORMALISE.__getitem__,
                help="A few outlier dimensions can dominate a cosine. Centring takes each dimension's mean "
                "over the uses away; standardising also divides by its spread.",
                **state.bind("normalise"),
            )
        st.selectbox(
            "A word of several pieces is read at",
            ["mean", "first", "last"],
            format_func=_pooling_name,
            **state.bind("pooling"),
        )
        st.selectbox(
            "Precision",
            get_args(Precision),
            format_func=str.capitalize,
            help="Fewer bits read new uses sooner on most processors. Fast hardly changes a vector. Draft changes it "
            "a little, so check a close result in Exact before you publish it.",
            **state.bind("precision"),
        )
        device_picker()
        st.number_input("Seed", min_value=0, step=1, **state.bind("seed"))
    return more


def _pooling_name(pooling: str) -> str:
    return "Their mean" if pooling == "mean" else f"The {pooling} one"


def _data_picker(state: PageState[Any]) -> None:
    """A dataset that was deleted stays chosen, and stops the page: on other data the next key would label that."""
    names = dict(list_sources())
    seen = st.session_state["dataset names"] = st.session_state.get("dataset names", {}) | names
    if (data := state.view.data) not in names:
        deleted = seen | {item.id: item.name for item in stored_datasets(deleted=True)}
        names |= {data: f"{deleted[data]} (deleted)"} if data in deleted else {}

    def exists(data: str) -> None:
        if data not in names:
            raise CtxvizError(f"This workspace has no dataset {data!r}. Import it on the Data page.")

    state.check("data", exists)
    # The browser answers with the label, so after a colleague's renaming the old box would name no dataset.
    key = f"data-{abs(hash(tuple(names.items())))}"
    st.selectbox("Data", names, format_func=names.__getitem__, **state.bind("data", key=key))
    if data in seen and find(data) is None and data != STARTER:
        raise CtxvizError(f"The dataset {seen[data]!r} was removed for good. Import it again, or choose other data.")


def _labels_picker(state: PageState[Any]) -> None:
    """Shown once someone has labelled this dataset on the Senses page."""
    offered = label_choices(state.view.data)
    state.keep_within("labels", offered)
    names = {whose: f"Labelled by {whose}" for whose in offered} | {TEAM: "The team's labels"}
    if state.view.page == "change":  # which has its own choice of senses, and takes the team's labels unasked
        if len(names) > 2:
            binding = state.bind("labels", show=lambda whose: whose or TEAM)
            st.selectbox("Whose labels count", names, format_func=names.__getitem__, **binding)
    elif offered and state.view.page != "senses":
        if not state.has_chosen("labels"):
            _settle_labels(state)
        names = {"": "As they came with the data"} | names
        st.selectbox("Senses", names, format_func=names.__getitem__, **state.bind("labels"))


def _settle_labels(state: PageState[Any]) -> None:
    """Words that came without senses get the team's, unless a link says otherwise by naming no labels."""
    view = state.view
    if state.is_from_link:
        state.set(labels="")
    elif view.word and not any(view.source.senses(word, view.language) for word in view.word):
        state.assume(labels=TEAM)


def _model_picker(state: PageState[Any]) -> None:
    allowed = access.allowed_models(DEFAULT_MODEL)
    if allowed is None:
        state.assume(model=_full_id(state.view.model))
        if others := tuple(dict.fromkeys(map(_full_id, getattr(state.view, "also_model", ())))):
            state.assume(also_model=others)
        offered = list(dict.fromkeys([*map(_full_id, known_models()), state.view.model, *others]))
    else:
        offered = allowed
        state.check("model", lambda model: access.check_model(model, DEFAULT_MODEL))
        if state.view.model not in allowed:
            state.assume(model=allowed[0])

    def in_full(typed: str) -> str:
        typed = typed.replace(WORD_JOINER, "").strip()
        return next((model for model in offered if _short(model) == typed + WORD_JOINER), typed)

    shared: dict[str, Any] = {"format_func": _short, "accept_new_options": allowed is None}
    help = "Or type a Hugging Face id, a folder, or a file of word vectors." if allowed is None else None
    st.selectbox("Model", offered, help=help, **shared, **state.bind("model", read=in_full))
    if hasattr(state.view, "also_model"):
        state.keep_within("also_model", offered)
        st.multiselect(
            "Beside it",
            offered,
            placeholder="No other model",
            select_all=False,
            **shared,
            **state.bind("also_model", read=lambda typed: [in_full(name) for name in typed]),
        )


def _full_id(model: str) -> str:
    """`bert-base-uncased` is `google-bert/bert-base-uncased`, unless a local model has that name."""
    full = hub_id(model)
    return model if full == model or Path(model, "config.json").exists() else full


def _short(model: str) -> str:
    """Ends in a sign that nobody types: a select box drops what is typed once that equals its label."""
    return model.replace("\\", "/").rstrip("/").rpartition("/")[2] + WORD_JOINER


def settle_sites(state: PageState[Any]) -> tuple[Site, ...]:
    """The view's sites, once those that the model lacks are dropped and the default is filled in."""
    offered = state.view.info.sites
    state.check("site", lambda chosen: [find_site(site, offered) for site in _as_tuple(chosen)])
    if not state.view.site:
        state.assume(site=default_site(offered))
    return _as_tuple(state.view.site)


def _as_tuple(chosen: Site | tuple[Site, ...] | None) -> tuple[Site, ...]:
    return (chosen,) if isinstance(chosen, Site) else chosen or ()


def site_name(site: Site) -> str:
    return f"Layer {site.layer} · {site.sublayer}"


def site_picker(state: PageState[Any], *, width: int = 210) -> None:
    """Edits the first of the view's sites."""
    first, *rest = settle_sites(state)
    binding = state.bind("site", show=lambda _: first, read=lambda site: (site, *rest))
    st.selectbox("Site", state.view.info.sites, format_func=site_name, width=width, **binding)


def sublayer_picker(
    state: PageState[Any], sites: Sequence[Site], *, usual: Sequence[str] = (), single: bool = False
) -> None:
    """Edits `sublayer`, the sub-layers that are drawn."""
    offered = sublayers_of(sites)
    state.keep_within("sublayer", offered)
    if not state.view.sublayer:
        state.assume(sublayer=usual or default_sublayers(sites))
    if len(offered) < 2:
        return
    if single:
        last = [name for name in offered if name in state.view.sublayer][-1]
        binding = state.bind("sublayer", show=lambda _: last, key="one sublayer")
        st.pills("Sub-layer", offered, required=True, label_visibility="collapsed", size="small", **binding)
    else:
        binding = state.bind("sublayer")
        st.pills(
            "Sub-layers",
            offered,
            selection_mode="multi",
            label_visibility="collapsed",
            size="small",
            **binding,
        )
