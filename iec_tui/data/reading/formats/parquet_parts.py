"""A folder of Parquet files. There may be very many, so a part costs little more than Arrow's own reading of it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Any

import pyarrow as pa

from iec_tui.compute.watch import checkpoint
from iec_tui.data.reading.arrow_types import columns_of
from iec_tui.data.reading.formats.parquet import Groups, leaves_of, opened, pandas_index, range_index
from iec_tui.data.reading.formats.parts import lacking, naming, unified, with_keys
from iec_tui.data.reading.typed_sources import Slice, Typed, spread

_PARTS_IN_A_BATCH = 250  # At most, so that threads share tiny parts too.


@dataclass(frozen=True)
class _File:
    number: int
    name: str
    path: str
    layout: int  # Which of the folder's few schemas it has.
    starts: Sequence[int]  # The first row of each row group, and then the number of rows.


def open_parquet_parts(paths: Mapping[str, str], keys: Mapping[str, pa.Array]) -> Typed | None:
    """None if they need more care than is taken here."""
    layouts: list[pa.Schema] = []
    parts, last, layout = [], None, 0
    for number, (name, path) in enumerate(paths.items()):
        checkpoint("Listing", number / len(paths))
        with naming(name):
            metadata = (file := opened(path)).metadata
        if not (last and metadata.schema.equals(last)):
            last, schema = metadata.schema, file.schema_arrow
            is_indexed = (counted := range_index(schema, metadata.num_rows)) and not counted[0].startswith("__")
            if is_indexed or len(set(schema.names)) < len(schema):
                return None
            layouts += [] if schema in layouts else [schema]
            layout = layouts.index(schema)
        sizes = (metadata.row_group(group).num_rows for group in range(metadata.num_row_groups))
        parts.append(_File(number, name, path, layout, [0, *accumulate(sizes)]))
    parts = [part for part in parts if part.starts[-1]] or parts[:1]
    used = [layouts[layout] for layout in dict.fromkeys(part.layout for part in parts)]
    kinds = unified(used)
    keys = {name: values for name, values in keys.items() if name not in kinds}
    details = {field.name: field.metadata for schema in used for field in schema}
    whole = pa.schema([pa.field(name, kind, metadata=details[name]) for name, kind in kinds.items()])
    names = [*kinds, *keys]

    def read(numbers: Sequence[int], rows: int, places: int | None) -> Iterator[Slice]:
        schema = pa.schema([whole.field(number) for number in numbers if number < len(whole)] or [whole.field(0)])
        wanted = {names[number]: keys[names[number]] for number in numbers if number >= len(whole)}
        reader = _Reader(schema, wanted, [_leaves_in(layout, schema) for layout in layouts], len(numbers))
        return reader.scattered(parts, rows, places) if places else reader.slices(parts, rows)

    source = Typed(names, sum(part.starts[-1] for part in parts), read, kinds.values())
    if len(used) > 1:
        source.notes += tuple(lacking({part.name: layouts[part.layout].names for part in parts}))
    source.roles = {name: "key" for name, given in zip(source.names, names) if given in pandas_index(used[0])}
    source.is_portable = True
    return source


def _leaves_in(layout: pa.Schema, wanted: pa.Schema) -> list[int]:
    """What to read of a part. It takes one column to learn how many rows there are."""
    names, leaves = set(wanted.names), leaves_of(layout)
    return [leaf for name, some in zip(layout.names, leaves) if name in names for leaf in some] or list(leaves[0])


@dataclass(frozen=True)
class _Reader:
    schema: pa.Schema
    keys: Mapping[str, pa.Array]
    leaves: Sequence[list[int]]  # For each layout.
    count: int  # Of the columns asked for.

    def slices(self, parts: Sequence[_File], rows: int) -> Iterator[Slice]:
        run: list[_File] = []
        count = 0
        for part in parts:
            if run and (count + part.starts[-1] > rows or len(run) == _PARTS_IN_A_BATCH):
                yield count, partial(self._whole, run)
                run, count = [], 0
            if part.starts[-1] > rows:
                yield from self._pieces(part, rows, None)
            else:
                run.append(part)
                count += part.starts[-1]
        if count:
            yield count, partial(self._whole, run)

    def scattered(self, parts: Sequence[_File], rows: int, places: int) -> Iterator[Slice]:
        for number in (numbers := spread(len(parts), places)):
            yield from self._pieces(parts[number], rows, places // len(numbers))

    def _pieces(self, part: _File, rows: int, places: int | None) -> Iterator[Slice]:
        with naming(part.name):
            for _, count, table in Groups(part.path, self.leaves[part.layout]).slices(part.starts, rows, places):
                yield count, partial(self._piece, part, table)

    def _whole(self, run: Sequence[_File]) -> Sequence[Any]:
        tables = []
        for part in run:
            with naming(part.name):
                tables.append(opened(part.path).read_all(self.leaves[part.layout], use_threads=False))
        return self._with_keys(run, tables)

    def _piece(self, part: _File, table: Callable[[], pa.Table]) -> Sequence[Any]:
        with naming(part.name):
            return self._with_keys([part], [table()])

    def _with_keys(self, run: Sequence[_File], tables: Sequence[pa.Table]) -> Sequence[Any]:
        keys = {name: values.take([part.number for part in run]) for name, values in self.keys.items()}
        return columns_of(with_keys(tables, self.schema, keys))[-self.count :]
