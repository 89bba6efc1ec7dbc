// The glossary: every technical term of the pages with its meaning in plain words, and how to find the terms in a text.

/**
 * @typedef {object} Term
 * @property {string} name
 * @property {string} meaning
 * @property {RegExp} pattern  The ways in which the pages write it.
 * @property {boolean} everyday  It is also an ordinary word, so in a figure it may be one of the user's.
 */

/** @type {(name: string, written: string, meaning: string, everyday?: boolean) => Term} */
const technical = (name, written, meaning, everyday = false) => {
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}_/-])(?:${written})(?![\\p{L}\\p{N}_/-])`, everyday ? "giu" : "gu");
  return { name, meaning, pattern, everyday };
};

/** @type {(name: string, written: string, meaning: string) => Term} */
const everyday = (name, written, meaning) => technical(name, written, meaning, true);

// biome-ignore format: a term's name and spellings on one line, its meaning on the next
export const GLOSSARY = [
  // The model
  everyday("Vector", "vectors?",
    "The list of numbers by which the model represents one use of a word, at one place in the model."),
  everyday("Static vector", "static(?: vectors?)?",
    "One vector for a word whatever its sentence, so the same for all its senses."),
  everyday("Embedding", "embeddings?|bare word",
    "The word’s vector before the first layer, which no other word of the sentence has touched yet."),
  everyday("Word piece", "(?:word )?pieces?",
    "The model cuts a rarer word into pieces, such as “bank” and “side”, and has a vector for each."),
  everyday("Sub-layer", "sub-layers?",
    "A stage within a layer. In a transformer: attention, residual, activation and output, in that order."),
  everyday("Site", "sites?",
    "A place at which the model is read: a layer and a stage within it, such as layer 9’s output."),
  everyday("Attention", "attention",
    "The first half of a layer, in which a word gathers from the other words. As a site: what it has gathered."),
  everyday("Head", "heads?",
    "One of the parallel units of a layer’s attention. Each picks for itself which words to draw on."),
  everyday("Residual", "residual",
    "The word’s vector halfway through a layer, once what attention gathered has been added to it."),
  everyday("Feed-forward part", "feed-forward",
    "The second half of a layer, which works on each word’s vector alone, without looking at the other words."),
  everyday("Activation", "activation",
    "How strongly each neuron of a layer’s feed-forward part responds to the word."),
  everyday("Neuron", "neurons?",
    "One of the many units of a layer’s feed-forward part. Each responds to a word with a single number."),
  everyday("Output", "output",
    "The word’s vector as a layer hands it on, which is what is usually meant by the vector at that layer."),
  technical("LSTM", "LSTM|lstm",
    "The kind of layer that ELMo has. It reads a sentence word by word, once forwards and once backwards."),
  everyday("Sense space", "sense space",
    "The model’s vectors after a small network, trained on sense-labelled English, has brought out the sense in them."),

  // Likeness
  everyday("Likeness (cosine)", "likeness \\(cosine\\)|cosines?",
    "How nearly two vectors point the same way: 1 is the same direction, and 0 is at right angles."),
  technical("SubLayerSim", "SubLayerSim",
    "The likeness (cosine) of two uses of a word at one site. It falls with any change of context, not only of sense."),
  technical("WESim", "WESim",
    "The likeness (cosine) of a use to the word’s own embedding. The lower, the further the layers have moved it."),
  technical("Sense separation (AUC)", "[Ss]ense separation(?: \\(AUC\\))?|AUC",
    "How often two uses of one sense are more alike than two uses of different senses. 0.5 is chance, 1 is always."),
  everyday("Cross-sense pair", "cross-sense",
    "Two uses of one word that have different senses."),
  everyday("Centred, standardised", "centred|standardised",
    "Each dimension has its mean taken away, and if standardised is divided by its spread, so that none dominates."),

  // Planes
  technical("PCA", "PCA",
    "Principal component analysis: the flat view of the vectors that keeps most of their spread. It leaves out the rest."),
  technical("PC1, PC2", "PC[12]",
    "The first and second principal component: the directions in which the uses spread most, with their share of it."),
  technical("UMAP", "UMAP",
    "A layout that tries to keep each use beside its nearest neighbours. The sizes of groups and gaps mean nothing."),
  technical("Squared L2", "[Ss]quared L2",
    "The straight-line distance between two points, squared. It grows with the scale of a sub-layer’s vectors."),
  everyday("Variance", "variance",
    "The spread of the uses. A plane with 30% of it leaves 70% of their differences out of sight."),
  everyday("Loading", "loadings?",
    "How much one dimension of the vectors counts in an axis of the plane."),
  everyday("Full space", "full space",
    "The vectors with all their dimensions, as opposed to a flat picture of them."),

  // Experiments
  everyday("Patching", "patch(?:ing|ed)?",
    "Running one sentence with a part of the model swapped for what it gave in another, to see what that part causes."),
  everyday("Logit lens", "logit lens",
    "Turning a middle layer’s vector into words with the part of the model that was made for the last layer."),
  everyday("Probe", "(?:linear |sense )?probes?",
    "A simple classifier trained on the vectors. It shows that a label can be read there, not that the model uses it."),
  everyday("Baseline", "baseline",
    "What a measure comes to without the thing that is being tested. Read a score against it, not against zero."),
  everyday("Held out", "held[ -]out",
    "Kept aside while training or choosing, so that a score on it is not flattered."),
  everyday("Cross-validation", "cross-validat(?:ion|ed)",
    "Each part of the data is scored in turn by a classifier that was trained on the other parts."),
  technical("λ (lambda)", "λ",
    "How hard the layers’ weights are pushed toward being equal: 1 nearly averages them, 0.001 leaves them free."),
  technical("CKA", "CKA",
    "Centred kernel alignment: how alike two sites arrange the same uses, from 0 (unrelated) to 1 (the same)."),
  technical("RSA", "RSA",
    "Representational similarity analysis: how far two sites rank pairs of uses in the same order. 1 is wholly."),
  technical("F1", "F1",
    "One score for finding the right answers and giving no wrong ones. Both must be high for it to be."),

  // Statistics
  everyday("95% interval", "95% intervals?",
    "The range that chance leaves open: with other data of the same kind, 19 such ranges in 20 hold the true value."),
  everyday("Tied with the best", "tied with|cannot be told from the best",
    "So near the best that, with this much data, it may truly be the best."),
  everyday("Seeded", "seeded",
    "Drawn at random, but the same every time for the same seed, which is under More options."),
  technical("Spearman’s ρ", "Spearman(?:['’]s)?(?: ρ)?",
    "How far two rankings agree: 1 is the same order, 0 unrelated, −1 the reverse."),

  // Senses
  everyday("Cluster", "clusters?",
    "A group of uses that the model reads alike. It is a guess at a sense, and can follow topic or grammar instead."),
  everyday("Confidence", "confidence",
    "The model’s own estimate that it is right. It can be high for a sense of which it has seen no example."),
  everyday("Sure use", "sure uses?",
    "A use whose sense a person checked, or of which the model’s confidence is 90% or more. The model can be wrong."),
  everyday("Collocate", "collocates?",
    "A word that often stands near the word in question."),
  everyday("Blind", "blind",
    "Labelled without seeing the model’s suggestions or anyone else’s labels."),
  technical("ARI", "ARI",
    "Adjusted Rand index: how well two groupings of the same uses agree. 0 is chance, 1 a perfect match."),
  technical("Cohen’s kappa", "Cohen['’]s kappa|[Kk]appa",
    "How far two people agree beyond chance: 0 is chance, 1 is always. It is low if one sense is much the commonest."),
  technical("Krippendorff’s alpha", "Krippendorff['’]s alpha",
    "Agreement beyond chance among any number of people: 0 is chance, 1 is always, and 0.8 is usually called reliable."),
];

/** The pages put the user's words in quotes, and those are never terms. */
const QUOTED = /“[^”]*”?/g;

/**
 * Each term's first place in a text, in order. Of two that overlap, the earlier counts, and else the longer.
 * @param {string} text
 * @param {Term[]} [terms]
 */
export function findTerms(text, terms = GLOSSARY) {
  const ours = text.replace(QUOTED, (quoted) => "“".repeat(quoted.length));
  const places = terms
    .flatMap((term) =>
      [...ours.matchAll(term.pattern)].map((match) => ({
        term,
        start: match.index,
        end: match.index + match[0].length,
      })),
    )
    .sort((one, other) => one.start - other.start || other.end - one.end);
  /** @type {typeof places} */
  const found = [];
  let reached = 0;
  for (const place of places) {
    if (place.start < reached) continue;
    reached = place.end;
    if (!found.some(({ term }) => term === place.term)) found.push(place);
  }
  return found;
}
