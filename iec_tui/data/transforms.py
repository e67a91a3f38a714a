"""Choosing the transform that makes a column's noise about equally wide over its whole range."""

from typing import Literal

import numpy as np

from iec_tui.arrays import Floats

Transform = Literal["none", "log", "asinh"]

_ROWS = 4000
_FEWEST_VALUES = 30  # Different ones. With fewer, a column is a scale or a small count, and has no tail to pull in.
_LONG_TAIL = 2.5  # How much farther the top lies above the median than the bottom lies below it.
_OVERSHOOT = 1.6  # The same for the bottom, after a log. Beyond it the log has only swapped one tail for the other.
_WIDE_RANGE = 4.0  # Top over bottom. Across less, a log is nearly a straight line.
_FAR_BEYOND_NOISE = 4.0  # The top, in units of the asinh's scale. Within that, an asinh is nearly a straight line.
_NOISE_SHARE = 0.01  # Of the rows. With this many below zero, those show how wide the noise is.
_NOISE_WIDTHS = 4.0  # The scale, in medians of the values below zero: a narrower one splits the noise by its sign.


def fitting_transform(sampled: Floats, least: float) -> Transform:
    """For values in random order, from a column whose smallest is `least`."""
    values = _finite(sampled)
    if len(np.unique(values)) < _FEWEST_VALUES:
        return "none"
    bottom, middle, top = np.quantile(values[values != 0] / 2, [0.01, 0.5, 0.99])  # Halved, against overflow.
    if not (top > -_LONG_TAIL * bottom if bottom < 0 else top - middle > _LONG_TAIL * (middle - bottom)):
        return "none"
    if least > 0 and bottom > 0 and np.log(middle) - np.log(bottom) < _OVERSHOOT * (np.log(top) - np.log(middle)):
        return "log" if top / _WIDE_RANGE > bottom else "none"
    return "asinh" if top / _FAR_BEYOND_NOISE > asinh_scale(values) / 2 else "none"


def asinh_scale(sampled: Floats) -> float:
    """Where the asinh bends from a straight line to a log: just beyond the noise around zero."""
    values = _finite(sampled)
    below, sizes = -values[values < 0], abs(values[values != 0])
    if not len(sizes):
        return 1.0
    is_noise = _NOISE_SHARE * len(values) <= len(below) < 0.9 * len(sizes)
    scale = (
        _NOISE_WIDTHS * float(np.quantile(below, 0.5, method="lower")) if is_noise else float(np.quantile(sizes, 0.5))
    )
    return float(f"{min(max(scale, 1e-300), 1e300):.2g}")


def transformed(values: Floats, transform: Transform, scale: float = 1.0) -> Floats:
    if transform == "none":
        return values
    with np.errstate(over="ignore"):
        return np.log(values) if transform == "log" else np.arcsinh(values / scale)


def _finite(sampled: Floats) -> Floats:
    values = sampled[:_ROWS]
    return values[np.isfinite(values)]
