"""Deciding what a column of cells holds, and converting it."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.arrays import Floats
from iec_tui.data.chunk import Form, key_of
from iec_tui.data.reading.numbers import PLAIN, Marks, NumberStyle, is_ambiguous, number_styles, widened
from iec_tui.data.reading.options import MAX_LEVELS, Kind, Reading
from iec_tui.data.reading.spellings import MISSING_STRINGS, MISSING_VALUES, looks_missing
from iec_tui.data.reading.times import TimeStyle, time_styles

EXAMPLES = 200  # Unreadable cells kept from each column, to report and to decide again with.
_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


@dataclass(frozen=True)
class Parser:
    form: Form
    style: NumberStyle | TimeStyle = PLAIN  # For cells that arrive as text.
    blanks: tuple[str, ...] = ("",)  # Strings that mean missing.
    codes: tuple[str, ...] = ()  # Those that the user declared to.
    doubt: str = ""  # What could be read another way.
    whole: bool = False  # Written as whole numbers, which may be codes such as 00501.
    rounded: bool = False  # Short decimals, held as float32.


@dataclass(frozen=True, eq=False)
class Parsed:
    values: Floats
    strings: pa.Array | None = None
    levels: Sequence[str] | None = ()  # None when there are too many.
    unreadable: int = 0
    examples: Sequence[str] = ()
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


def choose_parser(name: str, seen: Sequence[str], reading: Reading, wanted: Kind | None, marks: Marks) -> Parser:
    """The parser for a column of text, of which `seen` are some trimmed cells."""
    codes = reading.missing_in(name)
    cells = [cell for cell in seen if cell not in codes and not looks_missing(cell)]
    words = {cell for cell in seen if cell.isalpha() and cell not in MISSING_STRINGS}
    if not cells and not words and wanted in (None, "number"):
        return Parser("number", codes=codes)
    numbers = () if wanted in ("time", "text") else number_styles(cells, marks)
    times = () if wanted in ("number", "text") else time_styles(cells, reading.date_orders)
    array = pa.array(cells, pa.string())
    best: NumberStyle | TimeStyle = TimeStyle() if wanted == "time" else PLAIN
    values = np.full(len(cells), np.nan)
    for style in (style for styles in (numbers, times) for style in styles):
        tried = style.read(array).to_numpy(zero_copy_only=False)
        gained, altered = np.isnan(values).sum() - np.isnan(tried).sum(), (values < tried) | (values > tried)
        if gained > (
            0.05 * altered.sum() if isinstance(style, NumberStyle) else 0
        ):  # A slip must not outvote the rest.
            best, values = style, tried
        if not np.isnan(values).any():
            break
    readable = ~np.isnan(values)
    good, bad = [c for c, fits in zip(cells, readable) if fits], [c for c, fits in zip(cells, readable) if not fits]
    if wanted not in ("number", "time") and not (mostly_readable(len(good), len(bad), good, bad) and good):
        return string_parser(seen, codes)
    if isinstance(best, TimeStyle):
        either = best.order == "dmy" and not (reading.dates or reading.usual_dates) and _reads_month_first(good)
        doubt = "the dates could also be month first (--dates mdy)" if either else ""
        return Parser("clock" if best.is_clock else "time", best, codes=codes, doubt=doubt)
    padded = any(re.match(r"[0+]\d", cell) for cell in good)
    merges = len(set(good)) > len(np.unique(values[readable]))
    too_long = merges and all(cell.isdigit() and len(cell) > 15 for cell in good)
    if wanted != "number" and (too_long or (wanted == "category" and (padded or merges))):
        return string_parser(seen, codes)  # Codes, which a number would respell or merge.
    either = not marks.is_shown and (best != PLAIN or marks.order[0] == ",") and is_ambiguous(good)
    mark = "comma" if (best.decimal == ",") != best.grouped else "point"
    doubt = f"a {mark} could be read the other way (--decimal {'.' if best.decimal == ',' else ','})" if either else ""
    return Parser("number", best, codes=codes, doubt=doubt, whole=all(cell.lstrip("+-").isdigit() for cell in good))


def mostly_readable(n_good: int, n_bad: int, good: Sequence[str], bad: Sequence[str]) -> bool:
    """Values with a few slips, or measurements with a stock remark such as "<LOD", rather than codes or words."""
    if n_bad <= 0.02 * n_good:
        return True
    varied = len(set(good)) > min(10, len(good) / 2)
    return varied and (n_bad <= 0.1 * n_good or (n_bad <= n_good and len(set(bad)) <= min(3, len(set(good)) / 2)))


def string_parser(seen: Sequence[str], codes: tuple[str, ...]) -> Parser:
    others = {cell for cell in seen if cell not in MISSING_STRINGS}
    among_codes = len(others) > 1 and sum(bool(re.fullmatch("[A-Z]{2}", cell)) for cell in others) * 2 >= len(others)
    blanks = tuple(blank for blank in MISSING_STRINGS if blank != "NA" or not among_codes)  # Namibia, North America.
    return Parser("string", blanks=blanks, codes=codes)


def _reads_month_first(cells: Sequence[str]) -> bool:
    array = pa.array(cells, pa.string())
    return any(style.order == "mdy" and not style.read(array).null_count for style in time_styles(cells, ["mdy"]))


def parse(cells: pa.Array, parser: Parser) -> Parsed:
    if pa.types.is_dictionary(cells.type) and form_of(cells.type) != "string":
        cells = cells.dictionary_decode()
    if parser.form == "string":
        return _strings(as_text(cells), parser)
    if form_of(cells.type) == "string":
        cells = as_text(cells)
        parsed = replace(_values(cells, parser), padded_width=_padded_width(cells) if parser.whole else 0)
    elif parser.rounded and pa.types.is_float32(cells.type):
        parsed = Parsed(widened(cells.to_numpy(zero_copy_only=False))[0])
    else:
        parsed = Parsed(_seconds_or_numbers(cells))
    if parser.codes and parser.form == "number":
        codes = PLAIN.read(pa.array([code.replace(",", ".") for code in parser.codes])).drop_null().to_numpy()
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


def _seconds_or_numbers(cells: pa.Array) -> Floats:
    if pa.types.is_date(cells.type):
        cells = cells.cast(pa.timestamp("ms"))
    if unit := getattr(cells.type, "unit", None):
        ticks = cells.view(pa.int64() if cells.type.bit_width == 64 else pa.int32())
        return _seconds_or_numbers(ticks) / _PER_SECOND[unit]
    if pa.types.is_decimal(cells.type):
        cells = cells.cast(pa.string())  # Arrow's direct cast is not correctly rounded.
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _values(cells: pa.Array, parser: Parser) -> Parsed:
    if parser.style == PLAIN:
        with suppress(pa.ArrowInvalid):  # A failed cast is slow, so a few cells go first.
            cells[:200].cast(pa.float64())
            return Parsed(_seconds_or_numbers(cells.cast(pa.float64())))
    cells = pc.utf8_trim_whitespace(cells)
    blanks = pa.array([*MISSING_VALUES, *(code.lower() for code in parser.codes)])
    cells = pc.if_else(pc.is_in(pc.ascii_lower(cells), blanks), None, cells)
    values = parser.style.read(cells)
    unreadable = cells.filter(values.is_null()).drop_null()
    examples = unreadable[:EXAMPLES].to_pylist()
    return Parsed(_seconds_or_numbers(values), unreadable=len(unreadable), examples=examples)


def _padded_width(cells: pa.Array) -> int:
    """The width that leading zeros fill to. It is 1 for mere plus signs, and 0 if a number would lose nothing."""
    suspects = pc.utf8_trim_whitespace(cells.filter(pc.less(cells, "1")).unique())  # Quick to find, and few.
    zero_led = suspects.filter(pc.match_substring_regex(suspects, r"^0\d+$"))
    return pc.max(pc.binary_length(zero_led)).as_py() or int(pc.starts_with(suspects, "+").true_count > 0)


def _strings(cells: pa.Array, parser: Parser) -> Parsed:
    cells = pc.utf8_trim_whitespace(cells)
    cells = pc.if_else(pc.is_in(cells, pa.array([*parser.blanks, *parser.codes])), None, cells)
    encoded = cells.dictionary_encode()
    if len(encoded.dictionary) > MAX_LEVELS:
        return Parsed(np.where(cells.is_valid().to_numpy(zero_copy_only=False), 0.0, np.nan), cells, None)
    levels = [
        unicodedata.normalize("NFC", level).replace("\xa0", " ").rstrip("\0")
        for level in encoded.dictionary.to_pylist()
    ]
    keys = np.array([*map(key_of, levels), np.nan])
    places = encoded.indices.fill_null(len(levels)).to_numpy()
    return Parsed(keys[places], pa.array(levels, pa.string()).take(encoded.indices), levels)
