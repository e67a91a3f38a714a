"""Parquet files, alone or as the parts of one table."""

import json
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from iec_tui.data.reading.arrow_types import columns_of
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.typed_sources import Slice, Typed, spread

WHOLE_GROUP_BATCHES = 8  # A row group of more batches than this is read a piece at a time, and so on one thread.
_ROWS_PASSED_OVER = 2**20  # At most, on the way to scattered rows inside a row group.


def open_parquet(path: Path, _: Reading) -> Typed:
    file = opened(path)
    schema, metadata = file.schema_arrow, file.metadata
    counted = range_index(schema, metadata.num_rows)
    names = [*schema.names, *counted[:1]]
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    starts = np.cumsum([0, *(group.num_rows for group in groups)]).tolist()
    leaves = leaves_of(schema)
    # Repeated strings stay codes, which are far smaller, except where an export wants their own type.
    coded = [
        leaf
        for kind, [leaf, *_] in zip(schema.types, leaves)
        if groups and kind in (pa.string(), pa.large_string()) and groups[0].column(leaf).has_dictionary_page
    ]

    def read(coded: list[int], numbers: Sequence[int], rows: int, places: int | None) -> Iterator[Slice]:
        wanted = [leaf for number in numbers if number < len(schema) for leaf in leaves[number]]
        for first, count, table in Groups(os.fspath(path), wanted, coded).slices(starts, rows, places):
            index = counted[1][first : first + count] if counted and len(schema) in numbers else None
            yield count, partial(_columns, table, index)

    source = Typed(names, metadata.num_rows, partial(read, coded), schema.types)
    source.read_stored = partial(read, [])
    keys = [*pandas_index(schema), *counted[:1]]
    source.roles = {name: "key" for name, given in zip(source.names, names) if given in keys}
    source.is_portable = True
    return source


def opened(path: Path | str, **options: Any) -> Any:
    """Arrow's own reader, which picks columns by number. Their names may repeat, or hold dots."""
    import pyarrow.parquet

    reader = pyarrow.parquet.ParquetReader()
    # As nanoseconds, Spark's timestamps would wrap around outside 1677 to 2262.
    options |= {"coerce_int96_timestamp_unit": "us", "pre_buffer": False}
    reader.open(pa.OSFile(os.fsencode(path)), **options)
    return reader


@dataclass(frozen=True)
class Groups:
    """Some columns of a file's row groups."""

    path: str
    leaves: list[int]
    coded: Collection[int] = ()

    def slices(
        self, starts: Sequence[int], rows: int, places: int | None
    ) -> Iterator[tuple[int, int, Callable[[], pa.Table]]]:
        """Each one's first row, length and work. `starts` has the groups' first rows, then the number of rows."""
        filled = [number for number in range(len(starts) - 1) if starts[number] < starts[number + 1]]
        if places is not None:
            for number in (chosen := [filled[step] for step in spread(len(filled), places)]):
                size = min(starts[number + 1] - starts[number], _ROWS_PASSED_OVER // len(chosen))
                steps = spread(max(size // rows, 1), places // len(chosen))
                for step, piece in enumerate(islice(self._pieces(number, rows), steps[-1] + 1)):
                    if step in steps:
                        yield starts[number] + step * rows, len(piece), partial(pa.Table.from_batches, [piece])
            return
        run: list[int] = []
        for number, following in zip(filled, [*filled[1:], None]):
            first = starts[number]
            if starts[number + 1] - first > WHOLE_GROUP_BATCHES * rows:
                for piece in self._pieces(number, rows):
                    yield first, len(piece), partial(pa.Table.from_batches, [piece])
                    first += len(piece)
                continue
            run.append(number)
            if following is None or starts[following + 1] - starts[run[0]] > rows:
                yield starts[run[0]], starts[number + 1] - starts[run[0]], partial(self._whole, run)
                run = []

    def _whole(self, numbers: list[int]) -> pa.Table:
        return self._reader().read_row_groups(numbers, self.leaves, use_threads=False)

    def _pieces(self, number: int, rows: int) -> Iterator[pa.RecordBatch]:
        # The file would otherwise be read a whole column at a time.
        yield from self._reader(buffer_size=2**16).iter_batches(rows, [number], self.leaves, use_threads=False)

    def _reader(self, **options: Any) -> Any:
        status = Path(self.path).stat()
        metadata = _footer(self.path, status.st_ino, status.st_size, status.st_ctime_ns)
        return opened(self.path, metadata=metadata, read_dictionary=self.coded, **options)


@lru_cache(maxsize=4)
def _footer(path: str, *version: int) -> Any:
    return opened(path).metadata


def leaves_of(schema: pa.Schema) -> list[range]:
    """For each column, the numbers of those that Parquet stores it as."""

    def count(kind: pa.DataType) -> int:
        kind = getattr(kind, "storage_type", kind)
        return sum(count(kind.field(number).type) for number in range(kind.num_fields)) or 1

    ends = np.cumsum([0, *map(count, schema.types)]).tolist()
    return [*map(range, ends, ends[1:])]


def _columns(table: Callable[[], pa.Table], index: range | None) -> Sequence[Any]:
    return columns_of(table()) + ([] if index is None else [np.arange(index.start, index.stop, index.step)])


def range_index(schema: pa.Schema, n_rows: int) -> tuple[str, range] | tuple[()]:
    """The index that pandas kept only as a start and a step, unless it has no name and just counts the rows."""
    for index in pandas_index(schema):
        if isinstance(index, dict) and index.get("kind") == "range" and str(index["name"]) not in schema.names:
            values = range(index["start"], index["stop"], index["step"])
            # Rows that were filtered or split by another program keep the metadata of the whole.
            if len(values) == n_rows and (index["name"] is not None or values != range(n_rows)):
                return "__index_level_0__" if index["name"] is None else str(index["name"]), values
    return ()


def pandas_index(schema: pa.Schema) -> list[Any]:
    return json.loads((schema.metadata or {}).get(b"pandas", "{}")).get("index_columns", [])
