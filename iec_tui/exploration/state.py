"""All that a user has done with a table, as frozen values. These classes are also the saved format."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from iec_tui.data.variables import Choices
from iec_tui.evolution.breeding import ELITE, POPULATION
from iec_tui.partitions.centres import Centres
from iec_tui.partitions.making import by_centres
from iec_tui.partitions.partitioning import Partition, Partitioning
from iec_tui.partitions.regions import Regions
from iec_tui.projection import Window
from iec_tui.search.discovery import OUTLIERS
from iec_tui.view import View

Mode = Literal["projections", "clusters"]
Views = Literal["both", "planes", "maps"]
UNRATED = (0,) * POPULATION


@dataclass(frozen=True, eq=False)
class Member:
    rule: View | Centres
    origin: str

    @property
    def view(self) -> View:
        assert not isinstance(self.rule, Centres), "clusters are shown on the view that their scope shares"
        return self.rule

    @property
    def shows_outliers(self) -> bool:
        return self.origin == OUTLIERS

    @cached_property
    def clusters(self) -> Partitioning | None:
        """Made once, since screens go by identity to know that nothing needs drawing again."""
        return by_centres(self.rule) if isinstance(self.rule, Centres) else None


@dataclass(frozen=True, eq=False)
class Generation:
    members: tuple[Member, ...]
    fitness: tuple[int, ...] = UNRATED
    parent: int | None = None  # The place in the history of the rated generation that it was bred from.

    def __post_init__(self) -> None:
        if (
            not len(self.members) == len(self.fitness) == POPULATION
            or not 0 <= min(self.fitness) <= max(self.fitness) <= ELITE
        ):
            raise ValueError("a generation is nine panels, each rated from 0 to 10")


@dataclass(frozen=True, eq=False)
class History:
    """Generations in the order bred. Breeding from an old one appends, so nothing is ever dropped."""

    generations: tuple[Generation, ...]
    position: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.position < len(self.generations):
            raise ValueError("the history has no such generation")
        if any(not 0 <= g.parent < place for place, g in enumerate(self.generations) if g.parent is not None):
            raise ValueError("a generation must come after its parents")

    @property
    def current(self) -> Generation:
        return self.generations[self.position]

    @property
    def source(self) -> int | None:
        """The generation to breed from: this one if it is rated, or else the one that it came from."""
        place: int | None = self.position
        while place is not None and not any(self.generations[place].fitness):
            place = self.generations[place].parent
        return place

    def with_current(self, generation: Generation) -> "History":
        before, after = self.generations[: self.position], self.generations[self.position + 1 :]
        return replace(self, generations=(*before, generation, *after))

    def extended(self, generation: Generation) -> "History":
        return History((*self.generations, generation), len(self.generations))


@dataclass(frozen=True, eq=False)
class Setup:
    """The part that undo takes back."""

    choices: Choices
    kept: tuple[Partitioning, ...] = ()  # Every partitioning that the user made or changed.
    chosen: Partitioning | None = None  # Colours the panels. None leaves that to the label, or to their own groups.
    highlight: str | None = None
    steered: Member | None = None  # Stands in for the focused panel's view.
    outcome: str | None = None  # The column whose rate or median every group shows.
    high: bool = False  # Groups are ranked by just what is high in them.


@dataclass(frozen=True, eq=False)
class Scope:
    """A set of rows being explored: the whole table, or a partition of an outer scope."""

    histories: dict[Mode, History] = field(default_factory=dict)
    shared: View | None = None  # The one view of all nine panels in clusters mode.
    within: Partition | None = None
    outer: int = 0
    left: Setup | None = None  # Its partitionings, as they were when the user went to another scope.

    @property
    def members(self) -> list[Member]:
        return [member for history in self.histories.values() for old in history.generations for member in old.members]


@dataclass(frozen=True, eq=False)
class Bookmark:
    name: str
    view: View
    window: Window | None = None
    partitioning: Partitioning | None = None


@dataclass(frozen=True, eq=False)
class State:
    seed: int
    paper: bool
    setup: Setup
    mode: Mode = "projections"
    k: int | None = None  # None until it is suggested or set.
    focus: int = 0
    scopes: tuple[Scope, ...] = (Scope(),)
    scope_place: int = 0
    bookmarks: tuple[Bookmark, ...] = ()
    views: Views = "both"

    def __post_init__(self) -> None:
        if not (0 <= self.focus < POPULATION and 0 <= self.scope_place < len(self.scopes)):
            raise ValueError("the focus or the scope does not exist")
        if any(not 0 <= scope.outer < place for place, scope in enumerate(self.scopes) if scope.within):
            raise ValueError("a scope must come after the one that it is inside")

    @property
    def scope(self) -> Scope:
        return self.scopes[self.scope_place]

    @property
    def history(self) -> History:
        return self.scope.histories[self.mode]

    @property
    def focused(self) -> Member:
        return self.history.current.members[self.focus]

    @property
    def is_untouched(self) -> bool:
        """Whether the nine on screen are a start that nobody has rated, steered or cut."""
        history = self.scope.histories.get(self.mode)
        if history is None or len(history.generations) > 1 or any(history.current.fitness) or self.setup.steered:
            return False
        views = [kept.rule.view for kept in self.setup.kept if isinstance(kept.rule, Regions)]
        return not any(member.rule in views for member in history.current.members)

    @property
    def drilled(self) -> tuple[Partition, ...]:
        """The partitions drilled into, outermost first."""
        partitions, scope = [], self.scope
        while scope.within:
            partitions.append(scope.within)
            scope = self.scopes[scope.outer]
        return tuple(reversed(partitions))

    @property
    def columns(self) -> set[str]:
        """Those that any rule reads or any choice names."""
        choices = self.setup.choices
        views = [*(scope.shared for scope in self.scopes), *(mark.view for mark in self.bookmarks)]
        spaces = {member.rule.space for scope in self.scopes for member in scope.members}
        spaces |= {view.space for view in (*views, self.setup.steered and self.setup.steered.rule) if view}
        partitionings = [*self.setup.kept, *(scope.within.partitioning for scope in self.scopes if scope.within)]
        partitionings += [mark.partitioning for mark in self.bookmarks if mark.partitioning]
        named = {name for name in (choices.label, self.setup.outcome) if name}
        named.update(choices.only or (), choices.switched, choices.kinds, choices.transforms)
        return named.union(*(space.columns for space in spaces), *(p.rule.variables for p in partitionings))

    def with_scope(self, scope: Scope) -> "State":
        return replace(self, scopes=(*self.scopes[: self.scope_place], scope, *self.scopes[self.scope_place + 1 :]))

    def with_history(self, history: History) -> "State":
        return self.with_scope(replace(self.scope, histories={**self.scope.histories, self.mode: history}))
