"""Rules that read one column: by its levels, or by ranges of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from iec_tui.arrays import UNASSIGNED, Codes, Floats, Ints
from iec_tui.compute.kernel import kernel
from iec_tui.data.chunk import Chunk, Level, key_of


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
        out = np.empty(len(chunk), np.int16)
        _look_up(chunk[self.column], *self._slots, out)
        return out

    @cached_property
    def _slots(self) -> tuple[Floats, Ints]:
        size = 1 << (8 * len(self.levels)).bit_length()
        keys, groups = np.full(size, np.nan), np.full(size, UNASSIGNED, np.int16)
        _enter(np.array([key_of(level) for level in self.levels], float), keys, groups)
        return keys, groups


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


@kernel
def _slot_of(value: float, keys: Floats) -> int:
    """Where `value` is in an open-addressed table, or the free place where it would go."""
    mixed = np.float64(value + 0.0).view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    slot = np.int64(((mixed ^ (mixed >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(40))
    slot &= len(keys) - 1
    while keys[slot] != value and not np.isnan(keys[slot]):
        slot = (slot + 1) & (len(keys) - 1)
    return int(slot)


@kernel
def _enter(values: Floats, keys: Floats, groups: Ints) -> None:
    for group in range(len(values)):
        if not np.isnan(values[group]):
            slot = _slot_of(values[group], keys)
            keys[slot], groups[slot] = values[group], group


@kernel
def _look_up(values: Floats, keys: Floats, groups: Ints, out: Codes) -> None:
    for row in range(len(values)):
        out[row] = groups[_slot_of(values[row], keys)]
