"""A model: all that it takes to give new rows the same coordinates and partitions."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from iec_tui.arrays import Codes
from iec_tui.codec import Decoder, Encoder
from iec_tui.data.chunk import Chunk, Form
from iec_tui.data.reading.options import DateOrder, DecimalMark, Reading
from iec_tui.data.reading.spellings import are_truths
from iec_tui.data.table import Table
from iec_tui.display import listed
from iec_tui.errors import IecError
from iec_tui.exploration.saving import KIND_OF_FORM, read_document
from iec_tui.maps.distance import References
from iec_tui.maps.map import Map
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.view import View

FORMAT, VERSION = "iec-tui model", 2


@dataclass(frozen=True, eq=False)
class Model:
    view: View | None  # None for a table with nothing to draw.
    partitioning: Partitioning
    columns: dict[str, Form]  # Those that it reads, and as what.
    missing: tuple[str, ...]  # The codes for a gap that were declared.
    decimal: DecimalMark | None = None  # Settles numbers such as 1.234 in new rows that do not.
    dates: DateOrder | None = None  # Likewise for dates such as 01/02/2024.
    # For each column of words, the levels that new rows could be read another way: false and true, or NA.
    spellings: tuple[tuple[str, tuple[str, ...]], ...] = ()

    @property
    def holds_rows(self) -> bool:
        """Whether it has a map's reference rows, which makes it exported data."""
        encoder = Encoder(shared=(Map,))
        encoder.encode(self)
        return bool(encoder.shared)

    def codes(self, chunk: Chunk) -> Codes:
        return self.partitioning.codes(chunk)

    def reading(self, asked: Reading, present: set[str]) -> Reading:
        """How to read new rows that have the columns `present`, so that they mean what the old ones did."""
        if lacking := [name for name in self.columns if name not in present]:
            raise IecError(f"The model needs columns that the data lacks: {listed(lacking, 30)}", "Add or rename them")
        kinds = tuple((name, KIND_OF_FORM[form]) for name, form in self.columns.items())
        codes = tuple(entry for entry in self.missing if entry.rpartition("=")[0] in ("", *present))
        missing = (*codes, *asked.missing)
        usual = replace(asked, usual_decimal=self.decimal, usual_dates=self.dates, usual_levels=self.spellings)
        return replace(usual, kinds=kinds, missing=missing)

    def json(self, indent: int | None = 1) -> bytes:
        encoder = Encoder(shared=(References, Map))
        document = {"format": FORMAT, "version": VERSION, **encoder.encode(self), "shared": encoder.shared}
        return json.dumps(document, indent=indent).encode() + b"\n"


def model_of(table: Table, view: View | None, partitioning: Partitioning) -> Model:
    names = (*(view.space.columns if view else ()), *partitioning.rule.variables)
    columns = {name: table.columns[name].form for name in names}
    missing, report = table.origin.reading.missing, table.report
    spellings = tuple((name, _doubtful(levels)) for name in columns if (levels := report.columns[name].levels))
    return Model(view, partitioning, columns, missing, report.decimal_mark, report.date_order, spellings)


def _doubtful(levels: tuple[str, ...]) -> tuple[str, ...]:
    return levels if are_truths(levels) else ("NA",) if "NA" in levels else ()


def read_model(path: Path) -> Model:
    document: Any = read_document(path, FORMAT, VERSION)
    try:
        return Decoder(document.pop("shared", None)).decode(Model, document)
    except ValueError as error:
        raise IecError(f"{path} is damaged ({error})", "Export the model again") from error
