"""The assisted search for maps: make a few distances, lay each out, and find its groups."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import cycle, islice

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.data.chunk import Chunk
from iec_tui.data.space import full_space_of
from iec_tui.data.table import Table
from iec_tui.evolution.operators import draw_by_rank
from iec_tui.maps.building import REFERENCE_ROWS, map_of, references_of, telling_rows
from iec_tui.maps.distance import Distance, References
from iec_tui.maps.map import Map
from iec_tui.partitions.judging import GroupFinder
from iec_tui.search.map_children import OPERATORS, Parent, crossed, simplified, telling_variables
from iec_tui.search.map_starts import Start, Starts
from iec_tui.view import View


@dataclass(frozen=True, eq=False)
class Proposal:
    view: View
    origin: str


@dataclass(frozen=True, eq=False)
class _Plan:
    origin: str
    distance: Callable[[np.random.Generator], Distance]
    picture: Floats | None = None  # To start the layout from.


@dataclass(frozen=True, eq=False)
class MapSearch:
    table: Table
    finder: GroupFinder
    earlier: Sequence[References] = ()  # Those of a reopened exploration, which are used again if they still fit.

    @cached_property
    def _rows(self) -> tuple[Chunk, References]:
        space = full_space_of(self.table)
        places, points = telling_rows(space, self.table.sample, REFERENCE_ROWS)
        made = references_of(space, points)
        alike = (old for old in self.earlier if old.space.features == space.features)
        return self.table.sample.take(places), next((old for old in alike if np.array_equal(old.rows, made.rows)), made)

    @property
    def references(self) -> References:
        return self._rows[1]

    @cached_property
    def starts(self) -> Starts:
        return Starts(self.references)

    def start(self, least: int, rng: np.random.Generator) -> list[Proposal]:
        """A map for each of the usual starts, and random ones if those are fewer than `least`."""
        starts = self.starts.first()
        starts += [self.starts.random(rng) for _ in range(least - len(starts))]
        return self._made([*map(self._from_start, starts)], rng)

    def novel(self, count: int, rng: np.random.Generator) -> list[Proposal]:
        return self._made([self._from_start(self.starts.random(rng)) for _ in range(count)], rng)

    def children(
        self, views: Sequence[View], fitness: Sequence[int], count: int, rng: np.random.Generator
    ) -> list[Proposal]:
        """Of the rated `views`: one from the best plane's variables, and the rest from the maps."""
        rated = sorted((place for place, rating in enumerate(fitness) if rating), key=lambda place: -fitness[place])
        parents = {place: self._parent(views[place], place + 1) for place in rated}
        of_maps = [rating * isinstance(view, Map) for view, rating in zip(views, fitness)]
        maps, planes = [p for p in rated if of_maps[p]], [parents[p] for p in rated if not of_maps[p]]
        plans = [
            _Plan(f"variables of {plane.key}", partial(telling_variables, plane), plane.picture)
            for plane in islice(cycle(planes), int(len(maps) < 2) if maps else count)
        ]
        if len(maps) > 1 and count > 2:
            mother, father = (parents[place] for place in draw_by_rank(of_maps, 2, rng))
            plans.append(_Plan(f"cross of {mother.key}+{father.key}", partial(crossed, mother, father), mother.picture))
        order = [0, *(1 + rng.permutation(len(OPERATORS) - 1))]
        for turn, number in enumerate(islice(cycle(order), max(count - len(plans), 0))):
            operator, origin = OPERATORS[number]
            parent = parents[maps[0] if turn % 3 < 2 else draw_by_rank(of_maps, 1, rng)[0]]
            plans.append(_Plan(origin.format(parent.key), partial(operator, parent), parent.picture))
        return self._made(plans, rng)

    def simplified(self, view: Map, rng: np.random.Generator) -> View:
        parent = self._parent(view, 0)
        return self._made([_Plan("", partial(simplified, parent), parent.picture)], rng)[0].view

    def _parent(self, view: View, key: int) -> Parent:
        rows, references = self._rows
        is_own = isinstance(view, Map) and view.references is references
        places = view.layout.T.astype(float) if isinstance(view, Map) and is_own else view.coordinates(rows)
        labels = np.unique(self.finder.grouping_of(view).groups_at(places), return_inverse=True)[1]
        mixing = references.space.carry(
            view.distance.mixing.astype(float) if isinstance(view, Map) else view.axes, view.space
        )
        if np.count_nonzero(mixing.any(axis=0)) < 2:  # Its variables have been turned off since.
            mixing = self.starts.first()[0].distance(references.points).mixing.astype(float)
        low, high = np.quantile(places, [0.01, 0.99], axis=0)
        is_angular = isinstance(view, Map) and view.distance.is_angular
        return Parent(self.starts, key, places.clip(low, high).T, labels, mixing, is_angular)

    def _from_start(self, start: Start) -> _Plan:
        return _Plan(start.origin, lambda _: start.distance(self.references.points))

    def _made(self, plans: Sequence[_Plan], rng: np.random.Generator) -> list[Proposal]:
        references = self.references

        def make(job: tuple[_Plan, np.random.Generator]) -> Proposal:
            plan, own_rng = job
            view = map_of(references, plan.distance(own_rng), own_rng, plan.picture)
            self.finder.grouping_of(view)
            return Proposal(view, plan.origin)

        return list(self.table.origin.threads.map(make, zip(plans, rng.spawn(len(plans)))))
