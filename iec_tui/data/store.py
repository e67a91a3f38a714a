"""A table's rows as pieces: picklable recipes for its chunks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from iec_tui.arrays import Mask
from iec_tui.compute.reduction import Runner
from iec_tui.compute.watch import checkpoint
from iec_tui.data.chunk import Block, Chunk, Column, Memo
from iec_tui.data.packs import DiskBlock

REMEMBERING_ROWS = 400_000_000  # Each remembers its group in a byte or two. Later rows work theirs out at every pass.


@dataclass(frozen=True, eq=False)
class Piece:
    """A block, or just the rows of it that are `kept`."""

    block: Block
    columns: Mapping[str, Column]
    first_row: int
    start: int
    kept: NDArray[np.uint8] | None = None  # A bit for each row.
    _memo: Memo = field(default_factory=Memo, init=False, repr=False)

    @property
    def n_rows(self) -> int:
        """Of the whole block."""
        return self.block.n_rows

    def __call__(self) -> Chunk:
        block = self.block.opened() if isinstance(self.block, DiskBlock) else self.block
        chunk = Chunk(self.columns, block, range(self.first_row, self.first_row + self.n_rows), self.start)
        if self.kept is not None:
            chunk = chunk.take(np.flatnonzero(np.unpackbits(self.kept)))
        return replace(chunk, memo=self._memo) if self.start < REMEMBERING_ROWS else chunk


def pieces_of(blocks: Iterable[Block], columns: Mapping[str, Column]) -> tuple[Piece, ...]:
    pieces, start = [], 0
    for block in blocks:
        pieces.append(Piece(block, columns, start, start))
        start += block.n_rows
    return tuple(pieces)


def selected(pieces: Sequence[Piece], keep: Callable[[Chunk], Mask], runner: Runner) -> tuple[tuple[Piece, ...], int]:
    """The pieces with just the rows that `keep` accepts, and how many those are. No later pass has to ask it again."""
    some, start = [], 0
    for done, (piece, kept) in enumerate(zip(pieces, runner.map(partial(_kept, keep), pieces)), 1):
        checkpoint("Selecting", done / len(pieces))
        if size := int(np.bitwise_count(kept).sum()):
            some.append(replace(piece, start=start, kept=kept))
        start += size
    return tuple(some), start


def _kept(keep: Callable[[Chunk], Mask], piece: Piece) -> NDArray[np.uint8]:
    chunk, kept = piece(), np.zeros(piece.n_rows, bool)
    kept[chunk.row_numbers() - piece.first_row] = keep(chunk)
    return np.packbits(kept)
