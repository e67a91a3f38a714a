"""A partitioning: a rule, and a name for each of its groups. Groups that share a name are one partition."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from iec_tui.arrays import UNASSIGNED, Codes, Mask
from iec_tui.data.chunk import Chunk
from iec_tui.errors import IecError, unknown
from iec_tui.partitions.centres import Centres, nearest_centres
from iec_tui.partitions.clumps import Clumps
from iec_tui.partitions.conditions import Conditions
from iec_tui.partitions.gates import Gates
from iec_tui.partitions.rules import Levels, Ranges

Rule = Levels | Ranges | Conditions | Centres | Clumps | Gates


@dataclass(frozen=True, eq=False)
class Partitioning:
    title: str
    rule: Rule
    group_names: tuple[str, ...]

    def __post_init__(self) -> None:
        if len(self.group_names) != self.rule.n_groups:
            raise ValueError("a partitioning needs one name for each group")

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.group_names))

    @property
    def is_fitted(self) -> bool:
        """Whether its groups were found by looking at the data, which makes any p-value meaningless."""
        return isinstance(self.rule, Centres | Clumps | Gates)

    def codes(self, chunk: Chunk) -> Codes:
        """Each row's place in `names`, or UNASSIGNED."""
        return self.merged(self.rule.groups(chunk))

    def merged(self, groups: Codes) -> Codes:
        if len(self.names) == len(self.group_names):
            return groups
        return np.array([*map(self.names.index, self.group_names), UNASSIGNED], np.int16)[groups]

    def index(self, name: str) -> int:
        if name not in self.names:
            raise unknown("partition", name, self.names)
        return self.names.index(name)

    def renamed(self, old: str, new: str) -> "Partitioning":
        """Giving a partition the name of another merges the two."""
        self.index(old)
        if not new.strip():
            raise IecError("A partition needs a name", "Type one")
        return replace(self, group_names=tuple(new.strip() if name == old else name for name in self.group_names))


@dataclass(frozen=True, eq=False)
class Partition:
    """One partition. Called on a chunk, it says which rows belong."""

    partitioning: Partitioning
    name: str

    @property
    def groups(self) -> list[int]:
        """The groups of the rule that it is made of, which renaming does not change."""
        return [group for group, name in enumerate(self.partitioning.group_names) if name == self.name]

    def __call__(self, chunk: Chunk) -> Mask:
        return self.partitioning.codes(chunk) == self.partitioning.index(self.name)


def codes_of_all(partitionings: Sequence[Partitioning], chunk: Chunk) -> list[Codes]:
    """Each one's codes. Repeats are worked out once, and clusterings of one space in one pass."""
    distinct = list(dict.fromkeys(partitioning.rule for partitioning in partitionings))
    clusterings = [rule for rule in distinct if isinstance(rule, Centres)]
    groups: dict[Rule, Codes] = {}
    for space in dict.fromkeys(rule.space for rule in clusterings):
        together = [rule for rule in clusterings if rule.space is space]
        groups.update(zip(together, nearest_centres(together, chunk)))
    groups.update({rule: rule.groups(chunk) for rule in distinct if rule not in groups})
    return [partitioning.merged(groups[partitioning.rule]) for partitioning in partitionings]
