"""Which of several paired estimates cannot be told from the best: Hsu's multiple comparisons with the best."""

import numpy as np

LEVEL = 0.95
_DRAWS = 2000
_ROUNDING = 1e-9
_BEYOND_DOUBT = 4.5  # standard errors, by which the luckiest even of 10,000 leads less than 5% of the time


def tied_with_best(values: np.ndarray, covariance: np.ndarray, units: int) -> np.ndarray:
    """A mask over `values` (n,) that holds the truly best at least 95% of the time, however many there are.

    `covariance` (n, n) is that of the values' errors, estimated from so many `units`. Where it is unknown, nothing
    can be told apart. A NaN value is never tied.
    """
    from scipy.special import ndtr, stdtrit

    tied = np.isfinite(values)
    known = np.flatnonzero(tied)
    values, covariance = values[known], covariance[np.ix_(known, known)]
    if len(known) < 2 or units < 2 or not np.isfinite(covariance).all():
        return tied
    variances, axes = np.linalg.eigh(covariance)
    # The symmetric root, which unlike the axes' signs does not hang on rounding.
    root = (axes * np.sqrt(variances.clip(0))) @ axes.T
    errors = (root @ np.random.default_rng(0).standard_normal((len(known), _DRAWS))).astype(np.float32)
    spreads = np.sqrt((covariance.diagonal()[:, None] + covariance.diagonal() - 2 * covariance).clip(0)) + _ROUNDING
    best = values.argmax()
    gaps = (values[best] - values) / spreads[best]
    in_doubt = gaps <= stdtrit(units - 1, ndtr(_BEYOND_DOUBT))
    tied[known[~in_doubt]] = False
    for i in np.flatnonzero(in_doubt):
        # How far, in standard errors, the luckiest of all the others can lead one that is truly no worse.
        leads = ((errors - errors[i]) / spreads[i, :, None].astype(np.float32))[spreads[i] > 100 * _ROUNDING]
        critical = np.quantile(leads.max(axis=0), LEVEL) if len(leads) else 1
        tied[known[i]] = gaps[i] <= stdtrit(units - 1, ndtr(critical))
    return tied
