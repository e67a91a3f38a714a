"""One sheet of a spreadsheet, as cells of text."""

import datetime
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from iec_tui.data.reading.batch import Batch, Oddities, Source, distinct_names
from iec_tui.data.reading.far_cells import without_far_cells
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.sifting import Rows, fitted, sifted
from iec_tui.data.reading.splitting import HEAD_LINES, Record, Records
from iec_tui.data.reading.table_layout import find_layout
from iec_tui.data.reading.totals import Totals
from iec_tui.display import exact, listed
from iec_tui.errors import IecError, matching

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_DAY_ZERO = datetime.datetime(1899, 12, 31)
_STRAY_ROWS = 10  # Of nothing, between a table and a lone cell under one of its columns.


class Workbook(Source):
    typed = is_large = False

    def __init__(self, path: Path, reading: Reading) -> None:
        import python_calamine as calamine

        try:
            with path.open("rb") as file:
                content, far_cells = without_far_cells(file)
                book = calamine.CalamineWorkbook.from_filelike(content)
            sheet = _chosen(book, reading.sheet)
            cells = _texts(sheet.to_python(skip_empty_area=False))
        except calamine.PasswordError as error:
            raise IecError("It is protected by a password", "Save a copy without one") from error
        except calamine.CalamineError as error:
            raise IecError("It is an archive or a damaged workbook", "Unpack it, or save it again as xlsx") from error
        strays = _crop(cells)
        layout = find_layout([Record(line, row) for line, row in enumerate(cells[:HEAD_LINES], 1)], reading.header)
        self.names, self.unnamed, renamed = distinct_names(layout.header)
        start = layout.first_line - 1
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():  # Only its first cell holds the value.
            for row in cells[top + 1 : bottom + 1] if top >= start else ():
                row[left : left + 1] = cells[top][left : left + 1]
        records = Records(np.arange(start, max(len(cells), start)) + 1, pa.array(cells[start:], pa.list_(pa.string())))
        columns, fields = fitted(records, self.names)
        rows = sifted(Rows(columns, records.lines, True, True, Oddities()), fields, layout, reading.keep_empty)
        self._rows = Totals(layout, self.names, reading, self.marks, lambda: [rows]).left_out_of(rows)
        others = [name for name in book.sheet_names if name != sheet.name]
        notes = []
        if others and not reading.sheet:
            notes.append(f"read sheet '{sheet.name}' (--sheet chooses {listed(others)})")
        if strays := [*strays, *far_cells]:
            notes.append(f"left out stray cells, far from any table: {listed(strays)}")
        self.notes = (*notes, *layout.notes, *renamed)

    def batches(self) -> Iterator[Callable[[], Batch]]:
        yield lambda: Batch(self._rows.cells, 1.0, self._rows.oddities)


def _chosen(book: "CalamineWorkbook", wanted: str | None) -> "CalamineSheet":
    """The sheet that was asked for, or else the first visible one with something like a table."""
    import python_calamine as calamine

    def loaded(name: str) -> "CalamineSheet":
        with suppress(calamine.MergedCellsNotSupported):
            return book.get_sheet_by_name(name, load_merged_cells=True)
        return book.get_sheet_by_name(name, load_merged_cells=False)

    names = book.sheet_names
    if wanted is not None:
        is_number = wanted not in names and wanted.isdecimal() and 1 <= int(wanted) <= len(names)
        return loaded(names[int(wanted) - 1] if is_number else matching("sheet", wanted, names))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
    narrow = []
    for sheet in map(loaded, visible or [sheet.name for sheet in sheets] or names):
        if sheet.height > 1 and sheet.width > 1:
            return sheet
        narrow.append(sheet)
    return max(narrow, key=lambda sheet: sheet.height)


def _texts(rows: list[list[Any]]) -> list[list[str]]:
    """Calamine gives 30:00:00 as a moment in January 1900, unless the cell is formatted as a duration."""
    timed = {place for row in rows for place, cell in enumerate(row) if type(cell) is datetime.time}
    for place in timed:
        for row in rows:
            if isinstance(cell := row[place], datetime.date) and cell.year == 1900:
                moment = datetime.datetime.fromisoformat(str(cell))
                days = (moment - _DAY_ZERO).days + (moment.month > 2)  # Excel counts a 29 February.
                row[place] = f"{24 * days + moment.hour}:{moment:%M:%S}"
    return [[*map(_text, row)] for row in rows]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        text = exact(cell)
        return text + "0" if text[-4:-3] == "." else text  # So that 1.234 can never be taken for a thousand.
    if isinstance(cell, datetime.timedelta):
        return _text(cell.total_seconds())
    return str(cell).lower() if isinstance(cell, bool) else str(cell).strip()


def _crop(cells: list[list[str]]) -> list[str]:
    """Cuts off closing cells that are alone in their row, and in their column or far below, and gives their places."""
    strays, counts = [], [len(column) - column.count("") for column in zip(*cells)]
    while len(cells) > 1 and len(filled := [place for place, cell in enumerate(cells[-1]) if cell]) <= 1:
        if filled:
            is_far = sum(map(bool, counts)) > 1 and not any(map(any, cells[-1 - _STRAY_ROWS : -1]))
            if not is_far and (counts[filled[0]] > 1 or any(cells[-2])):
                break
            strays.append(f"row {len(cells)}")
            counts[filled[0]] -= 1
        cells.pop()
    used = [place for place, count in enumerate(counts) if count] or [0]
    span = slice(used[0] if len(used) == 1 else 0, used[-1] + 1)  # Columns keep their places, as names go by them.
    cells[:] = [row[span] for row in cells]
    return strays
