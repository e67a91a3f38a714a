"""Making the next generation. This is the one place that knows which kind of panel a state breeds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from iec_tui.errors import IecError
from iec_tui.evolution.breeding import ELITE, POPULATION, elite_places
from iec_tui.exploration.analysis import Analysis
from iec_tui.exploration.mixing import Maps, PlanesAndMaps
from iec_tui.exploration.modes import Clusterings, Early, Projections, Published
from iec_tui.exploration.state import Generation, Member, State

Show = Callable[[Mapping[int, Member]], None]  # Hears the places that are settled, while the others are being made.

_REMEMBERED = 30  # Generations whose panels count as seen.


class Species(Protocol):
    """`seen` ends with the panels on screen, and the focused one last. `lineage` ends with the parents."""

    def start(self, rng: np.random.Generator, early: Early) -> list[Member]: ...

    def novel(self, seen: Sequence[Member], count: int, rng: np.random.Generator, early: Early) -> list[Member]: ...

    def randoms(self, count: int, origin: str, like: Member | None, rng: np.random.Generator) -> list[Member]: ...

    def children(
        self, lineage: Sequence[Generation], seen: Sequence[Member], rng: np.random.Generator, early: Early
    ) -> list[Member]: ...


def species_of(state: State, analysis: Analysis) -> Species:
    genetic = Clusterings(analysis, state.k or 2) if state.mode == "clusters" else Projections(analysis)
    if state.paper:
        return Published(genetic)
    if state.mode == "clusters" or state.views == "planes":
        return genetic
    return Maps(analysis) if state.views == "maps" else PlanesAndMaps(analysis)


def rng_for(state: State) -> np.random.Generator:
    """From the seed and the next place in the history, so that the same keys give the same panels."""
    history = state.scope.histories.get(state.mode)
    place = len(history.generations) if history else 0
    return np.random.default_rng([state.seed, state.scope_place, state.mode == "clusters", place])


def first(state: State, analysis: Analysis, show: Show) -> Generation:
    return Generation(tuple(species_of(state, analysis).start(rng_for(state), _early({}, show))))


def fresh(state: State, analysis: Analysis, show: Show) -> Generation:
    """Nine that owe nothing to the ratings."""
    members = species_of(state, analysis).novel(_seen(state), POPULATION, rng_for(state), _early({}, show))
    return Generation(tuple(members))


def bred(state: State, analysis: Analysis, show: Show) -> Generation:
    history, source = state.history, state.history.source
    if source is None:
        return fresh(state, analysis, show)
    parents = history.generations[source]
    earlier = [old for old in history.generations[:source] if any(old.fitness)]
    kept = {place: _kept(parents.members[place]) for place in elite_places(parents.fitness)}
    if len(kept) == POPULATION:
        raise IecError("All nine are rated 10 and would be kept, which leaves no room for a child", "Rate some lower")
    lineage = [*earlier[-_REMEMBERED:], parents]
    children = species_of(state, analysis).children(lineage, _seen(state), rng_for(state), _early(kept, show))
    return Generation(_around(kept, children), parent=source)


def with_immigrants(state: State, analysis: Analysis, show: Show) -> Generation:
    """The rated panels as they are, and random newcomers in the other places."""
    current = state.history.current
    kept = {place: member for place, member in enumerate(current.members) if current.fitness[place]}
    if len(kept) == POPULATION:
        raise IecError("Immigrants take the unrated places, and there are none", "Clear a rating")
    newcomers = species_of(state, analysis).randoms(POPULATION - len(kept), "immigrant", state.focused, rng_for(state))
    return replace(current, members=_around(kept, newcomers))


def joined_by(state: State, member: Member) -> tuple[Generation, int]:
    """The current nine with `member` as an elite in place of the last of the lowest rated, and that place."""
    current = state.history.current
    place = min(reversed(range(POPULATION)), key=lambda place: (current.fitness[place], place == state.focus))
    fitness = (*current.fitness[:place], ELITE, *current.fitness[place + 1 :])
    return Generation(_with(current.members, place, member), fitness, current.parent), place


def with_focused(state: State, member: Member) -> Generation:
    return replace(state.history.current, members=_with(state.history.current.members, state.focus, member))


def _kept(member: Member) -> Member:
    return member if member.shows_outliers else replace(member, origin="kept")


def _with(members: tuple[Member, ...], place: int, member: Member) -> tuple[Member, ...]:
    return (*members[:place], member, *members[place + 1 :])


def _around(kept: Mapping[int, Member], others: Sequence[Member]) -> tuple[Member, ...]:
    rest = iter(others)
    return tuple(kept[place] if place in kept else next(rest) for place in range(POPULATION))


def _early(kept: Mapping[int, Member], show: Show) -> Early:
    free = [place for place in range(POPULATION) if place not in kept]
    return lambda last: show({**kept, **dict(zip(free[len(free) - len(last) :], last))})


def _seen(state: State) -> list[Member]:
    generations = (*state.history.generations[-_REMEMBERED:], state.history.current)
    return [*(member for old in generations for member in old.members), state.focused]
