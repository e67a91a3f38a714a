"""All the groups against their most telling variables and the outcome, as a coloured table."""

from collections.abc import Mapping

from rich.cells import cell_len
from rich.style import Style
from rich.table import Column, Table
from rich.text import Text

from iec_tui.compare.outcomes import Outcome
from iec_tui.compare.overview import Cell, overview_of
from iec_tui.compare.ranking import Rankings
from iec_tui.display import printable, shorten, wrapped
from iec_tui.plot.inks import BOLD, DIM, PLAIN, Inks

KEY = "Medians or shares. ↑ is above the other groups and ↓ below; bold is far."
_FAR = 0.5  # A distance.
_HIGH, _LOW = {256: "color(166)", 16: "red"}, {256: "color(32)", 16: "blue"}
_NARROWEST, _WIDEST = 7, 14  # Of a variable's column.
_MOST_VARIABLES = 16


def cell_text(cell: Cell, inks: Inks, level_width: int = _WIDEST) -> Text:
    """The arrow says the direction where colour cannot."""
    text = f"{shorten([cell.level], level_width)[cell.level]} {cell.text:>4}" if cell.level else cell.text
    if not cell.strength:
        return Text(f"{text} ", DIM, justify="right")
    colours, arrow = (_HIGH, "↑") if cell.strength > 0 else (_LOW, "↓")
    style = Style(color=colours.get(inks.depth), bold=abs(cell.strength) >= _FAR)
    return Text(text + arrow, style, justify="right")


def groups_table(
    rankings: Rankings, width: int, inks: Inks, colours: Mapping[str, Style], outcome: Outcome | None, high: bool
) -> Table:
    """With as many variables as fit."""
    names = shorten(rankings.names, max(width // 3, 12))
    columns = {
        "group": [Text.assemble(("● ", colours[name]), short) for name, short in names.items()],
        "rows": [Text(f"{rankings[name].sizes[0]:,}") for name in names],
    }
    titled = [(title, cells, max(cell.cell_len for cell in [Text(title), *cells])) for title, cells in columns.items()]
    if outcome:
        cells = [Text(outcome.words(name), BOLD) for name in names]
        titled.append((outcome.title, cells, _width(outcome.title, cells)))
    room = width - sum(needed + 1 for *_, needed in titled)
    level_width = max(_WIDEST, width // 5)
    for most in range(min(room // (_NARROWEST + 1), _MOST_VARIABLES), 0, -1):
        overview = overview_of(rankings, most, high, [outcome.column] if outcome else [])
        by_topic = zip(*([cell_text(cell, inks, level_width) for cell in overview.cells[name]] for name in names))
        more = [(title, list(cells), _width(title, list(cells))) for title, cells in zip(overview.titles, by_topic)]
        if sum(needed + 1 for *_, needed in more) <= room:
            titled += more
            break
    headed = [
        Column(_header(title, needed), width=needed, justify="right" if place else "left", no_wrap=True)
        for place, (title, _, needed) in enumerate(titled)
    ]
    table = Table(*headed, box=None, padding=(0, 1, 0, 0), pad_edge=False, header_style=PLAIN)
    for row in zip(*(cells for _, cells, _ in titled)):
        table.add_row(*row)
    return table


def _pieces(title: str) -> str:
    """The title with room to break after each underscore."""
    return printable(title).replace("_", "_ ")


def _width(title: str, cells: list[Text]) -> int:
    longest = max(map(cell_len, _pieces(title).split()), default=0)
    return max(min(max(longest, cell_len(title) // 2), _WIDEST), *(cell.cell_len for cell in cells))


def _header(title: str, width: int) -> Text:
    return Text("\n".join(line.replace("_ ", "_") for line in wrapped(_pieces(title), width)), BOLD)
