"""Growing a view's groups into a tree: coarser by joining the most alike, and finer by slicing the widest."""

from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Floats, Ints, Mask
from iec_tui.partitions.finding import Grouping
from iec_tui.partitions.kmeans import group_means
from iec_tui.partitions.regions import Regions
from iec_tui.partitions.trees import Split
from iec_tui.view import View

MOST_LEAVES = 60  # Unless there are more groups than that.


@dataclass(frozen=True, eq=False)
class _Slice:
    gain: float  # The fall in the sum of squares on screen.
    cells: Ints
    is_taken: Mask  # Which of the cells go to the new leaf.


def regions_of(view: View, grouping: Grouping) -> Regions:
    grid, tree = grouping.grid.ravel().copy(), _joins(grouping)[::-1]
    places, counts = np.indices(grouping.grid.shape, float).reshape(2, -1).T, grouping.counts.ravel()
    slices = [_best_slice(np.flatnonzero(grid == group), places, counts) for group in range(grouping.n_groups)]
    while len(slices) < MOST_LEAVES:
        parent = max(range(len(slices)), key=lambda leaf: slices[leaf].gain)
        if not (best := slices[parent]).gain:
            break
        grid[best.cells[best.is_taken]] = len(slices)
        tree.append(Split(len(slices), parent))
        slices[parent] = _best_slice(best.cells[~best.is_taken], places, counts)
        slices.append(_best_slice(best.cells[best.is_taken], places, counts))
    return Regions(view, grouping.evidence.window, grid.reshape(grouping.grid.shape).astype(np.int16), tuple(tree))


def _joins(grouping: Grouping) -> list[Split]:
    """Ward's method in the view's distance, with the cost eased where the valley is shallow. Finest first."""
    sizes, depths = np.bincount(grouping.labels).astype(float), grouping.depths.copy()
    means = group_means(grouping.evidence.components.T, grouping.labels, len(sizes))
    is_open, joins = np.triu(np.ones(depths.shape, bool), 1), []
    while is_open.any():
        squares = ((means[:, None] - means) ** 2).sum(axis=2)
        costs = np.where(is_open, depths**2 * squares / np.add.outer(1 / sizes, 1 / sizes), np.inf)
        kept, gone = map(int, np.unravel_index(np.argmin(costs), costs.shape))
        joins.append(Split(gone, kept, round(float(depths[kept, gone]), 3), is_supported=True))
        means[kept] = np.average(means[[kept, gone]], 0, sizes[[kept, gone]])
        sizes[kept] += sizes[gone]
        depths[kept] = depths[:, kept] = np.minimum(depths[kept], depths[gone])
        is_open[gone] = is_open[:, gone] = False
    return joins


def _best_slice(cells: Ints, places: Floats, counts: Floats) -> _Slice:
    """Across the principal axis of the rows in these cells, where that leaves the least variance along it."""
    occupied = cells[counts[cells] > 0]
    points, weights = places[occupied], counts[occupied]
    if len(occupied) < 2:
        return _Slice(0, cells, np.zeros(len(cells), bool))
    centre = weights @ points / weights.sum()
    (xx, xy), (_, yy) = ((points - centre).T * weights) @ (points - centre)
    angle = 0.5 * np.arctan2(2 * xy, xx - yy) + 1e-3  # A little askew, so that no two cells tie.
    along = (places[cells] - centre) @ [np.cos(angle), np.sin(angle)]
    of_rows = along[counts[cells] > 0]
    order = np.argsort(of_rows)
    before, moments = np.cumsum(weights[order])[:-1], np.cumsum((weights * of_rows)[order])[:-1]
    gains = moments**2 * (1 / before + 1 / (weights.sum() - before))
    last = int(np.argmax(gains))
    is_beyond = along > of_rows[order[last : last + 2]].mean()
    return _Slice(float(gains[last]), cells, is_beyond if 2 * before[last] >= weights.sum() else ~is_beyond)
