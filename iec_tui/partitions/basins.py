"""The basins of a view's density: the pieces, often dozens, that its groups are put together from."""

from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.partitions.density import blur_width, blurred

_BLUR = 1.2  # Times the finest that the rows can support.
# Faint, wide blurs as (weight, cells). They give empty ground a slope, so that every cell drains to some rows.
_HALOS = ((1e-3, 6.0), (1e-7, 30.0))


@dataclass(frozen=True, eq=False)
class Basins:
    grid: Ints  # Each cell's basin.
    peaks: Floats  # (n_basins,): the height of each.
    passes: Floats  # (n_basins, n_basins): the highest point on the border of two, or 0 if they do not touch.
    contacts: Floats  # (n_basins, n_basins): the sum of the heights along that border.
    blur: float  # In cells.


def basins_of(counts: Floats) -> Basins:
    """For a square grid of counts. Heights are about the number of rows within the blur."""
    blur = round(_BLUR * blur_width(len(counts), int(counts.sum())), 1)
    heights = blurred(counts, blur) + sum(weight * blurred(counts, width) for weight, width in _HALOS)
    tops, grid = np.unique(_summits(heights), return_inverse=True)
    grid, count = grid.reshape(counts.shape), len(tops)
    passes, contacts = np.zeros((count, count)), np.zeros((count, count))
    for basin, height in ((grid, heights), (grid.T, heights.T)):
        differ = basin[1:] != basin[:-1]
        pairs, border = (basin[1:][differ], basin[:-1][differ]), np.minimum(height[1:], height[:-1])[differ]
        np.maximum.at(passes, pairs, border)
        np.add.at(contacts, pairs, border)
    return Basins(grid, heights.ravel()[tops], np.maximum(passes, passes.T), contacts + contacts.T, blur)


def _summits(heights: Floats) -> Ints:
    """The cell that steepest ascent leads to from each."""
    size = len(heights)
    padded, cells = np.pad(heights, 1, constant_values=-1), np.arange(size * size).reshape(size, size)
    highest, uphill = heights, cells
    for across, up in np.ndindex(3, 3):
        beside = padded[across : across + size, up : up + size]
        uphill = np.where(beside > highest, cells + (across - 1) * size + up - 1, uphill)
        highest = np.maximum(highest, beside)
    summits = uphill.ravel()
    while not np.array_equal(summits, farther := summits[summits]):
        summits = farther
    return summits
