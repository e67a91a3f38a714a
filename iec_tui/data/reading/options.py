"""What a user can override about how a file is read, and the limits on what is read at all."""

from dataclasses import dataclass
from typing import Literal

MAX_COLUMNS = 20_000
MAX_LINE_BYTES = 2**23
MAX_LEVELS = 10_000  # A string column with more is text.

Kind = Literal["number", "category", "time", "text"]
DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class Reading:
    """None leaves the decision to the reader."""

    delimiter: str | None = None  # One character; a space stands for runs of spaces.
    header: int | None = None  # The line with the names, from 1; 0 for none.
    decimal: Literal[".", ","] | None = None
    dates: DateOrder | None = None
    encoding: str | None = None
    sheet: str | None = None  # A name, or a number from 1.
    missing: tuple[str, ...] = ()  # Codes for a gap: "-200" in every column, or "COLUMN=-200" in one.
    usual_decimal: Literal[".", ","] | None = None  # For when no cell shows the mark: that of a model's own data.
    kinds: tuple[tuple[str, Kind], ...] = ()

    def missing_in(self, column: str) -> tuple[str, ...]:
        entries = [entry.rpartition("=") for entry in self.missing]
        return tuple(code.strip() for name, _, code in entries if name in ("", column))
