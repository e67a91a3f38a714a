"""Lines as records of cells, and finding the delimiter that makes them so."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from iec_tui.data.reading.options import MAX_LINE_BYTES
from iec_tui.data.reading.spacing import Spacing
from iec_tui.data.reading.spellings import looks_like_time, looks_like_value

DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "pipes", ",": "commas", " ": "spaces"}  # Ties go to the first.
HEAD_LINES = 300
_UNSPLIT = re.compile(r'[,;|\t]|\d -?\d|" "')  # Signs that a cell is really several.
COMMENT_MARKS = ("#", "//", "```", "% ")


@dataclass(frozen=True)
class Record:
    line: int  # Where it starts, from 1.
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def is_comment(self) -> bool:
        first = self.cells[0] if self.cells else ""
        return first.startswith(COMMENT_MARKS) and not re.fullmatch(r"#(N/A|[A-Z/0]+[!?]|[0-9a-fA-F]{6}|\d+)", first)


def split(
    lines: Sequence[str], delimiter: str, first_line: int = 1, spacing: Spacing | None = None
) -> Iterator[Record]:
    """Records with their cells trimmed. A stray quote stays text instead of swallowing the lines after it."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    place = 0
    while place < len(lines):
        line, used = lines[place], 1
        cells = spacing.cells(line) if spacing else line.split(None if delimiter == " " else delimiter)
        if '"' in line:
            following = (_spaced(lines[later], delimiter) + "\n" for later in range(place, len(lines)))
            reader = csv.reader(following, delimiter=delimiter, skipinitialspace=True, strict=True)
            try:
                cells, used = next(reader), reader.line_num
            except csv.Error:
                escape = "\\" if '\\"' in line else None
                if line.replace('\\"', "").count('"') % 2 == 0:
                    whole = [_spaced(line, delimiter)]
                    cells = next(csv.reader(whole, delimiter=delimiter, skipinitialspace=True, escapechar=escape))
        yield Record(first_line + place, [cell.strip() for cell in cells])
        place += used


def _spaced(line: str, delimiter: str) -> str:
    return line.replace("\t", " ").strip() if delimiter == " " else line.rstrip(" ")


def find_delimiter(lines: Sequence[str]) -> str:
    """The delimiter that gives most lines the same number of cells, and most cells a value."""
    if declared := re.fullmatch(r'"?sep=([^"])"?', lines[0].rstrip(" ") if lines else ""):
        return declared[1]
    scores = {delimiter: _fit(lines, delimiter) for delimiter in DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    rows = [line.strip() for line in lines if line.strip()]
    if best == "," and "," not in rows[0] and all(re.fullmatch(r"-?\d+(,\d+)?", row) for row in rows[1:]):
        return ";"  # One column, with decimal commas.
    return best if scores[best] > 0 else ","


def _fit(lines: Sequence[str], delimiter: str) -> float:
    if not any(delimiter in line for line in lines):
        return 0.0
    records = [record for record in split(lines, delimiter) if record.filled]
    records = [record for record in records if not record.is_comment] or records
    width = usual_width(records) if records else 0
    if width < 2:
        return 0.0
    regular = [record for record in records if len(record.cells) == width]
    cells = [cell for record in regular[-20:] for cell in record.cells[:200] if cell]
    values = sum(map(looks_like_value, cells)) / len(cells)
    unsplit = sum(_UNSPLIT.search(cell) is not None and not looks_like_value(cell) for cell in cells) / len(cells)
    if delimiter == " " and (not values or all(looks_like_time(line.strip()) for line in lines[-2:])):
        return 0.0  # Words, or dates with their times.
    consistency = len(regular) / len(records)
    return (0.3 + consistency) * (1 + values / 4) * (1 - 0.7 * unsplit) * (0.6 if delimiter == " " else 1.0)


def usual_width(records: Sequence[Record]) -> int:
    widths = Counter(len(record.cells) for record in records[len(records) // 3 :])
    return max(widths, key=lambda width: (widths[width], width))
