"""Sources whose columns already have types: Parquet, Arrow, arrays and data frames."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from iec_tui.data.reading.batch import Batch, distinct_names
from iec_tui.data.reading.options import MAX_COLUMNS
from iec_tui.errors import IecError

SMALL_CELLS = 2**22
BATCH_CELLS = 2**20


class Typed:
    typed = True
    marks = ".,"

    def __init__(self, names: Sequence[str], n_rows: int, read: Callable[[int], Iterable[Sequence[Any]]]) -> None:
        """`read(rows)` gives the columns of one batch after another, as anything that Arrow can convert."""
        if not 0 < len(names) <= MAX_COLUMNS:
            raise IecError(f"It has {len(names):,} columns", f"Give a table with 1 to {MAX_COLUMNS:,}")
        given = ["" if name.startswith("__index_level_") else name for name in names]
        self.names, self.unnamed, self.notes = distinct_names(given)
        self.is_large = n_rows * len(names) > SMALL_CELLS
        self._n_rows, self._read = n_rows, read

    def batches(self) -> Iterator[Callable[[], Batch]]:
        done = 0
        for columns in self._read(max(BATCH_CELLS // len(self.names), 4096)):
            done += len(columns[0])
            yield partial(self._batch, columns, done / max(self._n_rows, 1))

    def _batch(self, columns: Sequence[Any], share: float) -> Batch:
        return Batch(pa.RecordBatch.from_arrays([_arrow(column) for column in columns], list(self.names)), share)


def _arrow(column: Any) -> pa.Array:
    if isinstance(column, pa.Array):
        return column.cast(pa.string()) if pa.types.is_string_view(column.type) else column  # Few kernels take views.
    if isinstance(column, np.ndarray) and not column.dtype.isnative:
        column = column.astype(column.dtype.newbyteorder())
    try:
        array = pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # Python objects of several types, which are text to us.
        array = pa.array([None if cell is None or cell != cell else str(cell) for cell in column], pa.string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def parquet(path: Path) -> Typed:
    import pyarrow.parquet

    def opened() -> Any:
        return pyarrow.parquet.ParquetFile(pa.OSFile(bytes(path)), buffer_size=2**16, pre_buffer=False)

    def read(rows: int) -> Iterator[Sequence[pa.Array]]:
        return (batch.columns for batch in opened().iter_batches(rows, use_threads=False))

    file = opened()
    return Typed(file.schema_arrow.names, file.metadata.num_rows, read)


def arrow_file(path: Path, is_stream: bool) -> Typed:
    def batches() -> Iterator[pa.RecordBatch]:
        file = pa.memory_map(bytes(path))
        if is_stream:
            return iter(pa.ipc.open_stream(file))
        reader = pa.ipc.open_file(file)
        return map(reader.get_batch, range(reader.num_record_batches))

    first = next(batches(), None)
    if first is None:
        raise IecError("It has no rows", "Check that it was saved in full")
    rough_rows = max(len(first), path.stat().st_size // (4 * max(first.num_columns, 1)))
    return Typed(first.schema.names, rough_rows, lambda rows: _sliced(batches(), rows))


def _sliced(batches: Iterable[pa.RecordBatch], rows: int) -> Iterator[Sequence[pa.Array]]:
    return (batch.slice(start, rows).columns for batch in batches for start in range(0, len(batch), rows))


def array(values: np.ndarray) -> Typed:
    if np.ma.isMaskedArray(values) and not values.dtype.names:
        values = np.ma.filled(values.astype(float), np.nan)
    values = np.asarray(values)
    if values.dtype.names and values.ndim == 1:
        return _of_columns(values.dtype.names, [values[name] for name in values.dtype.names])
    if values.ndim not in (1, 2):
        what = (
            f"The array has {values.ndim} dimensions"
            if values.ndim
            else f"A {type(values.item()).__name__} is no table"
        )
        raise IecError(what, "Give paths, a frame, or an array of rows by columns")
    columns = list(values.T) if values.ndim == 2 else [values]
    return _of_columns([""] * len(columns), columns)


def frame(data: Any) -> Typed:
    """A pandas or polars frame, an Arrow table, or rows as a nested sequence."""
    if isinstance(data, Mapping):
        return frame(pa.table({str(name): _arrow(column) for name, column in data.items()}))
    if hasattr(data, "collect"):
        return frame(data.collect())
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        names = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in data.columns]
        return _of_columns(names, [_arrow(data.iloc[:, place]) for place in range(len(names))])
    if hasattr(data, "__arrow_c_stream__") and len(getattr(data, "shape", (0, 0))) == 2:
        table = pa.table(data)
        return Typed(table.column_names, len(table), lambda rows: _sliced(table.to_batches(), rows))
    return array(np.asanyarray(data))


def _of_columns(names: Sequence[str], columns: Sequence[Any]) -> Typed:
    n_rows = len(columns[0]) if columns else 0

    def read(rows: int) -> Iterator[Sequence[Any]]:
        return ([column[start : start + rows] for column in columns] for start in range(0, n_rows, rows))

    return Typed(names, n_rows, read)
