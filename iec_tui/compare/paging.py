"""Fetching a page of rows: those of a group, its most typical, or those nearest a point of a view."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.data.chunk import Chunk, join
from iec_tui.data.space import Space
from iec_tui.data.table import Table
from iec_tui.partitions.partitioning import Partition
from iec_tui.projection import Window
from iec_tui.view import View

Order = Callable[[Chunk], Floats]  # A key for each row: lowest first, and infinite to leave the row out.


@dataclass(frozen=True, eq=False)
class InFileOrder:
    partition: Partition

    def __call__(self, chunk: Chunk) -> Floats:
        return np.where(self.partition(chunk), chunk.row_numbers(), np.inf)


@dataclass(frozen=True, eq=False)
class TypicalFirst:
    """By distance from the group's medians. A gap counts against a row, so that no filled one leads."""

    partition: Partition
    space: Space
    medians: Floats

    @classmethod
    def within(cls, table: Table, partition: Partition, space: Space) -> "TypicalFirst":
        points = space.standardise(table.sample)[:, partition(table.sample)]
        return cls(partition, space, np.median(points, axis=1) if points.size else np.zeros(len(space)))

    def __call__(self, chunk: Chunk) -> Floats:
        keys, inside = np.full(len(chunk), np.inf), np.flatnonzero(self.partition(chunk))
        members = chunk.take(inside)
        offsets = abs(self.space.standardise(members) - self.medians[:, None]) / self.space.spreads[:, None]
        keys[inside] = np.where(self.space.gaps(members), 2, offsets).sum(axis=0)
        return keys


@dataclass(frozen=True, eq=False)
class NearestTo:
    view: View
    window: Window
    point: Floats

    def __call__(self, chunk: Chunk) -> Floats:
        return (((self.view.coordinates(chunk) - self.point) / self.window.size) ** 2).sum(axis=1)


@dataclass(frozen=True, eq=False)
class _First:
    order: Order
    count: int

    def of(self, chunk: Chunk) -> tuple[Floats, Chunk]:
        return self._kept(self.order(chunk), chunk)

    def merge(self, earlier: tuple[Floats, Chunk], later: tuple[Floats, Chunk]) -> tuple[Floats, Chunk]:
        return self._kept(np.concatenate([earlier[0], later[0]]), join([earlier[1], later[1]]))

    def _kept(self, keys: Floats, chunk: Chunk) -> tuple[Floats, Chunk]:
        limit = np.partition(keys, self.count)[self.count] if len(keys) > self.count else np.inf
        near = np.flatnonzero((keys <= limit) & np.isfinite(keys))
        best = near[np.argsort(keys[near], kind="stable")[: self.count]]
        return keys[best], chunk.take(best)


def first_rows(table: Table, order: Order, count: int) -> Chunk:
    return table.reduce(_First(order, count), "Finding rows")[1]


def cells_of(table: Table, chunk: Chunk, name: str, rows: slice) -> list[str]:
    """One column of some rows, in the file's units, with "" for a gap."""
    variable = table.variables[name]
    if variable.form == "string":
        return [cell or "" for cell in chunk.take(np.arange(len(chunk))[rows]).text(name).to_pylist()]

    def shown(value: float) -> str:
        """In full if it is whole or was typed, and otherwise to a hundred-thousandth of the range."""
        if variable.form == "number" and (len(full := f"{value:.15g}") <= 12 or value.is_integer()):
            return full
        return variable.show(value, (variable.facts.high - variable.facts.low) / 1000)

    return ["" if np.isnan(value) else shown(value) for value in chunk[name][rows].tolist()]
