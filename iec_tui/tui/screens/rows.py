"""The rows themselves, a page at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.style import Style

from iec_tui.compare.rows import InFileOrder, Order, TypicalFirst, cells_of, first_rows
from iec_tui.data.chunk import Chunk
from iec_tui.data.table import Table
from iec_tui.display import printable, shorten
from iec_tui.partitions.partitioning import Partition
from iec_tui.plot.inks import BOLD, DIM, PLAIN
from iec_tui.plot.picture import Line
from iec_tui.tui.keys import BACK, ENTER, SCROLLS, key
from iec_tui.tui.lines import beside, clamped, fitted, line_of
from iec_tui.tui.screen import Page

if TYPE_CHECKING:
    from iec_tui.tui.desk import Desk

_FIRST_FETCH = 400
_CELL = 24


class Rows(Page):
    title = "the rows"
    about = "Values are in the file's own units, and a gap is blank. The columns that matter most come first."

    def __init__(
        self, desk: "Desk", heading: str, order: Callable[[Table], Order], first_columns: Sequence[str]
    ) -> None:
        super().__init__(desk)
        self.heading, self.order, self.first_columns = heading, order, first_columns
        self.top = self.left = 0
        self.wanted = _FIRST_FETCH
        self.found: tuple[Chunk, Table] | None = None

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.first_columns, *self.snapshot.table.variables]))

    def update(self) -> None:
        table, order, wanted = self.snapshot.table, self.order, self.wanted

        def stages() -> Iterator[tuple[Chunk, Table]]:
            return ((first_rows(stage, order(table), wanted), stage) for stage in table.stages[-1 if self.top else 0 :])

        self.desk.workers.look(
            "rows", (self, table, order, wanted), stages, lambda found: setattr(self, "found", found)
        )

    def status(self) -> str:
        return f"{self.heading} · from {self.rows_behind(self.found[1].rows_counted if self.found else None)}"

    def body(self) -> list[Line]:
        if not self.found:
            return []
        (chunk, table), page = self.found, slice(self.top, self.top + self.height - 1)
        blocks, used = [_block("row", [f"{row + 1}" for row in chunk.row_numbers()[page]], DIM)], 0
        names = shorten(self.columns, _CELL)
        for name in self.columns[self.left :]:
            blocks.append(_block(names[name], cells_of(table, chunk, name, page)))
            if (used := used + sum(segment.cell_length for segment in blocks[-1][0])) > self.width:
                break
        return beside(*blocks)

    @key(*SCROLLS, shown="↑↓", hint="scroll")
    def scroll(self, name: str) -> None:
        """A line or a page up or down"""
        fetched, by = len(self.found[0]) if self.found else 0, SCROLLS[name]
        self.top = clamped(
            self.top + (by // 10 * (self.height - 1) if abs(by) == 10 else by), fetched - self.height + 2
        )
        if fetched == self.wanted < self.top + 4 * self.height and self.wanted * len(self.columns) < 2**22:
            self.wanted *= 4

    @key("left", "right", shown="←→", hint="columns")
    def shift(self, name: str) -> None:
        """Other columns"""
        self.left = clamped(self.left + (1 if name == "right" else -1), len(self.columns))

    @key("w", "tab", *BACK, *ENTER, shown="w", hint="back")
    def back(self) -> None:
        """Back"""
        self.desk.workers.cancel("rows")
        self.desk.close()


class PartitionRows(Rows):
    def __init__(self, desk: "Desk", partition: Partition, first_columns: Sequence[str]) -> None:
        space = desk.snapshot.focused.projection.space
        self._orders: list[tuple[str, Callable[[Table], Order]]] = [
            (f"{partition.name}, in file order", lambda _: InFileOrder(partition)),
            (f"{partition.name}, most typical first", lambda table: TypicalFirst.within(table, partition, space)),
        ]
        super().__init__(desk, *self._orders[0], first_columns)

    @key("t", hint="typical first")
    def reorder(self) -> None:
        """The most typical rows first, or file order"""
        self._orders.reverse()
        (self.heading, self.order), self.top, self.found = self._orders[0], 0, None


def _block(title: str, cells: Sequence[str], style: Style = PLAIN) -> list[Line]:
    width = min(max(cell_len(printable(cell[:100])) for cell in (title, *cells)), _CELL)
    lines = [line_of((title, BOLD)), *(line_of((cell[:100], style)) for cell in cells)]
    return [[*fitted(line, width), *line_of("  ")] for line in lines]
