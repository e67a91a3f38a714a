"""The tree of groups, one line to a group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size
from rich.style import Style
from rich.text import Text

from iec_tui.display import percent, printable, shorten
from iec_tui.partitions.cutting import Node, outline
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.plot.inks import BOLD, PLAIN, Inks
from iec_tui.results.findings import clarity_word

_GUIDE_SHARE = 6  # The branches take at most a sixth of the width.
_LEAST_NAME = 16  # Cells. Columns of figures give way to keep this much of a name.
_WIDEST_OUTCOME = 12


@dataclass(frozen=True)
class Entry:
    name: str
    number: int
    size: int
    guide: str  # Its part of the branches.
    colour: Style
    is_named: bool
    apart: str  # How clearly it stands apart, if it is from a tree.


def entries_of(partitioning: Partitioning, sizes: Mapping[str, int], colours: Mapping[str, Style]) -> list[Entry]:
    """The groups that have rows, in the order of the tree."""
    if partitioning.tree:
        guides = dict(_branches(Node(None, outline(partitioning)), "┌"))
    else:
        guides = dict.fromkeys(partitioning.names, "")

    def entry(name: str, guide: str) -> Entry:
        number, is_named = partitioning.number(name), partitioning.is_named(name)
        return Entry(name, number, sizes[name], guide, colours[name], is_named, clarity_word(partitioning, name))

    return [entry(name, guide) for name, guide in guides.items() if sizes.get(name)]


def _branches(node: Node, corner: str = "┬") -> list[tuple[str, str]]:
    """Each name with the lines that lead to it."""
    if node.name is not None:
        return [(node.name, "")]
    if len(node.children) == 1:
        return _branches(node.children[0], corner)
    lines = []
    for place, child in enumerate(node.children):
        is_last = place == len(node.children) - 1
        first, later = ("└", " ") if is_last else ("├" if place else corner, "│")
        lines += [(name, (later if line else first) + guide) for line, (name, guide) in enumerate(_branches(child))]
    return lines


def group_lines(
    entries: Sequence[Entry], outcome: tuple[str, Sequence[str]] | None, width: int, inks: Inks
) -> tuple[Text, list[Text], tuple[int, int]]:
    """The titles, a line for each entry, and the cells that the names span. `outcome` is a title and its cells."""
    depth = min(max(len(entry.guide) for entry in entries), width // _GUIDE_SHARE)
    digits, total = max(len(str(entry.number)) for entry in entries), sum(entry.size for entry in entries)
    columns = [("rows", [f"{entry.size:,}" for entry in entries])]  # In the order in which they claim room.
    if outcome:
        columns.append((shorten([outcome[0]], _WIDEST_OUTCOME)[outcome[0]], [*map(printable, outcome[1])]))
    if any(entry.apart for entry in entries):
        columns.append(("apart", [entry.apart for entry in entries]))
    columns.append(("share", [percent(entry.size / total) for entry in entries]))
    room, figures = width - depth - digits - 3, [""] * (len(entries) + 1)
    wanted = min(max(cell_len(entry.name) for entry in entries), 2 * _LEAST_NAME)
    for place, (title, cells) in enumerate(columns):
        cells_wide = max(map(cell_len, [title, *cells])) + 1
        if room - cells_wide >= (wanted if title == "share" else min(wanted, _LEAST_NAME)) or not place:
            room -= cells_wide
            padded = (" " * (cells_wide - cell_len(cell)) + cell for cell in (title, *cells))
            figures = [line + cell for line, cell in zip(figures, padded)]
    room = max(room, 1)
    short, lines = shorten([entry.name for entry in entries], room), []
    for entry, numbers in zip(entries, figures[1:]):
        guide = entry.guide[:depth].ljust(depth, "─" if entry.guide else " ")
        label = f"{entry.number:>{digits}} "
        name = (set_cell_size(short[entry.name], room), PLAIN if entry.is_named else Style(italic=True))
        line = Text.assemble((guide, inks.grey), ("●", entry.colour), " ", (label, entry.colour + BOLD), name, numbers)
        lines.append(line)
    start = depth + digits + 3
    rule = ("─" * (start - 1), inks.grey)
    titles = Text.assemble(rule, (" group ", BOLD), ("─" * (room - len("group ")), inks.grey), (figures[0], BOLD))
    return titles, lines, (start, start + room)
