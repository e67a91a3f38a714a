"""What a state needs before it can be shown: the analysis of its rows, and a first generation."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from iec_tui.compute.threads import serial_blas
from iec_tui.compute.watch import current_watch
from iec_tui.data.table import Table
from iec_tui.errors import IecError, one_of, whole_number
from iec_tui.exploration import generations, requested_views
from iec_tui.exploration.analysis import Analysis
from iec_tui.exploration.snapshot import Snapshot
from iec_tui.exploration.state import History, Member, Mode, Setup, State, Views
from iec_tui.maps.map import Map
from iec_tui.partitions.kmeans import MAX_K


def new_state(table: Table, seed: int, paper: bool, mode: Mode, k: int | None, views: Views) -> State:
    """From a user's arguments, which are checked here."""
    seed = whole_number(seed, 0, 2**63 - 1, "The seed")
    k = k if k is None else whole_number(k, 2, MAX_K, "K")
    mode, views = one_of(mode, Mode, "mode"), one_of(views, Views, "kind of views")
    if paper and views == "maps":
        raise IecError("The published algorithm breeds planes only", "Ask for the paper or for maps")
    return State(seed, bool(paper), Setup(table.choices), mode, k, views=views)


def analysis_of(state: State, place: int, whole: Table, analyses: dict[int, Analysis]) -> Analysis:
    """That of a scope, made if need be along with those of the scopes around it."""
    if place not in analyses:
        scope = state.scopes[place]
        rows = analysis_of(state, scope.outer, whole, analyses).table.where(scope.within) if scope.within else whole
        maps = (member.rule for member in scope.members if isinstance(member.rule, Map))
        analyses[place] = Analysis(rows, state.seed, state.paper, tuple({view.references: None for view in maps}))
    return analyses[place]


def started(draft: Snapshot) -> State:
    """Its state with a first generation in its mode and scope, if it has none yet."""
    state, analysis = draft.state, draft.analysis
    if state.mode in state.scope.histories:
        return state
    with serial_blas():
        if state.mode == "clusters":
            state = _with_view_and_k(draft)
        return state.with_history(History((generations.first(state, analysis, partial(show_early, draft)),)))


def show_early(snapshot: Snapshot, members: Mapping[int, Member]) -> None:
    current_watch().early({place: snapshot.panel_of(member) for place, member in members.items()})


def _with_view_and_k(draft: Snapshot) -> State:
    """Clusters are shown on the view that had the focus, or else on the best one, whose tree also suggests K."""
    state, analysis = draft.state, draft.analysis
    shared = state.scope.shared
    if shared is None and (state.k or state.paper):
        shared = requested_views.principal_view(analysis)
    elif shared is None:
        shared = generations.first(replace(state, mode="projections"), analysis, lambda _: None).members[0].view
    k = state.k or int(np.clip(len(draft.panel_of(Member(shared, "")).groups.names), 2, MAX_K))
    return replace(state.with_scope(replace(state.scope, shared=shared)), k=k)
