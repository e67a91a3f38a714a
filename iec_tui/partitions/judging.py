"""The evidence on which a view's groups are judged."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.data.chunk import Chunk
from iec_tui.data.space import Space
from iec_tui.maps.building import telling_rows
from iec_tui.maps.distance import References
from iec_tui.maps.map import Map
from iec_tui.partitions.finding import Grouping, ViewedRows, grouping_of
from iec_tui.partitions.valleys import step_sizes, steps_in
from iec_tui.projection import Projection
from iec_tui.view import View

PLANE_ROWS = 10_000

_REMEMBERED_VIEWS = 64


@dataclass(frozen=True, eq=False)
class GroupFinder:
    """Finds the groups of any view of one table, and remembers the last few."""

    sample: Chunk

    @cached_property
    def grouping_of(self) -> Callable[[View], Grouping]:
        return lru_cache(_REMEMBERED_VIEWS)(lambda view: grouping_of(self._evidence(view)))

    def _evidence(self, view: View) -> ViewedRows:
        return self._of_map(view) if isinstance(view, Map) else self._of_plane(view)

    def _of_map(self, view: Map) -> ViewedRows:
        """Judged before any angles are taken, since the directions of one long cloud make two heaps."""
        mixing = view.distance.mixing.astype(np.float32)
        components = (view.references.points.T @ mixing.T).astype(float)
        steps = steps_in(view.space, mixing, self._reference_steps(view.references))
        return ViewedRows(view.layout.T.astype(float), view.window(self.sample), components, steps, is_plane=False)

    def _of_plane(self, view: Projection) -> ViewedRows:
        points, sizes = self._rows_in(view.space)
        places = (view.axes.astype(np.float32) @ points).T.astype(float)
        window, steps = view.window(self.sample), steps_in(view.space, view.axes, sizes)
        return ViewedRows(places, window, places, steps, is_plane=True)

    @cached_property
    def _reference_steps(self) -> Callable[[References], Floats]:
        return lru_cache(4)(lambda references: step_sizes(references.points))

    @cached_property
    def _rows_in(self) -> Callable[[Space], tuple[Floats, Floats]]:
        def rows_in(space: Space) -> tuple[Floats, Floats]:
            points = telling_rows(space, self.sample, PLANE_ROWS)[1]
            return points, step_sizes(points)

        return lru_cache(4)(rows_in)
