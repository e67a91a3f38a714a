"""Turning records into rows of the table's width, and noting each one that did not fit."""

from collections.abc import Iterable, Sequence

import pyarrow as pa

from iec_tui.data.reading.batch import Oddities
from iec_tui.data.reading.layout import Layout
from iec_tui.data.reading.records import Record
from iec_tui.data.reading.spellings import looks_like_value
from iec_tui.data.reading.totals import leading_total, trailing_summaries

EMPTY = "left out {rows} with no values"
_SUMS = "left out {rows} of totals or statistics"


def fit_rows(
    records: Iterable[Record], layout: Layout, names: Sequence[str], at_end: bool, unfinished: bool = False
) -> tuple[pa.RecordBatch, Oddities]:
    """`at_end` says that the file ends with these records, and `unfinished` that its last line has no end."""
    width, header, oddities = len(names), list(layout.header), Oddities()
    kept: list[Record] = []
    for record in records:
        cells = record.cells
        if not any(cells):
            if len(cells) > 1:
                oddities.add(EMPTY)
        elif cells == header:
            oddities.add("left out {rows} repeating the header", record.line)
        elif record.is_comment and (len(cells) != width or layout.starts_with_value):
            oddities.add("left out {rows} of comments", record.line)
        elif any(cells[width:]):
            oddities.add(f"left out {{rows}} with more than {width} fields", record.line)
        elif len(cells) == 1 < width and not looks_like_value(cells[0]):
            oddities.add("left out {rows} of text outside the columns", record.line)
        else:
            kept.append(record)
    if at_end and unfinished and kept and len(kept[-1].cells) < width:
        oddities.add("left out {rows} cut off by the end of the file", kept.pop().line)
    rows, at_start = [record.cells for record in kept], bool(kept) and kept[0].line == layout.first_line
    end = len(rows) - (trailing_summaries(rows, is_whole=at_start) if at_end else 0)
    start = int(at_start and leading_total(rows[:end]))
    for record in (*kept[:start], *kept[end:]):
        oddities.add(_SUMS, record.line)
    kept = kept[start:end]
    for record in kept:
        if len(record.cells) < width:
            oddities.add(f"{{rows}} had fewer than {width} fields, and the rest count as gaps", record.line)
            record.cells.extend([""] * (width - len(record.cells)))
    columns = list(zip(*(record.cells for record in kept)))[:width] or [()] * width
    return pa.RecordBatch.from_arrays([pa.array(column, pa.string()) for column in columns], list(names)), oddities
