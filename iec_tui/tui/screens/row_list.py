"""The rows themselves."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import DataTable

from iec_tui.compare.paging import Order, cells_of, first_rows
from iec_tui.data.chunk import Chunk
from iec_tui.data.table import Table
from iec_tui.display import printable, shorten
from iec_tui.plot.inks import BOLD, DIM
from iec_tui.tui.screens.page import FIND, Page, back
from iec_tui.tui.session import Session
from iec_tui.tui.widgets.column_widths import cutting_no_number
from iec_tui.tui.widgets.words import Words

_FIRST_ROWS, _FIRST_COLUMNS = 100, 24  # More of either are fetched when the cursor nears the end.
_MOST_CELLS = 2**16
_WIDEST_TITLE, _WIDEST_CELL = 16, 28
_TEXT_SHARE = 0.7  # Of the screen's width, for the columns of text together.
_LONGEST_TEXT = 2000  # Characters of one cell that are ever shown.
_REASON = "why it is odd"


@dataclass(frozen=True)
class Listing:
    title: str
    order: Callable[[Table], Order]
    reasons: Callable[[Chunk], list[str]] | None = None


@dataclass(frozen=True)
class _Sheet:
    table: Table
    numbers: list[int]
    columns: list[tuple[str, list[str]]]
    n_texts: int  # The first columns hold text, which gets the room.


class RowsScreen(Page):
    ABOUT = (
        "Values are in the file's own units, and a gap is blank. Text comes first, and then the columns that matter "
        "most. The cell under the cursor is shown in full below."
    )
    AUTO_FOCUS = "DataTable"
    BINDINGS = [
        Binding("space", "reorder", "other order", tooltip="Switch between this order and the file's"),
        FIND,
        back("w,tab"),
    ]

    def __init__(self, session: Session, listings: Sequence[Listing], telling: Sequence[str]) -> None:
        super().__init__(session)
        self._listings, self._telling = list(listings), list(telling)
        self._table: DataTable[Text] = DataTable(fixed_columns=1, cursor_foreground_priority="renderable")
        self._in_full = Words(id="in-full", classes="paragraph")
        self._n_rows, self._n_columns, self._found_column = _FIRST_ROWS, _FIRST_COLUMNS, ""
        self._sheet: _Sheet | None = None

    def compose_body(self) -> ComposeResult:
        yield self._table
        yield self._in_full

    def _columns(self) -> list[str]:
        texts = self.columns_where(lambda variable: variable.kind == "text")
        first = [name for name in (self._found_column, *texts, *self._telling) if name in self.snapshot.table.variables]
        return list(dict.fromkeys([*first, *self.columns_where(lambda _: True)]))

    def update_body(self) -> None:
        table, listing, n_rows = self.snapshot.table, self._listings[0], self._n_rows
        wanted = (table, listing, n_rows, self._n_columns, self._found_column, self.size.width)

        def stages() -> Iterator[_Sheet]:
            names = self._columns()[: self._n_columns]
            for stage in table.stages[0 if n_rows == _FIRST_ROWS else -1 :]:
                chunk = first_rows(stage, listing.order(table), n_rows)
                columns = [(_REASON, listing.reasons(chunk))] if listing.reasons else []
                n_texts = len(columns) + sum(table.variables[name].kind == "text" for name in names)
                columns += [(name, cells_of(table, chunk, name, slice(None))) for name in names]
                yield _Sheet(stage, (chunk.row_numbers() + 1).tolist(), columns, n_texts)

        self.job("rows", wanted, stages, self._fill, holds_keys=True)
        if (sheet := self._sheet) and sheet.numbers:
            row, column = self._table.cursor_coordinate
            name, cells = sheet.columns[max(column - 1, 0)]
            self._in_full.show(Text.assemble((f"{printable(name)}: ", BOLD), printable(cells[row][:_LONGEST_TEXT])))

    def _fill(self, sheet: _Sheet) -> None:
        self._sheet, table, (row, column) = sheet, self._table, self._table.cursor_coordinate
        text_width = max(int(self.size.width * _TEXT_SHARE) // max(sheet.n_texts, 1), _WIDEST_CELL)
        titles = shorten([name for name, _ in sheet.columns], _WIDEST_TITLE)
        columns = [[Text(str(number), DIM) for number in sheet.numbers]]
        widths = [max(len(str(max(sheet.numbers, default=0))), len("row"))]
        for place, (name, cells) in enumerate(sheet.columns):
            most = text_width if place < sheet.n_texts else _WIDEST_CELL
            shown = [printable(cell[: 2 * most]) for cell in cells]
            widths.append(min(max(map(cell_len, [titles[name], *shown])), most))
            columns.append([Text(cell, no_wrap=True, overflow="ellipsis") for cell in shown])
        widths = cutting_no_number(widths, self.size.width - 1, padding=2 * table.cell_padding)  # Less the scrollbar.
        table.clear(columns=True)
        for title, width in zip(["row", *(titles[name] for name, _ in sheet.columns)], widths):
            table.add_column(Text(title), width=width)
        table.add_rows(zip(*columns))
        table.move_cursor(row=row, column=max(column, 1))

    def status(self) -> str:
        rows = self._sheet.table.rows_counted if self._sheet else None
        return f"{self._listings[0].title} · from {self.rows_behind(rows)}"

    def note(self) -> str:
        return "Arrows reach the other rows and columns"

    def on_data_table_cell_highlighted(self) -> None:
        (row, column), sheet = self._table.cursor_coordinate, self._sheet
        if sheet and 2 * self._n_rows * len(sheet.columns) <= _MOST_CELLS:
            if row + self.size.height >= len(sheet.numbers) == self._n_rows:
                self._n_rows *= 2
            elif column == len(sheet.columns) >= self._n_columns:
                self._n_columns *= 2
        self.update()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return (action != "reorder" or len(self._listings) > 1) and super().check_action(action, parameters)

    def action_reorder(self) -> None:
        self._listings.reverse()
        self._table.move_cursor(row=0)
        self.update()

    def action_find(self) -> None:
        def bring_to_front(name: str) -> None:
            self._found_column = name
            self._table.move_cursor(column=1)

        self.pick("Find", self._columns(), bring_to_front)
