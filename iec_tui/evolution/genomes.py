"""The first paper's two genomes. Each is a flat vector of genes, with bounds and a constraint."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from iec_tui.arrays import Floats


class Genome(Protocol):
    @property
    def size(self) -> int: ...

    @property
    def bounds(self) -> tuple[float, float]: ...

    def repair(self, genes: Floats) -> Floats | None:
        """The genes back on their constraint, or None if they hold too little to scale."""


@dataclass(frozen=True)
class Axes:
    """Two unit vectors, end to end: equations 3 and 4."""

    n_variables: int
    bounds = (-1.0, 1.0)

    @property
    def size(self) -> int:
        return 2 * self.n_variables

    def repair(self, genes: Floats) -> Floats | None:
        axes = genes.reshape(2, -1)
        lengths = np.linalg.norm(axes, axis=1, keepdims=True)
        return (axes / lengths).ravel() if lengths.all() else None


@dataclass(frozen=True)
class Weights:
    """Weights of a distance that sum to 1: equation 7."""

    size: int
    bounds = (0.0, 1.0)

    def repair(self, genes: Floats) -> Floats | None:
        return genes / genes.sum() if genes.any() else None
