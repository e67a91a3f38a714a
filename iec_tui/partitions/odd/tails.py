"""How rare a large score is, by carrying the tail of the ordinary scores onwards.

A tail is taken to fall as one of Student's t does: like a normal's at first, and from some point on as a power law.
Every such point and scale counts as far as the scores bear it out, so a doubtful tail is taken to be a long one.
"""

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.kernel import kernel

_EVEN_STEP, _EVEN_KNOTS = 0.5, 32
# The scores at which a tail is written down.
KNOTS = np.r_[_EVEN_STEP * np.arange(_EVEN_KNOTS), _EVEN_STEP * _EVEN_KNOTS * 2.0 ** np.r_[:6, 8:25:4]]
_BENDS = np.array([0.25, 1, 2, 4, 8, 16, 32, 64, 256, 1e5])[:, None]  # The squared score at which the power law starts.
_PRIOR = np.log([1, 1, 1, 1, 1, 1, 1, 1, 1, 20])  # Most tails are a normal's, once skew is taken out.
_BULK = (0.3, 0.04)  # The shares of the rows between which a tail is first fitted, to set the wild ones aside.
_TAIL = (0.1, 0.005)  # And then. The rows beyond count only as being beyond, since they may be odd.
_FEWEST_BEYOND = 3
_FEWEST_WITHIN = 250
_WILD = 1e-4  # Rows expected so far out.


def tail_of(scores: Floats, usual: float = 0.0) -> Floats:
    """Minus the log of the share of rows to be expected beyond each of KNOTS.

    The scores are in standard deviations, about `usual`, and none is taken to be rarer than it is in a normal.
    """
    ordered = np.sort(scores[np.isfinite(scores)])[::-1]
    most = np.maximum(KNOTS - usual, 0) ** 2 / 2
    if len(ordered) < 4 * _FEWEST_BEYOND:
        return np.zeros(len(KNOTS))
    first = np.minimum(_fitted(ordered, *_BULK), most)
    ordered = ordered[np.interp(ordered, KNOTS, first) < np.log(len(ordered) / _WILD)]
    return np.minimum(_fitted(ordered, *_TAIL), most)


def _fitted(ordered: Floats, widest: float, narrowest: float) -> Floats:
    beyond = max(int(narrowest * len(ordered)), _FEWEST_BEYOND)
    within = min(max(int(widest * len(ordered)), _FEWEST_WITHIN), len(ordered) // 2)
    ranks = np.unique(np.linspace(beyond, within, 100).astype(int))
    expected = log_expected(ordered[ranks], ranks, KNOTS)
    inner = np.log(len(ordered) / np.maximum(np.searchsorted(-ordered, -KNOTS, "right"), 1))
    return np.maximum.accumulate(np.where(ordered[within] < KNOTS, np.log(len(ordered)) - expected, inner))


def log_expected(edges: Floats, counts: Ints, scores: Floats) -> Floats:
    """The log of how many rows should lie beyond each of `scores`, given the `counts` beyond falling `edges`."""
    start, sizes = max(edges[-1], _EVEN_STEP), np.diff(counts)
    middles = np.maximum(edges[1:] / 2 + edges[:-1] / 2, start)

    def fall(ends: Floats) -> Floats:
        """From `start`, in the log of the share beyond, up to a scale. `rates` is its slope."""
        ends = np.maximum(ends, start)
        return _BENDS / 2 * np.log((_BENDS + ends**2) / (_BENDS + start**2)) + np.log((1 + ends) / (1 + start))

    # The scale is integrated out under Jeffreys's prior, which leaves these closed forms.
    rates = _BENDS * middles / (_BENDS + middles**2) + 1 / (1 + middles)
    exposure = fall(middles) @ sizes + counts[0] * fall(edges[:1])[:, 0] + 1e-9
    fits = np.log(rates) @ sizes - sizes.sum() * np.log(exposure) + _PRIOR
    beyond = fits[:, None] - sizes.sum() * np.log1p(fall(scores) / exposure[:, None])
    return np.log(counts[-1]) + np.logaddexp.reduce(beyond) - np.logaddexp.reduce(fits)


def surprises_at(scores: Floats, tails: Floats) -> Floats:
    """(n_tails, n_rows), from (n_rows, n_tails) scores. NaN is no surprise."""
    out = np.empty(scores.shape[::-1])
    _interpolate(np.ascontiguousarray(scores), np.ascontiguousarray(tails), KNOTS, out)
    return out


@kernel
def _interpolate(scores: Floats, tails: Floats, knots: Floats, out: Floats) -> None:
    """As `np.interp`, whose search for the knot would take half the time of scoring a row."""
    for row in range(len(scores)):
        for tail in range(len(tails)):
            score = min(scores[row, tail], knots[-1]) if scores[row, tail] > 0 else 0.0
            knot = min(int(score / _EVEN_STEP), _EVEN_KNOTS)
            while score > knots[knot + 1]:
                knot += 1
            share = (score - knots[knot]) / (knots[knot + 1] - knots[knot])
            out[tail, row] = tails[tail, knot] + share * (tails[tail, knot + 1] - tails[tail, knot])
