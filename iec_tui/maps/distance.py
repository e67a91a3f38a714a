"""Distances: how features are weighed and mixed. A distance is the genome of a map."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from iec_tui.arrays import Floats
from iec_tui.data.chunk import Chunk
from iec_tui.data.space import Space

Halves = NDArray[np.float16]  # What a map holds is rounded to these when it is made, which keeps saves small.


@dataclass(frozen=True, eq=False)
class References:
    """The rows that maps are laid out from. All the maps of a table share them, so a save holds them once."""

    space: Space
    rows: Halves  # (n_features, n_rows): standardised, all different, and in random order.

    def __post_init__(self) -> None:
        if self.rows.ndim != 2 or len(self.rows) != len(self.space) or not self.rows.size:
            raise ValueError("the reference rows do not fit their space")

    def __reduce__(self) -> tuple[type, tuple[Space, Halves]]:
        return References, (self.space, self.rows)

    @cached_property
    def points(self) -> Floats:
        return self.rows.astype(np.float32)


@dataclass(frozen=True, eq=False)
class Distance:
    """Euclidean between the rows' components, `mixing @ coordinates`, or between just their directions."""

    mixing: Halves  # (n_components, n_features)
    is_angular: bool = False

    def __post_init__(self) -> None:
        if self.mixing.ndim != 2 or not self.mixing.size:
            raise ValueError("a distance needs components")

    @cached_property
    def weights(self) -> Floats:
        """(n_features,), summing to 1: each feature's share, as in the first paper's weighted distance."""
        squares = (self.mixing.astype(float) ** 2).sum(axis=0)
        return squares / max(squares.sum(), 1e-300)

    def components(self, points: Floats) -> Floats:
        """(n_components, n) float32 for standardised (n_features, n) points."""
        return self._finished(self.mixing.astype(np.float32) @ points.astype(np.float32, copy=False))

    def components_of(self, chunk: Chunk, space: Space) -> Floats:
        """By a kernel that rounds a row the same way in any batch, which BLAS does not promise."""
        return self._finished(space.combine(chunk, self.mixing))

    def _finished(self, components: Floats) -> Floats:
        if self.is_angular:
            components /= np.sqrt(sum(line.astype(float) ** 2 for line in components) + 1e-12)
        return components
