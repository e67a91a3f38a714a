"""A block of rows, which is all that a job ever sees of a table. Each column is fetched when it is asked for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Protocol, cast

import numpy as np
import pyarrow as pa

from iec_tui.arrays import Codes, Floats, Ints, Mask
from iec_tui.data.columns import Level, Numbers, Sparse, Stored, Strings, joined, key_of
from iec_tui.errors import unknown

__all__ = ["Block", "Chunk", "Column", "Form", "Level", "Memo", "MemoryBlock", "join", "join_blocks", "key_of"]

# What a column's cells are: numbers, seconds since 1970, seconds since midnight, or strings.
Form = Literal["number", "time", "clock", "string"]


@dataclass(frozen=True)
class Column:
    index: int  # Of its cells in a block.
    form: Form
    place: int | None = None  # Its place in the sparse matrix at `index`, if it is in one.

    @property
    def is_sparse(self) -> bool:
        return self.place is not None


class Block(Protocol):
    """The cells of some rows, wherever they are kept."""

    @property
    def n_rows(self) -> int: ...

    @property
    def width(self) -> int: ...

    def cells(self, index: int) -> Stored: ...


@dataclass(frozen=True, eq=False)
class MemoryBlock:
    stored: Sequence[Stored]

    @property
    def n_rows(self) -> int:
        return len(self.stored[0])

    @property
    def width(self) -> int:
        return len(self.stored)

    @cached_property
    def nbytes(self) -> int:
        return sum(cells.nbytes for cells in self.stored)

    def cells(self, index: int) -> Stored:
        return self.stored[index]


@dataclass(frozen=True, eq=False)
class _Selection:
    """Some rows of a block. A column is gathered when first asked for, and all are before it goes elsewhere."""

    block: Block
    places: Ints
    gathered: dict[int, Stored] = field(default_factory=dict)

    @property
    def n_rows(self) -> int:
        return len(self.places)

    @property
    def width(self) -> int:
        return self.block.width

    def cells(self, index: int) -> Stored:
        if index not in self.gathered:
            self.gathered[index] = self.block.cells(index).take(self.places)
        return self.gathered[index]

    def __reduce__(self) -> tuple[Any, ...]:
        return MemoryBlock, ([self.cells(index) for index in range(self.width)],)


class Memo:
    """The groups that the latest rule gave some rows. It stays in its own process."""

    latest: tuple[object, Ints] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, ()


@dataclass(frozen=True, eq=False)
class Chunk:
    columns: Mapping[str, Column]
    block: Block
    rows: range | Ints  # Each row's place in the file, from 0.
    start: int = 0  # The first row's place among the rows being explored.
    memo: Memo = field(default_factory=Memo, repr=False)
    _pinned: dict[str, tuple[tuple[int, int], Floats]] = field(default_factory=dict, init=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Chunk, (self.columns, self.block, self.rows, self.start)  # Addresses mean nothing elsewhere.

    def __len__(self) -> int:
        return self.block.n_rows

    def column(self, name: str) -> Column:
        if name not in self.columns:
            raise unknown("column", name, self.columns)
        return self.columns[name]

    def __getitem__(self, name: str) -> Floats:
        """float64, with NaN for a gap and `key_of` each string. It is made anew each time."""
        return _read_only(self.narrow(name).astype(np.float64, copy=False))

    def narrow(self, name: str) -> Floats:
        """The same values as `chunk[name]`, but as float32 where that is exact."""
        return self._pinned[name][1] if name in self._pinned else _read_only(self._cells(name).floats())

    def since(self, name: str, origin: int) -> Floats:
        """`chunk[name] - origin`, but subtracted before it is rounded, so that nanoseconds stay apart."""
        return _read_only(self._cells(name).since(origin))

    def gaps(self, name: str) -> Mask:
        return self._cells(name).gaps()

    def places(self, name: str, levels: Sequence[Level]) -> Ints:
        """Each cell's place in `levels`, or -1 for a gap or any other value."""
        return self._cells(name).places(levels)

    def coded(self, name: str) -> pa.DictionaryArray:
        """The cells of a string column, with null for a gap."""
        return cast(Strings, self._cells(name)).coded()

    def text(self, name: str) -> pa.Array:
        """As `coded`, with every cell spelled out."""
        return self.coded(name).dictionary_decode()

    def nonzeros(self, name: str) -> tuple[Ints, np.ndarray] | None:
        """The rows and values that a sparse column holds; its other cells are 0. None for any other column."""
        column = self.column(name)
        return None if column.place is None else cast(Sparse, self.block.cells(column.index)).nonzeros(column.place)

    def addresses(self, names: Sequence[str]) -> Ints:
        """(n_names, 2): where `narrow` of each lies for as long as this chunk lives, and the bytes in a value."""
        for name in names:
            if name not in self._pinned:
                values = self.narrow(name)
                self._pinned.setdefault(name, ((values.ctypes.data, values.itemsize), values))  # Threads may race.
        return np.array([self._pinned[name][0] for name in names], np.int64).reshape(-1, 2)

    def remembered(self, rule: object, groups: Callable[["Chunk"], Codes]) -> Codes:
        """`groups(self)`, unless the last pass over these rows asked about the same `rule`."""
        latest = self.memo.latest
        if latest is None or latest[0] is not rule:
            found = groups(self)
            latest = self.memo.latest = rule, found.astype(np.int8 if found.max(initial=0) < 2**7 else np.int16)
        return latest[1].astype(np.int16)

    def _cells(self, name: str) -> Numbers | Strings:
        column = self.column(name)
        cells = self.block.cells(column.index)
        return cells.column(column.place or 0) if isinstance(cells, Sparse) else cells

    def row_numbers(self) -> Ints:
        return np.arange(self.rows.start, self.rows.stop) if isinstance(self.rows, range) else self.rows

    def head(self, count: int) -> "Chunk":
        """The first `count` rows, or all if there are fewer. Those of a sample are a smaller sample."""
        return self if count >= len(self) else self.take(np.arange(count))

    def take(self, places: Ints) -> "Chunk":
        places = np.array(places, np.intp)  # A copy, since the rows are gathered later.
        rows = self.rows.start + places if isinstance(self.rows, range) else self.rows[places]
        return Chunk(self.columns, _Selection(self.block, places), rows, self.start)


def join(chunks: Sequence[Chunk]) -> Chunk:
    """The rows of all of them, in memory."""
    rows = np.concatenate([chunk.row_numbers() for chunk in chunks])
    return Chunk(chunks[0].columns, join_blocks([chunk.block for chunk in chunks]), rows)


def join_blocks(blocks: Sequence[Block]) -> MemoryBlock:
    return MemoryBlock([joined([block.cells(index) for block in blocks]) for index in range(blocks[0].width)])


def _read_only(values: Floats) -> Floats:
    """Every column is handed out as one type of array, so that each kernel compiles once."""
    view = np.ascontiguousarray(values).view()
    view.flags.writeable = False
    return view
