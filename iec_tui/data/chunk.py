"""A block of rows, which is all that a job ever sees of a table."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from iec_tui.arrays import Floats, Ints
from iec_tui.errors import unknown

# How a column is held: as its numbers, as seconds since 1970, as seconds since midnight, or as keys of strings.
Form = Literal["number", "time", "clock", "string"]
Level = str | float


@dataclass(frozen=True)
class Column:
    index: int
    form: Form


@dataclass(frozen=True, eq=False)
class Chunk:
    columns: Mapping[str, Column]
    values: Floats  # (n_columns, n_rows) float64, NaN for a gap.
    strings: pa.RecordBatch | None  # The cells of the string columns, each under its column's name.
    rows: range | Ints  # Each row's place in the file, from 0.
    start: int = 0  # The first row's place among the rows being explored.

    def __post_init__(self) -> None:
        self.values.flags.writeable = False  # Like a mapped file, so that each kernel compiles once.

    def __len__(self) -> int:
        return self.values.shape[1]

    def column(self, name: str) -> Column:
        if name not in self.columns:
            raise unknown("column", name, self.columns)
        return self.columns[name]

    def __getitem__(self, name: str) -> Floats:
        return self.values[self.column(name).index]

    def row_numbers(self) -> Ints:
        return np.arange(self.rows.start, self.rows.stop) if isinstance(self.rows, range) else self.rows

    def head(self, count: int) -> "Chunk":
        """The first `count` rows, or all if there are fewer. Those of a sample are a smaller sample."""
        return self.take(np.arange(min(len(self), count)))

    def take(self, places: Ints) -> "Chunk":
        strings = None if self.strings is None else self.strings.take(places)
        return Chunk(self.columns, self.values.take(places, axis=1), strings, self.row_numbers()[places], self.start)


def join(chunks: Sequence[Chunk]) -> Chunk:
    first = chunks[0]
    strings = None if first.strings is None else pa.concat_batches([chunk.strings for chunk in chunks])
    values = np.concatenate([chunk.values for chunk in chunks], axis=1)
    return Chunk(first.columns, values, strings, np.concatenate([chunk.row_numbers() for chunk in chunks]))


def key_of(level: Level) -> float:
    """The value that stands for `level`. A string's is a hash, so files are read apart with no shared dictionary."""
    if isinstance(level, str):
        return float(int.from_bytes(hashlib.blake2b(level.encode(), digest_size=7).digest()) >> 3)
    return level
