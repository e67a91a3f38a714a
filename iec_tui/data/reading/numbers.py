"""Reading cells as numbers, in the style that a column turns out to be written in."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.data.chunk import Form
from iec_tui.data.reading.spellings import UNIT, looks_missing

_CURRENCY = "$€£¥"
_PLAIN = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
_MULTIPLES = ("%", "‰", "k", "bn", "mn", "Mio", "Mrd", "Tsd")
_LETTER_MULTIPLES = ("K", "m", "M", "G", "T", "B")  # After a space these are units, as in "4 m".
_CHOICES = re.compile(r"[1-9]?\d(, ?[1-9]\d?)*")
_FEWEST_ASCENDING = 20  # Lists in order that would not all be so by chance, if they were decimals.
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class NumberStyle:
    form: ClassVar[Form] = "number"
    decimal: str = "."
    grouped: bool = False  # Has thousands separators.
    unit: str = ""  # Typed beside each number.
    scales: bool = False  # The unit changes the size, so "950" cannot stand beside "1.2k", nor "0.5" beside "50%".

    def read(self, cells: pa.Array) -> pa.Array:
        """Trimmed cells as float64, with null for those that are not a number in this style."""
        if self == PLAIN:
            with suppress(pa.ArrowInvalid):
                return cells.cast(pa.float64())
        if self.unit:
            unit = re.escape(self.unit)
            if self.scales:
                cells = pc.if_else(pc.match_substring_regex(cells, rf"{unit}$|^0([.,]0*)?$"), cells, None)
            cells = pc.replace_substring_regex(
                cells, rf"\s*{unit}\s*" if self.unit in _CURRENCY else rf"\s*{unit}$", ""
            )
        values = self._cast(cells)
        if values.null_count > cells.null_count:
            cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-")
            cells = pc.replace_substring_regex(cells, r"^\((\d.*)\)$|^(\d.*)-$", r"-\1\2")  # As accountants write.
            values = self._cast(pc.replace_substring_regex(cells, r"(\d)[dD]([-+]\d+)$", r"\1e\2"))  # As Fortran does.
        return values

    def _cast(self, cells: pa.Array) -> pa.Array:
        if self.grouped:
            separator = "[, '’]" if self.decimal == "." else "[. '’]"
            groups = rf"^[-+]?[1-9]\d{{0,2}}({separator}\d{{2,3}})*{separator}\d{{3}}([{self.decimal}]\d*)?$"
            bare = pc.replace_substring_regex(cells, separator, "")
            cells = pc.if_else(pc.match_substring_regex(cells, groups), bare, cells)
        if self.decimal == ",":
            cells = pc.replace_substring(pc.if_else(pc.match_substring(cells, "."), None, cells), ",", ".")
        return pc.if_else(pc.match_substring_regex(cells, _PLAIN), cells, None).cast(pa.float64())

    def notes(self) -> list[str]:
        notes = {
            "decimal commas": self.decimal == ",",
            "thousands separators": self.grouped,
            f"the unit '{self.unit}' dropped from the numbers": self.unit,
        }
        return [note for note, applies in notes.items() if applies]


PLAIN = NumberStyle()


@dataclass(frozen=True)
class Marks:
    """What is known of a file's decimal mark."""

    order: str  # Those allowed, likeliest first.
    is_shown: bool  # The user, the format or some cell settles it.
    is_usual: bool  # Short of that, the delimiter and other evidence agree.
    has_points: bool = False  # Some column has decimal points.


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark shown by cells that can be read only one way, if most of them agree."""
    marks: Counter[str] = Counter()
    doubtful = 0
    for cell in cells:
        found = re.fullmatch(r"[-+−]?(\d*|[\d.,\xa0\u202f ]+\d{3})([.,])\d+([eE][-+]?\d+)?", cell)
        if found and not _AMBIGUOUS.fullmatch(cell) and found[2] not in found[1]:
            marks[found[2]] += 1
        elif found and found[2] == ".":
            doubtful += 1
    if not marks or marks["."] < marks[","] < doubtful / 20:  # One slip does not make thousands of 1.234 and its like.
        return None
    return marks.most_common(1)[0][0]


def are_choices(cells: Sequence[str], marks: Marks) -> bool:
    """Whether cells such as "1,6" list the answers that were ticked, and so are no decimals."""
    lists = [cell for cell in cells if "," in cell]
    if marks.order == "," or not lists or not all(map(_CHOICES.fullmatch, lists)) or any("." in c for c in cells):
        return False
    choices = [[*map(int, cell.split(","))] for cell in lists]
    if any(len(chosen) > 2 for chosen in choices):
        return True
    ascend = all(0 < first < second for first, second in choices)
    if marks.has_points:
        return ascend or (marks.order[0] == "." and all(first != second for first, second in choices))
    varied = len(lists) >= _FEWEST_ASCENDING and all(len(set(side)) > 1 for side in zip(*choices))
    return ascend and varied and marks.order[0] == "."


def is_ambiguous(cells: Sequence[str]) -> bool:
    """Whether these have marks, each of which could equally be a decimal mark or a thousands separator."""
    marked = [cell for cell in cells if not cell.lstrip("-+").isdigit()]
    return bool(marked) and all(_AMBIGUOUS.fullmatch(cell) for cell in marked)


def suggests_thousands(cells: Sequence[str]) -> bool:
    """Whoever writes 850 and 64 beside 1.200 means thousands. With fixed decimals they would be 850.000 and 64.000."""
    bare = {cell for cell in cells if cell.isdigit() and len(cell) > 1}
    marked = [cell for cell in cells if not looks_missing(cell)]
    return len(bare) > 1 and max(map(len, bare)) < 4 and is_ambiguous(marked) and not any("," in c for c in marked)


def number_styles(cells: Sequence[str], marks: Marks) -> Iterator[NumberStyle]:
    """Styles to try, likeliest first."""
    styles = [NumberStyle(mark, grouped) for mark in marks.order for grouped in (False, True)]
    if marks.order == ",." and not (marks.is_shown or marks.is_usual):
        styles.sort(key=lambda style: (style.grouped, style != PLAIN))  # Either mark is then a decimal one.
    yield from styles
    if unit := _unit(cells):
        is_spaced = any(cell.endswith(f" {unit}") for cell in cells)
        scales = unit in _MULTIPLES or (unit in _LETTER_MULTIPLES and not is_spaced)
        yield from (NumberStyle(style.decimal, style.grouped, unit, scales) for style in styles)


def _unit(cells: Sequence[str]) -> str:
    """What is typed beside most of the numbers. A letter counts only if they are too varied to be codes like 1A."""
    pattern = re.compile(rf"[-(]?([{_CURRENCY}]) ?-?[\d.,]+\)?|[-+−]?[\d.,\xa0 ]*\d\s?({UNIT})")
    units = Counter(found[1] or found[2] for cell in cells[:200] if (found := pattern.fullmatch(cell)))
    if len(units) != 1:
        return ""
    [unit] = units
    return unit if not unit.isalpha() or len(set(cells)) > 10 or any("." in cell for cell in cells) else ""
