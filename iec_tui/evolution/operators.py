"""Selection and variation, from Malinchik and Bonabeau, section 3.2."""

from collections.abc import Sequence

import numpy as np

from iec_tui.arrays import Floats

STEP_FRACTION = 1 / 3  # Of the gene range.


def draw_by_rank(fitness: Sequence[int], count: int, rng: np.random.Generator) -> list[int]:
    """Places of `count` parents among those rated above 0, all different while the pool allows.

    Chances are in proportion to rank, and equal ratings share theirs.
    """
    pool = np.flatnonzero(np.array(fitness) > 0)
    rated = np.array(fitness)[pool]
    ranks = (rated[:, None] > rated).sum(axis=1) + ((rated[:, None] == rated).sum(axis=1) + 1) / 2
    return rng.choice(pool, count, replace=len(pool) < count, p=ranks / ranks.sum()).tolist()


def cross(mother: Floats, father: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The two children of a single-point crossover, not yet repaired."""
    from_mother = np.arange(mother.size) < rng.integers(1, mother.size)
    return np.where(from_mother, mother, father), np.where(from_mother, father, mother)


def mutate(
    parent: Floats, bounds: tuple[float, float], rng: np.random.Generator, step: float = STEP_FRACTION
) -> Floats:
    """`parent` with one gene drawn from a normal distribution about its value, not yet repaired."""
    low, high = bounds
    locus = rng.integers(parent.size)
    child = parent.copy()
    child[locus] = rng.normal(parent[locus], step * (high - low))
    while not low <= child[locus] <= high:  # Mirrored in the bound it crossed: clipping would breed clones.
        child[locus] = 2 * (low if child[locus] < low else high) - child[locus]
    return child
