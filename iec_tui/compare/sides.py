"""Which side of a comparison each row is on."""

from typing import Protocol

from iec_tui.arrays import Codes
from iec_tui.data.chunk import Chunk


class Sides(Protocol):
    @property
    def count(self) -> int: ...

    def codes(self, chunk: Chunk) -> Codes: ...
