"""Blocks on disk. Each column of a block is one record, which is read and checked whenever a job asks for it.

Records are read and not mapped, because a mapped file that is cut short kills the process.
"""

import os
import secrets
import struct
import threading
import weakref
import zlib
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from iec_tui.arrays import Ints
from iec_tui.compute.reduction import Damaged
from iec_tui.data.chunk import MemoryBlock
from iec_tui.data.columns import Numbers, Sparse, Stored, Strings

# The kind of cells, three whole numbers about them, and the type and length of each of up to three arrays.
_HEADER = struct.Struct("<c7x3q" + "c7xq" * 3 + "48x")
_ALIGNMENT = 64
_WORDS_A_PAGE = 512


@dataclass(frozen=True, eq=False)
class Extent:
    """Where a block is: record `i` lies from `offsets[i]` to `offsets[i + 1]` of the file `pack`."""

    pack: str
    n_rows: int
    offsets: Ints
    checksums: Ints

    @property
    def nbytes(self) -> int:
        return int(self.offsets[-1] - self.offsets[0])


class Packs:
    """A folder of packs. It travels to another process as its path."""

    def __init__(self, folder: Path, repair: Callable[[Path], None] | None = None) -> None:
        self.folder, self.repair = folder, repair
        self._held: dict[str, int] = {}
        self._repairing = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Packs, (self.folder,)

    def hold(self, names: Iterable[str]) -> None:
        """Keep these open, so that they outlive their names if the cache is cleared."""
        for name in set(names) - self._held.keys():
            self._held[name] = os.open(self.folder / name, os.O_RDONLY)
            weakref.finalize(self, os.close, self._held[name])

    def read(self, extent: Extent, index: int) -> Stored:
        record = self._whole_record(extent, index)
        if record is None and self.repair:
            with self._repairing:
                if self._whole_record(extent, index) is None:  # Or else another thread has just seen to it.
                    self.repair(self.folder)
            record = self._whole_record(extent, index)
        if record is None:
            raise Damaged(f"The copy of the table in {self.folder} is damaged", "Run `iec-tui cache --clear`")
        return _decoded(record)

    def _whole_record(self, extent: Extent, index: int) -> np.ndarray | None:
        start, stop = extent.offsets[index : index + 2].tolist()
        record = np.frombuffer(pa.allocate_buffer(stop - start), np.uint8)  # Arrow's pool reuses its pages.
        with ExitStack() as stack:
            if (file := self._held.get(extent.pack)) is None:
                stack.callback(os.close, file := os.open(self.folder / extent.pack, os.O_RDONLY))
            with suppress(OSError):
                is_all = os.preadv(file, [record.data], start) == len(record)
                if is_all and _checksum(record) == extent.checksums[index]:
                    return record
        return None


@dataclass(frozen=True, eq=False)
class DiskBlock:
    packs: Packs
    extent: Extent

    @property
    def n_rows(self) -> int:
        return self.extent.n_rows

    @property
    def width(self) -> int:
        return len(self.extent.checksums)

    def cells(self, index: int) -> Stored:
        return self.packs.read(self.extent, index)

    def opened(self) -> "OpenBlock":
        return OpenBlock(self)


@dataclass(frozen=True, eq=False)
class OpenBlock:
    """A block on disk while one job works on it. A sparse matrix serves many columns, so it is read only once."""

    block: DiskBlock
    matrices: dict[int, Sparse] = field(default_factory=dict)

    @property
    def n_rows(self) -> int:
        return self.block.n_rows

    @property
    def width(self) -> int:
        return self.block.width

    def cells(self, index: int) -> Stored:
        cells = self.matrices[index] if index in self.matrices else self.block.cells(index)
        if isinstance(cells, Sparse):
            self.matrices[index] = cells
        return cells


def write_block(folder: Path, block: MemoryBlock) -> Extent:
    """Add `block` to this thread's own pack, so that no writer waits for another, here or on a cluster."""
    name = f"{_process_token(os.getpid())}-{threading.get_native_id()}.pack"
    with open(folder / name, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        offsets, checksums = [file.tell()], []
        for record in map(_encoded, block.stored):
            offsets.append(offsets[-1] + file.write(record.data))
            checksums.append(_checksum(record))
    return Extent(name, block.n_rows, np.array(offsets), np.array(checksums))


def restorer(folder: Path, extents: Iterable[Extent]) -> Callable[[MemoryBlock], Extent]:
    """A stand-in for `write_block` that writes a block back wherever one with the same contents belongs."""
    homes: dict[bytes, list[Extent]] = {}
    for extent in extents:
        homes.setdefault(extent.checksums.tobytes(), []).append(extent)

    def restore(block: MemoryBlock) -> Extent:
        records = [*map(_encoded, block.stored)]
        checksums = np.array([*map(_checksum, records)])
        for extent in homes.get(checksums.tobytes(), ()):
            with (folder / extent.pack).open("r+b") as file:
                file.seek(extent.offsets[0])
                file.writelines(record.data for record in records)
        return Extent("", block.n_rows, np.empty(0, int), checksums)

    return restore


@cache
def _process_token(process: int) -> str:
    return secrets.token_hex(6)


def _checksum(record: np.ndarray) -> int:
    """A CRC of the sums of its pages. It sees a changed or moved page, at ten times the speed of a CRC of the bytes."""
    words = record.view(np.uint64)
    return zlib.crc32(np.add.reduceat(words, np.arange(0, len(words), _WORDS_A_PAGE)).data)


def _encoded(cells: Stored) -> np.ndarray:
    details: tuple[int, ...]
    if isinstance(cells, Numbers):
        kind, details, arrays = b"n", (cells.divisor, cells.has_gaps, cells.rounded), [cells.values]
    elif isinstance(cells, Strings):
        _, ends, text = pa.concat_arrays([cells.levels]).buffers()  # Concatenating drops any offset.
        ends = np.frombuffer(ends, np.int32, len(cells.levels) + 1)
        kind, details, arrays = b"s", (0, 0, 0), [cells.codes, ends, np.frombuffer(text, np.uint8, ends[-1])]
    else:
        matrix = cells.matrix
        kind, details, arrays = b"m", (*matrix.shape, 0), [matrix.data, matrix.indices, matrix.indptr]
    arrays += [np.empty(0)] * (3 - len(arrays))
    shapes = [part for array in arrays for part in (array.dtype.char.encode(), len(array))]
    parts = [np.frombuffer(_HEADER.pack(kind, *details, *shapes), np.uint8)]
    for array in arrays:
        parts += [np.ascontiguousarray(array).view(np.uint8), np.zeros(-array.nbytes % _ALIGNMENT, np.uint8)]
    return np.concatenate(parts)


def _decoded(record: np.ndarray) -> Stored:
    kind, first, second, third, *shapes = _HEADER.unpack_from(record.data)
    arrays, start = [], _HEADER.size
    for code, length in zip(shapes[::2], shapes[1::2]):
        arrays.append(np.frombuffer(record.data, code.decode(), length, start))
        start += arrays[-1].nbytes + -arrays[-1].nbytes % _ALIGNMENT
    if kind == b"n":
        return Numbers(arrays[0], first, bool(second), bool(third))
    if kind == b"s":
        codes, ends, text = arrays
        return Strings(codes, pa.StringArray.from_buffers(len(ends) - 1, pa.py_buffer(ends), pa.py_buffer(text)))
    import scipy.sparse

    return Sparse(scipy.sparse.csc_array(tuple(arrays), shape=(first, second)))
