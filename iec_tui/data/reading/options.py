"""What a user can override about how a file is read, and the limits on what is read at all."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from iec_tui.errors import IecError, matching

MAX_COLUMNS = 20_000
MAX_LINE_BYTES = 2**23
MAX_LEVELS = 10_000  # A string column with more is text.

Kind = Literal["number", "category", "time", "text"]
DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class Reading:
    """None leaves the decision to the reader."""

    delimiter: str | None = None  # One character; a space stands for runs of spaces.
    header: int | None = None  # The line with the names, from 1; 0 for none.
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None
    encoding: str | None = None
    sheet: str | None = None  # A name, or a number from 1.
    missing: tuple[str, ...] = ()  # Codes for a gap: "-200" in every column, or "COLUMN=-200" in one.
    # For when the cells could be read either way: as a model's own data was, or as other columns are.
    usual_decimal: DecimalMark | None = None
    usual_dates: DateOrder | None = None
    usual_levels: tuple[tuple[str, tuple[str, ...]], ...] = ()  # By column: its spellings of false, true and NA.
    kinds: tuple[tuple[str, Kind], ...] = ()
    table: str | None = None  # Of a database, or the array or dataset of a file that holds several.
    query: str | None = None  # SQL whose result is the table.
    keep_totals: bool = False  # Keep the rows that sum up the others.
    keep_empty: bool = False  # Keep empty and unreadable rows as gaps, so that output lines up with input.

    @property
    def date_orders(self) -> tuple[DateOrder, ...]:
        """Those allowed, likeliest first."""
        return (self.dates,) if self.dates else ("mdy", "dmy") if self.usual_dates == "mdy" else ("dmy", "mdy")

    def naming(self, columns: Collection[str]) -> "Reading":
        """With the columns that it mentions spelt as in `columns`, where they differ only in case."""

        def spelt(name: str) -> str:
            with suppress(IecError):
                return name and matching("column", name, columns)
            return name

        entries = [entry.rpartition("=") for entry in self.missing]
        missing = tuple(spelt(name) + sign + code for name, sign, code in entries)
        return replace(self, kinds=tuple((spelt(name), kind) for name, kind in self.kinds), missing=missing)

    def missing_in(self, column: str) -> tuple[str, ...]:
        entries = [entry.rpartition("=") for entry in self.missing]
        return tuple(code.strip() for name, _, code in entries if name in ("", column))
