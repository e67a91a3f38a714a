"""Sources whose columns already have types."""

import copy
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from iec_tui.data.reading.arrow_types import as_arrow, columns_of
from iec_tui.data.reading.batch import Batch, Source, distinct_names
from iec_tui.data.reading.options import MAX_COLUMNS
from iec_tui.errors import IecError

SMALL_CELLS = 2**22
BATCH_CELLS = 2**22
BATCH_BYTES = 2**25  # Long text reaches this first.
LEAST_BATCH_ROWS = 4096
_ROWS_MEASURED = 256
_EXPORT_SHRINKS = 4  # It holds several batches at once, and spells out their cells.

# How many rows, and how to get their columns on any thread, as anything that Arrow can convert.
Slice = tuple[int, Callable[[], Sequence[Any]]]
# From the numbers of the columns wanted, about how many rows to give at a time, and at how many evenly spread
# places to give one slice each; None for every row.
Read = Callable[[Sequence[int], int, int | None], Iterable[Slice]]


class Typed(Source):
    typed = True

    def __init__(self, names: Sequence[str], n_rows: int, read: Read, kinds: Iterable[pa.DataType] = ()) -> None:
        """`kinds` are those of the columns, or at least of any that are nested."""
        if not 0 < len(names) <= MAX_COLUMNS:
            raise IecError(f"It has {len(names):,} columns", f"Give a table with 1 to {MAX_COLUMNS:,}")
        given = ["index" if name.startswith("__index_level_") else name for name in names]  # As pandas would.
        self.names, self.unnamed, self.notes = distinct_names(given)
        self.n_rows, self.is_large = n_rows, n_rows * len(names) > SMALL_CELLS
        self.may_nest = any(pa.types.is_nested(getattr(kind, "storage_type", kind)) for kind in kinds)
        self.widths: dict[str, int] = {}  # The values in a cell of each nested column, once that is known.
        self.read_stored = read  # For an export, if that wants other types.
        self._rough_rows, self._read, self._is_stored = max(n_rows, 1), read, False
        self._numbers = {name: number for number, name in enumerate(self.names)}

    def only(self, names: Collection[str]) -> "Typed":
        some = copy.copy(self)
        some.names = self.among(names)
        return some

    def stored(self) -> "Typed":
        whole = copy.copy(self)
        whole.names, whole._read, whole._is_stored = tuple(self._numbers), self.read_stored, True
        return whole

    def batches(self) -> Iterator[Callable[[], Batch]]:
        rows = BATCH_CELLS / sum(self.widths.get(name, 1) for name in self.names)
        if (self.n_rows or 0) > LEAST_BATCH_ROWS and (work := next(self.scattered(_ROWS_MEASURED, places=1), None)):
            rows = min(rows, _rows_that_fit(work().cells))
        return self._works(max(int(rows / (_EXPORT_SHRINKS if self._is_stored else 1)), LEAST_BATCH_ROWS), None)

    def scattered(self, n_rows: int, places: int = 32) -> Iterator[Callable[[], Batch]]:
        return self._works(max(n_rows // places, 1), places)

    def _works(self, rows: int, places: int | None) -> Iterator[Callable[[], Batch]]:
        done = 0
        for count, columns in self._read([self._numbers[name] for name in self.names], rows, places):
            done += count
            yield partial(_batch, self.names, columns, min(done / self._rough_rows, 1.0))


def _batch(names: Sequence[str], columns: Callable[[], Sequence[Any]], share: float) -> Batch:
    return Batch(pa.RecordBatch.from_arrays([*map(as_arrow, columns())], list(names)), share)


def _rows_that_fit(like: pa.RecordBatch) -> int:
    spelled = sum(column.nbytes for column in like.columns if not pa.types.is_dictionary(column.type))
    return max(BATCH_BYTES * len(like) // max(spelled, 1), LEAST_BATCH_ROWS)


def spread(count: int, places: int | None) -> Sequence[int]:
    """Up to so many evenly spread numbers below `count`, from 0."""
    return range(count) if places is None or count <= places else [step * count // places for step in range(places)]


def spans(n_rows: int, rows: int, places: int | None) -> list[slice]:
    starts = range(0, n_rows, rows)
    return [slice(starts[step], min(starts[step] + rows, n_rows)) for step in spread(len(starts), places)]


def of_columns(names: Sequence[str], columns: Sequence[Any]) -> Typed:
    """From anything that can be sliced."""
    n_rows = len(columns[0]) if columns else 0

    def read(numbers: Sequence[int], rows: int, places: int | None) -> Iterator[Slice]:
        for span in spans(n_rows, rows, places):
            yield span.stop - span.start, [columns[number][span] for number in numbers].copy

    return Typed(names, n_rows, read, [column.type for column in columns if isinstance(column, pa.Array)])


def of_table(table: pa.Table) -> Typed:
    def read(numbers: Sequence[int], rows: int, places: int | None) -> Iterator[Slice]:
        for span in spans(len(table), rows, places):
            yield span.stop - span.start, partial(columns_of, table.select(numbers)[span])

    return Typed(table.column_names, len(table), read, table.schema.types)


def of_batches(
    schema: pa.Schema, rough_rows: int, batches: Callable[[Sequence[int], int | None], Iterable[pa.RecordBatch]]
) -> Typed:
    """`batches` gives some columns in batches of any length: all of them, or if it can, those at so many places."""

    def read(numbers: Sequence[int], rows: int, places: int | None) -> Iterator[Slice]:
        return _evened((batch[:rows] if places else batch for batch in batches(numbers, places)), rows)

    source = Typed(schema.names, rough_rows, read, schema.types)
    source.n_rows = None
    return source


def _evened(batches: Iterable[pa.RecordBatch], most: int) -> Iterator[Slice]:
    """Long batches cut to `most` rows, or fewer of long text, and short ones joined."""
    pending, count = [], 0
    for batch in batches:
        rows = min(most, _rows_that_fit(batch))
        for start in range(0, len(batch), rows):
            pending.append(batch.slice(start, rows))
            if (count := count + len(pending[-1])) > rows // 2:
                yield count, partial(_joined, pending)
                pending, count = [], 0
    if pending:
        yield count, partial(_joined, pending)


def _joined(batches: Sequence[pa.RecordBatch]) -> Sequence[Any]:
    return columns_of(pa.Table.from_batches(batches))
