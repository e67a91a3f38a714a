"""Putting planes and maps in one order, by the groups that they show."""

from collections.abc import Sequence

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.data.chunk import Chunk
from iec_tui.partitions.density import grid_cells
from iec_tui.partitions.judging import GroupFinder
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.view import View

_ROWS = 1500
_CELLS = 12  # Along each side of a view.
_REPEAT_WORTH = 0.15  # What a view is still worth if one before it shows the very same groups.
_FAINT = 1e-3  # The information granted to one cloud, so that such views keep the order that they came in.


def best_first(views: Sequence[View], finder: GroupFinder) -> list[int]:
    """First the view whose clear groups the others agree with most. Then, in turn, whichever adds the most."""
    few, groupings = finder.sample.head(_ROWS), [finder.grouping_of(view) for view in views]
    labels = [grouping.groups_at(view.coordinates(few)) for view, grouping in zip(views, groupings)]
    agreements = np.array([[agreement(one, other) for other in labels] for one in labels])
    information = np.array([grouping.information for grouping in groupings]) + _FAINT / np.arange(1, len(views) + 1)
    order = [int(np.argmax(np.sqrt(information) * (agreements @ information**2 + _FAINT)))]
    while len(order) < len(views):
        worth = information * (1 + _REPEAT_WORTH - agreements[order].max(axis=0))
        worth[order] = -1
        order.append(int(np.argmax(worth)))
    return order


def clearest(views: Sequence[View], sample: Chunk, partitioning: Partitioning) -> int:
    """The place of the view in which a row's position says most about its group."""
    few = sample.head(_ROWS)
    groups = partitioning.codes(few).astype(int) + 1

    def doubt(view: View) -> float:
        cells = grid_cells(view.coordinates(few), view.window(sample), _CELLS, clamped=True)
        return _entropy(cells * (groups.max() + 1) + groups) - _entropy(cells)

    return int(np.argmin([*map(doubt, views)]))


def agreement(one: Ints, other: Ints) -> float:
    """The normalised mutual information: 1 for the same groups, and 0 for unrelated ones or for one cloud."""
    entropies = _entropy(one) + _entropy(other)
    return 2 * (1 - _entropy(one * (other.max() + 1) + other) / entropies) if entropies else 0.0


def _entropy(labels: Ints) -> float:
    shares: Floats = np.bincount(labels) / len(labels)
    return float(-shares @ np.log(shares.clip(1e-300)))
