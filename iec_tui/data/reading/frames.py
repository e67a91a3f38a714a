"""Arrays and data frames, as the Python interface is given them."""

import copy
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from iec_tui.data.reading.arrow_types import as_arrow
from iec_tui.data.reading.typed_sources import Typed, of_columns, of_table
from iec_tui.errors import IecError


def held(data: Any) -> Any:
    """A frame or array as it is now, since an export reads it again. Frames share their memory until written to."""
    if isinstance(data, Mapping):
        return {name: held(column) for name, column in data.items()}
    if isinstance(data, np.memmap) and not data.flags.writeable:
        return data
    if hasattr(data, "collect"):
        return data.collect()
    if hasattr(data, "__arrow_c_stream__") and (hasattr(data, "sql_query") or not hasattr(data, "shape")):
        return pa.table(data)  # A stream gives its rows once, and a DuckDB relation in no fixed order.
    return copy.copy(data) if hasattr(data, "shape") or isinstance(data, list) else data


def frame(data: Any) -> Typed:
    """A pandas or polars frame, an Arrow table, or rows as a nested sequence."""
    if isinstance(data, Mapping):
        return frame(pa.table({str(name): as_arrow(column) for name, column in data.items()}))
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        return _of_pandas(data)
    if hasattr(data, "__arrow_c_stream__") and len(getattr(data, "shape", (0, 0))) == 2:
        return of_table(pa.table(data))
    return array(np.asanyarray(data))


def _of_pandas(data: Any) -> Typed:
    """A named index is a column. One with no name only goes into exports, unless it just counts the rows."""
    levels = [data.index.get_level_values(place) for place in range(data.index.nlevels)]
    named = [level for level in levels if level.name is not None and level.name not in data.columns]
    columns = [*named, *(data.iloc[:, place] for place in range(data.shape[1]))]
    names = [" ".join(map(str, c.name)).strip() if isinstance(c.name, tuple) else str(c.name) for c in columns]
    counts_rows = data.index.dtype.kind in "iu" and np.array_equal(data.index, np.arange(len(data)))
    unnamed = [] if counts_rows else [level for level in levels if level.name is None]
    source = of_columns([*names, *("index" for _ in unnamed)], [*map(as_arrow, [*columns, *unnamed])])
    source.roles = dict.fromkeys(source.names[: len(named)], "key")
    if unnamed:
        source.notes = of_columns(names, columns).notes
    return source.only(source.names[: len(names)]) if unnamed else source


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
        return of_columns([*columns], [*columns.values()])
    if values.ndim not in (1, 2):
        what = (
            f"The array has {values.ndim} dimensions"
            if values.ndim
            else f"A {type(values.item()).__name__} is no table"
        )
        raise IecError(what, "Give paths, a frame, or an array of rows by columns")
    unnamed = list(values.T) if values.ndim == 2 else [values]
    return of_columns([""] * len(unnamed), unnamed)
