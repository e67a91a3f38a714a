"""Reading cells as times of day and as durations, both in seconds."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.arrays import Floats
from iec_tui.data.chunk import Form
from iec_tui.data.reading.spellings import words_of
from iec_tui.data.reading.zones import without_zones

MINUTE, HOUR, DAY = 60, 3600, 86400
_HOUR_WORDS = frozenset({"h", "hh", "hr", "hrs", "hours", "hhmm"})
_SMALL_HOURS = 5 * HOUR
_FEWEST_TURNS = 0.25  # The share of steps that go against the others, in values that are in no order.

_SECONDS = r"[0-5]\d(?:[.,]\d+)?"
_CLOCK = rf"(?i)^(?P<h>\d\d?):(?P<m>[0-5]\d)(?::(?P<s>{_SECONDS}))? ?(?:(?P<half>[ap])\.?m\.?)?$"
_DOTTED_CLOCK = r"^(\d\d?)\.(\d\d)\.(\d\d)$"
# Before the hours come days as Python and pandas write them, with their own sign, or as Slurm and .NET do.
_WITH_COLONS = (
    r"^(?:(?P<days>-?\d+) days?,? )?(?P<sign>[-+]?)(?:(?:(?P<d>\d+)[-.])?(?P<h>\d+):)?"
    rf"(?P<m>\d+):(?P<s>{_SECONDS})$"
)
_AMOUNT = r"\d+(?:[.,]\d+)?"
_WITH_LETTERS = (  # As in "1h 30min", or ISO 8601's PT1H30M.
    rf"(?i)^(?P<sign>-?)P?(?:(?P<d>{_AMOUNT}) ?d(?:ays?)?,? ?)?T?(?:(?P<h>{_AMOUNT}) ?h(?:rs?|ours?)?,? ?)?"
    rf"(?:(?P<m>{_AMOUNT}) ?m(?:ins?|inutes?)?,? ?)?(?:(?P<s>{_AMOUNT}) ?s(?:ecs?|econds?)?)?$"
)
_SURELY_DURATION = re.compile(r"(?i).*\d:\d\d|-?P(\d+D)?T\d|-?\d+ ?(d(ays?)?|h(rs?|ours?)?|m(ins?|inutes?)?),? ?\d")
_SIZES = {"d": DAY, "h": HOUR, "m": MINUTE, "s": 1}


@dataclass(frozen=True)
class ClockStyle:
    form: ClassVar[Form] = "clock"
    is_dotted: bool = False  # 18.00.00

    def read(self, cells: pa.Array) -> pa.Array:
        """Seconds since midnight, up to the 24:00 with which loggers end a day; null for other cells."""
        if self.is_dotted:
            cells = pc.replace_substring_regex(cells, _DOTTED_CLOCK, r"\1:\2:\3")
        cells, offsets = without_zones(cells)
        parts = _parts(cells, _CLOCK)
        seconds = _seconds(parts)
        is_am, is_pm = (_is(pc.ascii_lower(parts["half"]), letter) for letter in "ap")
        seconds = np.where(is_am | is_pm, seconds % (12 * HOUR) + 12 * HOUR * is_pm, seconds)
        seconds = np.where(seconds <= DAY, seconds, np.nan)
        return pa.array(seconds if offsets is None else (seconds - offsets) % DAY, from_pandas=True)

    def notes(self) -> list[str]:
        return []


@dataclass(frozen=True)
class DurationStyle:
    form: ClassVar[Form] = "number"
    in_hours: bool = False  # Whether 1:30 is an hour and a half, or a minute and a half.

    def read(self, cells: pa.Array) -> pa.Array:
        """Seconds; null for cells that are no duration."""
        parts = _parts(pc.if_else(pc.equal(cells, "0"), "0:00", cells), _WITH_COLONS)
        scale = np.where(_is(parts["h"], ""), MINUTE, 1) if self.in_hours else 1
        seconds = _seconds(parts) * scale + _amounts(parts["days"]) * DAY
        others = np.isnan(seconds) & pc.match_substring_regex(cells, r"\d").fill_null(False).to_numpy(False)
        if others.any():
            seconds[others] = _seconds(_parts(cells.filter(others), _WITH_LETTERS))
        return pa.array(seconds, from_pandas=True)

    def notes(self) -> list[str]:
        return [f"durations read as seconds (1:30 is {'5,400' if self.in_hours else '90'})"]


def clock_styles(cells: Sequence[str]) -> Iterator[ClockStyle]:
    if _mostly(cells, re.compile(r"\d\d?[:.]\d\d[:.]\d\d|\d\d?:\d\d")):
        yield ClockStyle()
        yield ClockStyle(is_dotted=True)


def are_durations(seconds: Floats) -> bool:
    """Whether what reads as times of day is all before noon, mostly in the small hours, and no log of one night."""
    steps = np.diff(seconds)
    is_unordered = min((steps > 0).sum(), (steps < 0).sum()) > _FEWEST_TURNS * len(steps)
    return bool(is_unordered and seconds.max() < 12 * HOUR and np.median(seconds) < _SMALL_HOURS)


def duration_styles(name: str, cells: Sequence[str]) -> Iterator[DurationStyle]:
    """A lone "5m" may be metres, so some cell must have a colon or two units."""
    if any(map(_SURELY_DURATION.match, cells)):
        yield DurationStyle(in_hours=bool(_HOUR_WORDS & words_of(name)))


def _mostly(cells: Sequence[str], pattern: re.Pattern[str]) -> bool:
    return 2 * sum(pattern.match(cell) is not None for cell in cells[:100]) >= len(cells[:100])


def _parts(cells: pa.Array, pattern: str) -> dict[str, pa.Array]:
    """By group: "" where it took no part in the match, and null where there was none."""
    found = pc.extract_regex(cells, pattern)
    return dict(zip((field.name for field in found.type), found.flatten()))


def _seconds(parts: Mapping[str, pa.Array]) -> Floats:
    seconds = np.sum([_amounts(parts[part]) * size for part, size in _SIZES.items() if part in parts], axis=0)
    return np.where(_is(parts["sign"], "-"), -seconds, seconds) if "sign" in parts else seconds


def _amounts(part: pa.Array) -> Floats:
    written = pc.replace_substring(pc.if_else(pc.equal(part, ""), "0", part), ",", ".")
    return written.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _is(part: pa.Array, text: str) -> np.ndarray:
    return pc.equal(part, text).fill_null(False).to_numpy(zero_copy_only=False)
