"""The input's cells, read again for an export: as they came, but with numbers written plainly."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.compute.threads import Threads
from iec_tui.compute.watch import checkpoint
from iec_tui.data.reading.batch import Batch, first_batch
from iec_tui.data.reading.formats.parts import widest
from iec_tui.data.reading.ingest import file_column_beside, file_levels
from iec_tui.data.reading.inputs import open_sources
from iec_tui.data.reading.numbers import PLAIN, NumberStyle
from iec_tui.data.reading.spellings import MISSING_STRINGS
from iec_tui.data.table import Table
from iec_tui.data.variables import Variable
from iec_tui.results.cells import text_of

Result = TypeVar("Result")
Cells = dict[str, pa.Array]

_EXACT = 2**53  # A float64 holds every whole number below this.
_DECIMAL = r"^[-+]?(\d+\.?\d*|\.\d+)$"
_GAPS = sorted({"nat", "-nan", "n.a.", "(null)", *(gap.lower() for gap in MISSING_STRINGS)})


class Lossy(Exception):
    """Some cell would not survive the type that was chosen for its column."""


class Originals:
    def __init__(self, table: Table) -> None:
        self._table, parts = table, table.origin.parts
        read = open_sources(parts, table.origin.reading)
        self._sources = [source.stored() for source in read]
        # Trailing delimiters leave columns that are no variables. Nested columns are neither.
        stored = dict.fromkeys(name for source in self._sources for name in source.names)
        self.names = [name for name in stored if name in table.variables or name not in table.columns]
        self._constants: list[dict[str, str]] = [{} for _ in parts]
        if len(parts) > 1:
            file_column = file_column_beside(name for source in read for name in source.names)
            self.names.append(file_column)
            self._constants = [{file_column: level} for level in file_levels(parts)]

    def map(self, function: Callable[[Cells], Result]) -> Iterator[Result]:
        """`function` of each batch of rows, in order."""
        works = ((place, work) for place, source in enumerate(self._sources) for work in source.batches())
        # A typed batch may be a whole row group, and one thread decodes those faster than they can be written.
        threads = Threads(1) if all(source.typed for source in self._sources) else self._table.origin.threads
        return threads.map(lambda part: function(self._cells(*part)), works)

    def likely_types(self) -> dict[str, pa.DataType]:
        """One type for each column. A typed one keeps its own, and text becomes numbers if it was read as such."""
        firsts = [first_batch(source) for source in self._sources if source.typed]
        schemas = list(dict.fromkeys(first.cells.schema for first in firsts if first))
        untyped = [source for source in self._sources if not source.typed]
        schemas += [pa.schema(source.types) for source in untyped if source.types]
        as_text = {name for source in untyped for name in source.names if name not in source.types}
        types = {}
        for name in self.names:
            kinds = [schema.field(name).type for schema in schemas if schema.get_field_index(name) >= 0]
            if name in as_text or not kinds:
                kinds.append(_type_for_text(self._table.variables.get(name)))
            types[name] = widest(list(dict.fromkeys(kinds)))
        return types

    def lossless_types(self, types: Mapping[str, pa.DataType]) -> dict[str, pa.DataType]:
        """`types`, with text in place of each that some cell would not survive. It takes a pass over the rows."""
        checked, done = dict(types), 0
        for count, lossy in self.map(partial(_losses, types)):
            checked |= dict.fromkeys(lossy, pa.string())
            checkpoint("Checking", (done := done + count) / self._table.n_rows)
        return checked

    def _cells(self, place: int, work: Callable[[], Batch]) -> Cells:
        batch = work().cells
        given = dict(zip(batch.schema.names, batch.columns))
        if not self._sources[place].typed:
            texts = [name for name, column in given.items() if column.type == pa.string()]
            given |= {name: _plainly(given[name], self._style(name, place)) for name in texts}
        given |= {name: pa.repeat(level, len(batch)) for name, level in self._constants[place].items()}
        return {name: given[name] if name in given else pa.nulls(len(batch)) for name in self.names}

    def _style(self, name: str, place: int) -> NumberStyle:
        variable = self._table.variables.get(name)
        return variable.report.styles[place] if variable and variable.form == "number" else PLAIN


def converted(cells: pa.Array, kind: pa.DataType) -> pa.Array:
    """`cells` as another type, if that changes no value."""
    if cells.type == kind:
        return cells
    if kind == pa.string():
        return text_of(cells)
    try:
        is_numeric = pa.types.is_integer(kind) or pa.types.is_floating(kind)
        return _numbers(cells, kind) if cells.type == pa.string() and is_numeric else cells.cast(kind)
    except pa.ArrowException as error:
        raise Lossy from error


def _losses(types: Mapping[str, pa.DataType], cells: Cells) -> tuple[int, list[str]]:
    lossy = []
    for name, column in cells.items():
        try:
            converted(column, types[name])
        except Lossy:
            lossy.append(name)
    return len(column), lossy


def _type_for_text(variable: Variable | None) -> pa.DataType:
    if variable is None or variable.form != "number":
        return pa.string()
    facts, report = variable.facts, variable.report
    if report.unreadable or report.padded_width or any(style.unit for style in report.styles):
        return pa.string()
    fits = facts.whole and not facts.infinite and max(abs(facts.low), abs(facts.high)) <= 2**63
    return pa.int64() if fits else pa.float64()


def _numbers(text: pa.Array, kind: pa.DataType) -> pa.Array:
    """Plainly written cells as numbers. A mark for a gap becomes null, but a word or a last digit is never dropped."""
    text = pc.utf8_trim_whitespace(text)
    values = PLAIN.read(text)
    if values.null_count > text.null_count:
        others = pc.utf8_lower(text.filter(values.is_null()).drop_null().unique())
        if pc.and_not(pc.match_substring_regex(others, r"[\pL\pN]"), pc.is_in(others, pa.array(_GAPS))).true_count:
            raise Lossy
    values = pc.if_else(pc.is_nan(values), None, values)
    is_long = pc.greater_equal(pc.abs(values), float(_EXACT)).fill_null(False)
    if not is_long.true_count:
        return values.cast(kind)
    if pa.types.is_integer(kind):
        exact = pc.if_else(is_long, pc.utf8_ltrim(text, "+"), None).cast(kind)
        return pc.coalesce(exact, pc.if_else(is_long, None, values).cast(kind))
    if pc.match_substring_regex(text.filter(is_long), r"^[-+]?\d+$").true_count:
        raise Lossy
    return values.cast(kind)


def _plainly(cells: pa.Array, style: NumberStyle) -> pa.Array:
    """Cells of text with their numbers respelled digit for digit. Units and all that is no number are kept."""
    cells = pc.if_else(pc.equal(cells, ""), None, cells)
    if style.decimal == "." and (style.unit or not style.grouped):
        return cells
    trimmed = pc.utf8_trim_whitespace(cells)
    values = style.read(trimmed)
    if style.unit:
        plain = pc.replace_substring(pc.replace_substring(cells, ".", ""), ",", ".")
    else:
        plain = pc.replace_substring_regex(trimmed, rf"[^\w{style.decimal}+\-−()]", "") if style.grouped else trimmed
        plain = pc.replace_substring(plain, style.decimal, ".")
        is_decimal = pc.match_substring_regex(plain, _DECIMAL)
        plain = pc.replace_substring_regex(plain, r"(\.\d*[1-9])0+$|\.0*$", r"\1")
        plain = pc.if_else(is_decimal, plain, values.cast(pa.string()))  # The others are such as (5) or 1,5E3.
    return pc.if_else(values.is_null(), cells, plain)
