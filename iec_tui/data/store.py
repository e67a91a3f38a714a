"""Where a table's values live: in memory, or in a mapped file."""

import mmap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from iec_tui.arrays import Floats, Mask
from iec_tui.data.chunk import Chunk, Column

ALIGNMENT = 64


def chunk_rows(n_columns: int) -> int:
    """About 32 MB of values, or up to 128 MB where that keeps a wide table's columns long enough to count in."""
    rows = int(min(max(2**22 / n_columns, min(2**16, 2**24 / n_columns)), 2**19))
    return rows // 512 * 512 + 256  # Columns a power of two apart would compete for the same lines of the cache.


@dataclass(frozen=True, eq=False)
class MemoryBlock:
    values: Floats
    strings: pa.RecordBatch | None

    @property
    def n_rows(self) -> int:
        return self.values.shape[1]

    def load(self) -> tuple[Floats, pa.RecordBatch | None]:
        return self.values, self.strings


@dataclass(frozen=True)
class Pack:
    """A file of blocks. It travels to another process as its path, and is mapped there once."""

    path: Path

    @cached_property
    def data(self) -> mmap.mmap:
        with self.path.open("rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def __reduce__(self) -> tuple[Callable[[Path], "Pack"], tuple[Path]]:
        return _shared_pack, (self.path,)


@lru_cache(maxsize=64)
def _shared_pack(path: Path) -> Pack:
    return Pack(path)


@dataclass(frozen=True)
class DiskBlock:
    """Values by column at `offset`, then the strings as an Arrow stream of `string_bytes`."""

    pack: Pack
    offset: int
    n_columns: int
    n_rows: int
    string_bytes: int

    def load(self) -> tuple[Floats, pa.RecordBatch | None]:
        values = np.frombuffer(self.pack.data, np.float64, self.n_columns * self.n_rows, self.offset)
        strings = None
        if self.string_bytes:
            stream = pa.py_buffer(self.pack.data).slice(self.offset + values.nbytes, self.string_bytes)
            strings = pa.ipc.open_stream(stream).read_next_batch()
        return values.reshape(self.n_columns, self.n_rows), strings


Block = MemoryBlock | DiskBlock


def write_block(block: MemoryBlock, file: BinaryIO, pack: Pack) -> DiskBlock:
    file.write(bytes(-file.tell() % ALIGNMENT))
    offset = file.tell()
    file.write(block.values.data)
    if block.strings is not None:
        with pa.ipc.new_stream(file, block.strings.schema) as stream:
            stream.write_batch(block.strings)
    return DiskBlock(pack, offset, len(block.values), block.n_rows, file.tell() - offset - block.values.nbytes)


@dataclass(frozen=True, eq=False)
class Piece:
    """A picklable recipe for one chunk: a block, less the rows that any of `filters` refuses."""

    block: Block
    columns: Mapping[str, Column]
    first_row: int
    start: int
    filters: tuple[Callable[[Chunk], Mask], ...] = ()

    def __call__(self) -> Chunk:
        rows = range(self.first_row, self.first_row + self.block.n_rows)
        chunk = Chunk(self.columns, *self.block.load(), rows, self.start)
        for keep in self.filters:
            chunk = chunk.take(np.flatnonzero(keep(chunk)))
        return chunk


def pieces_of(blocks: Iterable[Block], columns: Mapping[str, Column]) -> tuple[Piece, ...]:
    pieces, start = [], 0
    for block in blocks:
        pieces.append(Piece(block, columns, start, start))
        start += block.n_rows
    return tuple(pieces)


def renumbered(pieces: Iterable[Piece], sizes: Iterable[int]) -> tuple[Piece, ...]:
    """The pieces that still have rows after filtering, each knowing how many come before it."""
    kept, start = [], 0
    for piece, size in zip(pieces, sizes, strict=True):
        if size:
            kept.append(replace(piece, start=start))
        start += size
    return tuple(kept)
