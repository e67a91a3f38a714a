"""The ways to divide a table, each giving a named partitioning."""

from collections.abc import Sequence
from datetime import UTC, datetime, time
from itertools import pairwise

import numpy as np

from iec_tui.data.survey import MAX_PARTITIONS
from iec_tui.data.table import Table
from iec_tui.data.variables import Variable
from iec_tui.display import exact, roundest
from iec_tui.errors import IecError
from iec_tui.partitions.centres import Centres
from iec_tui.partitions.conditions import ROW, conditions_on
from iec_tui.partitions.cutting import placeholder
from iec_tui.partitions.gates import Gate, Gates
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.partitions.rules import Levels, Ranges

REST = "rest"


def by_column(table: Table, name: str) -> Partitioning:
    levels, variable = table.levels_of(name), table.variable(name)
    return Partitioning(name, Levels(name, levels), tuple(variable.show(level, spread=0) for level in levels))


def with_all_levels(partitioning: Partitioning, table: Table) -> Partitioning:
    """A partitioning by a column, grown to the levels that `table` has and it lacks. Any other is returned as is."""
    rule = partitioning.rule
    if not isinstance(rule, Levels) or rule.column not in table.categories:
        return partitioning
    whole, names = by_column(table, rule.column), dict(zip(rule.levels, partitioning.group_names))
    levels = zip(table.levels_of(rule.column), whole.group_names)
    return Partitioning(partitioning.title, whole.rule, tuple(names.get(level, name) for level, name in levels))


def by_conditions(table: Table, conditions: Sequence[str]) -> Partitioning:
    texts = tuple(condition.strip() for condition in conditions)
    if not 0 < len(texts) <= MAX_PARTITIONS:
        raise IecError(f"There are {len(texts):,} conditions", f"Give 1 to {MAX_PARTITIONS:,}")
    whole = {name for name, facts in table.facts.items() if facts.whole}
    zoned = {name for name, column in table.report.columns.items() if column.is_zoned}
    rule = conditions_on(texts, table.columns, whole, zoned)
    rule.groups(table.sample)  # So that a mistake shows now.
    return Partitioning("conditions", rule, texts if len(texts) > 1 else (texts[0], REST))


def by_quantiles(table: Table, name: str, count: int) -> Partitioning:
    """`count` ranges of about equal size, as far as the sample and ties allow."""
    values = table.sample[_ordered(table, name).name]
    values = np.sort(values[np.isfinite(values)])
    if not 2 <= count <= 100:
        raise IecError(f"{count} is no number of quantiles", "Give 2 to 100")
    cuts = values[np.arange(1, count) * len(values) // count] if len(values) else values
    above_least = values[values > values[:1]]
    if not len(above_least):
        raise IecError(f"'{name}' does not vary", "Choose another variable")
    firsts = np.searchsorted(values, np.maximum(cuts, above_least[0]))
    if table.variable(name).form != "number":
        return _by_ranges(table, name, values[firsts].tolist())
    slack, last = len(values) // 1000, len(values) - 1  # A round cut is worth a thousandth of the rows.
    gaps = [(float(values[max(first - 1 - slack, 0)]), float(values[min(first + slack, last)])) for first in firsts]
    return _by_ranges(table, name, [-roundest(-high, -low) for low, high in gaps])


def by_cuts(table: Table, name: str, cuts: Sequence[str]) -> Partitioning:
    """Ranges that start at typed `cuts` of a variable, or of `row`."""
    form = "number" if name == ROW and name not in table.columns else _ordered(table, name).form
    try:
        values = [float(cut) if form == "number" else _seconds(cut.strip(), form == "clock") for cut in cuts]
    except ValueError:
        example = {"number": "161", "time": "2024-01-31 or 2024-01-31 14:00", "clock": "14:00"}[form]
        raise IecError(f"'{', '.join(cuts)}' are not all values of {name}", f"Write them as {example}") from None
    if not 0 < len(values) < MAX_PARTITIONS or not np.isfinite(values).all():
        raise IecError("Ranges need finite cuts", "Give one or more, with commas between")
    return _by_ranges(table, name, values)


def by_centres(rule: Centres) -> Partitioning:
    names = tuple(placeholder(group + 1) for group in range(rule.n_groups))
    return Partitioning("clusters", rule, names, unnamed=names)


def with_gate(earlier: Partitioning | None, gate: Gate) -> Partitioning:
    """`earlier` with one more gate if it is made of gates, or else just the gate and its outside."""
    gates = earlier.rule.gates if earlier and isinstance(earlier.rule, Gates) else ()
    names = earlier.group_names if earlier and gates else ("outside",)
    name = next(name for name in _numbered("gate", 2 * len(names))[len(gates) :] if name not in names)
    return Partitioning("gates", Gates((*gates, gate)), (*names[:-1], name, names[-1]))


def _by_ranges(table: Table, name: str, values: Sequence[float]) -> Partitioning:
    cuts, variable = tuple(sorted(set(values))), table.variables.get(name)
    shown = [variable.show(cut) if variable else exact(cut) for cut in cuts]
    if variable and variable.form == "number" and [*map(float, shown)] != list(cuts):
        shown = [*map(exact, cuts)]
    between = [f"{name} in [{low}, {high})" for low, high in pairwise(shown)]
    names = (f"{name} < {shown[0]}", *between, f"{name} >= {shown[-1]}")
    return Partitioning(f"ranges of {name}", Ranges(name if variable else None, cuts), names)


def _ordered(table: Table, name: str) -> Variable:
    if table.variable(name).form == "string":
        raise IecError(f"'{name}' holds words, which have no ranges", "Use it as a label")
    return table.variable(name)


def _seconds(text: str, is_clock: bool) -> float:
    if is_clock:
        moment = datetime.combine(datetime(1970, 1, 1), time.fromisoformat(text))
    else:
        moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _numbered(word: str, count: int) -> tuple[str, ...]:
    return tuple(f"{word} {number}" for number in range(1, count + 1))
