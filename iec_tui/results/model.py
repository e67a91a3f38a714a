"""A model: all that it takes to give new rows the same coordinates and partitions."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from iec_tui.arrays import UNASSIGNED, Codes
from iec_tui.codec import Decoder, Encoder
from iec_tui.data.chunk import Chunk, Form
from iec_tui.data.reading.options import DateOrder, DecimalMark, Kind, Reading
from iec_tui.data.table import Table
from iec_tui.display import listed
from iec_tui.errors import IecError
from iec_tui.exploration.saving import read_document
from iec_tui.partitions.partitioning import Partition, Partitioning
from iec_tui.projection import Projection

FORMAT, VERSION = "iec-tui model", 1
_KINDS: dict[Form, Kind] = {"number": "number", "time": "time", "clock": "time", "string": "text"}


@dataclass(frozen=True, eq=False)
class Model:
    projection: Projection
    partitioning: Partitioning
    within: tuple[Partition, ...]  # Rows outside any of these, which were drilled into, are unassigned.
    columns: dict[str, Form]  # Those that it reads, and as what.
    missing: tuple[str, ...]  # The codes for a gap that were declared.
    decimal: DecimalMark | None = None  # Settles numbers such as 1.234 in new rows that do not.
    dates: DateOrder | None = None  # Likewise for dates such as 01/02/2024.

    def codes(self, chunk: Chunk) -> Codes:
        codes = self.partitioning.codes(chunk)
        for partition in self.within:
            codes = np.where(partition(chunk), codes, np.int16(UNASSIGNED))
        return codes

    def reading(self, asked: Reading, present: set[str]) -> Reading:
        """How to read new rows that have the columns `present`, so that they mean what the old ones did."""
        if lacking := [name for name in self.columns if name not in present]:
            raise IecError(f"The model needs columns that the data lacks: {listed(lacking, 30)}", "Add or rename them")
        kinds = tuple((name, _KINDS[form]) for name, form in self.columns.items())
        codes = tuple(entry for entry in self.missing if entry.rpartition("=")[0] in ("", *present))
        missing = (*codes, *asked.missing)
        return replace(asked, kinds=kinds, missing=missing, usual_decimal=self.decimal, usual_dates=self.dates)

    def json(self, indent: int | None = 1) -> bytes:
        document = {"format": FORMAT, "version": VERSION, **Encoder().encode(self)}
        return json.dumps(document, indent=indent).encode() + b"\n"


def model_of(table: Table, projection: Projection, partitioning: Partitioning, within: tuple[Partition, ...]) -> Model:
    rules = [partitioning.rule, *(partition.partitioning.rule for partition in within)]
    names = [*projection.space.names, *(name for rule in rules for name in rule.variables)]
    columns = {name: table.columns[name].form for name in names}
    missing, report = table.origin.reading.missing, table.report
    return Model(projection, partitioning, within, columns, missing, report.decimal_mark, report.date_order)


def read_model(path: Path) -> Model:
    document: Any = read_document(path, FORMAT, VERSION)
    try:
        return Decoder().decode(Model, document)
    except ValueError as error:
        raise IecError(f"{path} is damaged ({error})", "Export the model again") from error
