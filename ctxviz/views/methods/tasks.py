"""The methods of the task experiment on Probes."""

from ctxviz.analysis.tasks import variants
from ctxviz.views.methods.base import Methods
from ctxviz.views.methods.data import credited, from_python_sentence, labels_sentence
from ctxviz.views.probes.task.probe import TaskProbe
from ctxviz.views.probes.task.task import Task
from ctxviz.views.site_wording import listed

_LABELLED = {"words": "words", "spans": "spans", "sentences": "sentences", "pairs": "pairs of sentences"}
_POOLING = {
    "sentences": "A sentence was represented by the mean and maximum of its words’ states.",
    "pairs": "Of a pair, each sentence’s states (only its target’s, if one is marked) were pooled by mean and maximum, "
    "and the results u and v joined as [u; v; |u − v|; u · v].",
}
_MIX = "The mix joined each word at the LSTM’s input, with λ = 0.001."
_FIGURES = {
    "gain": _MIX,
    "layers": "At the LSTM’s input, the last layer alone was compared with the mix at λ = 1 and λ = 0.001.",
    "place": "The mix (λ = 0.001) was given at the LSTM’s input, at its output, or at both with weights for each.",
    "weights": "The weights are those of one model with the mix at the LSTM’s input and one with it at the output, "
    "both with λ = 0.001.",
    "size": f"{_MIX} Models were also trained on {listed(f'{share:.0%}' for share in variants.SMALLER_SETS)} of the "
    f"training examples, drawn anew for each seed, where that made at least {variants.FEWEST_EXAMPLES}.",
}
_OF_SCORES = (
    "The 95% intervals are Student’s, on the variance over the seeds plus that of a jackknife over the test sentences; "
    "differences are paired. The trivial baseline gives the commonest test label, or each word’s commonest training "
    "label where that does better."
)


def task_methods(probe: TaskProbe) -> Methods:
    view = probe.view
    model = (
        f"After Peters et al. (2018), a BiLSTM of {variants.HIDDEN} units each way with a softmax classifier was "
        "trained over the frozen model. The baseline was given each word’s vector before any context, and learned "
        "vectors for its shape and ending. The mix, γ · Σ softmax(w)_j · h_j over the layer-normalised and "
        "standardised embedding and layer outputs, was learned with the task, with λ‖w‖² added to the loss."
    )
    training = (
        f"Each model was trained {view.seeds} times with consecutive seeds, for {variants.EPOCHS} epochs of at least "
        f"{variants.FEWEST_STEPS} steps (Adam, batches of about {variants.BATCH_WORDS} words, dropout "
        f"{variants.DROPOUT}), and its epoch with the best development score was tested."
    )
    pooling = dict.fromkeys(_POOLING.get(task.data.kind, "") for task in probe.tasks)
    data = [*map(_data, probe.tasks), from_python_sentence(view), labels_sentence(view.labels)]
    return Methods(
        sites={view.model: probe.tasks[0].sites},
        data=" ".join(filter(None, data)),
        analysis=(model, _FIGURES[view.figure], *pooling, training),
        intervals="The 95% intervals are Student’s, over the seeds." if view.figure == "weights" else _OF_SCORES,
    )


def _data(task: Task) -> str:
    data = task.data
    return (
        f"The {_LABELLED[data.kind]} of {credited(task.source)} were labelled by the column “{data.label}” and scored "
        f"by {task.metric}, with {len(data.train):,} examples for training, {len(data.dev):,} for development and "
        f"{len(data.test):,} for testing ({data.tested_on}){', sampled at random from more' * data.is_sample}."
    )
