"""The layout of a table among a file's first records: its names, and where its rows start."""

from collections.abc import Sequence
from dataclasses import dataclass

from iec_tui.data.reading.glosses import glosses_below
from iec_tui.data.reading.header import Valued, find_header, joined_names, two_tiers, uncommented, valued_columns
from iec_tui.data.reading.options import MAX_COLUMNS
from iec_tui.data.reading.spellings import looks_like_number
from iec_tui.data.reading.splitting import HEAD_LINES, Record, usual_width
from iec_tui.display import counted
from iec_tui.errors import IecError


@dataclass(frozen=True)
class Layout:
    header: tuple[str, ...]  # As written, with "" where a column has no name.
    first_line: int  # Of the rows.
    valued: Valued
    heads: Sequence[Sequence[str]]  # The lines of names and glosses, which come again where files were joined.
    body: Sequence[Record]  # The first rows.
    notes: tuple[str, ...]
    header_line: int | None  # As `--header` would say it. None where the names take two lines.

    def column(self, place: int) -> list[str]:
        return [record.cells[place] for record in self.body if place < len(record.cells)]


def find_layout(head: Sequence[Record], header_line: int | None, is_spaced: bool = False) -> Layout:
    """`header_line` is the user's word on where the names are: 0 for nowhere, None to find out."""
    records = [record for record in head if record.filled]
    plain = [record for record in records if not record.is_comment] or records
    if not plain:
        raise IecError("It is empty", "Check that it was saved in full")
    width = usual_width(plain)
    if width > MAX_COLUMNS:
        raise IecError(f"It has {width:,} columns, and the limit is {MAX_COLUMNS:,}", "Keep fewer, or transpose it")
    valued = valued_columns(plain, width)
    if header_line is None:
        header, body = find_header(records, plain, width, valued)
    else:
        header, body = next((record for record in records if record.line == header_line), None), plain
        if header_line and not header:
            raise IecError(f"Line {header_line} holds no names", f"Give --header a line among the first {HEAD_LINES}")
    widest = max((len(record.cells) for record in body if record is not header), default=width)
    if is_spaced and header and not header_line and len(uncommented(header, width)) > widest + 1:
        header = None  # A title, or names with spaces in them: which word goes with which column is unknown.
    heads = [header, *glosses_below(header, records, width, valued)] if header else []
    first_line = heads[-1].next_line if heads else body[0].line if body else records[-1].next_line
    body = [record for record in plain if record.line >= first_line]

    notes, name_lines = [], [header]
    if header and header_line is None and (tiers := two_tiers(header, records, first_line, width)):
        name_lines, header = [*tiers], Record(header.line, joined_names(*tiers))
        notes.append(f"the names join lines {tiers[0].line} and {tiers[1].line}")
    if skipped := [record.line for record in records if record.line < first_line and record not in name_lines]:
        span = f"line {skipped[0]}" if len(skipped) == 1 else f"lines {skipped[0]} to {skipped[-1]}"
        notes.append(f"left out {counted(len(skipped), 'line')} of titles, units or comments above the rows ({span})")
    if header is None:
        notes.append("no header, so the columns are x1, x2, ... (--header 1 takes the first line as names)")
    elif header_line is None and sum(map(looks_like_number, header.cells)) > width / 2:
        notes.append(f"the numbers on line {header.line} were taken as names (--header 0 makes them a row)")
    names = _fitted_names(header, body, width) if header else [""] * max(width, len(body[0].cells) if body else 0)
    repeats = [head.cells for head in heads if head is heads[0] or head.filled > 1]
    header_line = None if len(name_lines) > 1 else header.line if header else 0
    return Layout(tuple(names), first_line, valued, repeats, body, tuple(notes), header_line)


def _fitted_names(header: Record, body: Sequence[Record], width: int) -> list[str]:
    names = uncommented(header, width)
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
