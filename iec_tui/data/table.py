"""A loaded table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from iec_tui.arrays import Mask
from iec_tui.compute.reduction import Reduction, Result, Runner, reduce
from iec_tui.compute.threads import Threads
from iec_tui.data.chunk import Chunk, Column
from iec_tui.data.reading.inputs import Input
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.report import Report
from iec_tui.data.store import Piece, renumbered
from iec_tui.data.survey import MAX_PARTITIONS, Facts, survey
from iec_tui.data.variables import Choices, Variable, make_variable, missing_code, with_enough_drawn
from iec_tui.display import listed
from iec_tui.errors import IecError, unknown

_QUICK_CELLS = 2**21


@dataclass(frozen=True)
class Origin:
    """All that it takes to read a table again."""

    inputs: tuple[Input, ...]
    reading: Reading
    threads: Threads
    cluster: Runner | None = None
    cache: bool = True

    @property
    def title(self) -> str:
        return listed([given.name.rpartition("/")[2] for given in self.inputs], 1)


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    origin: Origin
    columns: Mapping[str, Column]
    pieces: tuple[Piece, ...]
    n_rows: int
    facts: Mapping[str, Facts]
    sample: Chunk  # In random order; all the rows of a small table.
    report: Report
    runner: Runner
    is_preview: bool = False  # Only the first rows of the input.
    choices: Choices = field(default_factory=Choices)
    is_sample: bool = False  # Passes read only the sample.

    def __repr__(self) -> str:
        return f"<Table {self.origin.title}: {self.n_rows:,} rows, {len(self.variables):,} variables>"

    def reduce(self, job: Reduction[Chunk, Result], task: str = "") -> Result:
        return job.of(self.sample) if self.is_sample else reduce(job, self.pieces, self.runner, task)

    @property
    def rows_counted(self) -> int:
        """How many rows a pass sees."""
        return len(self.sample) if self.is_sample else self.n_rows

    @cached_property
    def stages(self) -> tuple["Table", ...]:
        """What to show in turn: the sample first, unless all the rows take no time either."""
        quick = (
            self.is_sample
            or self.n_rows == len(self.sample)
            or (self.n_rows * len(self.columns) <= _QUICK_CELLS and len(self.pieces) == 1)
        )
        return (self,) if quick else (replace(self, is_sample=True), self)

    @cached_property
    def variables(self) -> Mapping[str, Variable]:
        """Every column, less those with neither a name nor a value, which trailing delimiters leave behind."""
        variables = {}
        for name, column in self.columns.items():
            facts, report = self.facts[name], self.report.columns[name]
            if not report.unnamed or facts.missing < self.n_rows or self.pieces[0].filters:
                sampled = self.sample[name]
                variables[name] = make_variable(name, column.form, facts, report, self.n_rows, sampled, self.choices)
        return with_enough_drawn(variables)

    def variable(self, name: str) -> Variable:
        if name not in self.variables:
            raise unknown("column", name, self.variables)
        return self.variables[name]

    @cached_property
    def drawn(self) -> tuple[Variable, ...]:
        return tuple(variable for variable in self.variables.values() if not variable.undrawn)

    @cached_property
    def categories(self) -> tuple[str, ...]:
        """The columns that could serve as a label."""
        return tuple(
            name
            for name, variable in self.variables.items()
            if variable.kind != "text"
            and 1 < len(variable.levels or ()) <= (MAX_PARTITIONS if variable.kind == "category" else 12)
        )

    @cached_property
    def suspected_codes(self) -> Mapping[str, float]:
        """For each column that seems to have one, its code for missing."""
        codes = {name: missing_code(variable, self.sample[name]) for name, variable in self.variables.items()}
        return {name: code for name, code in codes.items() if code is not None}

    def choosing(self, choices: Choices) -> "Table":
        """The same rows under other choices, which are checked here."""
        table = replace(self, choices=choices)
        for name in (*(choices.only or ()), *choices.switched, *choices.kinds, *choices.transforms):
            table.variable(name)
        for name, transform in choices.transforms.items():
            if transform == "log" and not table.facts[name].low > 0:
                raise IecError(f"'{name}' has values of 0 or less, which have no log", "Use asinh")
        if choices.label is not None:
            table.levels_of(choices.label)
        return table

    def levels_of(self, name: str) -> tuple[str | float, ...]:
        """The levels of a column that is to divide the rows."""
        levels = self.variable(name).levels
        if levels is None or len(levels) > MAX_PARTITIONS:
            raise IecError(
                f"'{name}' has over {MAX_PARTITIONS:,} different values, too many for a label",
                "Divide it with a condition or by quantiles",
            )
        if not levels:
            raise IecError(f"'{name}' is empty", "Choose another column")
        return levels

    def where(self, keep: Callable[[Chunk], Mask]) -> "Table":
        """Just the rows that `keep` accepts, with facts and a sample of their own. No row is copied."""
        sizes = self.reduce(_Sizes(keep), "Selecting")
        if not sum(sizes):
            raise IecError("That partition has no rows", "Choose another")
        pieces = renumbered((replace(piece, filters=(*piece.filters, keep)) for piece in self.pieces), sizes)
        facts, sample = survey(pieces, self.columns, sum(sizes), self.runner)
        return replace(self, pieces=pieces, n_rows=sum(sizes), facts=facts, sample=sample)


@dataclass(frozen=True)
class _Sizes:
    keep: Callable[[Chunk], Mask]

    def of(self, chunk: Chunk) -> list[int]:
        return [int(np.count_nonzero(self.keep(chunk)))]

    def merge(self, earlier: list[int], later: list[int]) -> list[int]:
        return earlier + later
