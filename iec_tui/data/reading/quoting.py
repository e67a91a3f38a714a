"""Quoted cells: where they end, and which quotes are only inch marks or slips."""

import csv
import re
from collections.abc import Iterable, Sequence

from iec_tui.data.reading.options import MAX_LINE_BYTES
from iec_tui.data.reading.spellings import looks_like_value, looks_missing

_TAIL = 2**16  # Of a block: nearly always enough to find the end of a row in.
_FEWEST_WORDY_ROWS = 4  # With no values to go by, fewer lines of one width may be an address.


class Quoting:
    def __init__(self, delimiter: str) -> None:
        self.delimiter, mark = delimiter, re.escape(delimiter)
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
        # Groups are made atomic, since repeating one possessively goes wrong before Python 3.11.5.
        self._doubled, self._escaped = (
            re.compile(rf'(?>(?:(?: *+"(?>(?:{inside})*)"|[^"{mark}]*+)(?:{mark}|$))+)')
            for inside in ('[^"]|""', r'[^"\\]|\\.')
        )
        self._loose = re.compile(rf' *+"((?>(?:[^"]|"[^"{mark}]*+")*))" *(?:{mark}|$)|([^{mark}]*+){mark}?')

    def record(self, lines: Sequence[str], place: int) -> tuple[list[str], int]:
        """The cells of the record that starts at `place`, and how many lines it takes."""
        line = self._tidied(lines[place])
        is_escaped = '\\"' in line and self._escaped.fullmatch(line) and not self._doubled.fullmatch(line)
        for unescape in (True,) if is_escaped else (False, True):
            following = (self._tidied(lines[later]) + "\n" for later in range(place, len(lines)))
            rest = map(_doubled, following) if unescape else following
            reader = csv.reader(rest, delimiter=self.delimiter, skipinitialspace=True, strict=True)
            try:
                cells, used = next(reader), reader.line_num
            except csv.Error:
                continue
            # Two stray quotes make just one cell of many lines.
            if sum("\n" in cell for cell in cells) != 1 or not self._are_rows(lines[place : place + used]):
                return cells, used
        found = [cell for cell in self._loose.finditer(line) if cell[0] or line.endswith(self.delimiter)]
        return [cell[2] if cell[1] is None else cell[1].replace('""', '"') for cell in found], 1

    def _tidied(self, line: str) -> str:
        return line.replace("\t", " ").strip() if self.delimiter == " " else line.rstrip(" ")

    def _are_rows(self, lines: Sequence[str]) -> bool:
        """Whether lines between two quotes are rows in their own right: as wide as each other, and alike in kind."""
        rows = [line.replace('"', "").split(self.delimiter.strip(" ") or None) for line in lines if line.strip()]
        first, last = rows[0], rows[-1]
        if not 1 < len(first) == len(last) or 2 * sum(len(row) == len(first) for row in rows[1:-1]) < len(rows) - 2:
            return False
        kinds = [{*map(looks_like_value, pair)} for pair in _filled_pairs(first, last)]
        return kinds.count({True}) > kinds.count({True, False}) or (
            len(rows) >= _FEWEST_WORDY_ROWS and {True, False} not in kinds
        )

    def last_row_end(self, text: str) -> int:
        """Where to cut `text`, which starts with a row, so that no quoted cell is cut."""
        if '"' in text:
            for start in (max(len(text) - _TAIL, 0), 0):
                if (cut := self._last_end_outside(text, start)) > len(text) // 2:
                    return cut
        return text.rfind("\n") + 1  # A quote that stays open so long is a stray.

    def _last_end_outside(self, text: str, start: int) -> int:
        """A quote that cannot open a cell closes one or is text, so counting starts afresh after it."""
        is_inside, cut, after = None if start else False, 0, start
        for quotes in re.compile('"+').finditer(text, start):
            at = quotes.start()
            if is_inside is False:
                cut = text.rfind("\n", after, at) + 1 or cut
            before, after = text[max(at - 8, 0) : at], quotes.end()
            if before.endswith(("\\", '"')):
                is_inside = None
            elif len(quotes[0]) % 2 and before.rstrip(" " if self.delimiter != " " else "")[-1:] in self._openers:
                is_inside = None if is_inside is None else not is_inside
            elif len(quotes[0]) % 2:
                is_inside = False
        return (text.rfind("\n", after) + 1 or cut) if is_inside is False else cut

    @property
    def _openers(self) -> tuple[str, ...]:
        return ("", "\n", self.delimiter)


def _doubled(line: str) -> str:
    return re.sub(r'\\(["\\])', lambda escape: '""' if escape[1] == '"' else "\\", line)


def _filled_pairs(first: Sequence[str], last: Sequence[str]) -> Iterable[tuple[str, str]]:
    pairs = zip(map(str.strip, first), map(str.strip, last))
    return (pair for pair in pairs if not any(map(looks_missing, pair)))
