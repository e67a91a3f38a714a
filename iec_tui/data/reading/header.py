"""Telling a table's names from its titles and its rows."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise, takewhile

from iec_tui.data.reading.spellings import looks_like_gloss, looks_like_value, looks_missing, value_kind
from iec_tui.data.reading.splitting import Record

Valued = Mapping[int, str]  # The places of the columns that hold values, each with its `value_kind`.


def valued_columns(records: Sequence[Record], width: int) -> Valued:
    """Judged away from any titles."""
    rows = [record.cells for record in records if len(record.cells) == width]
    rows = rows[max(len(rows) // 3, len(rows) > 1) :]
    valued = {}
    for place, column in enumerate(zip(*rows[:: max(1, len(rows) * width // 20_000)])):
        kinds = Counter(value_kind(cell) for cell in column if not looks_missing(cell))
        if kinds.pop("", 0) < kinds.total():
            valued[place] = kinds.most_common(1)[0][0]
    return valued


def find_header(
    records: Sequence[Record], plain: Sequence[Record], width: int, valued: Valued
) -> tuple[Record | None, Sequence[Record]]:
    """The line of names, if any, and the rows if there is none. `plain` are the `records` that are not comments."""
    first = _first_row(plain, width, valued)
    above = [record for record in records if first == len(plain) or record.line < plain[first].line]
    header = _best_names(above, width)
    if header is None and first < len(plain):
        if not valued or _are_numeric_names(plain[first], plain[first + 1 :], valued):
            header = plain[first]
        elif first and len(plain[0].cells) == width > 1 and not _tally(plain[0], valued)[1]:
            return None, plain  # A first row that is mostly gaps.
    return header, plain[first:]


def two_tiers(header: Record, records: Sequence[Record], first_line: int, width: int) -> tuple[Record, Record] | None:
    """A line of group names and the line below it, one of them `header`, if only together do they name each column."""

    def repeats(names: Sequence[str]) -> bool:
        """Blanks count, as under the names that a survey puts above its questions' choices."""
        return len(set(names[1:])) < len(names[1:]) or names.count("") > 1

    for groups, members in pairwise(record for record in records if record.line < first_line):
        if header in (groups, members) and len(groups.cells) == len(members.cells) == width and members.filled > 2:
            columns = [cells for cells in zip(groups.cells, members.cells, joined_names(groups, members)) if cells[2]]
            above, below, joined = zip(*columns)
            if (repeats(above) or not all(above[1:])) and repeats(below) and not repeats(joined):
                return groups, members
    return None


def joined_names(groups: Record, members: Record) -> list[str]:
    """A merged cell is saved in its first column only, so a group runs on until the next."""
    spans: Iterator[str] = accumulate(groups.cells, lambda before, name: name or before)
    return [f"{span} {name}".strip() if name else own for own, span, name in zip(groups.cells, spans, members.cells)]


def uncommented(record: Record, width: int) -> list[str]:
    """The names in a header that numpy or gnuplot wrote as a comment."""
    first, *rest = record.cells
    if first == "#":
        return rest if len(rest) == width else record.cells
    return [re.sub("^# (?!of )", "", first), *rest]


def _tally(record: Record, valued: Valued) -> tuple[int, int]:
    """How many of the valued columns hold their kind of value here, and how many hold something else."""
    cells = [(cell, valued[place]) for place, cell in enumerate(record.cells) if place in valued]
    values = sum(value_kind(cell) == kind for cell, kind in cells)
    return values, len(cells) - values - sum(looks_missing(cell) for cell, _ in cells)


def _first_row(plain: Sequence[Record], width: int, valued: Valued) -> int:
    def is_row(record: Record) -> bool:
        values, words = _tally(record, valued)
        wide_enough = record.filled > width / 2 or (len(record.cells) == width and values > 1)
        return wide_enough and (values > words or not valued)

    def from_on(start: int) -> int | None:
        return next((place for place in range(start, len(plain)) if is_row(plain[place])), None)

    if (first := from_on(0)) is None:
        return 1 + max(range(len(plain[:30])), key=lambda place: plain[place].filled)
    # Export details such as "Rows,150" look like rows of a narrow table, but a blank line and more rows follow them.
    for place, (before, after) in enumerate(pairwise(plain[:30]), 1):
        are_names = _tally(after, valued)[1] == len(valued) > 0 and after.filled == width
        follows_blank = after.line > before.next_line and after.cells != plain[0].cells
        if are_names and follows_blank and first < place < len(plain) - place:
            return from_on(place) or first
    return first


def _best_names(above: Sequence[Record], width: int) -> Record | None:
    """Of the lines above the rows, the one with the most names: group names repeat, and details hold values."""

    def names(record: Record) -> int:
        return len({cell for cell in uncommented(record, width) if not looks_missing(cell)})

    wide = [r for r in above if len(r.cells) >= width - 1 and r.filled >= min(width - 1, 2) and names(r)]
    wide = [record for record in wide if record.filled * 2 >= width or len(record.cells) == width]
    if not (plain := [record for record in wide if not record.is_comment]):
        comments = [*takewhile(lambda r: r in wide and len(uncommented(r, width)) == width, reversed(above))]
        return next((record for record in comments if not _is_gloss(record)), comments[0] if comments else None)
    last_break = max((after.line for before, after in pairwise(above) if after.line > before.next_line), default=0)
    nearest = [record for record in plain if record.line >= last_break] or plain

    def merit(record: Record) -> tuple[bool, bool, bool, int]:
        is_gloss = record is not nearest[0] and _is_gloss(record)
        is_words = not any(map(looks_like_value, record.cells)) and names(record) >= width - 1
        return not is_gloss, not any(record.cells[width:]), is_words, names(record)

    return max(nearest, key=merit)


def _is_gloss(record: Record) -> bool:
    return 2 * sum(looks_like_gloss(cell.lstrip("# ")) for cell in record.cells) > record.filled


def _are_numeric_names(first: Record, body: Sequence[Record], valued: Valued) -> bool:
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
    is_labelled = len(valued) < len(first.cells) and not any(row[0] == first.cells[0] for row in rows)
    if years and is_labelled:
        alike = [row for row in rows if all(re.fullmatch(r"(19|20)\d\d", row[place]) for place in places)]
        return len(alike) < len(rows) / 4
    regular = years or positions or len(names) >= 5 or (len(names) >= 3 and (len(steps) == 1 or is_labelled))
    return regular and max(far, fractional) > len(names) / 2
