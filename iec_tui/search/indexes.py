"""Indexes: how much of some kind of structure a view shows. To add one, write a function and list it in INDEXES.

Each takes a `Density` and gives 0 for any single round, skewed or heavy-tailed heap, and about 1 for a clear case.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.kernel import kernel
from iec_tui.partitions.density import blur_width, blurred, gaussian, grid_cells, grid_counts
from iec_tui.partitions.hills import hills_of
from iec_tui.projection import window_around

GRID = 40
_DIRECTIONS = 16
_BLUR, _LEAST_BLUR = 1.5, 0.8  # Times the finest that the rows can support, and in cells.
_COUNTED_SHARE, _RARE_SHARE = 0.02, 0.04  # Of the rows: the least for a hill to count, and the most for a rare one.
_MOST_COUNTED, _COUNT_POWER = 8, 1.5
_ORDINARY_DISTANCE = 2.5  # Standard deviations, within which a small hill is just part of a tail.
_RARE_LUCK = 3.5  # Times the luck of the hollowness.
_NOISE_ERRORS = 1.5  # Standard errors by which a hollow must be deeper than sampling makes it.
_LINE_BINS, _LINE_SPAN = 64, 12  # For one dimension. The span is in standard deviations.


@dataclass(frozen=True, eq=False)
class Density:
    """A view's density."""

    counts: Floats  # (GRID, GRID)
    width: float  # Of the blur, in cells.
    heights: Floats
    luck: float  # The hollowness that the search can reach in pure noise. An index counts only what lies beyond.

    @cached_property
    def hills(self) -> Ints:
        """Each cell's hill."""
        return hills_of(self.counts, self.width).ravel()

    @cached_property
    def n_hills(self) -> int:
        sizes = np.bincount(self.hills + 1, self.counts.ravel())[1:]
        return int((sizes > _COUNTED_SHARE * sizes.sum()).sum())

    @cached_property
    def hollowness(self) -> float:
        """How much must be added to the density to make all its contours convex."""
        heights = self.heights.ravel()
        envelope = np.full(heights.shape, np.inf)
        _envelope(heights, _depths(), envelope)
        return float(np.log1p(_beyond_noise(envelope, heights).sum() / max(heights.sum(), 1)))


def density_of(points: Floats, luck: float = 0.0) -> Density:
    counts = grid_counts(grid_cells(points, window_around(points), GRID), GRID)
    width = max(_LEAST_BLUR, round(_BLUR * blur_width(GRID, len(points)), 1))
    return Density(counts, width, blurred(counts, width), luck)


def clumpiness(density: Density) -> float:
    """Several hills. More of them count for more, since two far apart may each hide others."""
    count = min(density.n_hills, _MOST_COUNTED)
    return curvedness(density) * (count / 2 + 0.01) ** _COUNT_POWER if count > 1 else 0.0  # Two just beat a curve.


def curvedness(density: Density) -> float:
    """A hole or a bend, even where there is just one heap."""
    return max(density.hollowness - density.luck, 0)


def rarity(density: Density) -> float:
    """A small group standing apart: its distance from the other rows, in their standard deviations."""
    labels = density.hills
    counts, cells = density.counts.ravel(), np.indices((GRID, GRID)).reshape(2, -1).T
    best = 0.0
    for hill in range(1, labels.max() + 1):
        inside, outside = counts * (labels == hill), counts * (labels != hill)
        if inside.sum() < _RARE_SHARE * counts.sum():
            offset = np.average(cells, 0, inside) - np.average(cells, 0, outside)
            spread = np.cov(cells.T, aweights=outside, bias=True) + np.eye(2)
            best = max(best, float(np.sqrt(offset @ np.linalg.solve(spread, offset))))
    return max(float(np.log(max(best / _ORDINARY_DISTANCE, 1))) - _RARE_LUCK * density.luck, 0)


INDEXES: dict[str, Callable[[Density], float]] = {
    "far from one heap": clumpiness,
    "a ring or curve": curvedness,
    "a rare group": rarity,
}


def valleys_along(directions: Floats) -> Floats:
    """`hollowness` in one dimension, for each row of (k, n) centred values, less what noise gives one of the k."""
    bins, n_points = _LINE_BINS, directions.shape[1]
    scaled = directions / np.maximum(directions.std(axis=1, keepdims=True), 1e-9)
    places = np.clip(scaled * (bins / _LINE_SPAN) + bins / 2, 0, bins - 1).astype(np.int32)
    counts = np.array([np.bincount(line, minlength=bins) for line in places], float)
    counts[:, [0, -1]] = 0  # Tails that were clipped.
    width = max(0.7, 2.4 * n_points**-0.2)  # In bins: under half of Silverman's rule, which blurs valleys away.
    heights = counts @ gaussian(bins, round(width, 1))
    from_left, from_right = np.maximum.accumulate(heights, 1), np.maximum.accumulate(heights[:, ::-1], 1)[:, ::-1]
    margin = 2 + 0.15 * np.log(len(directions))  # Standard errors. The best of more lines is luckier.
    return np.log1p(_beyond_noise(np.minimum(from_left, from_right), heights, margin).sum(1) / heights.sum(1).clip(1))


def _beyond_noise(envelope: Floats, heights: Floats, errors: float = _NOISE_ERRORS) -> Floats:
    return np.maximum(envelope - heights - errors * np.sqrt(envelope + 1), 0)


@cache
def _depths() -> Ints:
    """(directions, cells): how far along each direction each cell lies."""
    angles = np.linspace(0, 2 * np.pi, _DIRECTIONS, endpoint=False)
    depths = np.c_[np.cos(angles), np.sin(angles)] @ np.indices((GRID, GRID)).reshape(2, -1)
    return np.round(depths - depths.min(axis=1, keepdims=True)).astype(np.int64)


@kernel
def _envelope(heights: Floats, depths: Ints, out: Floats) -> None:
    """A cell is inside a contour's convex hull if, in every direction, something that high lies at or beyond it."""
    for direction in depths:
        beyond = np.zeros(2 * GRID)
        for cell in range(len(heights)):
            beyond[direction[cell]] = max(beyond[direction[cell]], heights[cell])
        for depth in range(len(beyond) - 2, -1, -1):
            beyond[depth] = max(beyond[depth], beyond[depth + 1])
        for cell in range(len(heights)):
            out[cell] = min(out[cell], beyond[direction[cell]])
