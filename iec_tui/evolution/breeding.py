"""One generation of the published algorithm."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.evolution.genomes import Genome
from iec_tui.evolution.operators import STEP_FRACTION, cross, draw_by_rank, mutate

POPULATION = 9
SELECTED, ELITE = 5, 10  # The fitness of a click and of a double click.
_CROSSOVER_TRIES = 20


@dataclass(frozen=True, eq=False)
class Child:
    genes: Floats
    origin: str  # How it was bred, with its parents' keys.


def elite_places(fitness: Sequence[int]) -> list[int]:
    """Every panel at 10; failing that, the first of the highest rated."""
    if not any(fitness):
        return []
    return [place for place, rating in enumerate(fitness) if rating == ELITE] or [int(np.argmax(fitness))]


def randoms(genome: Genome, rng: np.random.Generator, origin: str = "random") -> Iterator[Child]:
    while True:
        if (genes := genome.repair(rng.uniform(*genome.bounds, genome.size))) is not None:
            yield Child(genes, origin)


def crossovers(
    parents: Sequence[Floats], fitness: Sequence[int], genome: Genome, rng: np.random.Generator
) -> Iterator[Child]:
    """Children in pairs. Ends after a while, since one parent or two alike have few different ones."""
    for _ in range(_CROSSOVER_TRIES):
        mother, father = draw_by_rank(fitness, 2, rng)
        for raw in cross(parents[mother], parents[father], rng):
            if (genes := genome.repair(raw)) is not None:
                yield Child(genes, f"cross of {mother + 1}+{father + 1}")


def mutants(
    parents: Sequence[Floats],
    fitness: Sequence[int],
    genome: Genome,
    rng: np.random.Generator,
    step: float = STEP_FRACTION,
) -> Iterator[Child]:
    while True:
        [parent] = draw_by_rank(fitness, 1, rng)
        if (genes := genome.repair(mutate(parents[parent], genome.bounds, rng, step))) is not None:
            yield Child(genes, f"mutant of {parent + 1}")


def offspring(
    parents: Sequence[Floats], fitness: Sequence[int], genome: Genome, rng: np.random.Generator
) -> list[Child]:
    """The children that join the elites: four crossovers and four mutants, which further elites displace in turn.

    A child that would repeat a parent or a sibling is drawn again, and mutants stand in for missing crossovers.
    """
    wanted = POPULATION - len(elite_places(fitness))
    is_new = _novelty([genes for genes, rating in zip(parents, fitness) if rating])
    crossed = islice(filter(is_new, crossovers(parents, fitness, genome, rng)), wanted // 2)
    return list(islice(chain(crossed, filter(is_new, mutants(parents, fitness, genome, rng))), wanted))


def _novelty(known: list[Floats]) -> Callable[[Child], bool]:
    def is_new(child: Child) -> bool:
        if any(np.allclose(child.genes, genes, rtol=0, atol=1e-9) for genes in known):
            return False
        known.append(child.genes)
        return True

    return is_new
