"""The plots that show periods and odd rows best. Neither needs a search."""

from collections import Counter, defaultdict

import numpy as np

from iec_tui.compare.paging import first_rows
from iec_tui.compare.ranking import rank
from iec_tui.data.table import Table
from iec_tui.exploration.pointing import plane_of_columns
from iec_tui.partitions.expressions import ROW
from iec_tui.partitions.oddness import Oddness
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.partitions.periods import Periods
from iec_tui.plot.scatter import Colouring, Scatter
from iec_tui.projection import Window

_WORST = 200  # Odd rows that decide the plot.
_ROWS, _PARTNERS = 2000, 500  # In which to look for the variable to plot another against.
_MARGIN = 0.03
_UNSURE = 0.01  # The weight of a difference that drift could explain, and of a flag, which plots as two lines.


def colouring_of(partitioning: Partitioning) -> Colouring:
    """Odd rows stand out against grey."""
    return Colouring(partitioning, partitioning.group_names[0] if isinstance(partitioning.rule, Oddness) else None)


def telling_plot(table: Table, partitioning: Partitioning) -> Scatter | None:
    """None for any other groups, and where no number tells anything."""
    if isinstance(rule := partitioning.rule, Periods):
        return _against_time(table, partitioning, rule.column or ROW)
    return _of_odd_rows(table, partitioning, rule) if isinstance(rule, Oddness) else None


def _against_time(table: Table, partitioning: Partitioning, time: str) -> Scatter | None:
    """The number that moved most."""
    rankings = rank(table, partitioning)
    differences = (d for name in rankings.names for d in rankings[name].differences)
    numbers = [d for d in differences if d.variable.kind == "number" and d.name != time and not d.is_embedding]
    weights: dict[str, float] = defaultdict(float)  # Summed over the periods, so that a brief one does not decide.
    for d in numbers:
        weights[d.name] += d.distance * min(d.observed) * (_UNSURE if d.is_chance or d.variable.is_discrete else 1)
    best = max(weights, key=weights.__getitem__, default=None)
    return Scatter.coloured(plane_of_columns(table, time, best), partitioning) if best else None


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
    plane = plane_of_columns(table, partners[abs(np.corrcoef(ranks)[0, 1:]).argmax()], y)
    usual = plane.window(table.sample)
    points = np.vstack([plane.coordinates(worst), usual.corner, usual.corner + usual.size])
    low, high = points.min(axis=0), points.max(axis=0)
    (left, bottom), (right, top) = (low - _MARGIN * (high - low)).tolist(), (high + _MARGIN * (high - low)).tolist()
    return Scatter(plane, colouring_of(partitioning), Window(left, right, bottom, top))
