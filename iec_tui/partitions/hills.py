"""The hills of a view's density, of any shape, parted where the eye would see a valley."""

import numpy as np

from iec_tui.arrays import UNASSIGNED, Codes, Floats, Ints
from iec_tui.compute.kernel import kernel
from iec_tui.partitions.density import blur_width, blurred, grid_cells, grid_counts
from iec_tui.projection import Window

GRID = 96
_MOST_HILLS = 24
_BLURS = (1.0, 1.5, 2.2, 3.5)  # Times the finest that the rows can support.
_BARE = 0.25  # A height, in rows, below which a cell is on no hill.
_LEAST_ROWS, _LEAST_SHARE, _LEAST_PEAK = 3, 0.001, 3.5  # Of a hill.
_FOOT = 0.01  # Of its peak: where a hill ends.
_VALLEY = 0.7  # Two hills are one unless the pass between them is below this share of the lower peak.
_SIGNIFICANCE = 3.0  # Standard errors by which a peak must also clear that pass.


def labels_at(points: Floats, window: Window, grid: Ints) -> Codes:
    return np.append(grid, UNASSIGNED).astype(np.int16)[grid_cells(points, window, len(grid))]


def hill_grid(points: Floats, window: Window) -> Ints:
    """Labels at whichever of a few blurs shows the most hills that are more than sampling noise."""
    counts, finest = grid_counts(grid_cells(points, window, GRID), GRID), blur_width(GRID, len(points))
    grids = [hills_of(counts, round(finest * factor, 1)) for factor in _BLURS]
    return max(reversed(grids), key=np.max)


def hills_of(counts: Floats, width: float) -> Ints:
    """A label for each cell of a square grid of counts blurred by `width` cells, largest hill first."""
    heights = blurred(counts, width)
    peaks = np.full(counts.size, UNASSIGNED)
    order = np.argsort(-heights.ravel(), kind="stable")
    _flood(heights.ravel(), order[: np.count_nonzero(heights > _BARE)], len(counts), peaks)
    hills, labels = np.unique(peaks, return_inverse=True)
    rows = np.bincount(labels, counts.ravel())
    real = (hills != UNASSIGNED) & (rows >= max(_LEAST_ROWS, _LEAST_SHARE * counts.sum()))
    real &= heights.ravel()[hills] >= _LEAST_PEAK
    real[np.argmax(rows * (hills != UNASSIGNED))] = True
    kept = [hill for hill in np.argsort(-rows, kind="stable") if real[hill]][:_MOST_HILLS]
    numbers = np.full(len(hills), UNASSIGNED)
    numbers[kept] = np.arange(len(kept))
    return np.where(heights.ravel() > _FOOT * heights.ravel()[peaks], numbers[labels], UNASSIGNED).reshape(counts.shape)


@kernel
def _flood(heights: Floats, order: Ints, size: int, peaks: Ints) -> None:
    """Lower the water from the top, giving each cell the peak of its hill, and joining hills at shallow passes."""
    for cell in order:
        peaks[cell], highest = cell, -1.0
        for joining in (False, True):
            for x in range(max(cell // size - 1, 0), min(cell // size + 2, size)):
                for y in range(max(cell % size - 1, 0), min(cell % size + 2, size)):
                    other = x * size + y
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
