"""Variables: each column's facts, with the part that it plays by default or by the user's choice."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from iec_tui import display
from iec_tui.arrays import Floats
from iec_tui.data.chunk import Chunk, Form, Level
from iec_tui.data.reading.batch import GENES
from iec_tui.data.reading.options import Kind
from iec_tui.data.reading.reporting import ColumnReport
from iec_tui.data.survey import Facts
from iec_tui.data.transforms import Transform, asinh_scale, fitting_transform

_ID_WORDS = {"id", "ids", "uid", "uuid", "idx", "index", "key", "serial", "rowid", "rownames", "unnamed", "#"}
_COUNTER_WORDS = _ID_WORDS | {"no", "nr", "num", "number", "row", "obs", "case", "sample", "record", "seq"}
_ANSWER_NAME = re.compile(r"true[ _](class|cluster|digit|group|label)$")  # As in the demos, and in simulations.
_MOSTLY_EMPTY = 0.5
_MOST_LOG_EXPRESSION = 20  # log2 of a million.

LABEL, TURNED_OFF, EMPTY, CONSTANT, COUNTER, ID = "the label", "turned off", "empty", "constant", "row counter", "id"
SPARSE, TIME, ANSWER = "mostly empty", "a time", "the answer"
ANNOTATION, STEADY_GENE = "an annotation", "varies little"
# Drawn after all, in this order, if too few others are.
_LAST_RESORTS = (STEADY_GENE, ANNOTATION, SPARSE, TIME, COUNTER, ID)
_BY_ROLE = {"annotation": ANNOTATION, "gene": STEADY_GENE}


@dataclass(frozen=True)
class Choices:
    """What the user said about the variables. Everything else follows from the data."""

    label: str | None = None
    only: tuple[str, ...] | None = None
    switched: dict[str, bool] = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)
    transforms: dict[str, Transform] = field(default_factory=dict)  # In place of those that the data suggests.

    def asked(self, name: str) -> bool | None:
        """Whether the user turned this column on or off, if either."""
        return self.switched.get(name, None if self.only is None else name in self._only)

    @cached_property
    def _only(self) -> frozenset[str]:
        return frozenset(self.only or ())


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    form: Form
    kind: Kind
    facts: Facts
    report: ColumnReport
    sample: Chunk
    chosen_transform: Transform | None = None
    undrawn: str = ""  # Why it stays out of views, if it does.
    unranked: str = ""  # Why it stays out of rankings, if it does.

    @property
    def sampled(self) -> Floats:
        return self.sample[self.name]

    @cached_property
    def transform(self) -> Transform:
        """The user's, or else the one that fits its values."""
        if self.chosen_transform or self.kind != "number" or self.embedding or self.undrawn:
            return self.chosen_transform or "none"
        if self._counts_transcripts:
            return "asinh"
        if self.is_one_of_many and (self.facts.low < 0 or self.facts.high < _MOST_LOG_EXPRESSION):
            return "none"  # A gene that is already scaled or logged.
        return fitting_transform(self.sampled, self.facts.low)

    @cached_property
    def asinh_scale(self) -> float:
        return 1.0 if self._counts_transcripts else asinh_scale(self.sampled)

    @property
    def _counts_transcripts(self) -> bool:
        """A gene's raw counts, which are all drawn on one scale, much like the usual log(1 + x)."""
        return self.is_one_of_many and not self.embedding and self.facts.whole and self.facts.low >= 0

    @property
    def embedding(self) -> str:
        """The name of the embedding that it is a part of, if any."""
        return self.report.embedding

    @property
    def is_one_of_many(self) -> bool:
        """A gene, or a dimension of an embedding: a measurement, whatever its name and values suggest."""
        return bool(self.embedding) or self.report.role in GENES

    @property
    def is_discrete(self) -> bool:
        """A category, or a flag: a number with two values."""
        return self.kind == "category" or (len(self.facts.values or ()) == 2 and not self.is_one_of_many)

    @cached_property
    def levels(self) -> tuple[Level, ...] | None:
        """Its distinct values in natural order, unless there are too many."""
        if self.form != "string":
            return self.facts.values
        return None if self.report.levels is None else tuple(sorted(self.report.levels, key=_natural))

    def show(self, value: Level, spread: float | None = None) -> str:
        """A value in the file's own units. Levels are shown in full, since they must stay apart."""
        if isinstance(value, str):
            return value
        if self.form != "number" and np.isfinite(value):
            return display.moment(value) if self.form == "time" else display.clock(value)
        if self.kind == "category" or spread == 0:
            return display.exact(value).zfill(self.report.padded_width)
        return display.number(value, spread or self.facts.high - self.facts.low)


def make_variable(
    name: str, facts: Facts, report: ColumnReport, n_rows: int, sample: Chunk, choices: Choices
) -> Variable:
    form, observed = sample.columns[name].form, n_rows - facts.missing
    kind: Kind = "number" if form == "number" else "time"
    if form == "string":
        n_levels = len(report.levels or ())
        one_each = n_levels == observed > 3 or (n_levels > 30 and n_levels > observed / 2)
        kind = "text" if report.levels is None or one_each else "category"
    variable = Variable(name, form, kind, facts, report, sample, choices.transforms.get(name))
    if name in choices.kinds and choices.kinds[name] in possible_kinds(variable):
        variable = replace(variable, kind=choices.kinds[name])
    reason = _reason(variable, n_rows, choices.asked(name), choices.label)
    unranked = reason if reason in (LABEL, TURNED_OFF, EMPTY, COUNTER, ID) else ""
    if name == choices.label:
        unranked = ""  # It can still describe other partitions.
    if variable.kind == "text" and not unranked:
        unranked = "text, with too many different values"
    return replace(variable, undrawn=reason, unranked=unranked)


def possible_kinds(variable: Variable) -> tuple[Kind, ...]:
    """The kinds that it can take without reading the file again."""
    category: tuple[Kind, ...] = ("category",) if variable.report.levels is not None else ()
    if variable.form == "string":
        return (*category, "text")
    category = ("category",) if variable.facts.values is not None else ()
    return ("number", *category) if variable.form == "number" else ("time", "number", *category)


def _reason(variable: Variable, n_rows: int, asked: bool | None, label: str | None) -> str:
    facts = variable.facts
    if facts.missing == n_rows:
        return EMPTY
    if asked is False:
        return TURNED_OFF
    if variable.name == label and not (asked and variable.kind in ("number", "time")):
        return LABEL
    if variable.kind == "category" and _ANSWER_NAME.match(variable.name) and not asked:
        return ANSWER
    if variable.kind == "text":
        return "text"
    if variable.kind == "category":
        return CONSTANT if len(variable.levels or ()) < 2 else "" if asked else _set_aside(variable, n_rows)
    if not facts.low < facts.high:
        return CONSTANT
    if asked:
        return ""
    if variable.kind == "time":
        return TIME
    return _counter_or_id(variable, n_rows) or _set_aside(variable, n_rows)


def _set_aside(variable: Variable, n_rows: int) -> str:
    return SPARSE if variable.facts.missing > _MOSTLY_EMPTY * n_rows else _BY_ROLE.get(variable.report.role, "")


def _counter_or_id(variable: Variable, n_rows: int) -> str:
    """Being unique is not enough: it takes counting the rows from 0 or 1, or a name that says so."""
    facts = variable.facts
    if not facts.whole or variable.form != "number" or n_rows < 3 or variable.is_one_of_many:
        return ""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|#", variable.name) or [""]
    first, last = words[0].lower(), words[-1].lower()
    counts = facts.counting == n_rows - 1
    if counts and ((facts.low in (0, 1) and n_rows >= 20) or (variable.report.unnamed and n_rows >= 10)):
        return COUNTER
    if last in _COUNTER_WORDS and facts.counting >= 0.9 * (n_rows - 1):
        return COUNTER
    sampled = variable.sampled
    distinct = len(facts.values or np.unique(sampled))
    if last == "index" and len(words) > 1:
        return ""  # A price index or a body mass index is a measurement.
    if (last in _ID_WORDS or first == "id") and distinct > min(n_rows / 2, 50):
        return ID
    is_index = variable.report.is_row_names or (variable.report.unnamed and facts.counting >= n_rows / 2)
    return ID if is_index and distinct >= len(sampled) >= 10 else ""


def with_enough_drawn(variables: dict[str, Variable]) -> dict[str, Variable]:
    """Bring back times and the like where leaving them out would leave nothing to project."""
    for reason in _LAST_RESORTS:
        if sum(not variable.undrawn for variable in variables.values()) >= 2:
            break
        variables = {name: replace(v, undrawn="") if v.undrawn == reason else v for name, v in variables.items()}
    return variables


def missing_code(variable: Variable) -> float | None:
    """A value such as -999 that stands far outside the others, and so probably means "not measured"."""
    if variable.kind != "number" or variable.is_one_of_many:
        return None
    for code in (variable.facts.low, variable.facts.high):
        text = display.exact(code)
        if not re.fullmatch(r"-9+(\.9+)?|9{2,}(\.9+)?|-[1-9]0{2,}|-1|-(7{3,}|8{3,})|-?3276[78]", text):
            continue
        sampled = variable.sampled
        others = np.unique(sampled[np.isfinite(sampled) & (sampled != code)])
        if len(others) < 5:
            continue
        gap, span = min(abs(others[[0, -1]] - code)), others[-1] - others[0]
        lone_negative = code < 0 <= others[0] and gap > 5 * span / len(others) and (sampled == code).sum() > 1
        if gap > span or lone_negative or (gap > span / 5 and (sampled == code).mean() > 0.01 and code <= -99):
            return code
    return None


def _natural(level: str) -> list[tuple[str, int]]:
    """Puts "run 2" before "run 10"."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"([^0-9]*)([0-9]{0,18})", level)]
