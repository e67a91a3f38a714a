"""Carrying what was done on the preview over to the whole table."""

from dataclasses import replace

import numpy as np

from iec_tui.data.table import Table
from iec_tui.exploration.state import Bookmark, History, Member, Mode, Scope, Setup, State
from iec_tui.partitions.making import with_all_levels
from iec_tui.projection import Projection, unit_rows
from iec_tui.view import View


def turned_to_words(preview: Table, whole: Table) -> set[str]:
    others = (name for name, column in preview.columns.items() if column.form != "string")
    return {name for name in others if whole.columns[name].form == "string"}


def with_late_levels(state: State, whole: Table) -> State:
    setup = state.setup
    grown = {old: with_all_levels(old, whole) for old in setup.kept}
    return replace(state, setup=replace(setup, kept=tuple(grown.values()), chosen=setup.chosen and grown[setup.chosen]))


def without_columns(state: State, names: set[str]) -> State:
    """The views without these columns, which later rows showed to hold words, and the partitions that never used them.

    Clusterings and drilling start again.
    """

    def view(projection: View) -> View:
        if not isinstance(projection, Projection):
            return projection  # A map cannot be rewritten. To it, every row now has the same value there.
        axes = projection.axes * ~np.isin(projection.space.names, list(names))
        return replace(projection, axes=unit_rows(axes))

    def member(old: Member) -> Member:
        return replace(old, rule=view(old.rule)) if isinstance(old.rule, Projection) else old

    histories: dict[Mode, History] = {}
    if history := state.scopes[0].histories.get("projections"):
        generations = (replace(old, members=tuple(map(member, old.members))) for old in history.generations)
        histories["projections"] = History(tuple(generations), history.position)
    setup, transforms = state.setup, state.setup.choices.transforms
    kept = tuple(old for old in setup.kept if names.isdisjoint(old.rule.variables))
    choices = replace(setup.choices, transforms={name: how for name, how in transforms.items() if name not in names})
    return replace(
        state,
        setup=Setup(choices, kept, setup.chosen if setup.chosen in kept else None),
        mode="projections",
        scopes=(Scope(histories),),
        scope_place=0,
        bookmarks=tuple(Bookmark(mark.name, view(mark.view)) for mark in state.bookmarks),
    )
