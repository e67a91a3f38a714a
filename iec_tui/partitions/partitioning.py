"""A partitioning: a rule, and a name for each of its groups. Groups that share a name are one partition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from iec_tui.arrays import UNASSIGNED, Codes, Mask
from iec_tui.data.chunk import Chunk
from iec_tui.errors import IecError, unknown
from iec_tui.partitions.centres import Centres, nearest_centres
from iec_tui.partitions.changes.rule import Periods
from iec_tui.partitions.conditions import Conditions
from iec_tui.partitions.gates import Gates
from iec_tui.partitions.oddness import Oddness
from iec_tui.partitions.regions import Regions
from iec_tui.partitions.rules import Levels, Ranges
from iec_tui.partitions.trees import Tree, renumbered

INSIDE = " > "  # Between the name of a group and that of one within it.
NO_GROUP = ""  # The name of a rule's group whose rows are unassigned.


@dataclass(frozen=True, eq=False)
class Nested:
    """The groups of `outer`, then those of `inner`, which takes over the rows of the outer groups `within`."""

    TYPE: ClassVar[str] = "nested"
    outer: "Rule"
    within: tuple[int, ...]
    inner: "Rule"

    @property
    def n_groups(self) -> int:
        return self.outer.n_groups + self.inner.n_groups

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.outer.variables, *self.inner.variables)))

    @cached_property
    def tree(self) -> Tree:
        outer = (split for split in tree_of(self.outer) if not {split.leaf, split.parent} & set(self.within))
        return (*outer, *renumbered(tree_of(self.inner), range(self.outer.n_groups, self.n_groups)))

    def groups(self, chunk: Chunk) -> Codes:
        groups = np.array(self.outer.groups(chunk))
        if len(inside := np.flatnonzero(np.isin(groups, self.within))):
            inner = self.inner.groups(chunk.take(inside))
            groups[inside] = np.where(inner == UNASSIGNED, groups[inside], inner + self.outer.n_groups)
        return groups


@dataclass(frozen=True, eq=False)
class WithRest:
    """The groups of `rule`, and a last one for the rows that it leaves unassigned."""

    TYPE: ClassVar[str] = "with rest"
    rule: "Rule"

    @property
    def n_groups(self) -> int:
        return self.rule.n_groups + 1

    @property
    def variables(self) -> tuple[str, ...]:
        return self.rule.variables

    @property
    def tree(self) -> Tree:
        return tree_of(self.rule)

    def groups(self, chunk: Chunk) -> Codes:
        groups = self.rule.groups(chunk)
        return np.where(groups == UNASSIGNED, np.int16(self.rule.n_groups), groups)


Rule = Levels | Ranges | Conditions | Centres | Regions | Gates | Periods | Oddness | Nested | WithRest
_GIVEN_RULES = (Levels, Ranges, Conditions)  # All others were found by looking at the data.


def tree_of(rule: Rule) -> Tree:
    return getattr(rule, "tree", ())


def parts_of(rule: Rule) -> list[Rule]:
    """The plain rules that `rule` is made of."""
    if isinstance(rule, Nested):
        return [*parts_of(rule.outer), *parts_of(rule.inner)]
    return parts_of(rule.rule) if isinstance(rule, WithRest) else [rule]


@dataclass(frozen=True, eq=False)
class Partitioning:
    title: str
    rule: Rule
    group_names: tuple[str, ...]
    numbers: tuple[int, ...] = ()  # Of each group, to draw and colour it by. By default they count from 1.
    unnamed: tuple[str, ...] = ()  # The names that are only placeholders or suggestions.
    made: tuple[int, ...] = ()  # The cut: the leaves of the rule's tree whose splits are made.

    def __post_init__(self) -> None:
        if len(self.group_names) != self.rule.n_groups or len(self.numbers) not in (0, self.rule.n_groups):
            raise ValueError("a partitioning needs one name for each group")

    @cached_property
    def names(self) -> tuple[str, ...]:
        """In the rule's order, with those inside one group kept together."""
        families: dict[str, list[str]] = {}
        for name in filter(None, dict.fromkeys(self.group_names)):
            families.setdefault(name.partition(INSIDE)[0] if self.is_fitted else name, []).append(name)
        return tuple(name for family in families.values() for name in family)

    @property
    def is_fitted(self) -> bool:
        """Whether its groups were found by looking at the data, which makes any p-value meaningless."""
        return not all(isinstance(part, _GIVEN_RULES) for part in parts_of(self.rule))

    @property
    def tree(self) -> Tree:
        return tree_of(self.rule)

    @property
    def are_slices(self) -> bool:
        """Whether it is cut anywhere that the evidence does not support."""
        return not all(split.is_supported for split in self._borders)

    def clarity(self, name: str) -> float | None:
        """How clearly a group of a tree stands apart from its closest relative, from 0 to 1."""
        names = self.group_names
        return min((s.clarity for s in self._borders if name in (names[s.leaf], names[s.parent])), default=None)

    def number(self, name: str) -> int:
        first = self.groups_named(name)[0]
        return self.numbers[first] if self.numbers else first + 1

    def is_named(self, name: str) -> bool:
        return name not in self.unnamed

    def codes(self, chunk: Chunk) -> Codes:
        """Each row's place in `names`, or UNASSIGNED."""
        return self.merged(self.rule.groups(chunk))

    def merged(self, groups: Codes) -> Codes:
        return groups if self.names == self.group_names else self._codes_by_group[groups]

    def index(self, name: str) -> int:
        if name not in self.names:
            raise unknown("group", name, self.names)
        return self.names.index(name)

    def groups_named(self, name: str) -> list[int]:
        """The rule's groups that have this name or, failing that, are inside a group of this name."""
        if name in self.names:
            return [group for group, other in enumerate(self.group_names) if other == name]
        if not (inside := [group for group, other in enumerate(self.group_names) if other.startswith(name + INSIDE)]):
            raise unknown("group", name, self.names)
        return inside

    def renamed(self, old: str, new: str) -> "Partitioning":
        """Giving a partition the name of another joins it to that one."""
        groups, new = self.groups_named(old), new.strip()
        if not new:
            raise IecError("A group needs a name", "Type one")
        if new in self.names and old in self.names and new != old:
            return self.joined(old, new)
        names = {name: new + name.removeprefix(old) for name in {self.group_names[group] for group in groups}}
        changed = self._with_names(names)
        return replace(changed, unnamed=tuple(name for name in changed.unnamed if name != new))

    def joined(self, name: str, other: str) -> "Partitioning":
        """`name` becomes part of `other`. No other group changes its number."""
        groups, numbers = self.groups_named(name), self.all_numbers()
        self.index(other)
        for group in groups:
            numbers[group] = self.number(other)
        names = tuple(other if group in groups else old for group, old in enumerate(self.group_names))
        unnamed = tuple(old for old in self.unnamed if old in names)
        return replace(self, group_names=names, numbers=tuple(numbers), unnamed=unnamed)

    def suggested(self, suggestions: Mapping[str, str]) -> "Partitioning":
        """With these in place of the last part of some names, wherever that keeps the groups apart."""
        names: dict[str, str] = {}
        for old, suggestion in suggestions.items():
            new = "".join(old.rpartition(INSIDE)[:2]) + suggestion
            if old in self.unnamed and new not in (*self.names, *names.values()):
                names[old] = new
        return self._with_names(names)

    def with_unassigned(self) -> "Partitioning":
        """The same, with the unassigned rows as a last group."""
        rest = next(name for count in range(1, 99) if (name := " ".join(["unassigned"] * count)) not in self.names)
        number, names = max(self.all_numbers()) + 1, (*self.group_names, NO_GROUP)
        numbers = tuple(old if name else number for old, name in zip([*self.all_numbers(), number], names))
        return replace(self, rule=WithRest(self.rule), group_names=tuple(n or rest for n in names), numbers=numbers)

    def all_numbers(self) -> list[int]:
        """The number of each of the rule's groups."""
        firsts = {name: place + 1 for place, name in reversed(list(enumerate(self.group_names)))}
        return list(self.numbers) or [firsts[name] for name in self.group_names]

    def _with_names(self, names: Mapping[str, str]) -> "Partitioning":
        group_names, unnamed = (tuple(names.get(old, old) for old in some) for some in (self.group_names, self.unnamed))
        return replace(self, group_names=group_names, unnamed=unnamed)

    @property
    def _borders(self) -> Tree:
        return tuple(split for split in self.tree if self.group_names[split.leaf] != self.group_names[split.parent])

    @cached_property
    def _codes_by_group(self) -> Codes:
        places = {name: place for place, name in enumerate(self.names)}
        return np.array([places.get(name, UNASSIGNED) for name in (*self.group_names, NO_GROUP)], np.int16)


@dataclass(frozen=True, eq=False)
class Partition:
    """One partition, or all those inside one name. Called on a chunk, it says which rows belong."""

    partitioning: Partitioning
    name: str

    @property
    def groups(self) -> list[int]:
        """The groups of the rule that it is made of, which renaming does not change."""
        return self.partitioning.groups_named(self.name)

    def __call__(self, chunk: Chunk) -> Mask:
        is_member = np.isin(np.arange(self.partitioning.rule.n_groups + 1), self.groups)
        return is_member[self.partitioning.rule.groups(chunk)]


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
