"""Turning records into rows of the table's width, and noting each one that did not fit."""

import re
from collections.abc import Iterable, Sequence

import pyarrow as pa

from iec_tui.data.reading.batch import Oddities
from iec_tui.data.reading.layout import Layout
from iec_tui.data.reading.records import Record
from iec_tui.data.reading.spellings import looks_like_number, looks_like_value

EMPTY = "left out {rows} with no values"
TOTALS = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|totaal|average|mean)\s*:?", re.I)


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
    if at_end and kept:
        if unfinished and len(kept[-1].cells) < width:
            oddities.add("left out {rows} cut off by the end of the file", kept.pop().line)
        elif _is_totals(kept):
            oddities.add("left out {rows} of totals", kept.pop().line)
    for record in kept:
        if len(record.cells) < width:
            oddities.add(f"{{rows}} had fewer than {width} fields, and the rest count as gaps", record.line)
            record.cells.extend([""] * (width - len(record.cells)))
    columns = list(zip(*(record.cells for record in kept)))[:width] or [()] * width
    return pa.RecordBatch.from_arrays([pa.array(column, pa.string()) for column in columns], list(names)), oddities


def _is_totals(records: Sequence[Record]) -> bool:
    """A last row headed by a word such as "Total", which is not simply one of that column's levels."""
    last = records[-1].cells
    place = next((place for place, cell in enumerate(last) if cell and not looks_like_number(cell)), None)
    if place is None or len(records) < 3 or not TOTALS.fullmatch(last[place]) or not any(map(looks_like_number, last)):
        return False
    if any(TOTALS.fullmatch("".join(record.cells[place : place + 1])) for record in records[-1000:-1]):
        return False
    if not re.search("tot|sum|gesamt", last[place], re.I):
        return True
    # Total is also a name, so some cell must be at least the sum of those above it, of which these are the last.
    columns = zip(
        *([_magnitude(cell) for cell in record.cells] for record in records if len(record.cells) == len(last))
    )
    return any(abs(total) >= 0.99 * abs(sum(cells)) > 0 for *cells, total in columns)


def _magnitude(cell: str) -> float:
    """Roughly: enough to compare a total with its parts."""
    found = re.fullmatch(r"(-?[\d.,]+?)([.,]\d\d?|[.,]\d{4,})?", cell)
    digits = re.sub("[.,]", "", found[1]) + (found[2] or "").replace(",", ".") if found else ""
    return float(cell) if re.fullmatch(r"-?\d+\.\d+", cell) else float(digits) if digits.strip("-") else 0.0
