"""Growing a view's groups into a tree: coarser by joining the most alike, and finer by slicing the widest."""

from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Floats, Ints, Mask
from iec_tui.maps.neighbours import nearest_neighbours
from iec_tui.partitions.finding import Grouping
from iec_tui.partitions.kmeans import group_means
from iec_tui.partitions.regions import Regions
from iec_tui.partitions.trees import Split
from iec_tui.view import View

MOST_LEAVES = 60  # Unless there are more groups than that.
_LINKED_ROWS, _NEIGHBOURS = 1500, 30
_LEAST_LINKS = 0.01  # For each row. Among groups with fewer, size and distance decide.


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
    """Finest first. Two are joined the sooner, the smaller and nearer they are, and the more neighbours they share."""
    sizes, depths = np.bincount(grouping.labels).astype(float), grouping.depths.copy()
    means = group_means(grouping.evidence.components.T, grouping.labels, len(sizes))
    links = _links(grouping) if len(sizes) > 2 else np.zeros(depths.shape)  # Fewer leave no order to choose.
    is_open, joins = np.triu(np.ones(depths.shape, bool), 1), []
    while is_open.any():
        distances, weights = np.linalg.norm(means[:, None] - means, axis=2), 1 / np.add.outer(1 / sizes, 1 / sizes)
        costs = np.where(is_open, weights * distances / (links / weights + _LEAST_LINKS), np.inf)
        kept, gone = map(int, np.unravel_index(np.argmin(costs), costs.shape))
        links[kept] = links[:, kept] = links[kept] + links[gone]
        joins.append(Split(gone, kept, round(float(depths[kept, gone]), 3), is_supported=True))
        means[kept] = np.average(means[[kept, gone]], 0, sizes[[kept, gone]])
        sizes[kept] += sizes[gone]
        depths[kept] = depths[:, kept] = np.minimum(depths[kept], depths[gone])
        is_open[gone] = is_open[:, gone] = False
    return joins


def _links(grouping: Grouping) -> Floats:
    """(n_groups, n_groups): about how many rows of one have their neighbours in the other."""
    labels, size = grouping.labels[:_LINKED_ROWS], grouping.n_groups
    neighbours = nearest_neighbours(grouping.evidence.components[:_LINKED_ROWS].T, _NEIGHBOURS)
    links = np.bincount((labels[:, None] * size + labels[neighbours]).ravel(), minlength=size * size).reshape(size, -1)
    return (links + links.T) / 2 * len(grouping.labels) / neighbours.size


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
