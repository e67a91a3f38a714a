"""Clumps: the hills of a view's density, of any shape, parted where the eye would see a valley."""

from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np

from iec_tui.arrays import UNASSIGNED, Codes, Floats, Ints
from iec_tui.compute.kernel import kernel
from iec_tui.data.chunk import Chunk
from iec_tui.projection import Projection, Window, window_around

GRID = 96
MAX_CLUMPS = 24
_VALLEY = 0.7  # Two hills are one unless the pass between them is below this share of the lower peak.
_SIGNIFICANCE = 3.0  # Standard errors by which a peak must also clear that pass.


@dataclass(frozen=True, eq=False)
class Clumps:
    """A group for each label of a grid over a window. Rows in sparse cells or off the grid are unassigned."""

    TYPE: ClassVar[str] = "clumps"
    projection: Projection
    window: Window
    grid: Ints  # (columns from the left, rows from the bottom)

    def __post_init__(self) -> None:
        if self.grid.ndim != 2 or not UNASSIGNED <= self.grid.min() <= self.grid.max() < 2**15:
            raise ValueError("the grid of clumps is malformed")

    @property
    def n_groups(self) -> int:
        return max(int(self.grid.max()) + 1, 1)

    @property
    def variables(self) -> tuple[str, ...]:
        return self.projection.space.names

    def groups(self, chunk: Chunk) -> Codes:
        return labels_at(self.projection.coordinates(chunk), self.window, self.grid)


def find_clumps(projection: Projection, sample: Chunk) -> Clumps:
    """The largest clump comes first. Rows placed mostly by filled gaps build no hill."""
    points = projection.coordinates(sample)
    guessed = (projection.loadings**2 @ projection.space.gaps(sample)).max(axis=0)
    window = window_around(points)
    return Clumps(projection, window, clump_grid(points[guessed <= max(0.3, np.quantile(guessed, 0.25))], window))


def labels_at(points: Floats, window: Window, grid: Ints) -> Codes:
    cells = np.clip(window.shares(points) * grid.shape + 1, 0, np.add(grid.shape, 1)).astype(int)
    return np.pad(grid.astype(np.int16), 1, constant_values=UNASSIGNED)[cells[:, 0], cells[:, 1]]


def clump_grid(points: Floats, window: Window) -> Ints:
    """Labels at whichever of a few blurs shows the most clumps that are more than sampling noise."""
    counts = np.histogram2d(*window.shares(points).T, bins=GRID, range=[[0, 1], [0, 1]])[0]
    finest = max(1.2, GRID * 0.07 * max(len(points), 1) ** -0.2)
    grids = [_labelled(counts, round(finest * factor, 1)) for factor in (1.0, 1.5, 2.2)]
    return max(reversed(grids), key=np.max)


@cache
def blur_matrix(size: int, width: float) -> Floats:
    """`m @ image @ m.T` blurs by a Gaussian of `width` cells whose peak is 1."""
    return np.exp(-0.5 * (np.subtract.outer(np.arange(size), np.arange(size)) / width) ** 2)


def _labelled(counts: Floats, width: float) -> Ints:
    blur = blur_matrix(GRID, width)
    heights = blur @ counts @ blur.T  # About the number of rows nearby, with a variance of half that.
    peaks = np.full(GRID * GRID, UNASSIGNED)
    order = np.argsort(-heights.ravel(), kind="stable")
    _flood(heights.ravel(), order[: np.count_nonzero(heights > 0.25)], peaks)
    hills, labels = np.unique(peaks, return_inverse=True)
    rows = np.bincount(labels, counts.ravel())
    real = (hills != UNASSIGNED) & (rows >= max(3, 0.001 * counts.sum())) & (heights.ravel()[hills] >= 3.5)
    real[np.argmax(rows * (hills != UNASSIGNED))] = True
    kept = [hill for hill in np.argsort(-rows, kind="stable") if real[hill]][:MAX_CLUMPS]
    numbers = np.full(len(hills), UNASSIGNED)
    numbers[kept] = np.arange(len(kept))
    return np.where(heights.ravel() > 0.01 * heights.ravel()[peaks], numbers[labels], UNASSIGNED).reshape(GRID, GRID)


@kernel
def _flood(heights: Floats, order: Ints, peaks: Ints) -> None:
    """Lower the water from the top, giving each cell the peak of its hill, and joining hills at shallow passes."""
    for cell in order:
        peaks[cell], highest = cell, -1.0
        for joining in (False, True):
            for x in range(max(cell // GRID - 1, 0), min(cell // GRID + 2, GRID)):
                for y in range(max(cell % GRID - 1, 0), min(cell % GRID + 2, GRID)):
                    other = x * GRID + y
                    if other == cell or peaks[other] < 0:
                        continue
                    if not joining and heights[other] > highest:
                        peaks[cell], highest = _peak(peaks, other), heights[other]
                    elif joining:
                        upper, lower = _peak(peaks, cell), _peak(peaks, other)
                        if heights[upper] < heights[lower]:
                            upper, lower = lower, upper
                        top, level = heights[lower], heights[cell]
                        if level > _VALLEY * top or top - level < _SIGNIFICANCE * np.sqrt((top + level) / 2):
                            peaks[lower] = upper
    for cell in order:
        peaks[cell] = _peak(peaks, cell)


@kernel
def _peak(peaks: Ints, cell: int) -> int:
    while peaks[cell] != cell:
        cell = peaks[cell]
    return cell
