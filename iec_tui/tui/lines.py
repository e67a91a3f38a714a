"""Laying out lines of styled text."""

import io
from collections.abc import Sequence
from itertools import zip_longest

from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from iec_tui.display import printable
from iec_tui.plot.inks import PLAIN
from iec_tui.plot.picture import Line

_CONSOLE = Console(file=io.StringIO(), markup=False, emoji=False, highlight=False, width=1000, legacy_windows=False)


def line_of(*parts: str | tuple[str, Style] | Text) -> Line:
    """Strings are shown as they are: never as markup, and never with a control character."""
    line = Line()
    for part in parts:
        if isinstance(part, Text):
            line += part.render(_CONSOLE)
        else:
            words, style = (part, PLAIN) if isinstance(part, str) else part
            line.append(Segment(printable(words), style))
    return line


def wrapped(words: str, width: int, style: Style = PLAIN, most: int | None = None) -> list[Line]:
    parts = [part.plain for part in Text(printable(words)).wrap(_CONSOLE, max(width, 1), overflow="fold")]
    if most is not None and len(parts) > most:
        parts = [*parts[: most - 1], " ".join(parts[most - 1 :])]
    return [fitted(line_of((part.rstrip(), style)), width) for part in parts]


def rendered(renderable: RenderableType, width: int) -> list[Line]:
    return _CONSOLE.render_lines(renderable, _CONSOLE.options.update(width=width))


def width_of(line: Line) -> int:
    return Segment.get_line_length(line)


def fitted(line: Line, width: int, fill: str = " ", style: Style = PLAIN) -> Line:
    """Exactly `width` cells: filled out, or cut with an ellipsis."""
    if (spare := width - width_of(line)) >= 0:
        return [*line, Segment(fill * spare, style)] if spare else line
    cut = Segment.adjust_line_length(line, max(width - 1, 0))
    return [*cut, Segment("…", cut[-1].style if cut else style)] if width > 0 else []


def spread(left: Line, right: Line, width: int, fill: str = " ", style: Style = PLAIN) -> Line:
    """`left` and `right` at either end, where `left` gives way."""
    return fitted([*fitted(left, max(width - width_of(right), 0), fill, style), *right], width)


def boxed(lines: Sequence[Line], width: int, height: int) -> list[Line]:
    return [fitted(line, width) for line in [*lines, *[[]] * height][:height]]


def beside(*blocks: Sequence[Line]) -> list[Line]:
    return [[segment for line in row for segment in line] for row in zip_longest(*blocks, fillvalue=Line())]


def window_on(selected: int, count: int, height: int) -> slice:
    """The page of a list that has the selected item. Paging, unlike scrolling, seldom redraws a slow screen."""
    start = selected // max(height, 1) * max(height, 1)
    return slice(start, min(start + height, count))


def clamped(place: int, count: int) -> int:
    return max(min(place, count - 1), 0)
