"""ELMo's table for "play" made with a biLM, and how often a use's nearest neighbour has its sense.

`python -m benchmarks.bilm_play FOLDER`. The text that `bilm_text` writes has none of the sentences searched here.
"""

import sys

import numpy as np
from wordfreq import top_n_list

import ctxviz
from ctxviz.data.read import open_data
from ctxviz.extraction.static import static_neighbours
from tests.support import SHARED_DATA

SITES = [(0, "embedding"), (1, "output"), (2, "output")]
SOURCES = ("Chico Ruiz", "Olivia De Havilland")  # how the two source sentences of Peters et al. (2018) begin


def agreement(data: ctxviz.Dataset, model: str) -> list[float]:
    """In percent: by chance among the word's uses, then at each site. Equally near neighbours share a use's vote."""
    vectors, uses = ctxviz.extract(data, model=model), data.uses
    words, senses, sentences = (uses[name].to_numpy(str) for name in ("word", "sense", "sentence"))
    candidates, same = (words[:, None] == words) & (sentences[:, None] != sentences), senses[:, None] == senses
    chosen = [candidates]
    for site in SITES:
        unit = vectors[site] / np.linalg.norm(vectors[site], axis=1, keepdims=True)
        cosines = np.where(candidates, unit @ unit.T, -2)
        chosen.append(cosines > cosines.max(axis=1, keepdims=True) - 1e-5)
    return [100 * float(((near & same).sum(1) / near.sum(1)).mean()) for near in chosen]


def main(model: str) -> None:
    semcor, starter = ctxviz.read(SHARED_DATA / "semcor.zip", word="play"), ctxviz.read("starter")
    semcor = semcor.take(
        np.flatnonzero([use.sentence[use.start : use.end] == "play" for use in semcor.uses.itertuples()])
    )
    whole = open_data(SHARED_DATA / "semcor.zip")
    quoted = [sentence for sentence in whole.sentences(whole.size, seed=0) if sentence.startswith(SOURCES)]
    sources = ctxviz.read([sentence.replace(" play ", " [[play]] ") for sentence in quoted if " play " in sentence])
    names = dict(zip(sources.uses["id"], sources.uses["sentence"].str[:45], strict=True))
    print("Token layer:", ", ".join(static_neighbours(model, "play", among=top_n_list("en", 10_000))["word"]), "\n")
    print("| Source | layer | nearest in SemCor | its sense |\n|---|--:|---|---|")
    for site in SITES[1:]:
        near = ctxviz.neighbours(*(ctxviz.extract(data, model=model) for data in (sources, semcor)), site=site, k=3)
        for hit in near.itertuples():
            excerpt = hit.sentence[max(hit.start - 60, 0) : hit.end + 40]
            print(f"| {names[hit.query]} | {site[0]} | {excerpt} | {hit.sense} |")
    print("\n| Nearest use has the same sense, % | uses | chance | token layer | LSTM 1 | LSTM 2 |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, data in {
        "SemCor, the form *play*": semcor,
        "Starter set, *play*": starter.take(np.flatnonzero(starter.uses["word"] == "play")),
        "Starter set, all words": starter,
    }.items():
        print(f"| {name} | {len(data)} |", " | ".join(f"{share:.1f}" for share in agreement(data, model)), "|")


if __name__ == "__main__":
    main(*sys.argv[1:])
