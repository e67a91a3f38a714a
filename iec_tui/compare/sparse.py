"""Columns that are mostly 0, such as genes, are ranked from their other values, which one pass gathers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from iec_tui.arrays import Codes, Ints
from iec_tui.compare.sides import Sides
from iec_tui.compare.tallies import Atoms
from iec_tui.data.chunk import Chunk
from iec_tui.data.table import Table

_VALUES_IN_A_PASS = 2**23


@dataclass(frozen=True, eq=False)
class Nonzeros:
    matrix: Any  # A scipy.sparse.csc_array of rows by columns.
    codes: Codes
    sizes: Ints  # Of the sides.

    def atoms(self, place: int) -> Atoms:
        """Of one column, with one atom for all the zeros of each side."""
        start, stop = self.matrix.indptr[place : place + 2]
        values, sides = self.matrix.data[start:stop], self.codes.take(self.matrix.indices[start:stop])
        is_assigned = sides >= 0
        zeros = self.sizes - np.bincount(sides[is_assigned], minlength=len(self.sizes))
        kept, resting = is_assigned & (values == values), np.flatnonzero(zeros)
        values = np.concatenate([values[kept], np.zeros(len(resting))])
        order = np.argsort(values)
        sizes = np.concatenate([np.ones(len(values) - len(resting), np.int64), zeros[resting]]).take(order)
        values = values.take(order)
        return Atoms(values, values, np.concatenate([sides[kept], resting]).take(order), sizes)


@dataclass(frozen=True, eq=False)
class _Parts:
    matrices: list[Any]
    codes: list[Codes]
    n_sides: int

    def together(self) -> Nonzeros:
        import scipy.sparse

        codes = np.concatenate(self.codes)
        sizes = np.bincount(codes[codes >= 0], minlength=self.n_sides)
        return Nonzeros(scipy.sparse.vstack(self.matrices, format="csc"), codes, sizes)


@dataclass(frozen=True, eq=False)
class GatherNonzeros:
    sides: Sides
    names: Sequence[str]  # All of one matrix.

    def of(self, chunk: Chunk) -> _Parts:
        columns = [chunk.column(name) for name in self.names]
        matrix = chunk.block.cells(columns[0].index).matrix  # type: ignore[union-attr]
        return _Parts([matrix[:, [column.place for column in columns]]], [self.sides.codes(chunk)], self.sides.count)

    def merge(self, earlier: _Parts, later: _Parts) -> _Parts:
        return _Parts(earlier.matrices + later.matrices, earlier.codes + later.codes, self.sides.count)


def sparse_batches(table: Table, names: Sequence[str], budget: int) -> Iterator[Sequence[str]]:
    """The sparse columns that have at most about `budget` values, in batches that one pass can gather."""
    sparse = [name for name in names if table.columns[name].is_sparse]
    for index, band in groupby(sparse, lambda name: table.columns[name].index):
        sampled = np.diff(table.sample.block.cells(index).matrix.indptr)  # type: ignore[union-attr]
        expected, batch, total = (sampled + 1) * (table.rows_counted / len(table.sample)), list[str](), 0.0
        for name in band:
            if (size := expected[table.columns[name].place]) <= budget:
                if total + size > _VALUES_IN_A_PASS:
                    yield batch
                    batch, total = [], 0.0
                batch.append(name)
                total += size
        if batch:
            yield batch
