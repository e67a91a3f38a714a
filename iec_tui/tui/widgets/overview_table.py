"""All the groups against their most telling variables and the outcome."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.text import Text
from textual.message import Message
from textual.widgets import DataTable

from iec_tui.compare.overview import overview_of
from iec_tui.display import printable, shorten
from iec_tui.plot import side_by_side
from iec_tui.plot.inks import BOLD, Inks
from iec_tui.results.description import Description
from iec_tui.tui.widgets.column_widths import cutting_no_number
from iec_tui.tui.widgets.group_lines import Entry

_NARROWEST, _WIDEST = 7, 18  # Of a variable's column.
_TITLE_LINES = 2
_FEWEST_VARIABLES = 12  # Those that do not fit are to the right.


@dataclass(frozen=True)
class OverviewCells:
    titles: list[str]
    rows: dict[str, list[Text]]


class OverviewTable(DataTable[Text]):
    KEY = side_by_side.KEY

    @dataclass
    class Moved(Message):
        name: str

    def __init__(self) -> None:
        super().__init__(fixed_columns=1, header_height=_TITLE_LINES, cell_padding=0)
        self.cursor_foreground_priority = "renderable"
        self._names: list[str] = []

    @staticmethod
    def stages(description: Description, entries: Sequence[Entry], width: int, inks: Inks) -> Iterator[OverviewCells]:
        rankings, outcome, texts = description.rankings, description.outcome, description.texts
        entries = [entry for entry in entries if entry.name in rankings.names]
        short = shorten([entry.name for entry in entries], width // 4)
        most = max((width - max(map(cell_len, short.values()))) // (_NARROWEST + 3), _FEWEST_VARIABLES)
        found = overview_of(rankings, most, description.high, [outcome.column] if outcome else [])
        rows = {}
        for entry in entries:
            figures = [f"{entry.size:,}", *([printable(outcome.words(entry.name))] if outcome else [])]
            cells = [Text(figure, justify="right") for figure in figures]
            cells += [side_by_side.cell_text(cell, inks) for cell in found.cells[entry.name]]
            name = Text.assemble((f"{entry.number:>2} ", entry.colour + BOLD), short[entry.name])
            words = [Text(f"  {printable(', '.join(texts[entry.name].words))}" if entry.name in texts else "")]
            rows[entry.name] = [name, *cells, *(words if texts else [])]
        titles = ["group", "rows", *([outcome.title] if outcome else []), *found.titles]
        yield OverviewCells([*titles, "  telling words"] if texts else titles, rows)

    def show(self, cells: OverviewCells, room: int) -> None:
        labels, widths = [], []
        for title, column in zip(cells.titles, zip(*cells.rows.values())):
            widest = max(cell.cell_len for cell in column)
            lines = _two_lines(title, max(_NARROWEST, widest))
            labels.append(Text("\n".join(lines), justify=column[0].justify))
            widths.append(max(max(map(cell_len, lines)) + 2, widest + 1))  # One space would not part titles.
        with self.prevent(DataTable.CellHighlighted):
            self.clear(columns=True)
            for label, width in zip(labels, cutting_no_number(widths, room)):
                self.add_column(label, width=width)
            self._names = list(cells.rows)
            self.add_rows(cells.rows.values())

    def select(self, name: str) -> None:
        if name in self._names and self.cursor_row != self._names.index(name):
            with self.prevent(DataTable.CellHighlighted):
                self.move_cursor(row=self._names.index(name))

    def on_data_table_cell_highlighted(self, event: DataTable.CellHighlighted) -> None:
        if self._names:
            self.post_message(self.Moved(self._names[self.cursor_row]))


def _two_lines(title: str, width: int) -> list[str]:
    """Broken between words if it is wider than `width`, as evenly as it can be."""
    title = printable(title)
    breaks = [match.end() for match in re.finditer(r"[\s_.]+(?=.)", title)] if cell_len(title) > width else []
    place = min(breaks, key=lambda place: abs(2 * place - len(title)), default=0)
    return [shorten([line], _WIDEST)[line] for line in (title[:place].rstrip(), title[place:])]
