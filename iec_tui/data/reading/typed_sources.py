"""Sources whose columns already have types: Parquet, Arrow, arrays and data frames."""

import copy
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from iec_tui.data.reading.arrow_types import as_arrow, columns_of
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
        given = ["index" if name.startswith("__index_level_") else name for name in names]  # As pandas would.
        self.names, self.unnamed, self.notes = distinct_names(given)
        self.is_large = n_rows * len(names) > SMALL_CELLS
        self._n_rows, self._read = n_rows, read

    def batches(self) -> Iterator[Callable[[], Batch]]:
        done = 0
        for columns in self._read(max(BATCH_CELLS // len(self.names), 4096)):
            done += len(columns[0])
            yield partial(self._batch, columns, done / max(self._n_rows, 1))

    def _batch(self, columns: Sequence[Any], share: float) -> Batch:
        return Batch(pa.RecordBatch.from_arrays([as_arrow(column) for column in columns], list(self.names)), share)


def parquet(path: Path) -> Typed:
    import pyarrow.parquet

    def opened() -> Any:
        return pyarrow.parquet.ParquetFile(pa.OSFile(bytes(path)), buffer_size=2**16, pre_buffer=False)

    def read(rows: int) -> Iterator[Sequence[pa.Array]]:
        return map(columns_of, opened().iter_batches(rows, use_threads=False))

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
    return (columns_of(batch.slice(start, rows)) for batch in batches for start in range(0, len(batch), rows))


def array(values: np.ndarray) -> Typed:
    if np.ma.isMaskedArray(values) and not values.dtype.names:
        values = np.ma.filled(values.astype(float), np.nan)
    values = np.asarray(values)
    if values.dtype.names and values.ndim == 1:
        columns = {
            name if values[name].ndim == 1 else f"{name}_{place}": part
            for name in values.dtype.names
            for place, part in enumerate(values[name].reshape(len(values), math.prod(values[name].shape[1:])).T, 1)
        }
        return _of_columns([*columns], [*columns.values()])
    if values.ndim not in (1, 2):
        what = (
            f"The array has {values.ndim} dimensions"
            if values.ndim
            else f"A {type(values.item()).__name__} is no table"
        )
        raise IecError(what, "Give paths, a frame, or an array of rows by columns")
    unnamed = list(values.T) if values.ndim == 2 else [values]
    return _of_columns([""] * len(unnamed), unnamed)


def held(data: Any) -> Any:
    """A frame or array as it is now, since an export reads it again. Frames share their memory until written to."""
    if isinstance(data, Mapping):
        return {name: held(column) for name, column in data.items()}
    if isinstance(data, np.memmap) and not data.flags.writeable:
        return data
    if hasattr(data, "collect"):
        return data.collect()
    return copy.copy(data) if hasattr(data, "shape") or isinstance(data, list) else data


def frame(data: Any) -> Typed:
    """A pandas or polars frame, an Arrow table, or rows as a nested sequence."""
    if isinstance(data, Mapping):
        return frame(pa.table({str(name): as_arrow(column) for name, column in data.items()}))
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        levels = [data.index.get_level_values(place) for place in range(data.index.nlevels)]
        columns = [level for level in levels if level.name is not None and level.name not in data.columns]
        columns += [data.iloc[:, place] for place in range(data.shape[1])]
        names = [" ".join(map(str, c.name)).strip() if isinstance(c.name, tuple) else str(c.name) for c in columns]
        return _of_columns(names, [*map(as_arrow, columns)])
    if hasattr(data, "__arrow_c_stream__") and len(getattr(data, "shape", (0, 0))) == 2:
        table = pa.table(data)
        return Typed(table.column_names, len(table), lambda rows: _sliced(table.to_batches(), rows))
    return array(np.asanyarray(data))


def _of_columns(names: Sequence[str], columns: Sequence[Any]) -> Typed:
    n_rows = len(columns[0]) if columns else 0

    def read(rows: int) -> Iterator[Sequence[Any]]:
        return ([column[start : start + rows] for column in columns] for start in range(0, n_rows, rows))

    return Typed(names, n_rows, read)
