"""Sets of layers and sites in words, such as “layers 6 to 11, activation or output”."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from ctxviz.models.base import ModelInfo
from ctxviz.models.sites import Site, in_words


def static_warning(info: ModelInfo) -> str:
    """In place of a finding about senses, for a model that has no layers."""
    return f"{info.name} gives a written form one vector whatever its context, so it sees forms here, not senses."


def listed(items: Iterable[str], last: str = "and") -> str:
    *others, final = items
    return f"{', '.join(others)} {last} {final}" if others else final


def number_runs(numbers: Iterable[int], to: str = " to ") -> list[str]:
    """1, 2, 4, 5, 6 give "1", "2", "4 to 6"."""
    parts = []
    for _, group in groupby(enumerate(sorted(set(numbers))), key=lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in group]
        parts += [f"{run[0]}{to}{run[-1]}"] if len(run) > 2 else run
    return parts


def layers_in_words(layers: Iterable[int]) -> str:
    distinct = set(layers)
    return f"layer{'s' * (len(distinct) > 1)} {listed(number_runs(distinct))}"


def sites_in_words(sites: Sequence[Site]) -> str:
    """Names exactly these sites. Sub-layers that have the same layers are named together."""
    if len(sites) == 1:
        return in_words(sites[0])
    layers: dict[str, list[int]] = {}
    for site in sites:
        layers.setdefault(site.sublayer, []).append(site.layer)
    sublayers: dict[str, list[str]] = {}
    for name, numbers in layers.items():
        sublayers.setdefault(layers_in_words(numbers), []).append(name)
    if len(sublayers) == 1 and len(layers) > 1:
        return f"{next(iter(sublayers))}, {listed(layers, 'or')}"
    parts = [
        f"the {listed(names, 'or')}" if where == "layer 0" else f"{listed(names, 'or')} in {where}"
        for where, names in sublayers.items()
    ]
    return ", or ".join(parts)
