"""Streaming the input's rows out again, unchanged, with their coordinates and partitions."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.compute.watch import checkpoint
from iec_tui.data.load import open_sources
from iec_tui.data.reading.batch import Batch, Source, distinct_names
from iec_tui.data.reading.ingest import file_levels
from iec_tui.data.reading.numbers import PLAIN, NumberStyle
from iec_tui.data.reading.parsers import Parser, as_text, parse
from iec_tui.data.reading.spellings import PARTITION_COLUMN
from iec_tui.data.store import Piece
from iec_tui.data.table import Table
from iec_tui.errors import IecError
from iec_tui.results.cells import csv_lines, csv_row, report_defused
from iec_tui.results.model import Model

ADDED = pa.schema([("iec_x", pa.float64()), ("iec_y", pa.float64()), (PARTITION_COLUMN, pa.string())])
_ROW_GROUP_BYTES = 2**25


def write_csv(table: Table, model: Model, only: str | None, file: BinaryIO) -> int:
    """Returns the number of rows written, as does `write_parquet`."""
    schema, batches = _rows(table, model, only, as_numbers=False)
    (header, defused), written = csv_row(schema.names), 0
    file.write(header)
    for count, (lines, more) in table.origin.threads.map(lambda rows: (len(rows), csv_lines(rows.columns)), batches):
        file.write(lines)
        written, defused = written + count, defused + more
    report_defused(defused)
    return written


def write_parquet(table: Table, model: Model, only: str | None, file: BinaryIO) -> int:
    import pyarrow.parquet

    schema, batches = _rows(table, model, only, as_numbers=True)
    repetitive = [field.name for field in schema if not pa.types.is_floating(field.type)]
    with pyarrow.parquet.ParquetWriter(file, schema, use_dictionary=repetitive) as writer:
        # One thread of its own keeps the groups in order, while this one reads on.
        with ThreadPoolExecutor(1) as writing:
            pending, written = writing.submit(lambda: None), 0
            for group in _row_groups(batches):
                pending.result()
                pending, written = writing.submit(writer.write_table, group), written + len(group)
        pending.result()
    return written


def _row_groups(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    for first in batches:
        group, size = [first], first.nbytes
        while size < _ROW_GROUP_BYTES and (rows := next(batches, None)) is not None:
            group.append(rows)
            size += rows.nbytes
        yield pa.Table.from_batches(group)


def check_unchanged(table: Table) -> None:
    for given in table.origin.inputs:
        if given.has_changed:
            raise IecError(f"{given.name} has changed since it was read", "Open it again, and then export")


def _rows(table: Table, model: Model, only: str | None, as_numbers: bool) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    sources = open_sources(table.origin.inputs, table.origin.reading)
    levels = file_levels(table.origin.inputs)
    kept = _schema(table, sources, as_numbers)
    names = distinct_names([*ADDED.names, *kept.names])[0]  # An earlier export's columns make way, as iec_x_2.
    schema = pa.schema([*(field.with_name(name) for field, name in zip(kept, names[len(ADDED) :])), *ADDED])

    def batches() -> Iterator[pa.RecordBatch]:
        added, done = _Added(table.runner.map(partial(_results, model), table.pieces)), 0
        for place, source in enumerate(sources):
            conformed = partial(_conformed, table, kept, place, levels[place], source.typed)
            for cells in table.origin.threads.map(conformed, source.batches()):
                if not len(cells):
                    continue
                rows = pa.RecordBatch.from_arrays([*cells.columns, *added.take(len(cells)).columns], schema=schema)
                checkpoint("Exporting", (done := done + len(rows)) / table.n_rows)
                yield rows if only is None else rows.filter(pc.equal(rows[PARTITION_COLUMN], only))
        if done != table.n_rows:
            raise _changed()

    return schema, batches()


def _results(model: Model, piece: Piece) -> pa.RecordBatch:
    chunk = piece()
    codes, names = model.codes(chunk), pa.array(model.partitioning.names, pa.string())
    x, y = model.view.coordinates(chunk).T
    return pa.RecordBatch.from_arrays([x, y, names.take(pa.array(codes, mask=codes < 0))], schema=ADDED)


@dataclass
class _Added:
    """Hands out the added columns in whatever lengths the source's batches have."""

    batches: Iterator[pa.RecordBatch]
    left: pa.RecordBatch | None = None

    def take(self, count: int) -> pa.RecordBatch:
        parts = []
        while count:
            self.left = self.left or next(self.batches, None)
            if not self.left:
                raise _changed()
            parts.append(self.left.slice(0, count))
            self.left, count = self.left.slice(len(parts[-1])), count - len(parts[-1])
        return pa.concat_batches(parts)


def _changed() -> IecError:
    return IecError("The input no longer has the rows that were read", "Open it again, and then export")


def _schema(table: Table, sources: list[Source], as_numbers: bool) -> pa.Schema:
    """A typed column keeps its type. Text becomes numbers only in Parquet, and only where that loses nothing."""
    firsts = [next(source.batches(), None) for source in sources if source.typed]
    schemas = [first().cells.schema for first in firsts if first]
    fields = []
    for name, variable in table.variables.items():
        kinds = [schema.field(name).type for schema in schemas if name in schema.names]
        if not kinds or not all(source.typed or name not in source.names for source in sources):
            facts, report = variable.facts, variable.report
            too_long = facts.whole and max(abs(facts.low), abs(facts.high)) >= 2**53
            lossless = (
                not any(style.unit for style in report.styles)
                and as_numbers
                and variable.form == "number"
                and not (report.unreadable or report.padded_width or too_long)
            )
            whole = facts.whole and not facts.infinite and not table.origin.reading.missing
            kinds.append(pa.string() if not lossless else pa.int64() if whole else pa.float64())
        try:
            fields.append(
                pa.unify_schemas([pa.schema([(name, kind)]) for kind in kinds], promote_options="permissive")[0]
            )
        except pa.ArrowException:
            fields.append(pa.field(name, pa.string()))
    return pa.schema(fields)


def _conformed(
    table: Table, schema: pa.Schema, place: int, file_level: str, typed: bool, work: Callable[[], Batch]
) -> pa.RecordBatch:
    cells, inputs, columns = work().cells, table.origin.inputs, []
    given = dict(zip(cells.schema.names, cells.columns))
    for field in schema:
        variable, column = table.variables[field.name], given.get(field.name)
        style = variable.report.styles[place]
        if len(inputs) > 1 and table.columns[field.name].index == len(table.columns) - 1:
            column = pa.repeat(file_level, len(cells))
        elif column is None:
            column = pa.nulls(len(cells))
        elif not typed:
            column = _plainly(column, style if variable.form == "number" else PLAIN, field.type == pa.string())
        columns.append(as_text(column) if field.type == pa.string() else column.cast(field.type))
    return pa.RecordBatch.from_arrays(columns, schema=schema)


def _plainly(cells: pa.Array, style: NumberStyle, stays_text: bool) -> pa.Array:
    """Cells of text with their numbers written plainly, or as numbers. Units and unreadable cells are kept."""
    cells = pc.if_else(pc.equal(cells, ""), None, cells)
    if stays_text and (style == PLAIN or (style.unit and style.decimal == ".")):
        return cells
    values = parse(cells, Parser("number", style)).values
    numbers = pa.array(values, mask=np.isnan(values))
    if not stays_text:
        return numbers
    plain = pc.replace_substring(pc.replace_substring(cells, ".", ""), ",", ".") if style.unit else as_text(numbers)
    # Digits alone need no respelling, and may be more than a float holds.
    return pc.if_else(pc.or_(pc.utf8_is_digit(cells), numbers.is_null()), cells, plain)
