"""Finding the table in the first lines of a file: its delimiter, its header and where its rows start."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from iec_tui.data.reading.options import MAX_COLUMNS, MAX_LINE_BYTES
from iec_tui.data.reading.spellings import looks_like_number, looks_like_value, looks_missing
from iec_tui.display import counted
from iec_tui.errors import IecError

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


@dataclass(frozen=True)
class Layout:
    header: tuple[str, ...]  # As written, with "" where a column has no name.
    first_line: int  # Of the rows.
    starts_with_value: bool  # The first column holds numbers or times, so a line that starts with # is no row.
    notes: tuple[str, ...] = ()


def split(lines: Sequence[str], delimiter: str, first_line: int = 1) -> Iterator[Record]:
    """Records with their cells trimmed. A stray quote stays text instead of swallowing the lines after it."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    place = 0
    while place < len(lines):
        line, used = lines[place], 1
        cells = line.split(None if delimiter == " " else delimiter)
        if '"' in line:
            following = (_spaced(lines[later], delimiter) + "\n" for later in range(place, len(lines)))
            reader = csv.reader(following, delimiter=delimiter, skipinitialspace=True, strict=True)
            try:
                cells, used = next(reader), reader.line_num
            except csv.Error:
                if line.count('"') % 2 == 0:
                    cells = next(csv.reader([_spaced(line, delimiter)], delimiter=delimiter, skipinitialspace=True))
        yield Record(first_line + place, [cell.strip() for cell in cells])
        place += used


def _spaced(line: str, delimiter: str) -> str:
    return line.replace("\t", " ").strip() if delimiter == " " else line.rstrip(" ")


def find_delimiter(lines: Sequence[str]) -> str:
    """The delimiter that gives most lines the same number of cells, and most cells a value."""
    if declared := re.fullmatch(r'"?sep=(.)"?', lines[0].rstrip(" ") if lines else ""):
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
    width = _usual_width(records) if records else 0
    if width < 2:
        return 0.0
    regular = [record for record in records if len(record.cells) == width]
    cells = [cell for record in regular[-20:] for cell in record.cells[:200] if cell]
    values = sum(map(looks_like_value, cells)) / len(cells)
    unsplit = sum(_UNSPLIT.search(cell) is not None and not looks_like_value(cell) for cell in cells) / len(cells)
    if delimiter == " " and (not values or all(looks_like_value(line.strip()) for line in lines[-2:])):
        return 0.0  # Words, or dates with their times.
    consistency = len(regular) / len(records)
    return (0.3 + consistency) * (1 + values / 4) * (1 - 0.7 * unsplit) * (0.6 if delimiter == " " else 1.0)


def _usual_width(records: Sequence[Record]) -> int:
    widths = Counter(len(record.cells) for record in records[len(records) // 3 :])
    return max(widths, key=lambda width: (widths[width], width))


def find_layout(head: Sequence[Record], header_line: int | None) -> Layout:
    """`header_line` is the user's word on where the names are: 0 for nowhere, None to find out."""
    records = [record for record in head if record.filled]
    plain = [record for record in records if not record.is_comment] or records
    if not plain:
        raise IecError("It is empty", "Check that it was saved in full")
    width = _usual_width(plain)
    if width > MAX_COLUMNS:
        raise IecError(f"It has {width:,} columns, and the limit is {MAX_COLUMNS:,}", "Keep fewer, or transpose it")
    valued = _valued_columns(plain, width)
    if header_line is None:
        header, body = _find_header(records, plain, width, valued)
    else:
        header = next((record for record in records if record.line == header_line), None)
        if header_line and not header:
            raise IecError(f"Line {header_line} holds no names", f"Give --header a line among the first {HEAD_LINES}")
        body = [record for record in plain if record.line > header_line]
    first_line = body[0].line if body else (header or records[-1]).line + 1
    if header and header.cells[0] not in ("#", "") and not header.is_comment and 0 not in valued:
        later = [record for record in records if record.line > header.line and len(record.cells) == width]
        first_line = later[0].line if later and later[0].is_comment else first_line  # A name such as "#1 seed".

    notes = []
    if skipped := [record.line for record in records if record.line < first_line and record is not header]:
        span = f"line {skipped[0]}" if len(skipped) == 1 else f"lines {skipped[0]} to {skipped[-1]}"
        notes.append(f"left out {counted(len(skipped), 'line')} of titles, units or comments above the rows ({span})")
    if header is None:
        notes.append("no header, so the columns are x1, x2, ... (--header 1 takes the first line as names)")
    elif header_line is None and sum(map(looks_like_number, header.cells)) > width / 2:
        notes.append(f"the numbers on line {header.line} were taken as names (--header 0 makes them a row)")
    names = _fitted_names(header, body, width) if header else [""] * max(width, len(body[0].cells) if body else 0)
    return Layout(tuple(names), first_line, 0 in valued, tuple(notes))


def _valued_columns(records: Sequence[Record], width: int) -> list[int]:
    """The columns that hold numbers or times, judged away from any titles."""
    rows = [record.cells for record in records if len(record.cells) == width]
    rows = rows[max(len(rows) // 3, len(rows) > 1) :]
    rows = rows[:: max(1, len(rows) * width // 20_000)]
    columns = ([cell for cell in column if not looks_missing(cell)] for column in zip(*rows))
    return [place for place, cells in enumerate(columns) if sum(map(looks_like_value, cells)) > len(cells) / 2]


def _find_header(
    records: Sequence[Record], plain: Sequence[Record], width: int, valued: Sequence[int]
) -> tuple[Record | None, Sequence[Record]]:
    def tally(record: Record) -> tuple[int, int]:
        """How many of the valued columns hold a value here, and how many hold words."""
        cells = [record.cells[place] for place in valued if place < len(record.cells)]
        values = sum(map(looks_like_value, cells))
        return values, len(cells) - values - sum(map(looks_missing, cells))

    def is_row(record: Record) -> bool:
        values, words = tally(record)
        wide_enough = record.filled > width / 2 or (len(record.cells) == width and values > 1)
        return wide_enough and (values > words or not valued)

    def is_units(record: Record) -> bool:
        values, words = tally(record)
        just_dashes = set(record.cells) == {"", "-"}
        return just_dashes or words > 3 * values

    first = next((place for place, record in enumerate(plain) if is_row(record)), len(plain))
    # Export details such as "Rows,150" look like rows of a narrow table, but a blank line and names follow them.
    for place, (before, after) in enumerate(pairwise(plain[:30]), 1):
        words = tally(after)[1]
        names_follow = words == len(valued) > 0 and after.filled == width and after.cells != plain[0].cells
        if place > first and after.line > before.line + 1 and names_follow and len(plain) > place + 1:
            first = next((later for later in range(place, len(plain)) if is_row(plain[later])), first)
            break
    if first == len(plain):
        first = 1 + max(range(len(plain[:30])), key=lambda place: plain[place].filled)

    above = [record for record in records if first == len(plain) or record.line < plain[first].line]
    header = _best_names(above, width)
    if header is None and first < len(plain):
        if not valued or _numeric_names(plain[first], plain[first + 1 :], valued):
            header = plain[first]
        elif plain[0] is not plain[first] and len(plain[0].cells) == width and not tally(plain[0])[1] and width > 1:
            return None, plain  # A first row that is mostly gaps.
    if header is None:
        return None, plain[first:]
    below = [record for record in plain if record.line > header.line]
    units = len(list(takewhile(is_units, below[: min(2, len(below) - 1)])))
    return header, below[units:]


def _best_names(above: Sequence[Record], width: int) -> Record | None:
    """Of the lines above the rows, the one with the most names. Units and group names repeat or leave gaps."""

    def names(record: Record) -> int:
        return len({cell for cell in _uncommented(record, width) if not looks_missing(cell)})

    wide = [r for r in above if len(r.cells) >= width - 1 and r.filled >= min(width - 1, 2) and names(r)]
    wide = [record for record in wide if record.filled * 2 >= width or len(record.cells) == width]
    if plain := [record for record in wide if not record.is_comment]:
        blank_before = [after.line for before, after in pairwise(above) if after.line > before.line + 1]
        nearest = [record for record in plain if record.line >= max(blank_before, default=0)] or plain
        return max(nearest, key=lambda record: (names(record), -sum(cell[:1] in "([" for cell in record.cells)))
    last = above[-1] if above else None
    return last if last in wide and last and len(_uncommented(last, width)) == width else None


def _uncommented(record: Record, width: int) -> list[str]:
    """The names in a header that numpy or gnuplot wrote as a comment."""
    first, *rest = record.cells
    if first == "#":
        return rest if len(rest) == width else record.cells
    return [first.removeprefix("# "), *rest]


def _numeric_names(first: Record, body: Sequence[Record], valued: Sequence[int]) -> bool:
    """Whether a line of numbers is years, wavelengths or positions: in order, and unlike the rows below."""
    places = [place for place in valued if re.fullmatch(r"-?\d+(\.\d+)?", "".join(first.cells[place : place + 1]))]
    names = [float(first.cells[place]) for place in places]
    rows = [record.cells for record in body[:100] if len(record.cells) == len(first.cells)]
    steps = {round(after - before, 9) for before, after in pairwise(names)}
    if len(rows) < 2 or not steps or not (min(steps) > 0 or max(steps) < 0):
        return False
    if (
        0 in valued
        and first.cells[0][:1].isalpha()
        and not looks_missing(first.cells[0])
        and len(steps) == 1 < len(names) - 1
    ):
        return True  # As in "time,1,2,3".
    far = fractional = 0
    for place, name in zip(places, names):
        cells = [row[place].replace(",", ".") for row in rows]
        if values := [float(cell) for cell in cells if re.fullmatch(r"-?\d*\.?\d+(e[-+]?\d+)?", cell, re.I)]:
            low, high = min(values), max(values)
            far += not low - (high - low) <= name <= high + (high - low)
            fractional += first.cells[place].isdigit() and sum("." in cell for cell in cells) > 0.8 * len(cells)
    years = all(name.is_integer() and 1800 <= name <= 2200 for name in names)
    positions = names == list(range(len(names)))
    if positions and (len(names) >= 5 or not first.cells[0]):
        return True
    if years and len(valued) < len(first.cells) and len(names) >= 3 and len(steps) == 1:
        return True
    regular = years or positions or len(names) >= 5 or (len(names) >= 3 and len(steps) == 1)
    return regular and max(far, fractional) > len(names) / 2


def _fitted_names(header: Record, body: Sequence[Record], width: int) -> list[str]:
    names = _uncommented(header, width)
    while len(names) > width and not names[-1]:
        names = names[:-1]
    if len(names) >= width or not body:
        return names
    rows = [record.cells for record in body]
    if not any(any(row[len(names) :]) for row in rows):
        return names  # The rows end in a delimiter.
    if len(names) == width - 1 and all(len(row) != len(names) for row in rows):
        firsts = [row[0] for row in rows]
        if len(set(firsts)) == len(firsts) and not any("." in cell and looks_like_number(cell) for cell in firsts):
            return ["", *names]  # R writes no name for its row names.
    if any(len(row) == len(names) for row in rows) and len(rows) < 10:
        return names
    raise IecError(
        f"Line {header.line} has {counted(len(names), 'name')} but line "
        f"{next(record.line for record in body if len(record.cells) == width)} has {width} fields",
        "Quote the cells that hold the delimiter, or set --delimiter or --header",
    )
