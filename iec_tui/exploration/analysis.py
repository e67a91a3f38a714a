"""What is worked out once for a set of rows: its spaces, its searches, and the groups of its views."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.compare.naming import suggested_names
from iec_tui.compute.threads import serial_blas
from iec_tui.data.chunk import Chunk
from iec_tui.data.space import Space, drawn_numbers, space_of
from iec_tui.data.table import Table
from iec_tui.maps.distance import References
from iec_tui.partitions.cutting import cut_of, is_placeholder
from iec_tui.partitions.judging import GroupFinder
from iec_tui.partitions.kmeans import tame
from iec_tui.partitions.odd_rows import by_oddness
from iec_tui.partitions.oddness import Oddness
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.partitions.slicing import regions_of
from iec_tui.projection import Projection, unit_rows
from iec_tui.search.candidates import GLANCED_ROWS
from iec_tui.search.distances import DistanceSearch
from iec_tui.search.maps import MapSearch
from iec_tui.search.separating import Separation
from iec_tui.search.views import ViewSearch
from iec_tui.search.whitening import whitened_sample_of
from iec_tui.view import View

_FITTED_CELLS = 2**19  # Of the sample, for each k-means.
_FEWEST_FITTED_ROWS = 2048  # However wide the table is.
_REMEMBERED_VIEWS = 256


@dataclass(frozen=True, eq=False)
class Analysis:
    """Each part is made when first needed."""

    table: Table
    seed: int
    paper: bool
    references: tuple[References, ...] = ()  # Of the maps that were made before.

    @cached_property
    def space(self) -> Space:
        """Of planes and k-means. Categories draw lattices there, so they join only where they are most of the table."""
        table, numbers = self.table, {variable.name for variable in drawn_numbers(self.table)}
        if not self.paper and len(table.drawn) > 2 * len(numbers):
            names = np.array(self.maps.references.space.names)
            wanted = numbers | set(names[self.maps.starts.dependence.is_linked])
            if len(wanted) > max(2 * len(numbers), 2):
                return space_of(table, variables=[variable for variable in table.drawn if variable.name in wanted])
        return space_of(table, raw=self.paper)

    @cached_property
    def views(self) -> ViewSearch:
        return ViewSearch(whitened_sample_of(self.table, self.space), self.table.origin.threads, self.seed)

    @cached_property
    def finder(self) -> GroupFinder:
        return GroupFinder(self.table.sample)

    @cached_property
    def maps(self) -> MapSearch:
        return MapSearch(self.table, self.finder, self.references)

    @cached_property
    def distances(self) -> DistanceSearch:
        return DistanceSearch(self.views)

    @cached_property
    def points(self) -> Floats:
        """The part of the sample that k-means is fitted to."""
        rows = self.table.sample.head(max(_FITTED_CELLS // len(self.space), _FEWEST_FITTED_ROWS))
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

    @cached_property
    def odd_rows(self) -> Partitioning | None:
        """As far as the sample tells, if there are any."""
        with serial_blas():
            odd = by_oddness(self.table.stages[0])
        return odd if isinstance(odd.rule, Oddness) and odd.rule.found else None

    @cached_property
    def axes_like(self) -> Callable[[View], Floats]:
        """Those of the plane that shows a map's groups best, or else is most like its picture."""
        return lru_cache(_REMEMBERED_VIEWS)(self._axes_like)

    def _axes_like(self, view: View) -> Floats:
        places = view.coordinates(self._glanced)
        return self.views.plane_like(places, self.finder.grouping_of(view).groups_at(places))

    @cached_property
    def _glanced(self) -> Chunk:
        return self.table.sample.take(self.views.sample.rows[:GLANCED_ROWS])

    def _groups_of(self, view: View) -> Partitioning:
        with serial_blas():
            return cut_of(f"groups of the {view.kind}", regions_of(view, self.finder.grouping_of(view)))

    def _with_suggestions(self, partitioning: Partitioning) -> Partitioning:
        fresh = tuple(name for name in partitioning.unnamed if is_placeholder(name))
        if not fresh or len(partitioning.names) < 2:
            return partitioning
        with serial_blas():  # Earlier suggestions count as names, so that they stay and are not repeated.
            return partitioning.suggested(suggested_names(self.table, replace(partitioning, unnamed=fresh)))
