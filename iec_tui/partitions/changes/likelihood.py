"""The evidence that a signal changed at each point, as twice a log likelihood ratio.

No change means one model of drift throughout: `x[t] - memory * x[t - 1]` is noise about a level that wanders. Over a
grid of memories and rates of wandering, that covers white noise, autoregression, random walks and trends. A change is
a step on top of such a model, or another model and spread from there on.
"""

from statistics import NormalDist

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.kernel import kernel, vector_kernel
from iec_tui.compute.watch import checkpoint
from iec_tui.partitions.changes.signals import FEWEST_BINS, Signal, mostly_rests, running_mean

_MEMORIES = np.array([-0.5, 0, 0.25, 0.5, 0.7, 0.85, 0.95, 1])
_WANDERING = np.array([0, 1e-4, 1e-3, 5e-3, 0.025, 0.12, 0.6, 4, 100])  # The level's variance, over the noise's.
_WANDERING_COST = 3.0  # What it must gain to be worth a parameter.
_FEW_JUMPS = 4  # So many, and one in a hundred points, can be changes. More are the signal's habit.
_NORMAL_EXCESS = 1.075  # Normal moves seldom exceed their expected size by more.
_MOST_JUMPINESS = 3.0
_START = 2  # Points that a model needs before it predicts.
_FITTED = 5  # Those, and the parameters.
_NOISE_WINDOW = 65
_FEWEST_FOR_SPREAD = 10
_TRUST_IN_MANNER = 0.5  # Real drift fits no model exactly, and so suits different ones at different times.
_CALMEST = 1e-3  # Of the mean squared error.
_CAUTION = 1.3  # Tails mislead most in short stretches, and by more than their variance says.
_CLUSTER_WINDOW = 16
_LINGERING = 0.5  # The memory from which a signal is a state that lasts, and not separate events.
_ROUNDING = 1e-9  # Of a signal's variance. It keeps the evidence for a step in no noise at all finite.


def evidence_of(signal: Signal, bins: range, shortest: int = 1) -> Floats:
    """For each of `bins`, that it is the first after a change with at least `shortest` points on each side."""
    checkpoint()
    if len(signal.bins) < FEWEST_BINS or np.ptp(signal.values) < _ROUNDING:
        return np.zeros(len(bins))
    rests, memory = mostly_rests(signal.values), _memory(signal.values)
    is_events = rests and memory < _LINGERING
    evidence = step_evidence(signal.values, has_even_noise=is_events)
    if signal.has_spread:
        evidence = np.maximum(evidence, spread_evidence(signal.values))
    if rests:
        # Events that come in bunches say less. This is the usual factor for that, squared for caution.
        bunching = ((1 + memory) / (1 - memory)) ** 2 if is_events else 1
        evidence = np.minimum(evidence, _most_from_events(signal.values) / bunching)
    evidence[:shortest] = evidence[len(evidence) - shortest + 1 :] = 0
    return np.append(evidence, 0)[np.searchsorted(signal.bins, bins)]


def _memory(values: Floats) -> float:
    """The correlation of each value with the last, or 0 if it is negative."""
    return max(float(1 - np.mean(np.diff(values) ** 2) / values.var() / 2), 0.0)


def _most_from_events(values: Floats) -> Floats:
    """The most evidence that a signal which mostly rests at one value can give at each point.

    Normal errors would make far too much of a few events in a row. Their count, or their ranks, cannot.
    """
    distinct, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.maximum(_share_evidence(1.0 * (places != counts.argmax())), _share_evidence(places / (len(distinct) - 1)))


def _share_evidence(shares: Floats) -> Floats:
    """For each point, that a coin's bias changes there. By Hoeffding, no values from 0 to 1 show more by chance."""

    def fit(hits: Floats, size: Ints | int) -> Floats:
        sides = np.maximum([hits, size - hits], _ROUNDING)
        return (sides * np.log(sides / sides.sum(axis=0))).sum(axis=0)

    before, total, sizes = np.cumsum(shares) - shares, shares.sum(), np.arange(len(shares))
    return 2 * (fit(before, sizes) + fit(total - before, len(shares) - sizes) - fit(total, len(shares)))


def step_evidence(values: Floats, has_even_noise: bool) -> Floats:
    """For each point, that the level steps there, at once or at the pace that the model's memory allows.

    Unless the noise is taken to be even, a step counts for less in a noisy stretch, and among other jumps.
    """
    moves = np.ones(len(values)) if has_even_noise else np.diff(values, prepend=values[1]) ** 2
    local = running_mean(moves, _NOISE_WINDOW)
    noise = np.maximum(local / max(np.median(local), local.mean() / 10), 1)
    errors, variances = _predict(values, noise)
    squares = np.einsum("wtm,wtm,wt->wm", errors, errors, 1 / variances) + _ROUNDING * len(values)
    penalties = np.exp(np.log(variances[:, _START:]).mean(axis=1) + (_WANDERING > 0) * _WANDERING_COST / len(values))
    costs = np.full(len(values), null := (squares * penalties[:, None]).min())
    _fit_steps(errors, variances, noise, _MEMORIES, squares, penalties, costs)
    evidence = max(len(values) - _FITTED, 1) * np.log(null / np.maximum(costs, _ROUNDING * null))
    return evidence / _jumpiness(moves / noise)


def _jumpiness(moves: Floats) -> float:
    """How much less a jump means where large moves are common, as they are in prices. `moves` are squared."""
    rank = _FEW_JUMPS + len(moves) // 100
    if len(moves) < 4 * rank:
        return 1.0
    ordered = np.sort(moves)
    share = rank / len(moves)
    limit = NormalDist().inv_cdf(1 - share / 2)
    # The mean square of normal moves that are clipped as these are. In a short series it is well under 1.
    clipped = 1 - share - 2 * limit * NormalDist().pdf(limit) + share * limit**2
    normal = limit**2 / clipped
    excess = ordered[-rank] / (np.minimum(ordered, ordered[-rank]).mean() * normal + 1e-300)
    return float(np.clip((excess / _NORMAL_EXCESS) ** 3, 1, _MOST_JUMPINESS))


def spread_evidence(values: Floats) -> Floats:
    """For each point, that the spread or the manner of drifting is different from there on."""
    evidence, size = np.zeros(len(values)), len(values) - _START
    if size <= 2 * _FEWEST_FOR_SPREAD:
        return evidence
    errors, variances = (part[:, _START:] for part in _predict(values, np.ones(len(values))))
    before, after = np.empty((2, *variances.shape))
    _least_squares(errors, variances, before, after)
    # No stretch is calmer than the rounding of its values can show.
    floor = (np.diff(np.unique(values)).min() / values.std()) ** 2 / 6 + _CALMEST * before[:, -1].min() / size
    counts, logs = np.arange(1, size + 1), np.cumsum(np.log(variances), axis=1)
    cuts = np.arange(_FEWEST_FOR_SPREAD, size - _FEWEST_FOR_SPREAD + 1)

    def cost(squares: Floats, count: Ints) -> Floats:
        return count * np.log(squares / count + floor + _ROUNDING)

    def squares_of(model: np.intp, points: slice) -> Floats:
        squares = errors[model, points] ** 2 / variances[model, points, None]
        return squares[:, squares.sum(axis=0).argmin()]

    early, late = cost(before, counts) + logs, cost(after, counts[::-1]) + logs[:, -1:] - logs + np.log(variances)
    of_manner = early[:, -1].min() - early.min(axis=0)[cuts - 1] - late.min(axis=0)[cuts]
    sums = np.cumsum(squares_of(early[:, -1].argmin(), slice(None)))
    of_spread = cost(sums[-1], counts[-1]) - cost(sums[cuts - 1], cuts) - cost(sums[-1] - sums[cuts - 1], size - cuts)
    gains = np.maximum(of_spread, _TRUST_IN_MANNER * of_manner)
    cut = cuts[gains.argmax()]
    sides = squares_of(early[:, cut - 1].argmin(), slice(cut)), squares_of(late[:, cut].argmin(), slice(cut, None))
    evidence[cuts + _START] = gains * size / sum(len(side) * _inflation(side) for side in sides)
    return evidence


def _inflation(squares: Floats) -> float:
    """How much less the errors say about their spread than normal ones would, for having tails or coming in runs."""
    excess = squares / (squares.mean() + _ROUNDING) - 1
    width = int(np.clip(len(squares) // 8, 1, _CLUSTER_WINDOW))
    return max(1, np.mean(excess**2) / 2, width * np.mean(running_mean(excess, width) ** 2) / 2) ** _CAUTION


def _predict(values: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """Every model's errors, (wandering, point, memory), and their relative variances, (wandering, point)."""
    errors = np.zeros((len(_WANDERING), len(values), len(_MEMORIES)))
    variances = np.ones(errors.shape[:2])
    _filter((values - values.mean()) / values.std(), noise, _MEMORIES, _WANDERING, errors, variances)
    return errors, variances


@kernel
def _filter(x: Floats, noise: Floats, memories: Floats, wandering: Floats, errors: Floats, variances: Floats) -> None:
    """Kalman's filter for a local level."""
    levels = np.empty(len(memories))
    for w in range(len(wandering)):
        doubt = noise[1]
        for m in range(len(memories)):
            levels[m] = x[1] - memories[m] * x[0]
        for t in range(2, len(x)):
            doubt += wandering[w] * noise[t]
            variances[w, t] = doubt + noise[t]
            gain = doubt / variances[w, t]
            for m in range(len(memories)):
                errors[w, t, m] = x[t] - memories[m] * x[t - 1] - levels[m]
                levels[m] += gain * errors[w, t, m]
            doubt *= 1 - gain


@vector_kernel
def _fit_steps(
    errors: Floats, variances: Floats, noise: Floats, memories: Floats, squares: Floats, penalties: Floats, out: Floats
) -> None:
    """The least cost of any model with a step at each point. One backward sweep scores a step at them all."""
    for w in range(len(errors)):
        scores, weight = np.zeros(len(memories)), 0.0
        for t in range(len(noise) - 1, 1, -1):
            kept, later_weight = noise[t] / variances[w, t], weight
            weight = 1 / variances[w, t] + kept * kept * later_weight
            for m in range(len(memories)):
                memory, later = memories[m], scores[m]
                scores[m] = errors[w, t, m] / variances[w, t] + kept * later
                sudden = (scores[m] - memory * later) ** 2 / (weight + memory * (memory - 2 * kept) * later_weight)
                out[t] = min(out[t], (squares[w, m] - max(sudden, scores[m] ** 2 / weight)) * penalties[w])


@kernel
def _least_squares(errors: Floats, variances: Floats, before: Floats, after: Floats) -> None:
    """The least sum of squared errors that any memory gives up to each point, and from it on."""
    size = variances.shape[1]
    for w in range(len(errors)):
        sums = np.zeros((2, errors.shape[2]))
        for t in range(size):
            back, least, least_back = size - 1 - t, np.inf, np.inf
            for m in range(errors.shape[2]):
                sums[0, m] += errors[w, t, m] ** 2 / variances[w, t]
                sums[1, m] += errors[w, back, m] ** 2 / variances[w, back]
                least, least_back = min(least, sums[0, m]), min(least_back, sums[1, m])
            before[w, t], after[w, back] = least, least_back
