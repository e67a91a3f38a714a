"""Reading cells as numbers, in the style that a column turns out to be written in."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.arrays import Floats
from iec_tui.data.reading.spellings import UNIT

_CURRENCY = "$€£¥"
_PLAIN = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
# These change a number's size, so "950" cannot share a column with "1.2k", nor "0.5" with "50%".
_MULTIPLES = ("%", "‰", "k", "K", "m", "M", "G", "T", "B", "bn", "mn", "Mio", "Mrd", "Tsd")
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
# By a float32's exponent bits: the largest power of ten whose steps it can still tell apart.
_DECIMAL_STEPS = 10.0 ** np.clip(np.floor((150 - np.arange(256)) * np.log10(2)), 0, 22)


@dataclass(frozen=True)
class NumberStyle:
    decimal: str = "."
    grouped: bool = False  # Has thousands separators.
    unit: str = ""  # Typed beside each number.

    def read(self, cells: pa.Array) -> pa.Array:
        """Trimmed cells as float64, with null for those that are not a number in this style."""
        if self == PLAIN:
            with suppress(pa.ArrowInvalid):
                return cells.cast(pa.float64())
        if self.unit:
            unit = re.escape(self.unit)
            if self.unit in _MULTIPLES:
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
        notes = ["decimal commas"] * (self.decimal == ",") + ["thousands separators"] * self.grouped
        return notes + [f"the unit '{self.unit}' dropped from the numbers"] * bool(self.unit)


PLAIN = NumberStyle()


def widened(narrow: Floats) -> Floats:
    """float32 as float64. Short decimals become what was meant, 0.7 and not 0.69999999, so that `x >= 0.7` holds."""

    def rounded(values: Floats) -> tuple[Floats, np.ndarray]:
        steps = _DECIMAL_STEPS[values.view(np.uint32) >> 23 & 255]
        decimals = np.rint(values * steps) / steps
        return decimals, decimals.astype(np.float32) == values

    with np.errstate(invalid="ignore"):  # Raised by signalling NaNs.
        if not (rounded(narrow[:64])[1] | np.isnan(narrow[:64])).all():
            return narrow.astype(np.float64)
        decimals, fits = rounded(narrow)
        return np.where(fits, decimals, narrow)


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


def is_ambiguous(cells: Sequence[str]) -> bool:
    """Whether these have marks, each of which could equally be a decimal mark or a thousands separator."""
    marked = [cell for cell in cells if not cell.lstrip("-+").isdigit()]
    return bool(marked) and all(_AMBIGUOUS.fullmatch(cell) for cell in marked)


def number_styles(cells: Sequence[str], marks: str, mark_is_known: bool) -> Iterator[NumberStyle]:
    """Styles to try, likeliest first. `marks` are the decimal marks allowed, likeliest first."""
    styles = [NumberStyle(mark, grouped) for mark in marks for grouped in (False, True)]
    if marks == ",." and not mark_is_known:
        # Whoever writes 850 beside 1.200 means thousands: with fixed decimals it would be 850.000.
        digits = max((len(cell) for cell in cells if cell.isdigit()), default=0)
        styles.sort(key=lambda style: (style.grouped != (digits in (2, 3) and is_ambiguous(cells)), style != PLAIN))
    yield from styles
    if unit := _unit(cells):
        yield from (NumberStyle(style.decimal, style.grouped, unit) for style in styles)


def _unit(cells: Sequence[str]) -> str:
    """What is typed beside most of the numbers. A letter counts only if they are too varied to be codes like 1A."""
    pattern = re.compile(rf"[-(]?([{_CURRENCY}]) ?-?[\d.,]+\)?|[-+−]?[\d.,\xa0 ]*\d\s?({UNIT})")
    units = Counter(found[1] or found[2] for cell in cells[:200] if (found := pattern.fullmatch(cell)))
    if len(units) != 1:
        return ""
    [unit] = units
    return unit if not unit.isalpha() or len(set(cells)) > 10 or any("." in cell for cell in cells) else ""
