"""Numbers that stand for times: the digits of a date, as in 20231231, or a count since 1970 or 1900."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.arrays import Floats
from iec_tui.data.chunk import Form
from iec_tui.data.columns import PER_SECOND
from iec_tui.data.reading.clocks import DAY, HOUR, MINUTE
from iec_tui.data.reading.numbers import PLAIN
from iec_tui.data.reading.spellings import words_of

_UNIT_NAMES = {"s": "seconds", "ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}
_YEARS = (1800, 2200)  # Of dates in digits, which may also be 9999 for "no end".
_COUNTED_SECONDS = (3e8, 4.2e9)  # From 1979 to 2103. The span is under a thousandfold, so one unit fits at most.
_SERIAL_DAYS = (30_000, 55_000)  # From 1982 to 2050. SAS, Stata and R count today's date lower than these.
_SERIAL_OF_1970 = 25_569


@dataclass(frozen=True)
class CompactStyle:
    form: ClassVar[Form] = "time"
    digits: int  # From 6, for a year and a month, to 14 with seconds.

    def read(self, cells: pa.Array) -> pa.Array:
        """Text or numbers as seconds since 1970; null for those that are no such date."""
        numbers = _numbers(cells)
        fits = (numbers == np.floor(numbers)) & (numbers >= 0) & (numbers < 10**self.digits)
        whole = np.where(fits, numbers, 0).astype(np.int64) * 10 ** (14 - self.digits)
        year, (month, day, hour, minute, second) = whole // 10**10, (whole // 100**at % 100 for at in range(4, -1, -1))
        day = day if self.digits > 6 else day + 1
        start, end = ((12 * (year - 1970) + month - 1 + on).astype("M8[M]").astype("M8[D]").view("i8") for on in (0, 1))
        fits &= ((year >= _YEARS[0]) & (year <= _YEARS[1])) | (year == 9999)
        fits &= (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)
        fits &= (hour <= 24) & (minute < 60) & (second <= 60)
        return pa.array((start + day - 1.0) * DAY + hour * HOUR + minute * MINUTE + second, mask=~fits)

    def notes(self) -> list[str]:
        return [f"numbers read as dates, {'YYYYMMDDhhmmss'[: self.digits]} (--kind COLUMN=number overrides)"]


@dataclass(frozen=True)
class EpochStyle:
    form: ClassVar[Form] = "time"
    unit: str

    def read(self, cells: pa.Array) -> pa.Array:
        seconds = _numbers(cells) / PER_SECOND[self.unit]
        return pa.array(seconds, mask=~((seconds >= _COUNTED_SECONDS[0]) & (seconds <= _COUNTED_SECONDS[1])))

    def nanoseconds(self, cells: pa.Array, seconds: pa.Array) -> pa.Array | None:
        """The same times exactly, where a float would not tell them apart."""
        with suppress(pa.ArrowInvalid):
            if self.unit == "ns":
                return pc.if_else(seconds.is_valid(), cells, None).cast(pa.int64()).cast(pa.timestamp("ns"))
        return None

    def notes(self) -> list[str]:
        return [f"numbers read as {_UNIT_NAMES[self.unit]} since 1970 (--kind COLUMN=number overrides)"]


@dataclass(frozen=True)
class SerialStyle:
    """A spreadsheet's dates, saved without their format."""

    form: ClassVar[Form] = "time"

    def read(self, cells: pa.Array) -> pa.Array:
        days = _numbers(cells)
        fits = (days >= _SERIAL_DAYS[0]) & (days <= _SERIAL_DAYS[1])
        return pa.array(np.round((days - _SERIAL_OF_1970) * DAY, 3), mask=~fits)

    def notes(self) -> list[str]:
        return ["numbers read as a spreadsheet's dates (--kind COLUMN=number overrides)"]


NumericStyle = CompactStyle | EpochStyle | SerialStyle


def numeric_time_styles(name: str) -> Iterator[NumericStyle]:
    """Likeliest first. A name such as time_ns rules out the other units."""
    yield from map(CompactStyle, (8, 14, 12, 10))
    words = words_of(name)
    if not any(word.endswith(("time", "zeit")) for word in words):
        yield CompactStyle(6)  # Under that name, 201203 is rather a time of day.
    yield from map(EpochStyle, [unit for unit in PER_SECOND if unit in words] or PER_SECOND)
    if words & {"date", "datetime", "datum"} and "to" not in words:  # Otherwise amounts, as in sales_to_date.
        yield SerialStyle()


def _numbers(cells: pa.Array) -> Floats:
    numbers = PLAIN.read(cells) if pa.types.is_string(cells.type) else cells.cast(pa.float64(), safe=False)
    return numbers.to_numpy(zero_copy_only=False)
