"""The columns that each command prints, which close its --help."""

import textwrap

import typer

_USE = "id, word, sentence, start, end"
_SITE = "layer, sublayer"
_SCORES = "score_low, score_high"
_NEIGHBOURS = f"query, rank, {_USE}, sense, similarity, {_SITE}, model"

# For each command, pairs of a case and its columns.
COLUMNS: dict[str, dict[str, str]] = {
    "uses": {"": "those of ctxviz.read's .uses. Counts, forms, credit and unusable rows go to standard error"},
    "extract": {
        "": f"{_USE}, sense, and the flags pieces, unknown and truncated",
        "--out FILE.npz": "the same as arrays; a float32 array a site, named like 9:output, with a row a use; and "
        "sites, model, revision, pooling, precision and version (1). Nothing is pickled",
    },
    "cache": {"": "kind, model, uses, bytes"},
    "compare": {
        "--show verdict": "id1, id2, same",
        "--show similarity": f"{_SITE}, pair, sublayersim, wesim1, wesim2, same, band_low, band_high",
        "--show sublayers, heads": "those of ctxviz trace, and for heads exact",
        "--show head": "id, layer, head, word, start, end, attention, added, share",
        "--show neurons": "layer, neuron (from 1), activation1, activation2; a use that excites it, with its rank "
        "and activation",
        "--show words": "those of ctxviz influence, toward, sense_toward",
        "--show lens": f"id, kind (lens or substitute), {_SITE}, rank, word, probability",
        "--show neighbours": "those of ctxviz neighbours",
        "--show paths": f"{_SITE}, pair, x1, y1, x2, y2, squared_l2",
    },
    "trace": {"": f"{_SITE}, head (from 1), effect, and sense_effect where the model has a sense space"},
    "curves": {
        "": "measures come with their 95% intervals, as auc_low and auc_high, except in words. Several models add "
        "model and, by layer, the relative depth",
        "--show overview": "those of ctxviz.curves; with several models, tied_across_models",
        "--show heads": "layer, head (from 1), auc, tied; for the five best on half of the data, rank, auc_picked, "
        "held_out, held_out_attention",
        "--show patching": "pairs (cross- or same-sense), patched (a sub-layer, a sum over layers, a head, or the "
        f"best or random heads), {_SITE}, head, effect, sense_effect",
        "--show senses": f"{_SITE}, sublayersim_same, sublayersim_cross, auc",
        "--show summary": "sublayer; the means sublayersim, wesim, squared_l2, auc; best_auc, best_layer, tied_layers",
        "--show words": f"{_SITE}, word, the --measure",
        "--show steps, ratings": f"{_SITE}, and step or spearman",
        "--show baseline": f"{_SITE}, sublayersim, baseline, adjusted",
        "--show position, length": f"{_SITE}, group, uses, the --measure",
    },
    "map": {
        "": f"id, {_SITE}, x, y, word, sentence, start, end, sense, and the data's other columns, of which one named "
        "layer, sublayer, x or y gets the prefix data_. Typed sentences come last, as typed-A, typed-B and so on"
    },
    "neighbours": {
        "": f"{_NEIGHBOURS}, and kind except with --show layers. Rows of the kind static come last, and have a word "
        "as their query"
    },
    "influence": {"": f"id of the use; word, start, end of the hidden word; {_SITE}, distance"},
    "change": {
        "--show ranking": "word, score, low, high, p, q, uses",
        "--show shares": "group, sense, uses, of, share, low, high, trend, origin",
        "--show examples": "sense, role, when, confidence, checked, a person's label, and the use",
    },
    "reproduce": {
        "": "measure (sublayersim, sublayersim_preceding, wesim, l2_joint_pca, l2_separate_pca), layer (all for the "
        "mean), sublayer, measured, published"
    },
    "probe wsd": {
        "": f"{_SITE}, score (percent); a score for each value of the test data's test_set, and without_semeval2007 "
        f"where that is one; baseline, {_SCORES}, tied"
    },
    "probe pos": {"": f"{_SITE}, score (percent), baseline, control, {_SCORES}, tied"},
    "probe both": {
        "": f"{_SITE}, wsd, wsd_baseline, pos, pos_baseline, pos_control, wsd_low, wsd_high, wsd_tied, pos_low, "
        "pos_high, pos_tied"
    },
    "probe mix": {"": f"variant, {_SITE}, weight; the variant's gamma, score (percent), baseline, {_SCORES}"},
    "probe task": {
        "": f"source (measured or quoted), task, metric, variant, examples (trained on), score (percent), {_SCORES}; "
        "and the difference from the variant in against, as change, change_low, change_high. The variant mix has all "
        "layers at the input with lambda 0.001; trivial is a guess without a model",
        "--figure weights": "task, place (input or output), layer, weight, weight_low, weight_high, gamma",
    },
    "probe redundancy": {"": "layer1, sublayer1, layer2, sublayer2, cka, rsa"},
    "senses cluster": {
        "": "the uses, cluster (from 0 within each word, largest first), and card and part as on the page",
        "--cards": "word, card, uses, suggested_name, part_of_speech, collocates, patterns, substitutes, note, "
        "examples; with WordNet, suggested_sense_key and suggested_gloss",
    },
    "senses tag": {"": "the uses, model_tag, model_tag_confidence, tagged_by"},
    "senses export": {
        "": _USE,
        "label": "the sense, unsure or not this word",
        "annotator, labelled_at": "who gave it, and when in UTC",
        "mode": "single, bulk, blind or final; an import takes an empty one for bulk",
        "comment, starred": "that annotator's comment; yes for a good example",
        "team_label, definition, wordnet_key": "the team's label; the definition and WordNet sense key of label",
        "the data's own": "as imported; one named like any other here gains ' (data)'",
        "use_key, label_format": "what finds the use again; the version of this layout (1)",
        "as_exported": "checksums of the row as written, from which an import tells what was edited",
    },
    "senses agreement": {
        "": "word, labels (blind, one blind or open), annotator1, annotator2, uses, agreement (the share with one "
        "label), kappa, alpha (over all annotators, so it repeats)"
    },
    "senses summary": {
        "": "word, label, definition, uses, share, examples (starred, one a line)",
        "--by": "word, value, label, uses, share",
    },
    "talk": {"": "slide (from 1), kind, title"},
}


def describe_columns(app: typer.Typer, group: str = "") -> None:
    for command in app.registered_commands:
        name = command.name or getattr(command.callback, "__name__", "")
        if cases := COLUMNS.get(f"{group} {name}".strip()):
            lines = (f"{case}: {columns}." if case else f"{columns}." for case, columns in cases.items())
            wrapped = (textwrap.fill(line, 76, initial_indent="  ", subsequent_indent="    ") for line in lines)
            command.epilog = "\n".join(["\b", "Columns:", *wrapped])  # after \b, Click keeps the line breaks
    for added in app.registered_groups:
        if added.typer_instance:
            describe_columns(added.typer_instance, added.name or "")
