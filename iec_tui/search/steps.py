"""Rated generations, and the step size that their progress calls for."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from iec_tui.arrays import Floats

_FIRST, _LEAST, _MOST = 0.7, 0.15, 1.2
_GROWTH, _SHRINKAGE = 1.25, 0.65


@dataclass(frozen=True, eq=False)
class Rated:
    genes: Sequence[Floats]
    fitness: Sequence[int]

    @property
    def ranked(self) -> list[int]:
        """The places of the rated panels, best first."""
        return sorted((place for place, rating in enumerate(self.fitness) if rating), key=lambda p: -self.fitness[p])

    @property
    def favourite(self) -> Floats:
        return self.genes[self.ranked[0]]


def step_size(lineage: Sequence[Rated]) -> float:
    """Longer each time that a child beats the favourite, and shorter each time that none does."""
    step = _FIRST
    for earlier, later in pairwise(lineage):
        stalled = np.allclose(earlier.favourite, later.favourite)
        step = float(np.clip(step * (_SHRINKAGE if stalled else _GROWTH), _LEAST, _MOST))
    return step
