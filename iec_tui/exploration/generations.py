"""Making the next generation, in either mode and by either algorithm."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.errors import IecError
from iec_tui.evolution.breeding import ELITE, POPULATION, Child, elite_places, offspring, randoms
from iec_tui.exploration.modes import Species
from iec_tui.exploration.state import Generation, Member, State
from iec_tui.search.steps import Rated

_REMEMBERED = 30  # Generations whose panels count as seen.


def rng_for(state: State) -> np.random.Generator:
    """From the seed and the next place in the history, so that the same keys give the same panels."""
    history = state.scope.histories.get(state.mode)
    place = len(history.generations) if history else 0
    return np.random.default_rng([state.seed, state.scope_place, state.mode == "clusters", place])


def first(state: State, species: Species) -> Generation:
    rng = rng_for(state)
    children = _randoms(species, POPULATION, rng) if state.paper else species.start(rng)
    return Generation(tuple(species.members(children, None)))


def fresh(state: State, species: Species) -> Generation:
    """Nine that owe nothing to the ratings."""
    rng = rng_for(state)
    children = (
        _randoms(species, POPULATION, rng) if state.paper else species.novel(_seen(state, species), POPULATION, rng)
    )
    return Generation(tuple(species.members(children, state.history.current.members[state.focus])))


def bred(state: State, species: Species) -> Generation:
    history, source, rng = state.history, state.history.source, rng_for(state)
    if source is None:
        return fresh(state, species)
    parents = history.generations[source]
    earlier = [old for old in history.generations[:source] if any(old.fitness)]
    lineage = [Rated([*map(species.genes, old.members)], old.fitness) for old in (*earlier[-_REMEMBERED:], parents)]
    elites = elite_places(parents.fitness)
    if len(elites) == POPULATION:
        raise IecError("All nine are elites, which leaves no room for a child", "Rate some lower")
    if state.paper:
        children = offspring(lineage[-1].genes, parents.fitness, species.genome, rng)
    else:
        children = species.children(lineage, _seen(state, species), rng)
    kept = {place: replace(parents.members[place], origin="elite") for place in elites}
    return Generation(_around(kept, species.members(children, parents.members[elites[0]])), parent=source)


def with_immigrants(state: State, species: Species) -> Generation:
    """The rated panels as they are, and random newcomers in the other places."""
    current = state.history.current
    kept = {place: member for place, member in enumerate(current.members) if current.fitness[place]}
    if len(kept) == POPULATION:
        raise IecError("Immigrants take the unrated places, and there are none", "Clear a rating")
    children = _randoms(species, POPULATION - len(kept), rng_for(state), "immigrant")
    return replace(current, members=_around(kept, species.members(children, current.members[state.focus])))


def joined_by(state: State, member: Member) -> tuple[Generation, int]:
    """The current nine with `member` as an elite in place of the last of the lowest rated, and that place."""
    current = state.history.current
    place = min(reversed(range(POPULATION)), key=lambda place: (current.fitness[place], place == state.focus))
    fitness = (*current.fitness[:place], ELITE, *current.fitness[place + 1 :])
    return Generation(_with(current.members, place, member), fitness, current.parent), place


def with_focused(state: State, member: Member) -> Generation:
    return replace(state.history.current, members=_with(state.history.current.members, state.focus, member))


def _with(members: tuple[Member, ...], place: int, member: Member) -> tuple[Member, ...]:
    return (*members[:place], member, *members[place + 1 :])


def _around(kept: dict[int, Member], others: Sequence[Member]) -> tuple[Member, ...]:
    rest = iter(others)
    return tuple(kept[place] if place in kept else next(rest) for place in range(POPULATION))


def _randoms(species: Species, count: int, rng: np.random.Generator, origin: str = "random") -> list[Child]:
    return list(islice(randoms(species.genome, rng, origin), count))


def _seen(state: State, species: Species) -> list[Floats]:
    """Ending with the panels on screen."""
    generations = (*state.history.generations[-_REMEMBERED:], state.history.current)
    return [species.genes(member) for old in generations for member in old.members]
