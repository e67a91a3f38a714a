"""Nested columns as flat ones: a struct's fields as `pos.lat`, and lists of one length as `embedding[0]`, ..."""

import copy
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.data.reading.arrow_types import as_arrow, as_json, is_list
from iec_tui.data.reading.batch import Batch, Derived, Oddities, Source, distinct_names
from iec_tui.data.reading.options import MAX_COLUMNS
from iec_tui.data.reading.typed_sources import SMALL_CELLS, Typed
from iec_tui.errors import IecError

FieldPath = tuple[str, ...]

_ONE_LENGTH = 0.99  # The share of an embedding's lists that have its length. The others become gaps.
_FIRST_ROWS = 1000
_BATCHES_SEARCHED = 20  # For a list that is not empty.
_SPARK_VECTOR = ["type", "size", "indices", "values"]


def flattened(source: Source) -> Source:
    """`source` itself, unless it may have a nested column."""
    if not source.may_nest:
        return source
    widths: dict[FieldPath, int | None] = {}  # 0 for a single column, and None while there is nothing to go by.
    for work in islice(chain(source.scattered(_FIRST_ROWS, places=1), source.batches()), _BATCHES_SEARCHED):
        widths |= {path: _width(column) for path, column in _leaves(work().cells) if widths.get(path) is None}
        if widths and None not in widths.values():
            break
    return _Flat(source, {path: width or 0 for path, width in widths.items()}) if widths else source


class _Flat(Derived):
    def __init__(self, inner: Source, widths: dict[FieldPath, int]) -> None:
        super().__init__(inner)
        self.may_nest = False
        # A column keeps its own name, should a field come to have the same.
        order = sorted(widths, key=lambda path: len(path) > 1)
        stems = dict(zip(order, distinct_names([".".join(path) for path in order])[0]))
        self._names = {
            path: tuple(f"{stems[path]}[{place}]" for place in range(width)) or (stems[path],)
            for path, width in widths.items()
        }
        names = [name for some in self._names.values() for name in some]
        if len(names) > MAX_COLUMNS:
            raise IecError(f"Its nested columns hold {len(names):,} values in a row", "Select fewer with --query")
        self.names, self._widths = (*names, *inner.matrix_names), widths
        self.embeddings = {name: stems[path] for path, some in self._names.items() if widths[path] for name in some}
        self.paths = {name: path for path, some in self._names.items() if len(path) > 1 for name in some}
        roles = {name: inner.roles.get(path[0], "") for path, some in self._names.items() for name in some}
        self.roles = {**inner.roles, **roles}
        self.is_large |= (inner.n_rows or 0) * len(names) > SMALL_CELLS
        self._wanted: set[str] | None = None
        if isinstance(inner, Typed):
            for path, flat in self._names.items():
                inner.widths[path[0]] = inner.widths.get(path[0], 0) + len(flat)

    def only(self, names: Collection[str]) -> Source:
        some = copy.copy(self)
        some.names = self.among(names)
        some._wanted = set(some.names)
        needed = {path[0] for path, flat in self._names.items() if not some._wanted.isdisjoint(flat)}
        some.inner = self.inner.only(needed | some._wanted.intersection(self.matrix_names))
        some.matrix_names = some.inner.matrix_names
        return some

    def changed(self, batch: Batch) -> Batch:
        columns: dict[str, pa.Array] = {}
        for path, cells in _leaves(batch.cells):
            names = self._names.get(path, (".".join(path),))
            if self._wanted is not None and self._wanted.isdisjoint(names):
                continue
            if self._widths.get(path):
                columns.update(zip(names, _dimensions(cells, len(names), self.embeddings[names[0]], batch.oddities)))
            elif pa.types.is_nested(cells.type):
                columns[names[0]] = as_json(cells)
            elif path in self._names or cells.null_count < len(cells):  # JSON may bring new keys at any row.
                columns[names[0]] = cells if path in self._names else cells.cast(pa.string())
        kept = columns if self._wanted is None else {name: columns[name] for name in columns if name in self._wanted}
        return replace(batch, cells=pa.record_batch(kept) if kept else batch.cells.select([]))


def _leaves(cells: pa.RecordBatch) -> Iterator[tuple[FieldPath, pa.Array]]:
    def within(path: FieldPath, column: pa.Array) -> Iterator[tuple[FieldPath, pa.Array]]:
        if not pa.types.is_struct(column.type) or not column.type.num_fields:
            yield path, column
        elif column.type.names == _SPARK_VECTOR:
            yield path, _spark_vectors(column)
        else:
            for name, field in zip(column.type.names, column.flatten()):
                yield from within((*path, name), as_arrow(field))

    for name, column in zip(cells.schema.names, cells.columns):
        yield from within((name,), column)


def _holds_numbers(kind: pa.DataType) -> bool:
    tests = (pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal)
    return is_list(kind) and any(test(kind.value_type) for test in tests)


def _width(cells: pa.Array) -> int | None:
    """The length of the embedding that these cells are, 0 if they are none, and None if they are all empty."""
    if not _holds_numbers(cells.type):
        return 0
    if pa.types.is_fixed_size_list(cells.type):
        return cells.type.list_size if cells.type.list_size > 1 else 0
    lengths = Counter(filter(None, pc.list_value_length(cells).to_pylist()))
    if not lengths:
        return None
    [(length, count)] = lengths.most_common(1)
    return length if length > 1 and count >= _ONE_LENGTH * lengths.total() else 0


def _dimensions(cells: pa.Array, width: int, name: str, oddities: Oddities) -> list[pa.Array]:
    is_vectors = _holds_numbers(cells.type)
    lengths = pc.list_value_length(cells).fill_null(0) if is_vectors else cells.is_valid().cast(pa.int8())
    fits = pc.equal(lengths, width)
    if misfits := fits.false_count - pc.equal(lengths, 0).true_count:
        escaped = name.replace("{", "{{").replace("}", "}}")
        oddities.add(f"{escaped}: {{rows}} without a list of {width:,} numbers, now gaps", count=misfits)
    if not is_vectors:
        return [pa.nulls(len(cells), pa.float64())] * width
    values = (cells.filter(fits) if fits.false_count else cells).flatten()
    if not pa.types.is_floating(values.type) and (values.null_count or fits.false_count or values.type.bit_width > 64):
        values = values.cast(pa.float64(), safe=False)
    elif pa.types.is_float16(values.type):
        values = values.cast(pa.float32())
    rows = values.to_numpy(zero_copy_only=False).reshape(-1, width)
    if fits.false_count:
        rows, known = np.full((len(cells), width), np.nan, rows.dtype), rows
        rows[fits.to_numpy(zero_copy_only=False)] = known
    return by_column(rows)


def by_column(rows: np.ndarray) -> list[pa.Array]:
    """The columns of an (n_rows, n_columns) array of numbers."""
    n_rows, step = len(rows), 256  # Turned a strip at a time, which stays in the processor's cache.
    turned = np.empty(rows.shape[::-1], rows.dtype.newbyteorder("="))
    for start in range(0, n_rows, step):
        turned[:, start : start + step] = rows[start : start + step].T
    whole = pa.array(turned.ravel())
    return [whole.slice(place * n_rows, n_rows) for place in range(len(turned))]


def _spark_vectors(cells: pa.Array) -> pa.Array:
    """Spark ML stores a vector as its values, with a size and their indices if it is sparse."""
    _, sizes, indices, values = cells.flatten()
    if not _holds_numbers(values.type) or sizes.null_count == len(cells):
        return values
    counts = pc.list_value_length(values).fill_null(0).to_numpy()
    lengths = pc.coalesce(sizes.cast(pa.int64()), counts).to_numpy()
    if lengths.max() > MAX_COLUMNS:
        return as_json(cells)
    starts = np.r_[0, np.cumsum(lengths)]
    places = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    places[np.repeat(sizes.is_valid().to_numpy(zero_copy_only=False), counts)] = indices.flatten().to_numpy()
    dense = np.zeros(starts[-1])
    dense[np.repeat(starts[:-1], counts) + places] = values.flatten().to_numpy(zero_copy_only=False)
    return pa.LargeListArray.from_arrays(starts, dense, mask=cells.is_null())
