"""How one column's cells become values."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.arrays import Floats
from iec_tui.data.chunk import Form
from iec_tui.data.columns import PER_SECOND, numbers_of
from iec_tui.data.reading.clocks import ClockStyle, DurationStyle
from iec_tui.data.reading.numbers import PLAIN, NumberStyle
from iec_tui.data.reading.numeric_times import EpochStyle, NumericStyle
from iec_tui.data.reading.options import MAX_LEVELS
from iec_tui.data.reading.spellings import MISSING_DATES, MISSING_VALUES
from iec_tui.data.reading.times import TimeStyle

EXAMPLES = 200  # Cells kept from each column, to report and to decide again with.

Style = NumberStyle | DurationStyle | TimeStyle | ClockStyle | NumericStyle


@dataclass(frozen=True)
class Parser:
    form: Form
    style: Style = PLAIN  # For cells that arrive as text, and numbers that stand for times.
    blanks: tuple[str, ...] = ("",)  # Strings that mean missing.
    codes: tuple[str, ...] = ()  # Those that the user declared to.
    truths: tuple[str, ...] = ()  # The levels that false and true are to be, however a format spells them.
    doubt: str = ""  # What could be read another way.
    whole: bool = False  # Written as whole numbers, which may be codes such as 00501.
    rounded: bool = False  # Short decimals, held as float32.
    is_duration: bool = False  # Typed as one. We hold seconds, and the file has its own unit.
    zones: frozenset[str] = frozenset()  # Those seen after its times.


@dataclass(frozen=True, eq=False)
class Parsed:
    values: Floats  # Empty for strings.
    strings: pa.Array | None = None
    ticks: pa.Array | None = None  # The values as timestamps, where they are finer than a float.
    unreadable: int = 0
    examples: Sequence[str] = ()  # Of the unreadable cells.
    gap_cells: Sequence[str] = ()  # The ways in which it writes a gap, other than by nothing.
    doubtful: Sequence[str] = ()  # Some cells that could be read another way.
    respelt: Sequence[tuple[str, str]] = ()  # Cells that differ from their level, each with that level.
    padded_width: int = 0


def form_of(kind: pa.DataType) -> Form:
    if pa.types.is_dictionary(kind):
        return form_of(kind.value_type)
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return "time"
    if pa.types.is_time(kind):
        return "clock"
    numeric = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_duration, pa.types.is_null)
    return "number" if any(test(kind) for test in numeric) else "string"


def parse(cells: pa.Array, parser: Parser) -> Parsed:
    if pa.types.is_dictionary(cells.type) and form_of(cells.type) != "string":
        cells = cells.dictionary_decode()
    if parser.form == "string":
        return _strings(as_text(cells), parser)
    if form_of(cells.type) == "string":
        cells = as_text(cells)
        parsed = replace(_from_text(cells, parser), padded_width=_padded_width(cells) if parser.whole else 0)
    elif form_of(cells.type) == "number" and isinstance(parser.style, NumericStyle):
        gaps = [0, np.nan, *_code_values(parser)]
        is_gap = pc.is_in(cells.cast(pa.float64(), safe=False), pa.array(gaps))
        parsed = _read(pc.if_else(is_gap, None, cells), parser)
    elif parser.rounded and pa.types.is_float32(cells.type):
        parsed = Parsed(numbers_of(cells, rounded=True).floats())
    else:
        parsed = Parsed(_seconds_or_numbers(cells))
    if parser.codes and parser.form == "number":
        codes = _code_values(parser)
        narrow = [*codes, *codes.astype(np.float32)] if pa.types.is_float32(cells.type) else codes
        return replace(parsed, values=np.where(np.isin(parsed.values, narrow), np.nan, parsed.values))
    return parsed


def as_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_duration(cells.type):
        return as_text(pa.array(_seconds_or_numbers(cells), from_pandas=True))
    if pa.types.is_dictionary(cells.type):
        return as_text(cells.dictionary).take(cells.indices)
    try:
        return cells.cast(pa.string())
    except pa.ArrowException:  # Lists, structures and bytes.
        return pa.array([None if cell is None else str(cell) for cell in cells.to_pylist()], pa.string())


def _code_values(parser: Parser) -> Floats:
    return PLAIN.read(pa.array([code.replace(",", ".") for code in parser.codes], pa.string())).drop_null().to_numpy()


def _seconds_or_numbers(cells: pa.Array) -> Floats:
    if pa.types.is_date(cells.type):
        cells = cells.cast(pa.timestamp("ms"))
    if unit := getattr(cells.type, "unit", None):
        ticks = cells.view(pa.int64() if cells.type.bit_width == 64 else pa.int32())
        return _seconds_or_numbers(ticks) / PER_SECOND[unit]
    if pa.types.is_decimal(cells.type):
        cells = cells.cast(pa.string())  # Arrow's direct cast is not correctly rounded.
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _from_text(cells: pa.Array, parser: Parser) -> Parsed:
    if parser.style == PLAIN:
        with suppress(pa.ArrowInvalid):  # A failed cast is slow, so a few cells go first.
            cells[:200].cast(pa.float64())
            values = _seconds_or_numbers(cells.cast(pa.float64()))
            is_nan = np.isnan(values)
            return Parsed(values, gap_cells=_distinct(cells.filter(is_nan)) if is_nan.any() else ())
    trimmed = pc.utf8_trim_whitespace(cells)
    blanks = [*MISSING_VALUES, *(MISSING_DATES if parser.form == "time" else ()), *map(str.lower, parser.codes)]
    is_gap = pc.is_in(pc.ascii_lower(trimmed), pa.array(blanks))
    parsed = _read(pc.if_else(is_gap, None, trimmed), parser)
    padded = cells.filter(pc.ends_with(cells, " "))[:1].to_pylist()  # One shows that an engine will see text.
    respelt = [(cell, cell.strip()) for cell in padded]
    return replace(parsed, gap_cells=[*_distinct(cells.filter(is_gap)), *parsed.examples], respelt=respelt)


def _read(cells: pa.Array, parser: Parser) -> Parsed:
    style = parser.style
    values = style.read(cells)
    unreadable = cells.filter(values.is_null()).drop_null()
    return Parsed(
        _seconds_or_numbers(values),
        ticks=style.nanoseconds(cells, values) if isinstance(style, TimeStyle | EpochStyle) else None,
        unreadable=len(unreadable),
        examples=as_text(unreadable[:EXAMPLES]).to_pylist(),
        doubtful=_distinct(cells) if parser.doubt and parser.form == "time" else (),
    )


def _distinct(cells: pa.Array) -> list[str]:
    return [*filter(None, cells.unique()[:EXAMPLES].to_pylist())]


def _padded_width(cells: pa.Array) -> int:
    """The width that leading zeros fill to. It is 1 for mere plus signs, and 0 if a number would lose nothing."""
    suspects = pc.utf8_trim_whitespace(cells.filter(pc.less(cells, "1")).unique())  # Quick to find, and few.
    zero_led = suspects.filter(pc.match_substring_regex(suspects, r"^0\d+$"))
    return pc.max(pc.binary_length(zero_led)).as_py() or int(pc.starts_with(suspects, "+").true_count > 0)


def _strings(cells: pa.Array, parser: Parser) -> Parsed:
    """Trimmed and composed, with null for a gap. Callers pass each distinct cell once."""
    levels = pc.utf8_rtrim(pc.utf8_trim_whitespace(cells), "\0")
    if (is_foreign := pc.invert(pc.string_is_ascii(levels)).fill_null(False)).true_count:
        composed = [unicodedata.normalize("NFC", cell) for cell in levels.filter(is_foreign).to_pylist()]
        levels = pc.replace_with_mask(levels, is_foreign, pc.replace_substring(pa.array(composed), "\xa0", " "))
    is_gap = pc.is_in(levels, pa.array([*parser.blanks, *parser.codes]))
    levels = pc.if_else(is_gap, None, levels)
    if parser.truths:
        spellings = pc.index_in(pc.ascii_lower(levels), pa.array(["false", "true", "0", "1"]))
        levels = pc.coalesce(pa.array(parser.truths * 2).take(spellings), levels)
    differs = pc.not_equal(cells, levels)
    respelt = zip(*(side.filter(differs)[:MAX_LEVELS].to_pylist() for side in (cells, levels)))
    return Parsed(np.empty(0), levels, gap_cells=cells.filter(is_gap)[:EXAMPLES].to_pylist(), respelt=[*respelt])
