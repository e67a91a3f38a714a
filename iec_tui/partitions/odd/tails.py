"""How rare a large score is, by carrying the tail of the ordinary scores onwards.

A tail falls as `exp(-(score ** power) / scale)`: power 2 is a normal's, 1 an exponential's, and 0 stands for a power
law. Every power and scale counts as far as the scores bear it out, so a doubtful tail is taken to be a long one.
"""

import numpy as np

from iec_tui.arrays import Floats

KNOTS = np.r_[
    0, np.geomspace(0.5, 64, 22), np.geomspace(128, 2.0**28, 8)
]  # The scores at which a tail is written down.
_POWERS = np.array([1e-3, 0.2, 0.4, 0.6, 0.8, 1, 1.25, 1.5, 1.75, 2])
_PRIOR = 4 * np.minimum(_POWERS - 0.8, 0)  # Its log. Long tails have mostly been pulled in already.
_BULK = (0.3, 0.04)  # The shares of the rows between which a tail is first fitted, to set the wild ones aside.
_TAIL = (0.1, 0.005)  # And then. The rows beyond count only as being beyond, since they may be odd.
_FEWEST_BEYOND = 3
_FEWEST_WITHIN = 250
_WILD = 1e-4  # Rows expected so far out.


def surprises(scores: Floats, usual: float = 0.0) -> Floats:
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


def log_expected(edges: Floats, counts: Floats, scores: Floats) -> Floats:
    """The log of how many rows should lie beyond each of `scores`, given the `counts` beyond falling `edges`."""
    start, sizes = max(edges[-1], KNOTS[1]), np.diff(counts)
    middles = np.maximum((edges[1:] + edges[:-1]) / 2 / start, 1)

    def stretched(ratios: Floats) -> Floats:
        return (np.maximum(ratios, 1) ** _POWERS[:, None] - 1) / _POWERS[:, None]

    # The scale is integrated out under Jeffreys's prior, which leaves these closed forms.
    exposure = stretched(middles) @ sizes + counts[0] * stretched(edges[:1] / start)[:, 0] + 1e-9
    fits = (_POWERS - 1) * (np.log(middles) @ sizes) - sizes.sum() * np.log(exposure) + _PRIOR
    beyond = fits[:, None] - sizes.sum() * np.log1p(stretched(scores / start) / exposure[:, None])
    return np.log(counts[-1]) + np.logaddexp.reduce(beyond) - np.logaddexp.reduce(fits)
