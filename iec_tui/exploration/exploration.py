"""The exploration: the only thing that changes. Each method replaces its snapshot with a new one, or raises."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.threads import serial_blas
from iec_tui.compute.watch import current_watch
from iec_tui.data.load import read_table
from iec_tui.data.reading.options import Reading
from iec_tui.data.table import Table
from iec_tui.data.variables import Choices
from iec_tui.display import listed
from iec_tui.errors import IecError, one_of, whole_number
from iec_tui.evolution.breeding import ELITE, POPULATION, Child
from iec_tui.exploration import after_preview, drilling, generations, regrouping, requested_views
from iec_tui.exploration.analysis import Analysis
from iec_tui.exploration.modes import Clusterings, Projections
from iec_tui.exploration.regrouping import partition_of
from iec_tui.exploration.snapshot import Panel, Snapshot
from iec_tui.exploration.starting import analysis_of, new_state, show_early, started
from iec_tui.exploration.state import Bookmark, Generation, Member, Mode, Setup, State, Views
from iec_tui.exploration.undoing import Step, UndoStack
from iec_tui.partitions import cutting
from iec_tui.partitions.centres import Centres
from iec_tui.partitions.gates import gate_of
from iec_tui.partitions.kmeans import MAX_K
from iec_tui.partitions.partitioning import Partition, Partitioning
from iec_tui.plot import counting
from iec_tui.view import View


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
        views: Views = "both",
        *,
        state: State | None = None,
    ) -> None:
        if not isinstance(table, Table):
            raise IecError(f"A {type(table).__name__} cannot be explored as it is", "Pass it through iec_tui.load")
        if state is None:
            state = new_state(table, seed, paper, mode, k, views)
        self._earlier = UndoStack()
        self._analyses: dict[int, Analysis] = {}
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
    def analysis(self) -> Analysis:
        return self.snapshot.analysis

    def densities(self, width: int, height: int) -> Ints:
        """(9, height, width): each panel's count of rows per dot, top row first, from one pass over every row."""
        size = whole_number(width, 1, 4096, "The width"), whole_number(height, 1, 4096, "The height")
        views = list(dict.fromkeys(panel.view for panel in self.panels))
        framed = [counting.FramedView(view, view.window(self.table.sample)) for view in views]
        counts = counting.in_view(self.table.reduce(counting.CountDots(framed, *size), "Drawing"))
        return counts[[views.index(panel.view) for panel in self.panels], 0].astype(np.int64)

    # Rating and breeding

    def rate(self, panel: int, fitness: int) -> None:
        """Give a panel a fitness from 0 to 10, and the focus."""
        panel = whole_number(panel, 0, POPULATION - 1, "A panel's number")
        ratings = list(self.state.history.current.fitness)
        ratings[panel] = whole_number(fitness, 0, ELITE, "A fitness")
        history = self.state.history.with_current(replace(self.state.history.current, fitness=tuple(ratings)))
        self._become(replace(self.state.with_history(history), focus=panel))

    def focus(self, panel: int) -> None:
        self._become(replace(self.state, focus=whole_number(panel, 0, POPULATION - 1, "A panel's number")))

    def breed(self) -> None:
        """From the ratings. With none: other children of the same parents, or a fresh nine at the start."""
        self._extend(generations.bred)

    def something_new(self) -> None:
        self._extend(generations.fresh)

    def immigrate(self) -> None:
        self._extend(generations.with_immigrants)

    def go_to(self, generation: int) -> None:
        history = self.state.history
        position = whole_number(generation, 0, len(history.generations) - 1, "A generation's number")
        state = self.state.with_history(replace(history, position=position))
        sizes = [member.rule.n_groups for member in state.history.current.members if isinstance(member.rule, Centres)]
        self._become(replace(state, k=max(*sizes, 2)) if sizes else state)

    def simplify(self) -> None:
        """Rewrite the focused view with the fewest variables that keep its picture."""
        with serial_blas():
            view = requested_views.simpler(self.analysis, self.snapshot.focused.view, generations.rng_for(self.state))
        if self.state.mode == "clusters":
            self.share_view(view)
        else:
            self._extend(lambda state, *_: generations.with_focused(state, Member(view, "simplified")))

    def steer(self, view: View, origin: str = "steered") -> None:
        """Show another view in place of the focused panel's, until the focus or the generation changes."""
        self._set_up(replace(self.state.setup, steered=Member(view, origin)))

    def unsteer(self) -> None:
        self._become(replace(self.state, setup=replace(self.state.setup, steered=None)))
        self._earlier.forget_steering(self._step)

    def add_parent(self, view: View, origin: str = "by hand") -> None:
        """Put a view on the grid as an elite. The nine as they were stay one step back."""
        state = started(replace(self.snapshot, state=replace(self.state, mode="projections")))
        generation, place = generations.joined_by(state, Member(view, origin))
        self._become(replace(state.with_history(state.history.extended(generation)), focus=place))

    def pull_apart(self, partition: Partition | str, against: str | None = None) -> None:
        """Nine views that separate a partition from the rest, or from another."""
        part = partition_of(self.snapshot, partition)
        self._show_planes_for(part, lambda rng: requested_views.pulling_apart(self.analysis, part, against, rng))

    def look_inside(self, partition: Partition | str) -> None:
        """Nine views of the structure within a partition, with the other rows still drawn."""
        part = partition_of(self.snapshot, partition)
        self._show_planes_for(part, lambda rng: requested_views.looking_inside(self.analysis, part, rng))

    # Clusters mode

    def set_mode(self, mode: Mode) -> None:
        """Each mode has its own history. Clusters are shown in the view that had the focus."""
        scope = replace(self.state.scope, shared=self.snapshot.focused.view)
        self._become(replace(self.state.with_scope(scope), mode=one_of(mode, Mode, "mode")))

    def set_k(self, k: int) -> None:
        """Cluster again with the same nine distances."""
        state = replace(self.state, k=whole_number(k, 2, MAX_K, "K"))
        if state.mode == "clusters":
            current = state.history.current
            with serial_blas():
                members = Clusterings(self.analysis, k).refitted(current.members, state.focused)
            state = state.with_history(state.history.with_current(replace(current, members=members)))
        self._become(state)

    def share_view(self, view: View) -> None:
        self._become(self.state.with_scope(replace(self.state.scope, shared=view)))

    # Partitions and variables

    def use(
        self, partitioning: Partitioning | None, highlight: str | None = None, instead_of: Partitioning | None = None
    ) -> None:
        """Colour the panels by `partitioning`, and keep it for later. None goes back to the label or own groups."""
        self._set_up(regrouping.using(self.snapshot, partitioning, highlight, instead_of))

    def highlight(self, name: str | None) -> None:
        """Show one partition of whatever colours the panels against the rest in grey."""
        self._become(replace(self.state, setup=replace(self.state.setup, highlight=name)))

    def rename(self, partition: Partition | str, name: str) -> Partitioning:
        """Naming a group makes its partitioning the chosen one. Taking the name of another group joins the two."""
        partition = partition_of(self.snapshot, partition)
        renamed = partition.partitioning.renamed(partition.name, name)
        self._set_up(regrouping.renamed(self.snapshot, partition.partitioning, renamed))
        return renamed

    def more_groups(self) -> None:
        self._recount(len(self.snapshot.focused.partitioning.names) + 1, cutting.with_more)

    def fewer_groups(self) -> None:
        self._recount(len(self.snapshot.focused.partitioning.names) - 1, cutting.with_fewer)

    def cut(self, groups: int) -> None:
        """Show that many groups: of the tree on screen, or else of the focused view's own."""
        panel, groups = self.snapshot.focused, whole_number(groups, 1, 2**15, "The number of groups")
        if panel.clusters or panel.partitioning.tree:
            self._recount(groups, lambda shown: cutting.with_count(shown, groups))
        else:
            self.use(panel.cut(groups))

    def split(self, partition: Partition | str) -> None:
        part = partition_of(self.snapshot, partition)
        finer = cutting.with_more(part.partitioning, part.name)
        self._set_up(regrouping.recut(self.snapshot, part.partitioning, finer))

    def join(self, partition: Partition | str, other: str) -> None:
        """Make a group part of another, which keeps its name and number."""
        part = partition_of(self.snapshot, partition)
        self._set_up(regrouping.recut(self.snapshot, part.partitioning, part.partitioning.joined(part.name, other)))

    def gate(self, view: View, corners: Floats | Sequence[Sequence[float]]) -> None:
        """Make a partition of the rows within a polygon, or a box if two corners are given."""
        self._set_up(regrouping.gated(self.snapshot, gate_of(view, corners)))

    def drill(self, partition: Partition | str) -> None:
        """Explore just a partition's rows, with a history of their own."""
        self._undoably(drilling.inside(self.state, partition_of(self.snapshot, partition)))

    def come_back(self) -> None:
        """Leave a drill. The groups that were named or chosen in it become part of the whole."""
        self._undoably(drilling.outside(self.snapshot))

    def set_outcome(self, column: str | None) -> None:
        """Have every group show its rate or median of a column."""
        self._set_up(replace(self.state.setup, outcome=column and self.table.variable(column).name))

    def set_high(self, high: bool) -> None:
        """Rank each group by just what is high in it, or by every difference again."""
        self._set_up(replace(self.state.setup, high=high))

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
        step = self._earlier.last()
        self._become(replace(self.state, setup=step.setup, scope_place=step.scope_place), step.whole)
        self._earlier.steps.pop()

    def bookmark(self, bookmark: Bookmark) -> None:
        others = [old for old in self.state.bookmarks if old.name != bookmark.name]
        self._become(replace(self.state, bookmarks=(*others, bookmark)))

    def move_to_whole(self, table: Table) -> None:
        """Go on with the whole of the table that was previewed."""
        state = self.state
        if changed := state.columns & after_preview.turned_to_words(self._whole, table):
            state, self._earlier = after_preview.without_columns(state, changed), UndoStack()
            current_watch().note(f"Later rows hold words, so the views and groups drop {listed(sorted(changed))}")
        self._become(after_preview.with_late_levels(state, table), table)
        self._earlier.move_to(table)

    # How every change lands

    def _recount(self, groups: int, change: Callable[[Partitioning], Partitioning]) -> None:
        panel = self.snapshot.focused
        if panel.clusters:
            self.set_k(groups)
        else:
            self._set_up(regrouping.recut(self.snapshot, panel.partitioning, change(panel.partitioning)))

    def _extend(self, make: Callable[[State, Analysis, generations.Show], Generation]) -> None:
        with serial_blas():
            generation = make(self.state, self.analysis, partial(show_early, self.snapshot))
        self._become(self.state.with_history(self.state.history.extended(generation)))

    def _show_planes_for(self, partition: Partition, children: Callable[[np.random.Generator], list[Child]]) -> None:
        state = started(replace(self.snapshot, state=replace(self.state, mode="projections")))
        with serial_blas():
            members = Projections(self.analysis).members(children(generations.rng_for(state)), None)
        self._become(replace(state.with_history(state.history.extended(Generation(tuple(members)))), focus=0))
        self.use(partition.partitioning, partition.name)

    def _set_up(self, setup: Setup, table: Table | None = None) -> None:
        self._undoably(replace(self.state, setup=setup), table)

    @property
    def _step(self) -> Step:
        return Step(self.state.setup, self._whole, self.state.scope_place)

    def _undoably(self, state: State, table: Table | None = None) -> None:
        step = self._step
        self._become(state, table)
        self._earlier.steps.append(step if step.scope_place == state.scope_place else step.unsteered())

    def _become(self, state: State, table: Table | None = None) -> None:
        """Nothing changes unless everything that the new state needs can be made."""
        before: Snapshot | None = getattr(self, "snapshot", None)
        whole, analyses = table or self._whole, self._analyses
        if whole.choices != state.setup.choices:
            whole = whole.choosing(state.setup.choices)
        if before and whole is not self._whole:
            analyses = {}
            if state.is_untouched:  # Nobody has chosen among these yet, so start from the better table.
                histories = {mode: old for mode, old in state.scope.histories.items() if mode != state.mode}
                state = state.with_scope(replace(state.scope, histories=histories))
        analysis = analysis_of(state, state.scope_place, whole, analyses)
        assert analysis.space  # Raises if too few variables are left to draw.
        draft = Snapshot.of(whole, analysis, state, before)
        state = started(draft)
        has_moved = before and before.is_steered and before.state.focused is not state.focused
        if has_moved:
            state = replace(state, setup=replace(state.setup, steered=None))
        self.snapshot = replace(draft, state=state)
        self._whole, self._analyses = whole, analyses
        if has_moved:
            self._earlier.forget_steering(self._step)
