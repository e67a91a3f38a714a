"""Conditions: SQL expressions of one row, which can read the table and nothing else, in bounded time and memory."""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from iec_tui.arrays import UNASSIGNED, Codes, Floats, Ints
from iec_tui.compute.limits import OverLimit, Result, within_limits
from iec_tui.data.chunk import Chunk, Column
from iec_tui.data.columns import Numbers
from iec_tui.errors import IecError
from iec_tui.partitions import expressions
from iec_tui.partitions.expressions import ROW

__all__ = ["ROW", "Conditions", "conditions_on", "split_conditions"]

# What the conditions may take for one chunk: some to start with, and more for each byte that they read.
# A row's number alone is 8 bytes, so that is 4 µs a row or more, where a comparison takes about 0.01.
_SECONDS, _SECONDS_A_BYTE = 3.0, 0.5e-6
_MEMORY, _MEMORY_A_BYTE = 2**29, 8
_MICRO = 10**6
_ENDLESS = 2**63 - 1  # The engine's `infinity`, in microseconds.


@dataclass(frozen=True, eq=False)
class Conditions:
    """A group for each condition, where the first match wins. A lone condition also has the rest as a group."""

    TYPE: ClassVar[str] = "conditions"
    conditions: tuple[str, ...]
    variables: tuple[str, ...]  # The columns that they read.
    whole: tuple[str, ...] = ()  # Those that SQL sees as integers.
    zoned: tuple[str, ...] = ()  # The times that came with a zone, and are held in UTC.

    @property
    def n_groups(self) -> int:
        return max(len(self.conditions), 2)

    def groups(self, chunk: Chunk) -> Codes:
        cells = self._cells(chunk)
        size = sum(column.nbytes for column in cells)
        met = _bounded(size, expressions.first_met, self.conditions, self.variables, cells)
        return met.fill_null(UNASSIGNED).to_numpy()

    def _cells(self, chunk: Chunk) -> list[pa.Array]:
        columns = [_column(chunk, name, name in self.whole, name in self.zoned) for name in self.variables]
        return [*columns, pa.array(chunk.row_numbers() + 1)]


def conditions_on(
    texts: Sequence[str], columns: Mapping[str, Column], whole: set[str], zoned: Container[str] = ()
) -> Conditions:
    variables = tuple(_bounded(0, expressions.columns_read, texts, dict.fromkeys(columns)))
    kinds = (tuple(name for name in variables if name in some) for some in (whole, zoned))
    return Conditions(tuple(texts), variables, *kinds)


def split_conditions(text: str) -> list[str]:
    """The conditions in one typed line, with semicolons between them."""
    return [part for part in re.findall(r"""(?:[^;'"]|'[^']*'?|"[^"]*"?)+""", text) if part.strip()]


def _bounded(size: int, function: Callable[..., Result], *arguments: Any) -> Result:
    """Even parsing can be made to take for ever, and a condition may come from someone else's model."""
    try:
        return within_limits(_SECONDS + size * _SECONDS_A_BYTE, _MEMORY + size * _MEMORY_A_BYTE, function, *arguments)
    except OverLimit as error:
        raise IecError(
            f"The condition takes too much {error}", "Simplify it, or compute that column beforehand"
        ) from None


def _column(chunk: Chunk, name: str, whole: bool, zoned: bool) -> pa.Array:
    column = chunk.column(name)
    if column.form == "string":
        return chunk.text(name)
    gaps, stored = chunk.gaps(name), chunk.block.cells(column.index)
    exact = stored if isinstance(stored, Numbers) and stored.is_integer else None  # It may be more than a float holds.
    if column.form != "number":
        kind = pa.timestamp("us", "UTC" if zoned else None) if column.form == "time" else pa.time64("us")
        return pa.array(_microseconds(chunk[name], exact), mask=gaps).view(kind)
    if whole and exact and exact.divisor == 1:
        return pa.array(exact.values.astype(np.int64), mask=gaps)
    values = chunk[name]
    whole = whole and bool((gaps | ((values == np.floor(values)) & (abs(values) < 2**53))).all())
    return pa.array(np.where(gaps, 0, values).astype(np.int64) if whole else values, mask=gaps)


def _microseconds(seconds: Floats, exact: Numbers | None) -> Ints:
    is_endless = abs(seconds) >= _ENDLESS // _MICRO
    if exact:
        whole, part = np.divmod(exact.values.astype(np.int64), exact.divisor)
        ticks = whole * _MICRO + part * _MICRO // exact.divisor
    else:
        ticks = np.round(np.where(is_endless | np.isnan(seconds), 0, seconds) * _MICRO).astype(np.int64)
    return np.where(is_endless, np.where(seconds > 0, _ENDLESS, -_ENDLESS), ticks)
