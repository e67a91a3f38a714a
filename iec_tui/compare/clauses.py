"""The clauses of a rule, in SQL that selects the same rows from the user's own file as from our reading of it.

Names are always quoted, since PostgreSQL folds the case of a bare one and each engine reserves other words.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from iec_tui.data import sql
from iec_tui.data.chunk import Level
from iec_tui.data.reading.numbers import PLAIN
from iec_tui.data.variables import Variable
from iec_tui.display import exact, moment

_DAY = 86_400
_SHORTEST_SPAN = 0.001  # Seconds. A literal ends at microseconds, so it cannot divide times that are all so close.


@dataclass(frozen=True, eq=False)
class Clauses:
    """Writes tests of one column."""

    variable: Variable
    codes: tuple[str, ...]  # That the user declared to mean missing.

    @property
    def is_possible(self) -> bool:
        """Whether SQL can get our values from the file's cells."""
        report = self.variable.report
        styles = set(report.styles)
        # With a decimal comma, an engine takes "1.234" for a fraction before any clause sees it.
        is_doubtful = len(styles) > 1 or any(style.grouped and style.decimal == "," for style in styles)
        facts = self.variable.facts
        is_too_fine = self.variable.form == "time" and 0 < facts.high - facts.low < _SHORTEST_SPAN
        return report.is_literal and not (is_doubtful or is_too_fine or (self._has_nan and facts.infinite))

    def beyond(self, cut: float, is_above: bool) -> str:
        tests = [f"{self._value} {'>' if is_above else '<='} {self._literal(cut)}"]
        if codes := [exact(code) for code in self._number_codes if (code > cut) == is_above]:
            tests.append(f"{self._value} {_among(codes, negated=True)}")
        return " AND ".join([*tests, *self._not_nan])

    def one_of(self, levels: Sequence[Level]) -> str:
        respelt = [cell for cell, level in self.variable.report.respelt if level in levels]
        ordered = sorted(levels, key=(self.variable.levels or ()).index)
        literals = [*map(self._literal, [*ordered, *respelt])]
        return " AND ".join([f"{self._value} {_among(literals)}", *self._not_nan])

    def is_missing(self) -> str:
        if self.variable.form == "string":
            others = [*map(sql.literal, self._gap_cells)]
        else:
            others = [*map(exact, self._number_codes)]
        tests = [f"{self._value} IS NULL"]
        tests += [f"{self._value} {_among(others)}"] if others else []
        tests += [f"NOT isfinite({self._value})"] if self._has_nan else []
        return f"({' OR '.join(tests)})" if len(tests) > 1 else tests[0]

    @property
    def _value(self) -> str:
        """The column, with a cast if an engine would take it for text."""
        variable, report = self.variable, self.variable.report
        name = ".".join(map(sql.identifier, report.path or [variable.name]))
        if variable.form == "string":
            return name
        if (style := next(iter(report.styles), PLAIN)) != PLAIN:
            digits = f"CAST({name} AS VARCHAR)"
            digits = f"replace({digits}, ',', '.')" if style.decimal == "," else digits
            if style.unit or style.grouped:
                marks = "|".join(filter(None, [re.escape(style.unit), "[, '’]"]))
                digits = f"regexp_replace({digits}, {sql.literal(marks)}, '', 'g')"
            return f"TRY_CAST({digits} AS DOUBLE)"
        has_words = any(cell.lower() != "nan" for cell in self._gap_cells)
        if report.padded_width or report.respelt or has_words or (variable.facts.infinite and not report.is_typed):
            kind = {"number": "DOUBLE", "clock": "TIME", "time": "TIMESTAMPTZ" if self._is_zoned else "TIMESTAMP"}
            return f"TRY_CAST({name} AS {kind[variable.form]})"
        return name

    @property
    def _gap_cells(self) -> tuple[str, ...]:
        return self.variable.report.gap_cells

    @property
    def _is_zoned(self) -> bool:
        return self.variable.report.is_zoned

    @property
    def _has_nan(self) -> bool:
        """Or among times 'infinity', which is likewise a gap to us and a value to an engine."""
        word = {"number": "nan", "time": "infinity"}.get(self.variable.form)
        return any(cell.lower().lstrip("+-") == word for cell in self._gap_cells)

    @property
    def _not_nan(self) -> list[str]:
        """DuckDB puts NaN above every number. In Parquet it also trusts statistics that skip NaN, by which it passes
        whole row groups and takes `isnan` for false. `isfinite` is right in both.
        """
        return [f"isfinite({self._value})"] if self._has_nan else []

    @property
    def _number_codes(self) -> list[float]:
        numbers = []
        for code in self.codes if self.variable.form == "number" and self.variable.facts.missing else ():
            with suppress(ValueError):
                numbers.append(float(code.replace(",", ".")))
        return numbers

    def _literal(self, value: Level) -> str:
        if isinstance(value, str):
            return sql.literal(value)
        if self.variable.form == "number":
            return exact(value)
        if self._is_zoned:  # Or the engine would read it in its own zone.
            return sql.literal(moment(value) + ("+00" if value % _DAY else " 00:00:00+00"))
        return sql.literal(self.variable.show(value))


def _among(literals: Sequence[str], negated: bool = False) -> str:
    if len(literals) == 1:
        return f"{'<>' if negated else '='} {literals[0]}"
    return f"{'NOT IN' if negated else 'IN'} ({', '.join(literals)})"
