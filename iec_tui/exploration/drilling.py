"""Going into one group and coming back. What is chosen inside a group applies to its rows alone."""

from dataclasses import replace

from iec_tui.errors import IecError
from iec_tui.exploration.snapshot import Snapshot
from iec_tui.exploration.state import Scope, State
from iec_tui.partitions.partitioning import Partition


def inside(state: State, partition: Partition) -> State:
    """`state` in the scope of a partition, as that was left if it was visited before."""
    setup = replace(state.setup, steered=None)
    state = state.with_scope(replace(state.scope, left=setup))
    visited = (place for place, scope in enumerate(state.scopes) if _is_scope_of(scope, partition, state.scope_place))
    if (place := next(visited, None)) is None:
        place = len(state.scopes)
        state = replace(state, scopes=(*state.scopes, Scope(within=partition, outer=state.scope_place)))
    state = replace(state, scope_place=place, mode="projections")
    left = state.scope.left or replace(setup, kept=(), chosen=None)
    state = state.with_scope(replace(state.scope, within=partition))
    return replace(state, setup=replace(setup, kept=(*setup.kept, *left.kept), chosen=left.chosen, highlight=None))


def outside(snapshot: Snapshot) -> State:
    """The state one scope out, where the groups chosen inside are now part of those that were drilled into."""
    state, setup, within = snapshot.state, snapshot.state.setup, snapshot.state.scope.within
    if not within:
        raise IecError("These are all the rows", "Drill into a group first")
    inner = snapshot.colouring if snapshot.colouring is setup.chosen else None
    outer = state.scopes[state.scope.outer].left
    if outer is None:  # Format 1 has one setup for all scopes.
        outer = replace(setup, kept=tuple(old for old in setup.kept if old is not inner), chosen=within.partitioning)
    kept, chosen = outer.kept, outer.chosen
    if inner and inner not in kept:
        chosen = snapshot.inside(within, snapshot.analysis.with_suggestions(inner))
        kept = (*(old for old in kept if old not in (within.partitioning, chosen)), chosen)
    own = tuple(old for old in setup.kept if old not in outer.kept)
    state = state.with_scope(replace(state.scope, left=replace(setup, kept=own, steered=None)))
    setup = replace(setup, kept=kept, chosen=chosen, highlight=None, steered=None)
    return replace(state, setup=setup, scope_place=state.scope.outer, mode="projections")


def _is_scope_of(scope: Scope, partition: Partition, outer: int) -> bool:
    if scope.within is None or scope.outer != outer:
        return False
    if partition.name not in partition.partitioning.names:  # A group that an earlier visit divided.
        return partition.name == scope.within.name
    return scope.within.partitioning.rule is partition.partitioning.rule and scope.within.groups == partition.groups
