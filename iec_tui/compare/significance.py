"""What chance alone gives: the distance to expect between two sides drawn alike, and how rarely one is exceeded.

Everything works on arrays, since a table may have tens of thousands of variables. SciPy's own K-S test takes up to
0.4 s a call, and importing `scipy.stats` takes a second.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.kernel import kernel

FALSE_ALARMS = 0.05  # The chance that any of the variables passes for real when none differs.
_EXACT_UP_TO = 40_000  # The product of the two sizes.
_KOLMOGOROV_MEAN = math.sqrt(math.pi / 2) * math.log(2)
_LEAST_EXPECTED = 10  # Rows in every cell for chi-squared to hold. The usual 5 is too few this far into the tail.


def _root_size(own: Floats, others: Floats) -> Floats:
    """What D is multiplied by to follow Kolmogorov's distribution, with Stephens's correction."""
    root = np.sqrt(own * others / (own + others))
    return root + 0.12 + 0.11 / root


def expected_ks(own: Floats, others: Floats) -> Floats:
    return _KOLMOGOROV_MEAN / _root_size(own, others)


def ks_p_values(distances: Floats, own: Floats, others: Floats) -> Floats:
    """For sides of these sizes, which are at least 1 and need not be whole."""
    from scipy.special import kolmogorov

    # Kolmogorov's limit is poor for a side of very few rows, which lie wholly beyond the others at least this often.
    floor = 2 * (1 - distances) ** np.minimum(own, others)
    p = np.clip(kolmogorov(_root_size(own, others) * distances), np.minimum(floor, 1), 1)
    if (small := own * others <= _EXACT_UP_TO).any():
        sizes = np.round([own[small], others[small]])
        cases = np.vstack([np.round(distances[small] * sizes[0] * sizes[1]), sizes]).astype(np.int64)
        distinct, places = np.unique(cases, axis=1, return_inverse=True)
        p[small] = np.array([_exact_ks(*case) for case in distinct.T.tolist()])[places.ravel()]
    return p


def mostly_tied_by_chance(distances: Floats, own: Floats, others: Floats, untied: Floats) -> tuple[Floats, Floats]:
    """The mean of D and a bound on its p-value, where only an `untied` share of the rows is above the least value.

    The curves can part only over that share. For a gene that few cells express, K-S itself would be far too strict.
    The bound is Bernstein's, and both hold for a share of up to a half.
    """
    size, variance = own * others / (own + others), untied * (1 - untied)
    exponent = size * distances**2 / np.maximum(2 * (variance + distances / 3), 1e-300)
    return np.sqrt(math.pi / 2 * variance / size), np.minimum(2 * np.exp(-exponent), 1)


@kernel
def _exact_ks(gap: int, own: int, others: int) -> float:
    """Of all the orders in which the two sides' values could fall, the share whose curves part by `gap`."""
    parted = np.zeros(others + 1)
    for i in range(own + 1):
        for j in range(others + 1):
            if abs(i * others - j * own) >= gap:
                parted[j] = 1.0
            elif i + j:
                parted[j] = (i * parted[j] + j * parted[max(j - 1, 0)]) / (i + j)
    return parted[others]


def _hypergeometric(hits: ArrayLike, marked: ArrayLike, own: ArrayLike, total: ArrayLike) -> Floats:
    """The chance that `own` rows drawn from `total` hold just `hits` of the `marked` ones."""
    from scipy.special import gammaln

    def log_ways(of: ArrayLike, chosen: ArrayLike) -> Floats:
        return gammaln(np.add(of, 1)) - gammaln(np.add(chosen, 1)) - gammaln(np.maximum(np.subtract(of, chosen) + 1, 0))

    return np.exp(
        log_ways(marked, hits) + log_ways(np.subtract(total, marked), np.subtract(own, hits)) - log_ways(total, own)
    )


def share_p_values(hits: Floats, other_hits: Floats, own: Floats | float, others: Floats | float) -> Floats:
    """Fisher's two-sided test of `hits` in `own` rows against `other_hits` in `others`, erring a little high.

    Each term of the tail is a smaller share of the one before, so a geometric series bounds their sum.
    """
    marked, total = hits + other_hits, own + others
    is_over = hits * others > other_hits * own
    larger, size = np.where(is_over, hits, other_hits), np.where(is_over, own, others)
    ratio = (marked - larger) * (size - larger) / ((larger + 1) * (total - marked - size + larger + 1))
    return np.minimum(2 * _hypergeometric(larger, marked, size, total) / np.maximum(1 - ratio, 1e-12), 1)


def expected_share_gaps(marked: Floats, own: Floats | float, others: Floats | float) -> Floats:
    """The mean size of the gap between two sides' shares of `marked` rows, by De Moivre's mean deviation."""
    total = own + others
    above = np.floor(marked * own / total) + 1
    deviation = 2 * above * (total - marked - own + above) / total * _hypergeometric(above, marked, own, total)
    return deviation * total / (own * others)


def chi_squared(counts: Ints | Floats) -> tuple[float, int]:
    """Pearson's statistic for (2, n_levels) counts, and its degrees of freedom."""
    counts = counts[:, counts.any(axis=0)]
    expected = np.outer(counts.sum(axis=1) / counts.sum(), counts.sum(axis=0))
    return float(((counts - expected) ** 2 / expected).sum()), counts.shape[1] - 1


def levels_by_chance(counts: Floats) -> tuple[float, float]:
    """For (2, n_levels) counts: the total variation that chance gives on average, and a p-value.

    Chi-squared raises false alarms on rare levels. With those, one test looks for a single level that differs, and
    another for many that differ a little, by McDiarmid's bound on the total variation.
    """
    from scipy.special import chdtrc

    counts = counts[:, counts.any(axis=0)]
    (own, others), by_level = counts.sum(axis=1).tolist(), counts.sum(axis=0)
    expected = float(expected_share_gaps(by_level, own, others).sum() / 2)
    if len(by_level) < 2:
        return expected, 1.0
    statistic, freedom = chi_squared(counts)
    usual = float(chdtrc(freedom, statistic))
    if by_level.min() * min(own, others) / (own + others) >= _LEAST_EXPECTED:
        return expected, usual
    least = float(share_p_values(counts[0], counts[1], own, others).min())
    if len(by_level) == 2:
        return expected, least
    excess = max(abs(counts[0] / own - counts[1] / others).sum() / 2 - expected, 0)
    bound = min(2 * min(least * len(by_level), math.exp(-2 * excess**2 * own * others / (own + others))), 1.0)
    # Bounds are loose away from the tail, and there chi-squared is near enough.
    return expected, usual if min(usual, bound) > FALSE_ALARMS else bound
