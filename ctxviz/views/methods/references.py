"""The works that methods paragraphs cite. A paragraph lists those whose authors and year occur in its text."""

import re

REFERENCES = {
    "Benjamini and Hochberg 1995": "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate: a "
    "practical and powerful approach to multiple testing. Journal of the Royal Statistical Society B, 57(1).",
    "Clopper and Pearson 1934": "Clopper, C. J. and Pearson, E. S. (1934). The use of confidence or fiducial limits "
    "illustrated in the case of the binomial. Biometrika, 26(4).",
    "Cohen 1960": "Cohen, J. (1960). A coefficient of agreement for nominal scales. Educational and Psychological "
    "Measurement, 20(1).",
    "Conneau et al. 2020": "Conneau, A. et al. (2020). Unsupervised cross-lingual representation learning at scale. "
    "Proceedings of ACL.",
    "Devlin et al. 2019": "Devlin, J., Chang, M.-W., Lee, K. and Toutanova, K. (2019). BERT: pre-training of deep "
    "bidirectional transformers for language understanding. Proceedings of NAACL-HLT.",
    "Ethayarajh 2019": "Ethayarajh, K. (2019). How contextual are contextualized word representations? Comparing the "
    "geometry of BERT, ELMo, and GPT-2 embeddings. Proceedings of EMNLP-IJCNLP.",
    "Haber and Poesio 2021": "Haber, J. and Poesio, M. (2021). Patterns of polysemy and homonymy in contextualised "
    "language models. Findings of EMNLP.",
    "Hsu 1984": "Hsu, J. C. (1984). Constrained simultaneous confidence intervals for multiple comparisons with the "
    "best. The Annals of Statistics, 12(3).",
    "Hubert and Arabie 1985": "Hubert, L. and Arabie, P. (1985). Comparing partitions. Journal of Classification, 2.",
    "Johnson 1978": "Johnson, N. J. (1978). Modified t tests and confidence intervals for asymmetrical populations. "
    "Journal of the American Statistical Association, 73(363).",
    "Kobayashi et al. 2020": "Kobayashi, G., Kuribayashi, T., Yokoi, S. and Inui, K. (2020). Attention is not only a "
    "weight: analyzing transformers with vector norms. Proceedings of EMNLP.",
    "Korn and Graubard 1998": "Korn, E. L. and Graubard, B. I. (1998). Confidence intervals for proportions with small "
    "expected number of positive counts estimated from survey data. Survey Methodology, 24(2).",
    "Kornblith et al. 2019": "Kornblith, S., Norouzi, M., Lee, H. and Hinton, G. (2019). Similarity of neural network "
    "representations revisited. Proceedings of ICML.",
    "Kriegeskorte et al. 2008": "Kriegeskorte, N., Mur, M. and Bandettini, P. (2008). Representational similarity "
    "analysis: connecting the branches of systems neuroscience. Frontiers in Systems Neuroscience, 2.",
    "Krippendorff 2004": "Krippendorff, K. (2004). Content Analysis: An Introduction to Its Methodology (2nd ed.). "
    "Sage.",
    "Leinster and Cobbold 2012": "Leinster, T. and Cobbold, C. A. (2012). Measuring diversity: the importance of "
    "species similarity. Ecology, 93(3).",
    "Liu et al. 2019": "Liu, Y. et al. (2019). RoBERTa: a robustly optimized BERT pretraining approach. "
    "arXiv:1907.11692.",
    "McInnes et al. 2018": "McInnes, L., Healy, J. and Melville, J. (2018). UMAP: uniform manifold approximation and "
    "projection for dimension reduction. arXiv:1802.03426.",
    "Miller 1995": "Miller, G. A. (1995). WordNet: a lexical database for English. Communications of the ACM, 38(11).",
    "Miller et al. 1993": "Miller, G. A., Leacock, C., Tengi, R. and Bunker, R. T. (1993). A semantic concordance. "
    "Proceedings of the Workshop on Human Language Technology.",
    "nostalgebraist 2020": "nostalgebraist (2020). Interpreting GPT: the logit lens. LessWrong.",
    "Peters et al. 2018": "Peters, M. E., Neumann, M., Iyyer, M., Gardner, M., Clark, C., Lee, K. and Zettlemoyer, L. "
    "(2018). Deep contextualized word representations. Proceedings of NAACL-HLT.",
    "Pilehvar and Camacho-Collados 2019": "Pilehvar, M. T. and Camacho-Collados, J. (2019). WiC: the Word-in-Context "
    "dataset for evaluating context-sensitive meaning representations. Proceedings of NAACL-HLT.",
    "Radford et al. 2019": "Radford, A., Wu, J., Child, R., Luan, D., Amodei, D. and Sutskever, I. (2019). Language "
    "models are unsupervised multitask learners. OpenAI.",
    "Raffel et al. 2020": "Raffel, C. et al. (2020). Exploring the limits of transfer learning with a unified "
    "text-to-text transformer. Journal of Machine Learning Research, 21(140).",
    "Sanh et al. 2019": "Sanh, V., Debut, L., Chaumond, J. and Wolf, T. (2019). DistilBERT, a distilled version of "
    "BERT: smaller, faster, cheaper and lighter. arXiv:1910.01108.",
    "Vig et al. 2020": "Vig, J., Gehrmann, S., Belinkov, Y., Qian, S., Nevo, D., Singer, Y. and Shieber, S. (2020). "
    "Investigating gender bias in language models using causal mediation analysis. Proceedings of NeurIPS.",
    "Vijayakumar et al. 2023": "Vijayakumar, S., Ostermann, S., Bäumel, T. and van Genabith, J. (2023). Where exactly "
    "does contextualization in a PLM happen? arXiv:2312.06514.",
    "Ward 1963": "Ward, J. H. (1963). Hierarchical grouping to optimize an objective function. Journal of the American "
    "Statistical Association, 58(301).",
    "Westfall and Young 1993": "Westfall, P. H. and Young, S. S. (1993). Resampling-Based Multiple Testing. Wiley.",
    "Wilson 1927": "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association, 22(158).",
}


def cited_in(text: str) -> list[str]:
    """In alphabetical order. "Hsu 1984", "Hsu, 1984" and "Hsu (1984)" all count."""
    plain = re.sub(r",? \(?(?=\d{4})", " ", text)
    return sorted((entry for work, entry in REFERENCES.items() if work in plain), key=str.casefold)
