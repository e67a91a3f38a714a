"""The plots that show periods and odd rows best. Neither needs a search."""

from collections import Counter

import numpy as np

from iec_tui.compare.paging import first_rows
from iec_tui.data.table import Table
from iec_tui.exploration.requested_views import plane_of_columns
from iec_tui.partitions.expressions import ROW
from iec_tui.partitions.oddness import Oddness
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.partitions.periods import Periods
from iec_tui.plot.scatter import Colouring, Scatter
from iec_tui.projection import Window

_WORST = 200  # Odd rows that decide the plot.
_ROWS, _PARTNERS = 2000, 500  # In which to look for the variable to plot another against.
_MARGIN = 0.03


def colouring_of(partitioning: Partitioning) -> Colouring:
    """Odd rows stand out against grey."""
    return Colouring(partitioning, partitioning.group_names[0] if isinstance(partitioning.rule, Oddness) else None)


def telling_plot(table: Table, partitioning: Partitioning) -> Scatter | None:
    """None for any other groups, and where no number tells anything."""
    if isinstance(rule := partitioning.rule, Periods):
        return _against_time(table, partitioning, rule)
    return _of_odd_rows(table, partitioning, rule) if isinstance(rule, Oddness) else None


def _against_time(table: Table, partitioning: Partitioning, rule: Periods) -> Scatter | None:
    """The first number to have moved at the weightiest cut, or if none did, the first that is drawn."""
    moved = [table.variables[name] for split in rule.tree for name in rule.moved[split.leaf] if name in table.variables]
    time = rule.column or ROW
    numbers = [v for v in (*moved, *table.drawn) if v.kind == "number" and v.name != time and not v.embedding]
    best = min(numbers, key=lambda variable: variable.is_discrete, default=None)  # A flag plots as two lines.
    return Scatter.coloured(plane_of_columns(table, time, best.name), partitioning) if best else None


def _of_odd_rows(table: Table, partitioning: Partitioning, rule: Oddness) -> Scatter | None:
    """The number that is most often wrong, against the one that it follows most closely."""
    worst, few = first_rows(table, rule.worst_first, _WORST), table.sample.head(_ROWS)
    numbers = [v.name for v in table.drawn if v.kind == "number" and not v.is_discrete and not v.embedding]
    blamed = Counter(name for why in rule.reasons(worst) for name in numbers if why.startswith(f"{name} is "))
    if not blamed or len(numbers) < 2:
        return None
    [(y, _)] = blamed.most_common(1)
    partners = [name for name in numbers if name != y][:_PARTNERS]
    ranks = np.array([few[name] for name in (y, *partners)]).argsort(axis=1).argsort(axis=1)
    plane = plane_of_columns(table, partners[abs(np.atleast_2d(np.corrcoef(ranks))[0, 1:]).argmax()], y)
    usual = plane.window(table.sample)
    points = np.vstack([plane.coordinates(worst), usual.corner, usual.corner + usual.size])
    low, high = points.min(axis=0), points.max(axis=0)
    (left, bottom), (right, top) = (low - _MARGIN * (high - low)).tolist(), (high + _MARGIN * (high - low)).tolist()
    return Scatter(plane, colouring_of(partitioning), Window(left, right, bottom, top))
