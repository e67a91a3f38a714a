"""A map: a layout of reference rows that keeps each near its nearest neighbours, and a place for any other row."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar
from weakref import WeakKeyDictionary

from iec_tui.arrays import Floats
from iec_tui.data.chunk import Chunk
from iec_tui.data.space import Space
from iec_tui.maps.distance import Distance, Halves, References
from iec_tui.maps.placing import Lookup, lookup_for, placed
from iec_tui.projection import Window, window_around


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
        return self.space.by_variable(self.distance.weights)

    @cached_property
    def _lookup(self) -> Lookup:
        return lookup_for(self.components(), self.layout)

    @cached_property
    def _placed(self) -> WeakKeyDictionary[Chunk, Floats]:
        return WeakKeyDictionary()
