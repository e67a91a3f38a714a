"""Columns of any library as Arrow arrays, of the plain types that Arrow can compute with and write."""

import json
import uuid
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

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
        array = column if isinstance(column, pa.Array | pa.ChunkedArray) else pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # Python objects of several types, which are text to us.
        texts = (None if cell is None else str(cell) for cell in column)
        return pa.array([None if text in ("nan", "<NA>", "NaT") else text for text in texts], pa.string())
    return _plain(array, {})


def columns_of(batch: pa.RecordBatch | pa.Table) -> list[pa.Array | pa.ChunkedArray]:
    """For `as_arrow`, which cannot see what only a field's metadata says."""
    pairs = zip(batch.schema, batch.columns)
    return [_plain(column, field.metadata) if field.metadata else column for field, column in pairs]


def _plain(array: pa.Array | pa.ChunkedArray, metadata: dict[bytes, bytes]) -> pa.Array:
    """An extension's details are in its type if pandas has registered it, and otherwise in the field's `metadata`."""
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    name, details = (metadata.get(b"ARROW:extension:" + key, b"").decode() for key in (b"name", b"metadata"))
    if isinstance(array.type, pa.ExtensionType):
        name, details, array = array.type.extension_name, array.type.__arrow_ext_serialize__(), array.storage
    elif isinstance(array.type, pa.BaseExtensionType):
        name, array = array.type.extension_name, array.storage
    if pa.types.is_interval(array.type):  # As SQL gives for the difference of two times.
        return _duration(array)
    if name == "arrow.uuid":
        return pa.array([cell and str(uuid.UUID(bytes=cell)) for cell in array.to_pylist()], pa.string())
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


def _duration(intervals: pa.Array) -> pa.Array:
    """A month counts as 30 days, as it does in DuckDB."""
    layout = np.dtype([("months", "i4"), ("days", "i4"), ("nanoseconds", "i8")])
    parts = np.frombuffer(intervals.buffers()[1] or b"", layout, len(intervals), intervals.offset * layout.itemsize)
    days = parts["months"].astype(np.int64) * 30 + parts["days"]
    microseconds = days * 86_400_000_000 + parts["nanoseconds"] // 1000
    return pa.array(microseconds, pa.duration("us"), mask=intervals.is_null().to_numpy(zero_copy_only=False))


def infinities(cells: pa.Array) -> pa.Array | None:
    """Where typed dates or times hold 'infinity' or '-infinity', those words, and else null. None if none does.

    DuckDB and PostgreSQL store them as the greatest integer and its negative.
    """
    if not (pa.types.is_date32(cells.type) or pa.types.is_timestamp(cells.type)):
        return None
    ticks, most = cells.view(f"int{cells.type.bit_width}"), 2 ** (cells.type.bit_width - 1) - 1
    if max(abs(end or 0) for end in pc.min_max(ticks).as_py().values()) < most:
        return None
    return pc.if_else(pc.equal(ticks, most), "infinity", pc.if_else(pc.less_equal(ticks, -most), "-infinity", None))


def is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def as_json(array: pa.Array) -> pa.Array:
    """Each cell of a nested column as JSON. Arrow spells the values, since Python's dates end at the year 9999."""
    array = as_arrow(array)
    if pa.types.is_dictionary(array.type):
        return as_json(array.dictionary_decode())
    if pa.types.is_struct(array.type):
        keys = (json.dumps(field.name, ensure_ascii=False) for field in array.type)
        members = [_glued(key, ": ", as_json(cells).fill_null("null")) for key, cells in zip(keys, array.flatten())]
        inside = pc.binary_join_element_wise(*members, ", ") if members else ""
        return pc.if_else(array.is_valid(), _glued("{", inside, "}"), None)
    if pa.types.is_map(array.type):
        pairs = array.cast(pa.list_(pa.struct([array.type.key_field, array.type.item_field])))
        keys, values = pairs.flatten().flatten()
        members = _glued(as_json(keys.cast(pa.string())), ": ", as_json(values).fill_null("null"))
        return _glued("{", _listed(pairs, members), "}")
    if pa.types.is_nested(array.type) and not pa.types.is_union(array.type):
        return _glued("[", _listed(array, as_json(array.flatten()).fill_null("null")), "]")
    if pa.types.is_floating(array.type):
        wide = array.cast(pa.float32()) if pa.types.is_float16(array.type) else array
        return pc.if_else(pc.is_finite(wide), wide.cast(pa.string()), None)
    if any(test(array.type) for test in (pa.types.is_integer, pa.types.is_decimal, pa.types.is_boolean)):
        return array.cast(pa.string())
    cells = (array.cast(pa.string()) if pa.types.is_temporal(array.type) else array).to_pylist()
    texts = (None if cell is None else json.dumps(cell, ensure_ascii=False, default=str) for cell in cells)
    return pa.array(texts, pa.string())


def _glued(*parts: str | pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _listed(lists: pa.Array, items: pa.Array) -> pa.Array:
    """For each of `lists`, its run of `items` with commas between."""
    ends = np.cumsum(pc.list_value_length(lists).fill_null(0).to_numpy())
    regrouped = pa.ListArray.from_arrays(np.r_[0, ends].astype(np.int32), items, mask=lists.is_null())
    return pc.binary_join(regrouped, ", ")
