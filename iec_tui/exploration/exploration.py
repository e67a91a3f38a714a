"""The exploration: the only thing that changes. Each method replaces its snapshot with a new one, or raises."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.threads import serial_blas
from iec_tui.compute.watch import current_watch
from iec_tui.data.load import read_table
from iec_tui.data.reading.options import Reading
from iec_tui.data.table import Table
from iec_tui.data.variables import Choices
from iec_tui.display import listed
from iec_tui.errors import IecError
from iec_tui.evolution.breeding import ELITE, POPULATION, Child
from iec_tui.exploration import adopting, generations, pointing
from iec_tui.exploration.modes import Projections, Species, Workbench, species_of
from iec_tui.exploration.snapshot import Panel, Snapshot
from iec_tui.exploration.state import Bookmark, Generation, History, Member, Mode, Scope, Setup, State
from iec_tui.partitions.gates import Gate, outline
from iec_tui.partitions.kmeans import MAX_K
from iec_tui.partitions.making import with_gate
from iec_tui.partitions.partitioning import Partition, Partitioning
from iec_tui.plot.counting import CountDots, View, in_view
from iec_tui.projection import Projection


class Exploration:
    """Nine panels of `table`, to rate and breed. Panels are numbered from 0.

    `paper` runs the published algorithm on raw values. In clusters mode, `k` is suggested if it is not given.
    """

    snapshot: Snapshot

    def __init__(
        self,
        table: Table,
        seed: int = 0,
        paper: bool = False,
        mode: Mode = "projections",
        k: int | None = None,
        *,
        state: State | None = None,
    ) -> None:
        if not isinstance(table, Table):
            raise IecError(f"A {type(table).__name__} cannot be explored as it is", "Pass it through iec_tui.load")
        if state is None:
            _check(seed, 0, 2**63 - 1, "The seed")
            k = k if k is None else _check(k, 2, MAX_K, "K")
            state = State(int(seed), bool(paper), Setup(table.choices), _checked_mode(mode), k)
        self._undone: list[tuple[Setup, Table]] = []
        self._benches: dict[tuple[Partition, ...], Workbench] = {}
        self._whole = table
        self._become(state)

    def __repr__(self) -> str:
        return f"<Exploration of {self.table.origin.title}: {self.state.mode}, generation {self.generation}>"

    @property
    def state(self) -> State:
        return self.snapshot.state

    @property
    def table(self) -> Table:
        """The rows being explored."""
        return self.snapshot.table

    @property
    def panels(self) -> tuple[Panel, ...]:
        return self.snapshot.panels

    @property
    def generation(self) -> int:
        return self.state.history.position

    @property
    def bench(self) -> Workbench:
        return self._benches[self.state.drilled]

    def densities(self, width: int, height: int) -> Ints:
        """(9, height, width): each panel's count of rows per dot, top row first, from one pass over every row."""
        size = _check(width, 1, 4096, "The width"), _check(height, 1, 4096, "The height")
        projections = list(dict.fromkeys(panel.projection for panel in self.panels))
        views = [View(projection, projection.window(self.table.sample)) for projection in projections]
        counts = in_view(self.table.reduce(CountDots(views, *size), "Drawing"))[:, 0].astype(np.int64)
        return counts[[projections.index(panel.projection) for panel in self.panels]]

    # Rating and breeding

    def rate(self, panel: int, fitness: int) -> None:
        """Give a panel a fitness from 0 to 10, and the focus."""
        panel, ratings = _check(panel, 0, POPULATION - 1, "A panel's number"), list(self.state.history.current.fitness)
        ratings[panel] = _check(fitness, 0, ELITE, "A fitness")
        history = self.state.history.with_current(replace(self.state.history.current, fitness=tuple(ratings)))
        self._become(replace(self.state.with_history(history), focus=panel))

    def focus(self, panel: int) -> None:
        self._become(replace(self.state, focus=_check(panel, 0, POPULATION - 1, "A panel's number")))

    def breed(self) -> None:
        """From the ratings. With none: other children of the same parents, or a fresh nine at the start."""
        self._extend(generations.bred)

    def something_new(self) -> None:
        self._extend(generations.fresh)

    def immigrate(self) -> None:
        self._extend(generations.with_immigrants)

    def go_to(self, generation: int) -> None:
        history = self.state.history
        position = _check(generation, 0, len(history.generations) - 1, "A generation's number")
        self._become(self.state.with_history(replace(history, position=position)))

    def simplify(self) -> None:
        """Rewrite the focused view with the fewest variables that keep its picture."""
        with serial_blas():
            projection = pointing.simpler(self.bench, self.snapshot.focused.projection)
        if self.state.mode == "clusters":
            self.share_view(projection)
        else:
            self._extend(lambda state, _: generations.with_focused(state, Member(projection, "simplified")))

    def add_parent(self, projection: Projection, origin: str = "by hand") -> None:
        """Put a view on the grid as an elite. The nine as they were stay one step back."""
        state = self._started(replace(self.state, mode="projections"))
        generation, place = generations.joined_by(state, Member(projection, origin))
        self._become(replace(state.with_history(state.history.extended(generation)), focus=place))

    def pull_apart(self, partition: Partition | str, against: str | None = None) -> None:
        """Nine views that separate a partition from the rest, or from another."""
        part = self._named(partition)
        self._point_at(part, lambda rng: pointing.pulling_apart(self.bench, part, against, rng))

    def look_inside(self, partition: Partition | str) -> None:
        """Nine views of the structure within a partition, with the other rows still drawn."""
        part = self._named(partition)
        self._point_at(part, lambda rng: pointing.looking_inside(self.bench, part, rng))

    # Clusters mode

    def set_mode(self, mode: Mode) -> None:
        """Each mode has its own history. Clusters are shown in the projection that had the focus."""
        scope = replace(self.state.scope, shared=self.snapshot.focused.projection)
        self._become(replace(self.state.with_scope(scope), mode=_checked_mode(mode)))

    def set_k(self, k: int) -> None:
        """Cluster again with the same nine distances."""
        state = replace(self.state, k=_check(k, 2, MAX_K, "K"))
        if state.mode == "clusters":
            species, current = species_of(state, self.bench), state.history.current
            children = [Child(species.genes(member), member.origin) for member in current.members]
            with serial_blas():
                members = species.members(children, current.members[state.focus])
            state = state.with_history(state.history.with_current(replace(current, members=tuple(members))))
        self._become(state)

    def share_view(self, projection: Projection) -> None:
        self._become(self.state.with_scope(replace(self.state.scope, shared=projection)))

    # Partitions and variables

    def use(
        self, partitioning: Partitioning | None, highlight: str | None = None, instead_of: Partitioning | None = None
    ) -> None:
        """Colour the panels by `partitioning`, or by the label again if it is None, and keep it for later."""
        kept = [old for old in self.state.setup.kept if old not in (instead_of, partitioning)]
        if highlight is not None and partitioning:
            partitioning.index(highlight)
        chosen = None if partitioning is self.snapshot.label else partitioning
        self._set_up(
            replace(self.state.setup, kept=(*kept, *filter(None, [chosen])), chosen=chosen, highlight=highlight)
        )

    def highlight(self, name: str | None) -> None:
        """Show one partition of whatever colours the panels against the rest in grey."""
        self._become(replace(self.state, setup=replace(self.state.setup, highlight=name)))

    def rename(self, partition: Partition | str, name: str) -> Partitioning:
        """Taking the name of another partition merges the two."""
        partition = self._named(partition)
        renamed = partition.partitioning.renamed(partition.name, name)
        self.use(renamed, instead_of=partition.partitioning)
        return renamed

    def gate(self, projection: Projection, corners: Floats | Sequence[Sequence[float]]) -> None:
        """Make a partition of the rows within a polygon, or a box if two corners are given."""
        shape = outline(np.array(corners, float))
        if len(shape) < 3 or not np.ptp(shape, axis=0).all():
            raise IecError("That gate has no area", "Mark two opposite corners, or three or more around it")
        earlier = self.state.setup.chosen if self.snapshot.colouring is self.state.setup.chosen else None
        gated = with_gate(earlier, Gate(projection, shape))
        self.use(gated, instead_of=earlier if len(gated.group_names) > 2 else None)

    def drill(self, partition: Partition | str) -> None:
        """Explore just a partition's rows, with a history of their own."""
        state, partition = self.state, self._named(partition)
        wanted = (state.scope_place, partition.partitioning.rule, partition.groups)
        known = [s.within and (s.outer, s.within.partitioning.rule, s.within.groups) for s in state.scopes]
        if wanted not in known:
            state = replace(state, scopes=(*state.scopes, Scope(within=partition, outer=state.scope_place)))
        self._become(replace(state, scope_place=[*known, wanted].index(wanted), mode="projections"))

    def come_back(self) -> None:
        if not self.state.scope.within:
            raise IecError("These are all the rows", "Drill into a partition from the table first")
        self._become(replace(self.state, scope_place=self.state.scope.outer))

    def choose(self, choices: Choices, reading: Reading | None = None) -> None:
        """Change the variables, reading the file again if `reading` is given. Panels already bred stay as they are."""
        if reading and self._whole.is_preview:
            raise IecError("The file is still being read", "Try again when that is done")
        if not reading and len(self.table.choosing(choices).drawn) < 2:
            raise IecError("That would leave fewer than two variables to plot", "Turn another on first")
        setup = replace(self.state.setup, choices=choices)
        if choices.label != self._whole.choices.label:
            setup = replace(setup, chosen=None, highlight=None)
        self._set_up(setup, read_table(replace(self._whole.origin, reading=reading)) if reading else None)

    def undo(self) -> None:
        """Take back the last change to the partitions or the variables."""
        if not self._undone:
            raise IecError("There is nothing to undo", "[ and ] move through the generations")
        setup, table = self._undone[-1]
        self._become(replace(self.state, setup=setup), table)
        self._undone.pop()

    def bookmark(self, bookmark: Bookmark) -> None:
        others = [old for old in self.state.bookmarks if old.name != bookmark.name]
        self._become(replace(self.state, bookmarks=(*others, bookmark)))

    def adopt(self, table: Table) -> None:
        """Go on with the whole of the table that was previewed."""
        state = self.state
        if changed := state.columns & adopting.turned_to_words(self._whole, table):
            state, self._undone = adopting.without_columns(state, changed), []
            current_watch().note(f"Later rows hold words, so the views and partitions drop {listed(sorted(changed))}")
        self._become(adopting.with_late_levels(state, table), table)
        self._undone = [(setup, table) for setup, _ in self._undone]

    # How every change lands

    def _named(self, partition: Partition | str) -> Partition:
        """A bare name is one of the focused panel's partitions."""
        if isinstance(partition, Partition):
            return partition
        self.snapshot.focused.partitioning.index(str(partition))
        return Partition(self.snapshot.focused.partitioning, str(partition))

    def _extend(self, make: Callable[[State, Species], Generation]) -> None:
        with serial_blas():
            generation = make(self.state, species_of(self.state, self.bench))
        self._become(self.state.with_history(self.state.history.extended(generation)))

    def _point_at(self, partition: Partition, children: Callable[[np.random.Generator], list[Child]]) -> None:
        state = self._started(replace(self.state, mode="projections"))
        with serial_blas():
            members = Projections(self.bench).members(children(generations.rng_for(state)), None)
        self._become(replace(state.with_history(state.history.extended(Generation(tuple(members)))), focus=0))
        self.use(partition.partitioning, partition.name)

    def _set_up(self, setup: Setup, table: Table | None = None) -> None:
        before = (self.state.setup, self._whole)
        self._become(replace(self.state, setup=setup), table)
        self._undone.append(before)

    def _become(self, state: State, table: Table | None = None) -> None:
        """Nothing changes unless everything that the new state needs can be made."""
        before: Snapshot | None = getattr(self, "snapshot", None)
        whole, benches = table or self._whole, self._benches
        if whole.choices != state.setup.choices:
            whole = whole.choosing(state.setup.choices)
        if before and whole is not self._whole:
            benches = {}
            if state.history.is_untouched:  # Nobody has chosen among these yet, so start from the better table.
                histories = {mode: old for mode, old in state.scope.histories.items() if mode != state.mode}
                state = state.with_scope(replace(state.scope, histories=histories))
        rows = whole
        for depth in range(len(state.drilled) + 1):
            path = state.drilled[:depth]
            if path not in benches:
                benches[path] = Workbench(rows.where(path[-1]) if path else whole, state.seed, state.paper)
            rows = benches[path].table
        assert benches[state.drilled].space  # Raises if too few variables are left to draw.
        self.snapshot = Snapshot.of(whole, rows, self._started(state, benches[state.drilled]), before)
        self._whole, self._benches = whole, benches

    def _started(self, state: State, bench: Workbench | None = None) -> State:
        """`state` with a first generation in its mode and scope, if it has none yet."""
        if state.mode in state.scope.histories:
            return state
        bench = bench or self.bench
        with serial_blas():
            if state.mode == "clusters":
                shared = state.scope.shared or pointing.principal_view(bench)
                state = replace(
                    state.with_scope(replace(state.scope, shared=shared)), k=state.k or bench.distances.suggested_k
                )
            return state.with_history(History((generations.first(state, species_of(state, bench)),)))


def _check(value: Any, low: int, high: int, what: str) -> int:
    try:
        if low <= (number := operator.index(value)) <= high:
            return number
    except TypeError:
        pass
    raise IecError(f"{what} cannot be {value}", f"Give a whole number from {low} to {high}")


def _checked_mode(mode: Mode) -> Mode:
    if mode not in ("projections", "clusters"):
        raise IecError(f"There is no mode '{mode}'", "Use 'projections' or 'clusters'")
    return mode
