"""Which side of a comparison each row is on."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from iec_tui.arrays import Codes
from iec_tui.data.chunk import Chunk

_MOST_BYTES = 320 * 2**20
_TELLING_ROWS = 64  # Their numbers tell a sample from a piece of the same length.


class Sides(Protocol):
    @property
    def count(self) -> int: ...

    def codes(self, chunk: Chunk) -> Codes: ...


@dataclass(frozen=True, eq=False)
class Remembered:
    """Labels each chunk of one table once, for all the passes over it, at a byte a row while memory allows."""

    sides: Sides
    _known: dict[tuple[int, ...], np.ndarray] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        return Remembered, (self.sides,)  # Another machine sees other chunks.

    @property
    def count(self) -> int:
        return self.sides.count

    def codes(self, chunk: Chunk) -> Codes:
        key = (chunk.start, len(chunk), *map(int, chunk.rows[:_TELLING_ROWS]))
        if (known := self._known.get(key)) is not None:
            return known.astype(np.int16)
        codes, kind = self.sides.codes(chunk), np.min_scalar_type(-self.count - 1)
        if (chunk.start + len(chunk)) * kind.itemsize <= _MOST_BYTES:
            self._known[key] = codes.astype(kind)
        return codes
