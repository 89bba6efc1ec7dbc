"""Are they one sense? The verdict, over the paper's curves and the band of same-sense pairs."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ctxviz.analysis.pairs import Pairs
from ctxviz.analysis.senses.verdict import pair_scorer
from ctxviz.analysis.similarity import Similarities, site_frame
from ctxviz.data.tokens import fold
from ctxviz.figures.curves import MEASURE_NAMES, Curve, CurvePanel, panels_figure
from ctxviz.figures.reference_band import fitted_to_a_phone, with_reference_band
from ctxviz.figures.theme import DASHES, sublayer_style
from ctxviz.models.sites import Site, default_sublayers, in_words, sites_along, sublayers_of
from ctxviz.runtime.wording import percent
from ctxviz.views.base import Result
from ctxviz.views.compare.band import same_sense_band
from ctxviz.views.compare.comparison import Comparison
from ctxviz.views.curves.model_curves import HEIGHTS_NOTE, WESIM_NOTE
from ctxviz.views.typed import LETTERS


def verdict(comparison: Comparison) -> Result:
    """The same figure as `similarity`, with the table of `ctxviz.compare`."""
    first, second = zip(*comparison.names, strict=True)
    table = pd.DataFrame({"id1": first, "id2": second, "same": comparison.chances})
    return replace(similarity(comparison), table=table[comparison.chosen])


def similarity(comparison: Comparison) -> Result:
    view, sites, chosen = comparison.view, comparison.info.sites, comparison.chosen
    first, second, unlabelled = comparison.first, comparison.second, np.full(len(chosen), np.nan)
    measured = Similarities(comparison.vectors, Pairs(first, second, unlabelled, unlabelled, own=True))
    sublayers = [name for name in sublayers_of(sites) if name in view.sublayer] or default_sublayers(sites)
    shown = np.unique([first[chosen], second[chosen]])
    dashes = {use: DASHES[i % len(DASHES)] for i, use in enumerate(shown)}
    between, from_embedding = [], []
    for sublayer in sublayers:
        rows = [sites.index(site) for site in sites_along(sites, sublayer)]
        curve = Curve(
            sublayer,
            [sites[row].layer for row in rows],
            measured.cosines[rows][:, chosen].mean(axis=1),
            sublayer_style(sublayer),
            faded=view.highlight not in ("", sublayer),
        )
        between.append(curve)
        from_embedding += [
            replace(curve, y=measured.wesim[rows, use], dash=dash, detail=f"sentence {LETTERS[use]}")
            for use, dash in dashes.items()
        ]
    site, band = _site_on_a_curve(comparison, sublayers), same_sense_band(view)
    panels = [
        CurvePanel(MEASURE_NAMES["sublayersim"], between, marks=[site.layer]),
        CurvePanel(MEASURE_NAMES["wesim"], from_embedding),
    ]
    figure = panels_figure(panels, height=320, dashes={f"sentence {LETTERS[use]}": dashes[use] for use in shown})
    along = sites_along(sites, site.sublayer)
    limits = band.limits[:, [sites.index(each) for each in along]]
    tables = [
        site_frame(sites).assign(
            pair=name, sublayersim=cosine, wesim1=measured.wesim[:, one], wesim2=measured.wesim[:, other], same=chance
        )
        for name, cosine, one, other, chance in zip(
            comparison.names, measured.cosines.T, first, second, comparison.chances, strict=True
        )
    ]
    row = sites.index(site)
    notes = [
        band.note,
        *["The left curves are means over all pairs."] * bool(chosen.sum() > 1),
        *[HEIGHTS_NOTE] * (len(sublayers) > 1),
        *[WESIM_NOTE] * bool({"attention", "activation"} & set(sublayers)),
        pair_scorer(comparison.vectors).note,
    ]
    return Result(
        title=_title(comparison),
        summary=_summary(comparison, site, measured.cosines[row, comparison.index], band.limits[:, row]),
        table=pd.concat(
            [table.assign(band_low=band.limits[0], band_high=band.limits[1]) for table in tables], ignore_index=True
        ),
        figure=with_reference_band(fitted_to_a_phone(figure), [each.layer for each in along], limits, site.sublayer),
        notes=(*filter(None, notes), *comparison.vectors.notices),
        sentences=comparison.lines(),
    )


def _site_on_a_curve(comparison: Comparison, sublayers: list[str]) -> Site:
    """In the chosen site's layer: on the highlighted curve, else on the site's own, else on the last drawn."""
    sublayer = next(
        name for name in (comparison.view.highlight, comparison.site.sublayer, sublayers[-1]) if name in sublayers
    )
    along = sites_along(comparison.info.sites, sublayer)
    return min(along, key=lambda site: abs(site.layer - comparison.site.layer))


def _title(comparison: Comparison) -> str:
    word = comparison.word
    title = {
        "identical": f"The model sees no difference in {word}",
        "different words": f"Two words: {word}",
        "one sense": f"One sense of {word}",
        "unsure": f"One sense of {word}, or two?",
        "two senses": f"Two senses of {word}",
    }[comparison.verdict]
    return (
        f"{' and '.join(sorted(comparison.letters))}: {title[0].lower()}{title[1:]}"
        if len(comparison.names) > 1
        else title
    )


def _summary(comparison: Comparison, site: Site, cosine: float, band: np.ndarray) -> str:
    opening = "Of the pairs, this is the least likely to have one sense. " if comparison.chosen.sum() > 1 else ""
    if comparison.verdict == "identical":
        return f"{opening}The targets' vectors are identical at every site: {comparison.why_identical}."
    chance = percent(np.clip(comparison.chances[comparison.index], 0.001, 0.999))  # the model is never certain
    finding = {
        "different words": "A verdict on sense takes two uses of one word.",
        "one sense": f"They read as one sense (a chance of {chance}).",
        "unsure": f"It is too close to call: the chance of one sense is {chance}.",
        "two senses": f"The chance that they have one sense is {chance}.",
    }[comparison.verdict]
    low, high = band.round(2)
    side = "below" if round(cosine, 2) < low else "above" if round(cosine, 2) > high else "within"
    # The band's pairs are written alike.
    unlike = side == "below" and len({fold(comparison.data.forms[row]) for row in comparison.rows}) > 1
    at_odds = comparison.verdict == ("one sense" if side == "below" else "two senses")
    aside = "; being written differently lowers it too" if unlike else "; the verdict uses another measure" * at_odds
    return (
        f"{opening}{finding} At {in_words(site)} their likeness (cosine) is {cosine:.2f}, {side} the band of most "
        f"same-sense pairs ({low:.2f} to {high:.2f}){aside}."
    )
