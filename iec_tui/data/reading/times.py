"""Reading cells as dates and times, in the formats that a column turns out to use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from iec_tui.data import sql
from iec_tui.data.reading.options import DateOrder
from iec_tui.data.reading.spellings import looks_like_time

_CLOCKS = ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S %p", "%I:%M %p", "%H.%M.%S")
_NAMED = ("%d %b %Y", "%d %B %Y", "%d-%b-%y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%Y.%m.%d")
_ORDERS = {"dmy": ("%d", "%m"), "mdy": ("%m", "%d")}
_ISO = r"CASE WHEN regexp_matches(cell, '^\d{4}[-/]\d') THEN try_cast(cell AS TIMESTAMPTZ) END"


@dataclass(frozen=True)
class TimeStyle:
    formats: tuple[str, ...] = ()  # For strptime. None at all means year first, as in ISO 8601.
    is_clock: bool = False  # A time of day, with no date.

    def read(self, cells: pa.Array) -> pa.Array:
        """Seconds since 1970 in UTC, or since midnight; null for cells that fit no format."""
        parsed = f"try_strptime(cell, [{', '.join(map(sql.literal, self.formats))}])" if self.formats else _ISO
        seconds = f"epoch({parsed}::TIME)" if self.is_clock else f"epoch({parsed})"
        return sql.query(f"SELECT {seconds} FROM data", pa.record_batch([cells], ["cell"]))[0]

    @property
    def order(self) -> DateOrder | None:
        first = self.formats[0] if self.formats else ""
        return None if "%m" not in first or first.startswith("%Y") else "dmy" if first.startswith("%d") else "mdy"

    def notes(self) -> list[str]:
        notes = [f"dates with the {'day' if self.order == 'dmy' else 'month'} first"] if self.order else []
        return notes + ["two-digit years taken as 1969 to 2068"] * any("%y" in form for form in self.formats)


def time_styles(cells: Sequence[str], orders: Sequence[DateOrder]) -> Iterator[TimeStyle]:
    """Styles to try, likeliest first, each with just the formats that these cells use."""
    if sum(map(looks_like_time, cells[:100])) * 2 < len(cells[:100]):
        return
    yield TimeStyle()
    families = []
    for first, second in (_ORDERS[order] for order in orders):
        families.append(tuple(mark.join((first, second, year)) for mark in "/.-" for year in ("%y", "%Y")))
    data = pa.record_batch([pa.array(cells, pa.string())], ["cell"])
    yield from _used(_CLOCKS, data, is_clock=True)
    for dates in (*families, _NAMED):
        yield from _used([date + clock for date in dates for clock in ("", *(f" {c}" for c in _CLOCKS))], data, False)


def _used(formats: Sequence[str], data: pa.RecordBatch, is_clock: bool) -> Iterator[TimeStyle]:
    counts = ", ".join(f"count(try_strptime(cell, {sql.literal(form)}))" for form in formats)
    found = sql.query(f"SELECT {counts} FROM data", data).columns
    if used := tuple(form for form, count in zip(formats, found) if count[0].as_py()):
        yield TimeStyle(used, is_clock)
