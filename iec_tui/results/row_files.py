"""Streaming the input's rows out again, with their coordinates and groups."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.arrays import UNASSIGNED
from iec_tui.compute.watch import checkpoint
from iec_tui.data.chunk import Chunk
from iec_tui.data.reading.batch import distinct_names
from iec_tui.data.reading.spellings import PARTITION_COLUMN
from iec_tui.data.store import Piece
from iec_tui.data.table import Table
from iec_tui.errors import IecError
from iec_tui.partitions.oddness import Oddness
from iec_tui.partitions.partitioning import Nested, Partition, Rule, WithRest, parts_of
from iec_tui.results.cells import csv_lines, csv_row, report_defused
from iec_tui.results.model import Model
from iec_tui.results.originals import Cells, Lossy, Originals, converted

X, Y, REASON = "iec_x", "iec_y", "iec_reason"
_ADDED = {X: pa.float64(), Y: pa.float64(), PARTITION_COLUMN: pa.string(), REASON: pa.string()}
_ROW_GROUP_BYTES = 2**25
_BATCH_CELLS, _LEAST_BATCH_ROWS = 2**18, 1024  # Few, since as text they take many times their size.


def write_csv(table: Table, model: Model, only: Partition | None, file: BinaryIO) -> int:
    """Returns the number of rows written, as does `write_parquet`."""
    originals = Originals(table)
    (header, defused), written = csv_row(_names(originals, model)), 0
    file.write(header)
    batches = _rows(table, model, only, originals, lambda cells: [*cells.values()])
    for count, (lines, more) in table.origin.threads.map(lambda rows: (len(rows), csv_lines(rows.columns)), batches):
        file.write(lines)
        written, defused = written + count, defused + more
    report_defused(defused)
    return written


def write_parquet(table: Table, model: Model, only: Partition | None, file: BinaryIO) -> int:
    originals = Originals(table)
    types = {name: kind if _parquet_holds(kind) else pa.string() for name, kind in originals.likely_types().items()}
    try:
        return _write_parquet(table, model, only, originals, types, file)
    except Lossy:  # Seldom, so it is cheaper to start again than always to look first.
        file.seek(0)
        file.truncate()
        return _write_parquet(table, model, only, originals, originals.lossless_types(types), file)


def _write_parquet(
    table: Table,
    model: Model,
    only: Partition | None,
    originals: Originals,
    types: Mapping[str, pa.DataType],
    file: BinaryIO,
) -> int:
    import pyarrow.parquet

    kinds = [*types.values(), *(_ADDED[name] for name in _added_names(model))]
    schema = pa.schema(zip(_names(originals, model), kinds))
    batches = _rows(table, model, only, originals, lambda cells: [*map(converted, cells.values(), types.values())])
    repetitive = [field.name for field in schema if not pa.types.is_floating(field.type)]
    with pyarrow.parquet.ParquetWriter(file, schema, use_dictionary=repetitive) as writer:
        # One thread of its own keeps the groups in order, while this one reads on.
        with ThreadPoolExecutor(1) as writing:
            pending, written = writing.submit(lambda: None), 0
            for group in _row_groups(batches):
                group = group.cast(schema)
                pending.result()
                pending, written = writing.submit(writer.write_table, group), written + len(group)
        pending.result()
    return written


def _parquet_holds(kind: pa.DataType) -> bool:
    import pyarrow.parquet

    try:
        if pa.types.is_nested(kind) or pa.types.is_interval(kind):
            pyarrow.parquet.ParquetWriter(pa.MockOutputStream(), pa.schema([("cells", kind)])).close()
    except pa.ArrowException:
        return False
    return True


def _row_groups(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    for first in batches:
        group, size = [first], first.nbytes
        while size < _ROW_GROUP_BYTES and (rows := next(batches, None)) is not None:
            group.append(rows)
            size += rows.nbytes
        yield pa.Table.from_batches(group)


def _added_names(model: Model) -> list[str]:
    has_reasons = any(isinstance(part, Oddness) for part in parts_of(model.partitioning.rule))
    return [*([X, Y] if model.view else []), PARTITION_COLUMN, *([REASON] if has_reasons else [])]


def _names(originals: Originals, model: Model) -> list[str]:
    """An earlier export's columns make way, as iec_x_2."""
    return [*distinct_names([*_ADDED, *originals.names])[0][len(_ADDED) :], *_added_names(model)]


def _rows(
    table: Table, model: Model, only: Partition | None, originals: Originals, prepare: Callable[[Cells], list[pa.Array]]
) -> Iterator[pa.RecordBatch]:
    names, done = _names(originals, model), 0
    most = max(_BATCH_CELLS // len(names), _LEAST_BATCH_ROWS)
    added = _Added(table.runner.map(partial(_results, model, _cells_of_a_row(table)), table.pieces))
    wanted = only and pa.array({only.partitioning.group_names[group] for group in only.groups})
    for columns in originals.map(prepare):
        start = 0
        while start < len(columns[0]):
            results = added.take(min(len(columns[0]) - start, most))
            cells = [column.slice(start, len(results)) for column in columns]
            rows = pa.RecordBatch.from_arrays([*cells, *results.columns], names)
            start, done = start + len(rows), done + len(rows)
            checkpoint("Exporting", done / table.n_rows)
            yield rows.filter(pc.is_in(rows[PARTITION_COLUMN], wanted)) if only else rows
    if done != table.n_rows:
        raise _changed()


def _cells_of_a_row(table: Table) -> list[str]:
    """The columns by which to know an empty row, if those were kept only so that the output lines up."""
    own = len(table.columns) - (len(table.origin.parts) > 1)  # The last names the file, if there are several.
    return list(table.columns)[:own] if table.origin.reading.keep_empty else []


def _results(model: Model, columns: Sequence[str], piece: Piece) -> pa.RecordBatch:
    """A row that is empty in all of `columns` gets no place, nor any group that goes by its place."""
    chunk, names = piece(), _added_names(model)
    is_empty = np.full(len(chunk), bool(columns))
    for name in columns:
        is_empty &= chunk.gaps(name)
        if not is_empty.any():
            break
    places = model.view.coordinates(chunk).T if model.view else ()
    results = [pa.array(axis.astype(np.float64), mask=is_empty) for axis in places]
    codes, groups = model.codes(chunk), pa.array(model.partitioning.names, pa.string())
    is_unassigned = (codes == UNASSIGNED) | (is_empty & model.partitioning.is_fitted)
    results.append(pa.DictionaryArray.from_arrays(pa.array(codes, mask=is_unassigned), groups))
    if REASON in names:
        reasons = _reasons(model.partitioning.rule, chunk)
        results.append(pa.array(reasons, pa.string(), mask=(reasons == "") | is_empty))
    return pa.RecordBatch.from_arrays(results, names)


def _reasons(rule: Rule, chunk: Chunk) -> np.ndarray:
    """Why each row is odd, in the whole table or within a group. Empty if it is not."""
    if isinstance(rule, Oddness):
        return np.array(rule.reasons(chunk), object)
    if isinstance(rule, WithRest):
        return _reasons(rule.rule, chunk)
    if not isinstance(rule, Nested):
        return np.full(len(chunk), "", object)
    reasons = _reasons(rule.outer, chunk)
    if len(inside := np.flatnonzero(np.isin(rule.outer.groups(chunk), rule.within))):
        inner = _reasons(rule.inner, chunk.take(inside))
        reasons[inside] = np.where(inner == "", reasons[inside], inner)
    return reasons


@dataclass
class _Added:
    """Hands out the added columns in whatever lengths the source's batches have."""

    batches: Iterator[pa.RecordBatch]
    left: pa.RecordBatch | None = None

    def take(self, most: int) -> pa.RecordBatch:
        """The next rows: at least one, and no more than `most`."""
        self.left = self.left or next(self.batches, None)
        if not self.left:
            raise _changed()
        taken, self.left = self.left[:most], self.left[most:]
        return taken


def _changed() -> IecError:
    return IecError("The input no longer has the rows that were read", "Open it again, and then export")
