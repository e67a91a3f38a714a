"""Odd rows and usual ones, as a rule."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from iec_tui.arrays import Codes, Floats
from iec_tui.data.chunk import Chunk
from iec_tui.partitions.odd.column_blocks import ColumnBlock
from iec_tui.partitions.odd.pairings import Pairing
from iec_tui.partitions.odd.tails import KNOTS, surprises_at

ODD, USUAL = "odd", "usual"
_ROWS_AT_ONCE = 2**15
_MOST_FAULTS = 3  # In one reason.
_WORTH_NAMING = 0.5  # Of the surprise in a row's worst block.


@dataclass(frozen=True, eq=False)
class Oddness:
    """A row is odd if it breaks a pairing, or if a value, a block of them or all together are too rare for chance."""

    TYPE: ClassVar[str] = "oddness"
    blocks: tuple[ColumnBlock, ...]
    pairings: tuple[Pairing, ...]
    tail: Floats  # The surprise at each of KNOTS of `together`.
    limit: float
    found: int  # The odd rows of the table that it was made from.
    unlisted: int  # Its rows that are beyond chance too, but for which the list had no room.
    n_groups: ClassVar[int] = 2

    def __post_init__(self) -> None:
        if self.tail.shape != KNOTS.shape:
            raise ValueError("a tail has the wrong length")

    @property
    def _parts(self) -> tuple[ColumnBlock | Pairing, ...]:
        return *self.blocks, *self.pairings

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for part in self._parts for name in part.variables))

    def groups(self, chunk: Chunk) -> Codes:
        return (self.scores(chunk) <= self.limit).astype(np.int16)

    def scores(self, chunk: Chunk) -> Floats:
        """Minus the log of how often a row is so odd in the way that this one is oddest."""
        if len(chunk) > _ROWS_AT_ONCE:
            parts = np.array_split(np.arange(len(chunk)), -(-len(chunk) // _ROWS_AT_ONCE))
            return np.concatenate([self.scores(chunk.take(part)) for part in parts])
        worst, total = np.zeros((2, len(chunk)))
        for block in self.blocks:
            surprises = block.surprises(chunk)
            worst, total = np.maximum(worst, surprises.max(axis=0)), total + surprises[-1]
        for pairing in self.pairings:
            worst = np.maximum(worst, pairing.surprises(chunk)[0])
        return np.maximum(worst, surprises_at(together(total, len(self.blocks))[:, None], self.tail[None])[0])

    def worst_first(self, chunk: Chunk) -> Floats:
        """A key that puts the odd rows in order, and is infinite for the others."""
        scores = self.scores(chunk)
        return np.where(scores > self.limit, -scores, np.inf)

    def reasons(self, chunk: Chunk) -> list[str]:
        """Such as "z is 3.2, where rows like it have 4.4". Empty for a usual row."""
        reasons, places = [""] * len(chunk), np.flatnonzero(self.groups(chunk) == 0)
        if not len(places):
            return reasons
        odd = chunk.take(places)
        surprises = np.array([part.surprises(odd).max(axis=0) for part in self._parts])
        faults: list[list[str]] = [[] for _ in places]
        for worst in np.argsort(-surprises, axis=0, kind="stable")[:_MOST_FAULTS]:
            is_named = surprises[worst, np.arange(len(odd))] >= _WORTH_NAMING * surprises.max(axis=0)
            for part in np.unique(worst[is_named]):
                rows = np.flatnonzero(is_named & (worst == part))
                for row, more in zip(rows, self._parts[part].faults(odd.take(rows))):
                    faults[row] += more
        for place, some in zip(places, faults):
            reasons[place] = "; ".join(some[:_MOST_FAULTS])
        return reasons


def together(total: Floats, n_blocks: int) -> Floats:
    """The sum of the blocks' surprises as a score in standard deviations, by Fisher's approximation."""
    return np.maximum(2 * np.sqrt(total) - 2 * n_blocks**0.5, 0)
