"""Deciding what a column of text holds, from its name and some of its cells."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress

import numpy as np
import pyarrow as pa

from iec_tui.arrays import Floats
from iec_tui.data.reading.clocks import ClockStyle, are_durations, clock_styles, duration_styles
from iec_tui.data.reading.numbers import PLAIN, Marks, NumberStyle, are_choices, is_ambiguous, number_styles
from iec_tui.data.reading.numeric_times import numeric_time_styles
from iec_tui.data.reading.options import Kind, Reading
from iec_tui.data.reading.parsers import Parser, Style
from iec_tui.data.reading.spellings import (
    DURATION_WORDS,
    MISSING_DATES,
    MISSING_STRINGS,
    are_truths,
    are_versions,
    looks_missing,
    names_a_time,
    words_of,
)
from iec_tui.data.reading.times import TimeStyle, are_months, time_styles
from iec_tui.data.reading.zones import zones_in

_SLIPS = 0.02  # The share of cells that may be unreadable in any column of values.
_REMARKS = 0.1  # And among values too varied to be codes.
_OUTVOTES = 0.05  # A style of number that changes cells must gain this many for each, so that a slip cannot.
_FLOAT_DIGITS = 15
_MOST_ANSWERS = 20  # To one question. Among more values than that, a rare "1,6" is a slip.

_REGIONS = re.compile(r"(?i)EMEA|APAC|APJC?|LATAM|ANZ|MENA|EUR?|Europe|Asia")
_AMERICA = re.compile(r"(?i)(the |north |n\.? ?)?americas?|AMER|AMS|NAM|NOAM|NORAM")
_ANSWERS = frozenset({"YES", "NO", "TRUE", "FALSE", "MALE", "FEMALE", "LOW", "HIGH", "PASS", "FAIL", "OK", "ON", "OFF"})
_PLACE_WORDS = frozenset({"region", "country", "continent", "geo", "market", "territory"})


@dataclass(frozen=True)
class Habits:
    """How the rest of the file is written."""

    marks: Marks
    na_is_gap: bool  # NA stands among numbers, as R writes.


@dataclass(frozen=True, eq=False)
class _Trial:
    style: Style
    values: Floats  # Of the good cells.
    good: list[str]
    bad: list[str]

    @property
    def holds(self) -> bool:
        return bool(self.good) and mostly_readable(len(self.good), len(self.bad), self.good, self.bad)


def choose_parser(name: str, seen: Sequence[str], reading: Reading, habits: Habits) -> Parser:
    """The parser for a column of text, of which `seen` are some trimmed cells."""
    codes, wanted = reading.missing_in(name), dict(reading.kinds).get(name)
    cells = [cell for cell in seen if cell not in codes and not looks_missing(cell)]
    has_words = any(cell.isalpha() and cell not in MISSING_STRINGS for cell in seen)
    if not cells and not has_words and wanted in (None, "number"):
        return Parser("number", codes=codes)
    parser = None
    if wanted not in ("number", "text"):
        parser = time_parser(name, cells, reading)
    if not parser and wanted != "text":
        parser = _number_parser(name, cells, wanted, habits.marks)
    return replace(parser, codes=codes) if parser else string_parser(name, seen, reading, habits.na_is_gap)


def time_parser(name: str, cells: Sequence[str], reading: Reading) -> Parser | None:
    """For dates, times of day, and the durations that look like them."""
    wanted = dict(reading.kinds).get(name)
    cells = [cell for cell in cells if cell.lower() not in MISSING_DATES]
    if wanted != "time" and are_versions(name, cells):
        return None
    dates, clocks = time_styles(cells, reading.date_orders), clock_styles(cells)
    durations = [*duration_styles(name, cells)] if wanted != "time" else []
    words = words_of(name)
    first = (durations, clocks) if words & DURATION_WORDS else (clocks,) if "time" in words else ()
    numbers = numeric_time_styles(name) if wanted == "time" or (names_a_time(name) and not wanted) else ()
    fit = _best_fit(chain(*first, dates, clocks, durations, numbers), cells, TimeStyle())
    style, doubt = fit.style, ""
    if wanted != "time" and not (fit.holds and not any(map(_is_number, fit.bad))):
        return None
    if style == ClockStyle() and are_durations(fit.values) and not (other := _best_fit(durations, fit.good, style)).bad:
        style = other.style
    if isinstance(style, TimeStyle) and style.order == "dmy" and not (reading.dates or reading.usual_dates):
        other = _best_fit(time_styles(fit.good, ["mdy"]), fit.good, TimeStyle())
        if not other.bad and are_months(fit.good):
            style, doubt = other.style, "the dates could also be day first (--dates dmy)"
        elif not other.bad:
            doubt = "the dates could also be month first (--dates mdy)"
    return Parser(style.form, style, doubt=doubt, zones=frozenset(zones_in(fit.good)))


def _is_number(cell: str) -> bool:
    """One such among times means that the rest only look like them, unless it is a code such as -1 or 99999999."""
    return re.fullmatch(r"\d*\.?\d+", cell) is not None and len(set(cell)) > 1


def _number_parser(name: str, cells: Sequence[str], wanted: Kind | None, marks: Marks) -> Parser | None:
    if wanted != "number" and are_choices(cells, marks):
        if sum("," in cell for cell in cells) > _SLIPS * len(cells) or len(set(cells)) <= _MOST_ANSWERS:
            return None
        marks = replace(marks, order=".")
    fit = _best_fit(chain(number_styles(cells, marks), duration_styles(name, cells) if wanted else ()), cells, PLAIN)
    style, good = fit.style, fit.good
    if wanted != "number":
        padded = any(re.match(r"[0+]\d", cell) for cell in good)
        merges = len(set(good)) > len(np.unique(fit.values))
        too_long = merges and all(cell.isdigit() and len(cell) > _FLOAT_DIGITS for cell in good)
        is_code = wanted == "category" or "version" in words_of(name)
        if not fit.holds or too_long or (is_code and (padded or merges)):
            return None  # Words, or codes that a number would respell or merge.
    doubt = ""
    is_open = not marks.is_shown and (style != PLAIN or marks.order[0] == ",")
    if isinstance(style, NumberStyle) and is_open and is_ambiguous(good):
        mark = "comma" if (style.decimal == ",") != style.grouped else "point"
        doubt = f"a {mark} could be read the other way (--decimal {'.' if style.decimal == ',' else ','})"
    return Parser("number", style, doubt=doubt, whole=all(cell.lstrip("+-").isdigit() for cell in good))


def _best_fit(styles: Iterable[Style], cells: Sequence[str], best: Style) -> _Trial:
    """The first of the styles that read the most cells, or `best` if none reads any."""
    array, values = pa.array(cells, pa.string()), np.full(len(cells), np.nan)
    for style in styles if cells else ():
        tried = style.read(array).to_numpy(zero_copy_only=False)
        gained, altered = np.isnan(values).sum() - np.isnan(tried).sum(), (values < tried) | (values > tried)
        if gained > (_OUTVOTES * altered.sum() if isinstance(style, NumberStyle) else 0):
            best, values = style, tried
        if not np.isnan(values).any():
            break
    is_bad = np.isnan(values)
    return _Trial(best, values[~is_bad], [*compress(cells, ~is_bad)], [*compress(cells, is_bad)])


def mostly_readable(n_good: int, n_bad: int, good: Sequence[str], bad: Sequence[str]) -> bool:
    """Values with a few slips, or measurements with a stock remark such as "<LOD", rather than codes or words."""
    if n_bad <= _SLIPS * n_good:
        return True
    varied = len(set(good)) > min(10, len(good) / 2)
    is_stock = n_bad <= n_good and len(set(bad)) <= min(3, len(set(good)) / 2)
    return varied and (n_bad <= _REMARKS * n_good or is_stock)


def string_parser(name: str, seen: Collection[str], reading: Reading, na_is_gap: bool) -> Parser:
    usual = dict(reading.usual_levels).get(name)
    is_level = _na_is_a_level(name, set(seen) - set(MISSING_STRINGS), na_is_gap) if usual is None else "NA" in usual
    blanks = tuple(blank for blank in MISSING_STRINGS if blank != "NA" or not is_level)
    return Parser("string", blanks=blanks, codes=reading.missing_in(name), truths=truths_of(name, reading))


def truths_of(name: str, reading: Reading) -> tuple[str, ...]:
    usual = dict(reading.usual_levels).get(name, ())
    return usual if are_truths(usual) else ()


def _na_is_a_level(name: str, others: set[str], na_is_gap: bool) -> bool:
    """NA is also North America, Namibia and sodium, when it stands among abbreviations like itself."""
    if not others:
        return bool(words_of(name) & _PLACE_WORDS) and not na_is_gap
    if any(map(_AMERICA.fullmatch, others)) or others & (_ANSWERS - {"NO", "ON", "OK"}) or others <= _ANSWERS:
        return False
    longest = 2 if na_is_gap else 5
    n_alike = sum(re.fullmatch(f"[A-Z]{{2,{longest}}}", cell) is not None for cell in others)
    return 2 * n_alike >= len(others) or any(map(_REGIONS.fullmatch, others))
