"""Planes and maps in one grid: how the nine places are shared between them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from iec_tui.evolution.breeding import POPULATION, elite_places
from iec_tui.exploration.analysis import Analysis
from iec_tui.exploration.modes import Early, Projections
from iec_tui.exploration.state import Generation, Member
from iec_tui.maps.map import Map
from iec_tui.search.maps import Proposal
from iec_tui.search.ordering import best_first
from iec_tui.search.shortlist import RANDOM

EARLY_PLANES = 3  # Shown at once in a start, while the maps are made.
MOST_FIRST_MAPS = 5
FEWEST_PLANES, FEWEST_MAPS = 2, 1  # Among the children, so that a user can always change their mind.
_NOVEL_FROM = 5  # Maps among the children. One of so many is something else.


@dataclass(frozen=True)
class Maps:
    analysis: Analysis

    def start(self, rng: np.random.Generator, early: Early) -> list[Member]:
        return _best_first(self.analysis, _members(self.analysis.maps.start(POPULATION, rng)))[:POPULATION]

    def novel(self, seen: Sequence[Member], count: int, rng: np.random.Generator, early: Early) -> list[Member]:
        return _best_first(self.analysis, _members(self.analysis.maps.novel(count, rng)))

    def randoms(self, count: int, origin: str, like: Member | None, rng: np.random.Generator) -> list[Member]:
        return [Member(made.view, origin) for made in self.analysis.maps.novel(count, rng)]

    def children(
        self, lineage: Sequence[Generation], seen: Sequence[Member], rng: np.random.Generator, early: Early
    ) -> list[Member]:
        return self.some_children(lineage[-1], _room(lineage[-1]), rng)

    def some_children(self, parents: Generation, count: int, rng: np.random.Generator) -> list[Member]:
        """One more is bred than is shown, and the one with the least to show is dropped."""
        search, n_novel, n_spare = self.analysis.maps, int(count >= _NOVEL_FROM), int(count > FEWEST_MAPS)
        children = search.children([m.view for m in parents.members], parents.fitness, count - n_novel + n_spare, rng)
        children.sort(key=lambda child: -self.analysis.finder.grouping_of(child.view).information)
        return _members([*children[: count - n_novel], *search.novel(n_novel, rng)])


@dataclass(frozen=True)
class PlanesAndMaps:
    """Planes take the last places, which are settled first. A map of one cloud only displaces a random plane."""

    analysis: Analysis

    def start(self, rng: np.random.Generator, early: Early) -> list[Member]:
        planes = Projections(self.analysis).start(rng, early)
        return self._mixed(planes, lambda: self.analysis.maps.start(0, rng), early)

    def novel(self, seen: Sequence[Member], count: int, rng: np.random.Generator, early: Early) -> list[Member]:
        planes = Projections(self.analysis).novel(seen, count, rng, early)
        return self._mixed(planes, lambda: self.analysis.maps.novel(MOST_FIRST_MAPS, rng), early)

    def randoms(self, count: int, origin: str, like: Member | None, rng: np.random.Generator) -> list[Member]:
        species = Maps(self.analysis) if like and isinstance(like.rule, Map) else Projections(self.analysis)
        return species.randoms(count, origin, like, rng)

    def children(
        self, lineage: Sequence[Generation], seen: Sequence[Member], rng: np.random.Generator, early: Early
    ) -> list[Member]:
        """Each kind gets places by its share of the ratings."""
        parents, room = lineage[-1], _room(lineage[-1])
        weights = np.array(parents.fitness) ** 2
        share = weights @ [isinstance(member.rule, Map) for member in parents.members] / weights.sum()
        n_maps = min(FEWEST_MAPS + round(share * max(room - FEWEST_PLANES - FEWEST_MAPS, 0)), room - (share == 0))
        planes = self._plane_children(lineage, seen, room - n_maps if share == 1 else room, share, rng)
        n_planes = room - n_maps
        # The last of the planes is the one that is unlike the rated ones, so it stays.
        shown, spare = [*planes[: max(n_planes - 1, 0)], *planes[-1:]][:n_planes], planes[max(n_planes - 1, 0) : -1]
        early(shown)
        maps = Maps(self.analysis).some_children(parents, n_maps, rng) if n_maps else []
        if share == 0 and maps and not self._has_groups(maps[0]):
            maps = spare
        return [*maps, *shown]

    def _plane_children(
        self, lineage: Sequence[Generation], seen: Sequence[Member], count: int, share: float, rng: np.random.Generator
    ) -> list[Member]:
        species, parents = Projections(self.analysis), lineage[-1]
        favourite = int(np.argmax(parents.fitness))
        suggested = []
        if isinstance(parents.members[favourite].rule, Map):
            suggested = species.suggested_by(parents.members[favourite], f"groups of {favourite + 1}", seen)
        if share == 1:
            return [*suggested, *species.novel([*seen, *suggested], count, rng, lambda _: None)][:count]
        bred = species.children(lineage, seen, rng, lambda _: None)
        return [*suggested, *bred[: len(bred) - 1 - len(suggested)], bred[-1]] if len(bred) > 1 else bred

    def _mixed(self, planes: list[Member], make_maps: Callable[[], list[Proposal]], early: Early) -> list[Member]:
        best, settled = planes[0], planes[1 : 1 + EARLY_PLANES]
        early(settled)
        unsettled = [plane for plane in planes if plane not in settled]
        others = _best_first(self.analysis, [*unsettled, *_members(make_maps())])
        maps = [member for member in others if isinstance(member.rule, Map)]
        clouds = [member for member in maps if not self._has_groups(member)]
        maps = [member for member in maps if member not in clouds][:MOST_FIRST_MAPS]
        # Where no column goes with any other, a map of one cloud can show nothing that a plane does not.
        if self.analysis.maps.starts.dependence.is_linked.any():
            blind = [plane for plane in planes[1 + EARLY_PLANES :] if plane.origin == RANDOM]
            clouds = clouds[: min(max(len(blind), 1 - len(maps)), MOST_FIRST_MAPS - len(maps))]
            maps, planes = maps + clouds, [plane for plane in planes if plane not in blind[: len(clouds)]]
        needed, optional = [best, *maps[:1]], [member for member in others if member in (*maps, *planes)]
        room = POPULATION - len(settled) - len(needed)
        shown = [*needed, *[member for member in optional if member not in needed][:room]]
        return [*sorted(shown, key=others.index), *settled]

    def _has_groups(self, member: Member) -> bool:
        return self.analysis.finder.grouping_of(member.view).n_groups > 1


def _room(parents: Generation) -> int:
    return POPULATION - len(elite_places(parents.fitness))


def _members(proposals: Sequence[Proposal]) -> list[Member]:
    return [Member(proposal.view, proposal.origin) for proposal in proposals]


def _best_first(analysis: Analysis, members: Sequence[Member]) -> list[Member]:
    return [members[place] for place in best_first([member.view for member in members], analysis.finder)]
