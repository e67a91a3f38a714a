"""What moved from one period to the next, in sentences."""

from iec_tui.compare.differences import Difference
from iec_tui.compare.levels import LevelDifference
from iec_tui.compare.ranking import Rankings, rank
from iec_tui.data.table import Table
from iec_tui.display import counted, joined, percent
from iec_tui.partitions.changes.segmenting import MOST_PERIODS
from iec_tui.partitions.periods import Periods

_MOST_SAID = 3  # Changes, and variables of a lone change.


def what_moved(rankings: Rankings) -> list[str]:
    """If the groups are periods: how often the table changed, and what moved at the cuts that matter most."""
    partitioning, names = rankings.comparison.partitioning, rankings.names
    if not isinstance(rule := partitioning.rule, Periods):
        return []
    sides = {split.leaf: partitioning.group_names[split.leaf - 1 : split.leaf + 1] for split in rule.tree}
    cuts = [cut for cut, (before, after) in sides.items() if before != after and {before, after} <= set(names)]
    times = {1: "once", 2: "twice"}.get(len(cuts), f"{len(cuts)} times")
    said = [f"The table changed {'at least ' if len(names) == MOST_PERIODS else ''}{times}."]
    if partitioning.are_slices:
        said = [f"The table is cut into {len(names)} periods, which is more than the evidence of change supports."]
    for cut in sorted(cuts[:_MOST_SAID]):
        before, after = sides[cut]
        ranking = (rankings if len(names) == 2 else rank(rankings.table, partitioning, (after, before)))[after]
        moved = [ranking.by_name[name] for name in rule.moved[cut] if name in ranking.by_name]
        if moves := [*map(_move, moved[: _MOST_SAID if len(cuts) == 1 else _MOST_SAID - 1])]:
            said.append(f"{_start_of(rankings.table, rule, cut)}, {joined(moves)}.")
    if len(names) == 2 and (calm := sum(difference.is_chance for difference in rankings[names[1]].differences)):
        said.append(f"Of {counted(len(rankings.variables), 'variable')}, {calm:,} moved no more than drift explains.")
    return said


def _start_of(table: Table, rule: Periods, period: int) -> str:
    if rule.column is None:
        return f"At row {rule.firsts[period]:,.0f}"
    value = table.variables[rule.column].show(rule.firsts[period])
    return {"time": f"On {value}", "clock": f"At {value}"}.get(rule.form, f"At {rule.column} = {value}")


def _move(difference: Difference) -> str:
    name, way = difference.name, difference.direction
    if way == "missing":
        return "{} went from {} missing to {}".format(name, *map(percent, difference.missing[::-1]))
    if isinstance(difference, LevelDifference):
        what, after, before = difference.told
        return f"{what} went from {before} to {after}"
    after, before = map(difference.variable.show, difference.medians)
    if way in ("high", "low", "concentrated") and after != before:
        has_risen = difference.medians[0] > difference.medians[1]
        return f"{name} {'rose' if has_risen else 'fell'} from a median of {before} to {after}"
    verbs = {"wider": "spread out", "narrower": "grew steadier", "high": "rose", "low": "fell"}
    return f"{name} {verbs.get(way, 'shifted')}"
