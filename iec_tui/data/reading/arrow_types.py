"""Columns of any library as Arrow arrays, of the plain types that Arrow can compute with and write."""

import json
from typing import Any

import numpy as np
import pyarrow as pa

# For each kind of pandas period: numpy's unit, the units in a period, and where period 0 starts.
_PERIODS = {
    "Y-DEC": ("Y", 1, 0),
    "A-DEC": ("Y", 1, 0),
    "Q-DEC": ("M", 3, 0),
    "M": ("M", 1, 0),
    "W-SUN": ("D", 7, -10),
    "D": ("D", 1, 0),
    "h": ("h", 1, 0),
    "min": ("m", 1, 0),
    "s": ("s", 1, 0),
}


def as_arrow(column: Any) -> pa.Array:
    if isinstance(column, np.ndarray) and not column.dtype.isnative:
        column = column.astype(column.dtype.newbyteorder())
    try:
        array = column if isinstance(column, pa.Array) else pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # Python objects of several types, which are text to us.
        texts = (None if cell is None else str(cell) for cell in column)
        return pa.array([None if text in ("nan", "<NA>", "NaT") else text for text in texts], pa.string())
    return _plain(array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array, {})


def columns_of(batch: pa.RecordBatch) -> list[pa.Array]:
    """For `as_arrow`, which cannot see what only a field's metadata says."""
    pairs = zip(batch.schema, batch.columns)
    return [_plain(column, field.metadata) if field.metadata else column for field, column in pairs]


def _plain(array: pa.Array, metadata: dict[bytes, bytes]) -> pa.Array:
    """An extension's details are in its type if pandas has registered it, and otherwise in the field's `metadata`."""
    name, details = (metadata.get(b"ARROW:extension:" + key, b"").decode() for key in (b"name", b"metadata"))
    if isinstance(array.type, pa.ExtensionType):
        name, details, array = array.type.extension_name, array.type.__arrow_ext_serialize__(), array.storage
    if name == "pandas.period" and (period := _PERIODS.get(json.loads(details)["freq"])):
        unit, length, origin = period
        starts = (array.fill_null(0).to_numpy() * length + origin).astype(f"datetime64[{unit}]")
        starts = starts.astype("datetime64[D]" if unit in "YMD" else "datetime64[s]")
        return pa.array(starts, mask=array.is_null().to_numpy(zero_copy_only=False))
    if name == "pandas.interval":
        closed = json.loads(details)["closed"]
        form = "(["[closed in ("left", "both")] + "{left}, {right}" + ")]"[closed in ("right", "both")]
        return pa.array([ends and form.format(**ends) for ends in array.to_pylist()], pa.string())
    if pa.types.is_dictionary(array.type):
        return pa.DictionaryArray.from_arrays(array.indices, _plain(array.dictionary, {}), ordered=array.type.ordered)
    return array.cast(pa.string()) if pa.types.is_string_view(array.type) else array  # Few kernels take views.
