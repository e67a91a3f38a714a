"""A plan says how each column is parsed. It is made from the first rows, and mended if later ones disagree."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.data.chunk import Form
from iec_tui.data.decimals import is_rounded
from iec_tui.data.reading.batch import Source, first_batch
from iec_tui.data.reading.numbers import (
    PLAIN,
    Marks,
    NumberStyle,
    are_choices,
    decimal_mark,
    suggests_thousands,
)
from iec_tui.data.reading.options import MAX_LEVELS, DateOrder, DecimalMark, Kind, Reading
from iec_tui.data.reading.parser_choice import (
    Habits,
    choose_parser,
    mostly_readable,
    string_parser,
    time_parser,
    truths_of,
)
from iec_tui.data.reading.parsers import EXAMPLES, Parsed, Parser, Style, as_text, form_of
from iec_tui.data.reading.spellings import looks_like_number, looks_missing, names_a_time
from iec_tui.data.reading.times import TimeStyle

HEAD_CELLS = 40_000
_VOTING_CELLS = 100  # Of each column, on what holds for the whole file.

Item = TypeVar("Item")


@dataclass
class CellTally:
    """What parsing one column has met so far."""

    readable: int = 0
    unreadable: int = 0
    examples: list[str] = field(default_factory=list)
    levels: set[str] | None = field(default_factory=set)  # None when there are too many.
    gap_cells: list[str] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)
    respelt: list[tuple[str, str]] = field(default_factory=list)
    padded_width: int = 0

    def add(self, other: "Parsed | CellTally", readable: int) -> None:
        self.readable += readable
        self.unreadable += other.unreadable
        self.padded_width = max(self.padded_width, other.padded_width)
        self.examples += other.examples[: EXAMPLES - len(self.examples)]
        self.gap_cells = _merged(self.gap_cells, other.gap_cells, EXAMPLES)
        self.doubtful = _merged(self.doubtful, other.doubtful, EXAMPLES)
        self.respelt = _merged(self.respelt, other.respelt, MAX_LEVELS)
        if isinstance(other, CellTally) and self.levels is not None:
            self.levels.update(other.levels or ())
            if other.levels is None or len(self.levels) > MAX_LEVELS:
                self.levels = None


def _merged(known: list[Item], more: Sequence[Item], most: int) -> list[Item]:
    return [*dict.fromkeys([*known, *more])][:most] if more and len(known) < most else known


@dataclass(frozen=True)
class Plan:
    parsers: Mapping[str, Parser]
    seen: Mapping[str, Sequence[str]]  # Some cells of each column that arrives as text.
    reading: Reading
    marks: str

    def choose(self, names: Collection[str]) -> "Plan":
        """This plan with `names` decided afresh from the cells seen."""
        if not names:
            return self
        habits = Habits(self._decimal_marks(), self._na_is_gap)
        chosen = {name: choose_parser(name, self.seen[name], self.reading, habits) for name in names}
        return replace(self, parsers={**self.parsers, **chosen})

    def _decimal_marks(self) -> Marks:
        columns = [cells[-_VOTING_CELLS:] for cells in self.seen.values()]
        has_points = any(re.fullmatch(r"-?\d*\.\d+", cell) for cells in columns for cell in cells)
        expected = Marks(self.marks, is_shown=False, is_usual=False, has_points=has_points)
        voting = [cell for cells in columns if not are_choices(cells, expected) for cell in cells]
        shown = self.reading.decimal or (self.marks if len(self.marks) == 1 else decimal_mark(voting))
        usual = self.reading.usual_decimal
        if self.marks == ",." and any(map(suggests_thousands, self.seen.values())):
            usual = ","
        order = {".": ".,", ",": ",.", None: self.marks}[shown or usual]
        return Marks(self.reading.decimal or order, bool(shown), usual == self.marks[0], has_points and shown != ",")

    @cached_property
    def _na_is_gap(self) -> bool:
        others = ([cell for cell in cells if cell != "NA"] for cells in self.seen.values() if "NA" in cells)
        return any(cells and all(map(looks_like_number, cells[:_VOTING_CELLS])) for cells in others)

    def _string_parser(self, name: str, cells: Collection[str]) -> Parser:
        return string_parser(name, cells, self.reading, self._na_is_gap)

    def following(self, decimal: DecimalMark | None, dates: DateOrder | None) -> "Plan":
        """This plan with the cells that could be read either way read in this one."""
        doubted = [name for name, parser in self.parsers.items() if parser.doubt]
        if not doubted or not (decimal or dates):
            return self
        decimal, dates = decimal or self.reading.usual_decimal, dates or self.reading.usual_dates
        return replace(self, reading=replace(self.reading, usual_decimal=decimal, usual_dates=dates)).choose(doubted)

    def as_strings(self, names: Iterable[str]) -> "Plan":
        strings = {name: self._string_parser(name, self.seen.get(name, ())) for name in names}
        return replace(self, parsers={**self.parsers, **strings})

    def mended(self, tallies: Mapping[str, CellTally]) -> "Plan":
        """A plan that also fits the cells which this one could not read, and any columns that it did not know."""
        troubled = [name for name, tally in tallies.items() if tally.unreadable or tally.doubtful]
        more = {name: [*tallies[name].doubtful, *tallies[name].examples] for name in troubled}
        seen = {**self.seen, **{name: [*self.seen.get(name, ()), *cells] for name, cells in more.items()}}
        again, parsers = replace(self, seen=seen).choose(troubled), dict(self.parsers)
        for name in troubled:
            tally, new = tallies[name], again.parsers[name]
            good = [cell for cell in self.seen.get(name, ()) if not looks_missing(cell)]
            if (
                new.form != "string"
                or name not in parsers
                or not mostly_readable(tally.readable, tally.unreadable, good, tally.examples)
            ):
                parsers[name] = new
        for name, tally in tallies.items():  # The first rows of a sorted file may not show what NA stands among.
            if name in self.seen and tally.levels and "NA" in tally.gap_cells:
                parsers[name] = self._string_parser(name, tally.levels)
        return replace(again, parsers=parsers)

    def reads_like(self, other: "Plan") -> bool:
        def essence(plan: Plan) -> dict[str, tuple[Form, Style, tuple[str, ...]]]:
            return {name: (parser.form, parser.style, parser.blanks) for name, parser in plan.parsers.items()}

        return essence(self) == essence(other)


def date_order_of(plans: Sequence[Plan], sure: bool = False) -> DateOrder | None:
    """The order of day and month, if the columns that have one agree. `sure` skips those that could be either."""
    orders = {style.order for style in _styles(plans, sure) if isinstance(style, TimeStyle)} - {None}
    return orders.pop() if len(orders) == 1 else None


def decimal_mark_of(plans: Sequence[Plan], sure: bool = False) -> DecimalMark | None:
    """Likewise for the decimal mark, among the columns that are not written plainly."""
    styles = [style for style in _styles(plans, sure) if isinstance(style, NumberStyle)]
    marks = {style.decimal for style in styles if style.grouped or style.decimal == ","}
    return "," if marks == {","} else "." if marks == {"."} else None


def _styles(plans: Sequence[Plan], sure: bool) -> list[Style]:
    return [parser.style for plan in plans for parser in plan.parsers.values() if not (sure and parser.doubt)]


def _would_merge(integers: pa.Array) -> bool:
    """Whether they are ids too long for a float to tell apart."""
    if integers.type.bit_width < 64 or max(abs(end or 0) for end in pc.min_max(integers).as_py().values()) < 2**53:
        return False
    return len(integers.cast(pa.float64(), safe=False).unique()) < len(integers.unique())


def _may_count_time(name: str, kind: pa.DataType, wanted: Kind | None) -> bool:
    is_wide = (pa.types.is_integer(kind) and kind.bit_width >= 32) or pa.types.is_float64(kind)
    return is_wide and (wanted == "time" if wanted else names_a_time(name))


def _some_text(cells: pa.Array, step: int) -> list[str]:
    return pc.utf8_trim_whitespace(as_text(cells[::step])).drop_null().to_pylist()


def plan_for(source: Source, reading: Reading) -> Plan:
    if (batch := first_batch(source)) is None:
        return Plan(dict.fromkeys(source.names, Parser("number")), {}, reading, source.marks)
    first, reading = batch.cells, reading.naming(source.names)
    step = max(1, len(first) // max(min(1000, HEAD_CELLS // first.num_columns), 20))
    wanted, parsers, seen = dict(reading.kinds), {}, {}
    for name, cells in zip(first.schema.names, first.columns):
        form = "string" if wanted.get(name) == "text" else form_of(cells.type)
        if pa.types.is_integer(cells.type) and wanted.get(name) != "number" and _would_merge(cells):
            form = "string"
        rounded = pa.types.is_float32(cells.type) and is_rounded(cells[::step].to_numpy(zero_copy_only=False))
        zones = frozenset({"UTC"} if getattr(cells.type, "tz", None) else ())  # Arrow holds any zone's times in UTC.
        parsers[name] = Parser(
            form,
            PLAIN,
            codes=reading.missing_in(name),
            truths=truths_of(name, reading),
            rounded=rounded,
            zones=zones,
            is_duration=pa.types.is_duration(cells.type),
        )
        if not source.typed or (form == "string" and wanted.get(name) in ("number", "time")):
            seen[name] = _some_text(cells, step)
        elif _may_count_time(name, cells.type, wanted.get(name)):
            some = [cell for cell in _some_text(cells, step) if cell not in ("nan", *parsers[name].codes)]
            if time_parser(name, some, reading):
                seen[name] = some
    return Plan(parsers, seen, reading, source.marks).choose(seen)
