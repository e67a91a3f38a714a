"""A ranking as lines of rich text, for the app and the command line alike.

The lines are laid out here rather than by rich's `Table`, which measures every cell and takes a second for 1,500.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from iec_tui.compare.differences import Difference, NumberDifference
from iec_tui.compare.levels import LevelDifference
from iec_tui.compare.ranking import Ranking
from iec_tui.compare.spacing import EVEN
from iec_tui.compare.timing import time_of
from iec_tui.display import brief, number, printable, shorten, wrapped
from iec_tui.plot.inks import BOLD, DIM, Inks
from iec_tui.plot.thumbnails import bars_of, level_bars, strips

Line = list[Segment]

_ROOMY = 118  # Columns from which the medians and counts fit beside the thumbnail.
_WIDEST_NAME, _WIDEST_WORDS, _WIDEST_THUMBNAIL = 44, 48, 64
_WIDEST_END = 9  # Longer ends, such as dates, shorten their own strip rather than everyone's.
_NARROWEST_STRIP = 8  # With less room than this between them, the ends are left out.
_THUMBNAIL_SHARE = 0.4  # Of the room that it shares with the words, when both want more.
_ONE_STRIP = "group vs rest"
_LEAST_P = 1e-300


def plain(text: str) -> Text:
    """Someone else's text, which neither rich nor the terminal will interpret."""
    return Text(printable(text), no_wrap=True, overflow="ellipsis")


def as_text(lines: Iterable[Line]) -> Text:
    return Text("\n", no_wrap=True).join(
        Text.assemble(*((segment.text, segment.style or "") for segment in line)) for line in lines
    )


def heading(ranking: Ranking) -> str:
    other = "the rest" if ranking.against is None else ranking.against
    return f"{ranking.partition} (n = {ranking.sizes[0]:,}) against {other} (n = {ranking.sizes[1]:,})"


def details(difference: Difference) -> str:
    parts = []
    if isinstance(difference, LevelDifference):
        if test := difference.chi_squared:
            parts.append(f"χ² {number(test[0])} on {test[1]} df")
    elif medians := medians_of(difference):
        parts.append(f"medians {medians}")
    parts.append("n = {:,} vs {:,}".format(*difference.observed))
    if difference.p is not None:
        parts.append(f"p < {_LEAST_P}" if difference.p < _LEAST_P else f"p = {difference.p:.2g}")
    return ", ".join(parts)


def medians_of(difference: Difference) -> str:
    medians = difference.medians
    if isinstance(difference, LevelDifference) or any(map(math.isnan, medians)):
        return ""
    return " vs ".join(_brief(difference, median) for median in medians)


def ends_of(difference: Difference) -> tuple[str, str]:
    """What the two ends of its thumbnail stand for."""
    if difference.is_embedding:
        return "others", "group"
    low, high = difference.variable.facts.low, difference.variable.facts.high
    if difference.variable.form != "number":
        return _brief(difference, low), _brief(difference, high)
    is_even = not isinstance(difference, NumberDifference) or difference.curves.spacing == EVEN
    return brief(low, high - low), brief(high, high - low) + ("" if is_even else " log")


def _brief(difference: Difference, value: float) -> str:
    """A date among several days loses its time of day, and a time of day its fraction of a second."""
    variable, shown = difference.variable, difference.variable.show(value)
    if variable.form == "number":
        return shown
    day, _, clock = shown.rpartition(" ") if ":" in shown else (shown, "", "00:00:00")
    return day if day and variable.facts.high - variable.facts.low > 86_400 else clock[: len("00:00:00")]


def ranking_rows(
    ranking: Ranking, shown: Sequence[Difference], width: int, inks: Inks, colour: Style
) -> tuple[Text, list[Text]]:
    """The titles, and a row for each of `shown`, which has more than one line if its words need them."""
    titles, rows = ranking_lines(ranking, shown, width, inks, colour)
    return as_text([titles]), [as_text(lines) for lines in rows]


def ranking_lines(
    ranking: Ranking, shown: Sequence[Difference], width: int, inks: Inks, colour: Style
) -> tuple[Line, list[list[Line]]]:
    """As `ranking_rows`, in segments. Against one other group, each side gets its own strip if there is room."""
    names = shorten([difference.name for difference in shown], min(width // 4 + 1, _WIDEST_NAME))
    words = [printable(difference.words) for difference in shown]
    numbers = _number_columns(shown) if width >= _ROOMY else [""] * (len(shown) + 1)
    name_width = max(map(cell_len, ["variable", *names.values()]))
    room = width - name_width - len(" 0.00 ") - 2 - len(numbers[0])
    wanted = max(map(cell_len, ["differs", *words]))
    words_width = min(wanted, max(_WIDEST_WORDS, room - _WIDEST_THUMBNAIL), room - int(room * _THUMBNAIL_SHARE))
    thumbnail_width = min(room - words_width, _WIDEST_THUMBNAIL)
    sides = [ranking.partition] if ranking.against is None else [ranking.partition, ranking.against]
    title, thumbnails = _thumbnails(shown, sides, thumbnail_width, inks, colour)
    titles = f"{_padded('variable', name_width)} D    {_padded('differs', words_width)}  {title}{numbers[0]}"
    rows, indent = [], " " * (name_width + len(" 0.00 "))
    for difference, said, thumbnail, trailing in zip(shown, words, thumbnails, numbers[1:]):
        first, *more = wrapped(said, words_width)
        style = DIM if difference.is_chance else None
        name = _padded(names[difference.name], name_width)
        start = f"{name} {difference.distance:.2f} {_padded(first, words_width)}  "
        lines = [[Segment(start, style), *thumbnail, Segment(trailing, style)]]
        rows.append(lines + [[Segment(indent + line, style)] for line in more])
    return [Segment(titles, BOLD)], rows


def timeline(ranking: Ranking, width: int, inks: Inks, colour: Style) -> Text | None:
    """When the group's rows occur, from the table's first time to its last, if it has one."""
    if (difference := time_of(ranking)) is None:
        return None
    return as_text(_thumbnails([difference], [ranking.partition], width, inks, colour)[1])


def _padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def _centred(text: str, width: int) -> str:
    """Blank if it does not fit."""
    spare = width - cell_len(text)
    return _padded(" " * (spare // 2) + text if spare >= 0 else "", width)


def _number_columns(shown: Sequence[Difference]) -> list[str]:
    """The titles and then each row's medians, counts and p-value, all of one length."""
    columns = {
        "medians": [medians_of(difference) for difference in shown],
        "n": ["{:,} vs {:,}".format(*difference.observed) for difference in shown],
        "p": ["" if d.p is None else f"<{_LEAST_P}" if d.p < _LEAST_P else f"{d.p:.2g}" for d in shown],
    }
    lines = [""] * (len(shown) + 1)
    for title, cells in columns.items():
        if any(cells):
            width = max(map(len, [title, *cells]))
            lines = [f"{line}  {cell:{width}}" for line, cell in zip(lines, [title, *cells])]
    return lines


class _Frame(NamedTuple):
    """What stands to the left and right of a thumbnail's strips, and the width of each strip."""

    left: str
    right: str
    strip: int


def _frame(ends: tuple[str, str], usual: tuple[int, int], n_strips: int, width: int) -> _Frame:
    for left, right in ((f"{ends[0]:>{usual[0]}} ", f" {ends[1]:{usual[1]}}"), ("", "")):
        strip, spare = divmod(width - len(left) - len(right) - (n_strips - 1), n_strips)
        if strip >= _NARROWEST_STRIP:
            break
    return _Frame(left, right + " " * spare, max(strip, 1))


def _thumbnails(
    shown: Sequence[Difference], sides: Sequence[str], width: int, inks: Inks, colour: Style
) -> tuple[str, list[Line]]:
    """The title, and a line of just `width` cells for each difference."""
    ends = {place: ends_of(d) for place, d in enumerate(shown) if not isinstance(d, LevelDifference)}
    left, right = (
        max(len(end) for end in ["min", *(pair[side] for pair in ends.values())] if len(end) <= _WIDEST_END)
        for side in (0, 1)
    )
    frames = {place: _frame(pair, (left, right), len(sides), width) for place, pair in ends.items()}
    alike = defaultdict(list)  # So that each size of strip is drawn in one go.
    bars = {place: bars_of(shown[place]) for place in frames}
    for place, frame in frames.items():
        alike[frame.strip, bars[place].shape].append(place)
    by_level = ((place, d) for place, d in enumerate(shown) if isinstance(d, LevelDifference))
    lines = {place: level_bars(d, width, inks, colour) for place, d in by_level}
    for (strip, _), places in alike.items():
        own, others = np.array([bars[place] for place in places]).swapaxes(0, 1)
        first = strips(own, others, strip, inks, colour)
        second = strips(others, own, strip, inks, Style()) if len(sides) == 2 else []
        for row, place in enumerate(places):
            drawn = [*first[row], Segment(" "), *second[row]] if second else first[row]
            lines[place] = [Segment(frames[place].left, inks.grey), *drawn, Segment(frames[place].right, inks.grey)]
    frame = _frame(("min", "max") if ends else ("", ""), (left, right), len(sides), width)
    labels = [*map(shorten(sides, frame.strip).get, sides)] if len(sides) == 2 else [_ONE_STRIP]
    title = frame.left + " ".join(_centred(label or "", frame.strip) for label in labels) + frame.right
    return title, [lines[place] for place in range(len(shown))]
