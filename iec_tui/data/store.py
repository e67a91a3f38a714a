"""A table's rows as pieces: picklable recipes for its chunks."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from iec_tui.arrays import Mask
from iec_tui.data.chunk import Block, Chunk, Column
from iec_tui.data.packs import DiskBlock


@dataclass(frozen=True, eq=False)
class Piece:
    """A block, less the rows that any of `filters` refuses."""

    block: Block
    columns: Mapping[str, Column]
    first_row: int
    start: int
    filters: tuple[Callable[[Chunk], Mask], ...] = ()

    @property
    def n_rows(self) -> int:
        """Before any filter."""
        return self.block.n_rows

    def __call__(self) -> Chunk:
        block = self.block.opened() if isinstance(self.block, DiskBlock) else self.block
        chunk = Chunk(self.columns, block, range(self.first_row, self.first_row + self.n_rows), self.start)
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
