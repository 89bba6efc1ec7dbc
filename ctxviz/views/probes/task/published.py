"""What Peters et al. (2018) report for their own systems. It is quoted, and none of it is run here."""

from ctxviz.analysis.tasks.variants import AT_BOTH, AT_INPUT, AT_OUTPUT, BASELINE, LAST_LAYER, NEAR_AVERAGE

SOURCE = "Peters et al. (2018)"
METRICS = {"SQuAD": "F1", "SNLI": "accuracy", "SRL": "F1", "Coref": "average F1", "NER": "F1", "SST-5": "accuracy"}

Published = dict[str, dict[str, float]]  # by task, then by variant

# Table 1, on test sets.
GAIN: Published = {
    task: {BASELINE.name: baseline, AT_INPUT.name: with_elmo}
    for task, baseline, with_elmo in (
        ("SQuAD", 81.1, 85.8),
        ("SNLI", 88.0, 88.7),
        ("SRL", 81.4, 84.6),
        ("Coref", 67.2, 70.4),
        ("NER", 90.15, 92.22),
        ("SST-5", 51.4, 54.7),
    )
}
# Tables 2 and 3, on development sets.
LAYERS: Published = {
    task: dict(zip((BASELINE.name, LAST_LAYER.name, NEAR_AVERAGE.name, AT_INPUT.name), scores, strict=True))
    for task, *scores in (
        ("SQuAD", 80.8, 84.7, 85.0, 85.2),
        ("SNLI", 88.1, 89.1, 89.3, 89.5),
        ("SRL", 81.6, 84.1, 84.6, 84.8),
    )
}
PLACE: Published = {
    task: dict(zip((AT_INPUT.name, AT_BOTH.name, AT_OUTPUT.name), scores, strict=True))
    for task, *scores in (("SQuAD", 85.1, 85.6, 84.8), ("SNLI", 88.9, 89.5, 88.7), ("SRL", 84.7, 84.3, 80.9))
}

NOT_RUN = (
    f"Quoted rows are the full systems of {SOURCE} on their own data, and were not run here: compare the direction of "
    "a change, not the scores."
)
# Its figures 1 and 2 give no numbers.
ON_WEIGHTS = (
    f"Quoted, not run: in {SOURCE}, tasks favour the first of two LSTM layers at the input, and weigh the layers "
    "about evenly at the output."
)
ON_SIZE = (
    f"Quoted, not run: in {SOURCE}, ELMo helps most with little data, and for semantic roles it matches with 1% of "
    "the training set what the baseline does with 10%."
)
