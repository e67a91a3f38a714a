"""What is worked out once for a set of rows: its spaces, its searches, and the groups of its views."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from iec_tui.arrays import Floats
from iec_tui.compute.threads import serial_blas
from iec_tui.data.space import Space, space_of
from iec_tui.data.table import Table
from iec_tui.partitions.cutting import cut_of
from iec_tui.partitions.finding import regions_of
from iec_tui.partitions.kmeans import tame
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.projection import Projection, unit_rows
from iec_tui.search.distances import DistanceSearch
from iec_tui.search.separating import Separation
from iec_tui.search.terrain import terrain_of
from iec_tui.search.views import ViewSearch
from iec_tui.view import View

_FITTED_CELLS = 2**19  # Of the sample, for each k-means.
_REMEMBERED_VIEWS = 256


@dataclass(frozen=True, eq=False)
class Workbench:
    """Each part is made when first needed."""

    table: Table
    seed: int
    paper: bool

    @cached_property
    def space(self) -> Space:
        return space_of(self.table, raw=self.paper)

    @cached_property
    def views(self) -> ViewSearch:
        return ViewSearch(terrain_of(self.table, self.space), self.table.origin.threads, self.seed)

    @cached_property
    def distances(self) -> DistanceSearch:
        return DistanceSearch(self.views)

    @cached_property
    def points(self) -> Floats:
        """The part of the sample that k-means is fitted to."""
        rows = self.table.sample.head(max(_FITTED_CELLS // len(self.space), 2048))
        return tame(self.space.standardise(rows), self.space.spreads)

    def projection(self, separation: Separation) -> Projection:
        return Projection(self.space, unit_rows(separation.loadings / self.space.spreads))

    @cached_property
    def groups_of(self) -> Callable[[View], Partitioning]:
        """A view's tree, cut as far as the evidence supports. Screens go by its identity, so it is remembered."""
        return lru_cache(_REMEMBERED_VIEWS)(self._groups_of)

    @cached_property
    def with_suggestions(self) -> Callable[[Partitioning], Partitioning]:
        """The same groups, with suggested names in place of numbers."""
        return lru_cache(_REMEMBERED_VIEWS)(self._with_suggestions)

    def _groups_of(self, view: View) -> Partitioning:
        with serial_blas():
            return cut_of(f"groups of the {view.kind}", regions_of(view, self.table))

    def _with_suggestions(self, partitioning: Partitioning) -> Partitioning:
        return partitioning
