"""A map: a layout of reference rows that keeps each near its nearest neighbours, and a place for any other row."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar
from weakref import WeakKeyDictionary

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.data.chunk import Chunk
from iec_tui.data.space import Space
from iec_tui.maps.distance import Distance, Halves, References
from iec_tui.maps.placing import Lookup, lookup_for, placed
from iec_tui.projection import Window, window_around

_TELLING_ROWS, _TELLING_CELLS = 1500, 6  # Along each side of a layout, which runs from -1 to 1.


@dataclass(frozen=True, eq=False)
class Map:
    TYPE: ClassVar[str] = "map"
    kind: ClassVar[str] = "map"

    references: References
    distance: Distance
    layout: Halves  # (2, n_references)

    def __post_init__(self) -> None:
        if self.layout.shape != (2, self.references.rows.shape[1]) or len(self.distance.weights) != len(self.space):
            raise ValueError("a map's layout or distance does not fit its reference rows")

    def __reduce__(self) -> tuple[type, tuple[References, Distance, Halves], dict[str, Lookup]]:
        return Map, (self.references, self.distance, self.layout), {"_lookup": self._lookup}

    @property
    def space(self) -> Space:
        return self.references.space

    def components(self) -> Floats:
        """(n_components, n_references): the reference rows as the distance sees them."""
        return self.distance.components(self.references.points)

    def coordinates(self, chunk: Chunk) -> Floats:
        """(n_rows, 2). Kept while the chunk lives, since drawing it and labelling it both ask."""
        if (known := self._placed.get(chunk)) is None:
            known = self._placed[chunk] = placed(self.distance.components_of(chunk, self.space), self._lookup)
            known.flags.writeable = False
        return known

    def window(self, sample: Chunk) -> Window:
        return window_around(self.layout.T.astype(float))

    def heaviest(self) -> Mapping[str, float]:
        return self._heaviest

    @cached_property
    def _heaviest(self) -> Mapping[str, float]:
        """Most distances weigh their features about equally, so each also counts by how much it varies over the map."""
        points, layout = self.references.points[:, :_TELLING_ROWS], self.layout[:, :_TELLING_ROWS]
        across, up = np.floor((layout.astype(float) + 1) * _TELLING_CELLS / 2).clip(0, _TELLING_CELLS - 1)
        members = (across * _TELLING_CELLS + up == np.arange(_TELLING_CELLS**2)[:, None]).astype(np.float32)
        centred = points - points.mean(axis=1, keepdims=True)
        between = ((centred @ members.T) ** 2 / members.sum(axis=1).clip(1)).sum(axis=1)
        weights = self.distance.weights * (between / ((centred**2).sum(axis=1) + 1e-9) + 1e-3)
        return self.space.by_variable(weights / max(weights.sum(), 1e-300))

    @cached_property
    def _lookup(self) -> Lookup:
        return lookup_for(self.components(), self.layout)

    @cached_property
    def _placed(self) -> WeakKeyDictionary[Chunk, Floats]:
        return WeakKeyDictionary()
