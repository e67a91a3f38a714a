"""Text in columns of spaces, where a name may hold a space and an empty cell is just more of them."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from iec_tui.data.reading.spellings import looks_like_number

_WORD = re.compile(r"\S+")
_WIDE_GAPS = (re.compile(r"\s{2,}|\t"), re.compile(r"\s+(?![\s(\[])"))  # The second keeps "Time (s)" together.


@dataclass(frozen=True)
class Spacing:
    width: int
    starts: tuple[int, ...]  # Where each column after the first can start, if the rows line up.
    joins: bool = True  # Extra words belong to cells with spaces in them, and not to a column that is seldom filled.

    def cells(self, line: str) -> list[str]:
        words = line.split()
        if len(words) > self.width and self.joins and not line.startswith("#"):
            ways = (gap.split(line.strip()) for gap in _WIDE_GAPS)
            return next((cells for cells in ways if len(cells) == self.width and not any(map(_is_two, cells))), words)
        if 1 < len(words) < self.width and self.starts and "   " in f" {line.rstrip()}":
            placed = {bisect_right(self.starts, (w.start() + w.end()) // 2): w[0] for w in _WORD.finditer(line)}
            if len(placed) == len(words):
                return [placed.get(place, "") for place in range(max(placed) + 1)]
        return words


def spacing_of(lines: Sequence[str]) -> Spacing:
    """Judged by the lines of the usual width, away from any titles."""
    body = [line for line in lines[len(lines) // 3 :] if line.strip() and not line.startswith("#")]
    rows = [[word.span() for word in _WORD.finditer(line)] for line in body]
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    columns = zip(*(row for row in rows if len(row) == width))
    extents = [(min(start for start, _ in spans), max(end for _, end in spans)) for spans in columns]
    gutters = [(end, start) for (_, end), (start, _) in pairwise(extents)]
    lines_up = all(end < start for end, start in gutters)
    spacing = Spacing(width, tuple((end + start + 1) // 2 for end, start in gutters) if lines_up else ())
    return replace(spacing, joins=all(len(spacing.cells(line)) <= width for line in body[:-1]))


def _is_two(cell: str) -> bool:
    first, *rest = cell.split()
    return bool(rest) and looks_like_number(first)
