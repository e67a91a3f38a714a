"""Reading cells as dates, with or without a time of day, in the formats that a column turns out to use."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.data import sql
from iec_tui.data.chunk import Form
from iec_tui.data.reading.options import DateOrder
from iec_tui.data.reading.spellings import looks_like_time
from iec_tui.data.reading.zones import without_zones

_CLOCKS = ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S %p", "%I:%M %p", "%I:%M:%S.%f %p", "%H.%M.%S")
_YEAR_FIRST = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d")
_NAMED = ("%d %b %Y", "%d %B %Y", "%d-%b-%y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%d%b%Y")
# As written by mail and web servers, `date`, JavaScript, SAS and Oracle.
_WHOLE = (
    *("%a, %d %b %Y %H:%M:%S", "%d/%b/%Y:%H:%M:%S", "%a %b %d %H:%M:%S %Y", "%a %b %d %Y %H:%M:%S"),
    *("%d%b%Y:%H:%M:%S", "%d-%b-%y %I.%M.%S.%n %p", "%A, %B %d, %Y"),
)
_ORDERS = {"dmy": ("%d", "%m"), "mdy": ("%m", "%d")}
_ISO = r"CASE WHEN regexp_matches(cell, '^\d{4}[-/]\d.*(\d|/[A-Z]\w+)$') THEN try_cast(cell AS TIMESTAMPTZ) END"
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d+)(.*)")
_FEWEST_MONTHS = 3
_NANOSECOND_RANGE = 2**63 / 1e9 - 1  # Seconds either side of 1970.


@dataclass(frozen=True)
class TimeStyle:
    form: ClassVar[Form] = "time"
    formats: tuple[str, ...] = ()  # For strptime. None at all means year first, as in ISO 8601.

    def read(self, cells: pa.Array) -> pa.Array:
        """Seconds since 1970 in UTC; null for cells that fit no format."""
        cells, offsets = _local(cells)
        parsed = f"try_strptime(cell, [{', '.join(map(sql.literal, self.formats))}])" if self.formats else _ISO
        seconds = sql.query(f"SELECT epoch({parsed}) FROM data", pa.record_batch([cells], ["cell"]))[0]
        return seconds if offsets is None else pc.subtract(seconds, pa.array(offsets, from_pandas=True))

    def nanoseconds(self, cells: pa.Array, seconds: pa.Array) -> pa.Array | None:
        """The same times exactly, if they are written to below the microsecond at which `read` stops."""
        if self.formats or not pc.match_substring_regex(cells, r"\.\d{7}").true_count:
            return None
        rough = seconds.to_numpy(zero_copy_only=False)
        if (np.abs(rough) > _NANOSECOND_RANGE).any():
            return None
        digits = pc.extract_regex(cells, r":\d\d\.(?P<digits>\d{1,9})").flatten()[0].fill_null("")
        fraction = pc.ascii_rpad(digits, 9, "0").cast(pa.int64()).to_numpy()
        whole = np.rint(np.nan_to_num(rough) - fraction / 1e9).astype(np.int64)
        return pa.array(whole * 10**9 + fraction, pa.timestamp("ns"), mask=np.isnan(rough))

    @property
    def order(self) -> DateOrder | None:
        first = self.formats[0] if self.formats else ""
        return None if "%m" not in first or first.startswith("%Y") else "dmy" if first.startswith("%d") else "mdy"

    def notes(self) -> list[str]:
        notes = [f"dates with the {'day' if self.order == 'dmy' else 'month'} first"] if self.order else []
        return [*notes, "two-digit years taken as 1969 to 2068"] if any("%y" in f for f in self.formats) else notes


def time_styles(cells: Sequence[str], orders: Sequence[DateOrder]) -> Iterator[TimeStyle]:
    """Styles to try, likeliest first, each with just the formats that these cells use."""
    if sum(map(looks_like_time, cells[:100])) * 2 < len(cells[:100]):
        return
    yield TimeStyle()
    data = pa.record_batch([_local(pa.array(cells, pa.string()))[0]], ["cell"])
    for first, second in (_ORDERS[order] for order in orders):
        yield from _used([mark.join((first, second, year)) for mark in "/.-" for year in ("%y", "%Y")], (), data)
    yield from _used((*_YEAR_FIRST, *_NAMED), _WHOLE, data)


def are_months(cells: Sequence[str]) -> bool:
    """Whether dates that could be either way round are one day of each month, rather than a few days of one month."""
    parts = [found.groups() for cell in cells if (found := _DAY_AND_MONTH.fullmatch(cell))]
    firsts, seconds, years, clocks = ({part[place].lstrip("0") for part in parts} for place in range(4))
    return len(firsts) >= _FEWEST_MONTHS and len(seconds) == len(clocks) == 1 and (seconds == {"1"} or len(years) > 1)


def _local(cells: pa.Array) -> tuple[pa.Array, np.ndarray | None]:
    """Without zones, and without the commas that some put before a time of day or before its fraction."""
    if pc.match_substring(cells, ",").true_count:
        cells = pc.replace_substring_regex(cells, r"(:\d\d),(\d)", r"\1.\2")
        cells = pc.replace_substring_regex(cells, r",( \d\d?:)", r"\1")
    return without_zones(pc.replace_substring(cells, "\u202f", " "))  # Browsers put that space before AM and PM.


def _used(dates: Sequence[str], whole: Sequence[str], data: pa.RecordBatch) -> Iterator[TimeStyle]:
    formats = [*(f"{date} {clock}".strip() for date in dates for clock in ("", *_CLOCKS)), *whole]
    counts = ", ".join(f"count(try_strptime(cell, {sql.literal(form)}))" for form in formats)
    found = sql.query(f"SELECT {counts} FROM data", data).columns
    if used := tuple(form for form, count in zip(formats, found) if count[0].as_py()):
        yield TimeStyle(used)
