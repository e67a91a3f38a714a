"""Ticks for the axes of a view."""

import math

import numpy as np

from iec_tui.display import number
from iec_tui.projection import Projection


def round_values(low: float, high: float, most: int) -> list[float]:
    """Up to `most` evenly spaced round numbers between the two."""
    rough = high / max(most, 1) - low / max(most, 1)
    if not 1e-300 < rough < math.inf:
        return []
    power = 10 ** math.floor(math.log10(rough))
    step = power * next(factor for factor in (1, 2, 5, 10, 20) if factor * power >= rough)
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)][: most + 1]


def ticks(projection: Projection, axis: int, low: float, high: float, most: int) -> list[tuple[float, str]]:
    """Coordinates with their labels, which are in the file's units when the axis is a single variable."""
    space, sole = projection.space, projection.sole_variable(axis)
    factor = space.scales[sole] / projection.axes[axis, sole] if sole is not None else 1.0
    offset = space.centres[sole] if sole is not None else 0.0
    undo = {"log": np.exp, "asinh": np.sinh}.get("none" if sole is None else space.transforms[sole])
    start, end = sorted((offset + low * factor, offset + high * factor))
    with np.errstate(over="ignore"):
        return [
            ((value - offset) / factor, number(undo(value)) if undo else number(value, end - start))
            for value in round_values(start, end, most)
        ]


def title(projection: Projection, axis: int, most: int | None = None) -> str:
    """What the labels of `ticks` measure."""
    sole = projection.sole_variable(axis)
    return projection.formula(axis, most) if sole is None else projection.space.names[sole]
