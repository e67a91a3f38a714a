"""A loaded table."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from iec_tui.arrays import Mask
from iec_tui.compute.reduction import Reduction, Result, Runner, reduce
from iec_tui.compute.threads import Threads
from iec_tui.data.chunk import Chunk, Column
from iec_tui.data.reading.inputs import Input
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.reporting import Report
from iec_tui.data.selecting import columns_meant
from iec_tui.data.store import Piece, selected
from iec_tui.data.survey import MAX_PARTITIONS, Facts, survey
from iec_tui.data.variables import Choices, Variable, make_variable, missing_code, with_enough_drawn
from iec_tui.display import listed
from iec_tui.errors import IecError, matching

Value = TypeVar("Value")

_QUICK_CELLS = 2**21


@dataclass(frozen=True)
class Origin:
    """All that it takes to read a table again."""

    inputs: tuple[Input, ...]
    reading: Reading
    threads: Threads
    cluster: Runner | None = None
    cache: bool = True
    in_use: tuple[str, ...] | None = None  # All the names, patterns and conditions that a command will ask about.
    answer: Input | None = None  # The result of `reading.query`, once that has been run.

    @property
    def parts(self) -> tuple[Input, ...]:
        """What the rows are read from."""
        return (self.answer,) if self.answer else self.inputs

    @property
    def is_files(self) -> bool:
        """Whether another process, or a later run, can read the same rows."""
        return all(given.is_file for given in self.parts)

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
        for name in self.columns:
            facts, report = self.facts[name], self.report.columns[name]
            if not report.unnamed or facts.missing < self.n_rows or self.pieces[0].kept is not None:
                variables[name] = make_variable(name, facts, report, self.n_rows, self.sample, self.choices)
        return with_enough_drawn(variables)

    @cached_property
    def embeddings(self) -> Mapping[str, tuple[str, ...]]:
        """The columns that each embedding is held as."""
        dimensions = defaultdict(list)
        for name, variable in self.variables.items():
            if variable.embedding:
                dimensions[variable.embedding].append(name)
        return {name: tuple(columns) for name, columns in dimensions.items()}

    @cached_property
    def entries(self) -> tuple[str, ...]:
        """The variables as a user thinks of them: in order, with each embedding once, under its own name."""
        return tuple(dict.fromkeys(variable.embedding or name for name, variable in self.variables.items()))

    def name_of(self, typed: str) -> str:
        """The column that a user means, who may have typed it in another case."""
        if typed in self.variables:
            return typed
        name = matching("column", typed, self.variables if typed.endswith("]") else self.entries)
        if name not in self.variables:
            raise IecError(f"'{name}' is an embedding, and one column is needed", f"Name another, or '{name}[0]'")
        return name

    def variable(self, name: str) -> Variable:
        return self.variables[self.name_of(name)]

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
            and not variable.is_one_of_many
            and 1 < len(variable.levels or ()) <= (MAX_PARTITIONS if variable.kind == "category" else 12)
        )

    @cached_property
    def suspected_codes(self) -> Mapping[str, float]:
        """For each column that seems to have one, its code for missing."""
        codes = {name: missing_code(variable) for name, variable in self.variables.items()}
        return {name: code for name, code in codes.items() if code is not None}

    def choosing(self, choices: Choices) -> "Table":
        """The same rows under other choices, which are checked here, and spelled out as the names of columns."""
        choices = self._spelled_out(choices)
        table = replace(self, choices=choices)
        for name, transform in choices.transforms.items():
            if transform == "log" and not table.facts[name].low > 0:
                raise IecError(f"'{name}' has values of 0 or less, which have no log", "Use asinh")
        if choices.label is not None:
            table.levels_of(choices.label)
        return table

    def _spelled_out(self, choices: Choices) -> Choices:
        def each(values: Mapping[str, Value]) -> dict[str, Value]:
            return {name: value for typed, value in values.items() for name in columns_meant(typed, self.variables)}

        label = None if choices.label is None else self.name_of(choices.label)
        only = choices.only
        if only is not None:  # A pattern that happens to fit the label does not ask for it to be drawn.
            meant = [columns_meant(typed, self.variables) for typed in only]
            only = tuple({name: None for some in meant for name in some if name != label or len(some) == 1})
        kinds = {self.name_of(typed): kind for typed, kind in choices.kinds.items()}
        return Choices(label, only, each(choices.switched), kinds, each(choices.transforms))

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
        pieces, n_rows = selected(self.pieces, keep, self.runner)
        if not n_rows:
            raise IecError("That group has no rows", "Choose another")
        facts, sample = survey(pieces, self.columns, n_rows, self.runner)
        return replace(self, pieces=pieces, n_rows=n_rows, facts=facts, sample=sample)
