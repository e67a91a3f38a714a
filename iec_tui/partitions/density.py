"""The density of a few thousand points in a view, on a square grid."""

from functools import cache

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.kernel import kernel
from iec_tui.projection import Window


def grid_cells(points: Floats, window: Window, size: int, clamped: bool = False) -> Ints:
    """For (n, 2) points, `size * column + row` counted from the bottom left.

    A point off the grid gets `size**2`, or the nearest cell if `clamped`.
    """
    x, y = (np.array(axis, np.float32, order="C") for axis in points.T)
    cells = np.empty(len(points), np.int64)
    _cells(x, y, window.corner.astype(float), size / window.size, size, clamped, cells)
    return cells


def grid_counts(cells: Ints, size: int) -> Floats:
    return np.bincount(cells, minlength=size * size + 1)[:-1].reshape(size, size).astype(float)


def blur_width(size: int, n_points: int) -> float:
    """The finest blur, in cells, that this many points can support."""
    return round(size * max(0.0125, 0.07 * max(n_points, 1) ** -0.2), 1)


def blurred(counts: Floats, width: float) -> Floats:
    """About the number of points within `width` cells of each cell, with a variance of half that."""
    blur = gaussian(len(counts), width)
    return blur @ counts @ blur.T


@cache
def gaussian(size: int, width: float) -> Floats:
    blur = np.exp(-0.5 * (np.subtract.outer(np.arange(size), np.arange(size)) / width) ** 2)
    return np.where(blur > 1e-12, blur, 0)  # Subnormal numbers make the products slow.


@kernel
def _cells(xs: Floats, ys: Floats, corner: Floats, factors: Floats, size: int, clamped: bool, out: Ints) -> None:
    for point in range(len(out)):
        x, y = (xs[point] - corner[0]) * factors[0], (ys[point] - corner[1]) * factors[1]
        if clamped:
            x, y = min(max(x, 0.0), size - 0.5), min(max(y, 0.0), size - 0.5)
        out[point] = int(x) * size + int(y) if 0 <= x < size and 0 <= y < size else size * size
