"""Ranking the groups of a panel, for the screen that explains them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from iec_tui.compare.outcomes import Outcome, outcome_of
from iec_tui.compare.ranking import Rankings, rank
from iec_tui.compute.watch import current_watch
from iec_tui.data.table import Table
from iec_tui.errors import IecError
from iec_tui.exploration.snapshot import Panel
from iec_tui.exploration.state import Setup
from iec_tui.partitions.partitioning import Partition, Partitioning
from iec_tui.plot.inks import Inks
from iec_tui.plot.scatter import Colouring
from iec_tui.results.description import Description
from iec_tui.tui.widgets.group_lines import Entry, entries_of


@dataclass(frozen=True, eq=False)
class Ranked:
    """A partitioning, with every group ranked against the rest."""

    source: Partitioning  # As the exploration holds it, with no suggested names.
    description: Description
    entries: list[Entry]
    with_unassigned: Partitioning | None  # If any rows are in no group. They are then the last entry.

    @property
    def partitioning(self) -> Partitioning:
        return self.description.rankings.comparison.partitioning

    def partition(self, name: str) -> Partition:
        if self.with_unassigned and name not in self.partitioning.names:
            return Partition(self.with_unassigned, name)
        return Partition(self.partitioning, name)


def ranked_stages(panel: Panel, setup: Setup, earlier: Ranked | None, inks: Inks) -> Iterator[Ranked]:
    """On the sample and then on every row. What was counted `earlier` serves again if only names have changed."""
    partitioning, stages = panel.partitioning, panel.table.stages
    colours = {name: Colouring(partitioning).style(place, inks) for place, name in enumerate(partitioning.names)}
    known = earlier.description.rankings if earlier and _divide_alike(earlier.partitioning, partitioning) else None
    for stage in stages[stages.index(known.table) :] if known and known.table in stages else stages:
        rankings = known.renamed(partitioning) if known and known.table is stage else rank(stage, partitioning)
        outcome = _outcome(rankings, setup.outcome, earlier if known and known.table is stage else None)
        entries = entries_of(partitioning, dict(zip(partitioning.names, rankings.sizes.tolist())), colours)
        whole = partitioning.with_unassigned() if rankings.unassigned else None
        if whole:
            name = next(name for name in whole.names if name not in partitioning.names)
            entries.append(Entry(name, whole.number(name), rankings.unassigned, "", inks.grey, True, ""))
        description = Description(rankings, rankings.names, outcome, setup.high)
        yield Ranked(panel.given or panel.groups, description, entries, whole)


def descriptions_of(ranked: Ranked, partition: Partition, against: str | None, table: Table) -> Iterator[Description]:
    """Those that hold a group's ranking. A pair, or the unassigned rows, need passes of their own."""
    if against is None and partition.partitioning is ranked.partitioning and len(ranked.description.names) > 1:
        yield ranked.description
        return
    # With one group and the unassigned rows, each is compared with the other.
    partitioning = partition.partitioning if against else ranked.with_unassigned or ranked.partitioning
    for stage in table.stages:
        rankings = rank(stage, partitioning, (partition.name, against) if against else None)
        if partition.name in rankings.names and len(rankings.names) > 1:  # The sample may have missed one.
            yield Description(rankings, [partition.name], high=ranked.description.high)


def _outcome(rankings: Rankings, column: str | None, renamed_from: Ranked | None) -> Outcome | None:
    if renamed_from and (known := renamed_from.description.outcome) and known.column == column:
        names = dict(zip(renamed_from.partitioning.names, rankings.comparison.names))
        return replace(known, values={names[old]: values for old, values in known.values.items()})
    try:
        return outcome_of(rankings, column) if column else None
    except IecError as error:  # As when the column is empty inside a drill. The ranking stands without it.
        current_watch().note(str(error))
        return None


def _divide_alike(one: Partitioning, other: Partitioning) -> bool:
    groups = np.arange(one.rule.n_groups, dtype=np.int16)
    return one.rule is other.rule and np.array_equal(one.merged(groups), other.merged(groups))
