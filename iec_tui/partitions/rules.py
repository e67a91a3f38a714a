"""Rules that read one column: by its levels, or by ranges of it."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from iec_tui.arrays import UNASSIGNED, Codes
from iec_tui.data.chunk import Chunk, Level


@dataclass(frozen=True, eq=False)
class Levels:
    """A group for each listed level of a column. Gaps and other levels are unassigned."""

    TYPE: ClassVar[str] = "levels"
    column: str
    levels: tuple[Level, ...]

    @property
    def n_groups(self) -> int:
        return len(self.levels)

    @property
    def variables(self) -> tuple[str, ...]:
        return (self.column,)

    def groups(self, chunk: Chunk) -> Codes:
        return chunk.places(self.column, self.levels).astype(np.int16)


@dataclass(frozen=True, eq=False)
class Ranges:
    """Ranges of a column, or of the row number from 1 if it is None. Each cut starts the next range."""

    TYPE: ClassVar[str] = "ranges"
    column: str | None
    cuts: tuple[float, ...]

    @property
    def n_groups(self) -> int:
        return len(self.cuts) + 1

    @property
    def variables(self) -> tuple[str, ...]:
        return () if self.column is None else (self.column,)

    def groups(self, chunk: Chunk) -> Codes:
        values = chunk.row_numbers() + 1.0 if self.column is None else chunk[self.column]
        groups = np.zeros(len(chunk), np.int16)
        for cut in self.cuts:
            groups += values >= cut
        groups[np.isnan(values)] = UNASSIGNED
        return groups
