"""Turning records into rows of the table's width, and noting each one that is no row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.arrays import Ints, Mask
from iec_tui.data.reading.batch import Oddities
from iec_tui.data.reading.ragged import column_at, holds, lengths_of, mask_of
from iec_tui.data.reading.spellings import looks_like_value, looks_missing
from iec_tui.data.reading.splitting import COMMENT, NO_COMMENT, Records
from iec_tui.data.reading.table_layout import Layout

_LINES_NAMED = 5
_LONGEST_FOOTER = 50
_FOOTNOTE = re.compile(r"(sources?|notes?|quelle) ?:|\*+ ?\w|©|[(\[]?\d+ rows?\b", re.I)


@dataclass(frozen=True, eq=False)
class Rows:
    """A block of a table, as text."""

    cells: pa.RecordBatch
    lines: Ints  # Where each row starts, from 1.
    is_first: bool
    is_last: bool
    oddities: Oddities

    def note(self, which: Mask, what: str) -> None:
        if which.any():
            self.oddities.add(what, *self.lines[which][:_LINES_NAMED].tolist(), count=int(which.sum()))

    def without(self, which: Mask) -> "Rows":
        if not which.any():
            return self
        return Rows(self.cells.filter(~which), self.lines[~which], self.is_first, self.is_last, self.oddities)


def fitted(records: Records, names: Sequence[str]) -> tuple[pa.RecordBatch, Ints]:
    """The cells by column, and how many fields each record had, not counting empty ones past the last name."""
    cells, fields = records.cells, lengths_of(records.cells)
    if (fields > len(names)).any():
        beyond = pc.list_slice(cells, len(names))
        fields = np.where(holds(beyond, pc.not_equal(beyond.values, "")), fields, np.minimum(fields, len(names)))
    return pa.record_batch([column_at(cells, place) for place in range(len(names))], list(names)), fields


def sifted(rows: Rows, fields: Ints, layout: Layout, keep_empty: bool, is_unfinished: bool = False) -> Rows:
    """Without what is no row. A blank line has no `fields`, and `is_unfinished` says that the last has no end."""
    width, first = rows.cells.num_columns, pc.utf8_trim_whitespace(rows.cells[0])
    gone = np.zeros(len(fields), bool)

    def leave_out(which: Mask, what: str) -> None:
        rows.note(which & ~gone, f"left out {{rows}} {what}")
        gone[which] = True

    is_empty = _matches(rows.cells, [""] * width) & (fields <= width)
    for cells in layout.heads:
        leave_out(_matches(rows.cells, cells), "repeating the header")
    if (is_comment := mask_of(pc.match_substring_regex(first, COMMENT))).any():
        is_comment &= ~mask_of(pc.match_substring_regex(first, NO_COMMENT))
        leave_out(is_comment & ((fields != width) | (0 in layout.valued)), "of comments")
    if width > 1:
        is_text = (fields == 1) & ~is_empty
        is_text[is_text] = [not looks_like_value(cell) for cell in first.filter(is_text).to_pylist()]
        leave_out(is_text | _footer(rows, is_empty, layout), "of text outside the columns")
        gone |= fields == 0
        if not keep_empty and (count := int((is_empty & ~gone).sum())):
            rows.oddities.add("left out {rows} with no values", count=count)
            gone |= is_empty
    elif rows.is_last and not keep_empty:  # In a single column a blank line is a gap, unless it ends the file.
        gone |= np.logical_and.accumulate(fields[::-1] == 0)[::-1]
    is_broken = (fields > width) & ~gone
    is_cut = (np.arange(len(fields)) == len(fields) - 1) & (fields < width) & ~is_empty & ~gone & is_unfinished
    if keep_empty:
        rows.note(is_broken | is_cut, f"{{rows}} did not have {width} fields, and count as empty")
        rows = _emptied(rows, is_broken | is_cut)
    else:
        leave_out(is_broken, f"with more than {width} fields")
        leave_out(is_cut, "cut off by the end of the file")
    is_short = (fields < width) & ~is_empty & ~is_cut & ~gone
    rows.note(is_short, f"{{rows}} had fewer than {width} fields, and the rest count as gaps")
    return rows.without(gone)


def _matches(cells: pa.RecordBatch, wanted: Sequence[str]) -> Mask:
    places = np.arange(len(cells))
    for column, cell in zip(cells.columns, wanted):
        left = column if len(places) == len(cells) else column.take(places)
        if not len(places := places[mask_of(pc.equal(pc.utf8_trim_whitespace(left), cell))]):
            break
    found = np.zeros(len(cells), bool)
    found[places] = True
    return found


def _footer(rows: Rows, is_empty: Mask, layout: Layout) -> Mask:
    """Closing lines of one cell of words, which a spreadsheet pads to the table's width."""
    found = np.zeros(len(is_empty), bool)
    if not rows.is_last:
        return found

    def filled(place: int) -> dict[int, str]:
        cells = enumerate(column[place].as_py().strip() for column in rows.cells.columns)
        known = {column: cell for column, cell in cells if cell}
        return {0: text} if _FOOTNOTE.match(text := " ".join(known.values())) and "row" in text else known

    closing = ((int(place), filled(int(place))) for place in np.flatnonzero(~is_empty)[::-1][:_LONGEST_FOOTER])
    lone = [*takewhile(lambda row: len(row[1]) == 1, closing)]
    has_begun = False
    for place, cells in reversed(lone if len(lone) < (~is_empty).sum() / 2 else []):
        [(column, cell)] = cells.items()
        is_words = not looks_like_value(cell) and not looks_missing(cell)
        is_apart = is_empty[place - 1] or (column in layout.valued and " " in cell) or _FOOTNOTE.match(cell)
        found[place] = has_begun = is_words and bool(has_begun or is_apart)
    return found


def _emptied(rows: Rows, which: Mask) -> Rows:
    if not which.any():
        return rows
    cells = pa.record_batch([pc.if_else(which, "", column) for column in rows.cells.columns], rows.cells.schema)
    return Rows(cells, rows.lines, rows.is_first, rows.is_last, rows.oddities)
