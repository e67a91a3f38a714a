"""Choosing and editing groups. Each function gives the `Setup` that follows from a snapshot's."""

from dataclasses import replace

from iec_tui.exploration.snapshot import Snapshot
from iec_tui.exploration.state import Setup
from iec_tui.partitions.gates import Gate
from iec_tui.partitions.making import with_gate
from iec_tui.partitions.partitioning import Partition, Partitioning


def partition_of(snapshot: Snapshot, partition: Partition | str) -> Partition:
    """A bare name is one of the focused panel's partitions."""
    if isinstance(partition, Partition):
        return partition
    snapshot.focused.partitioning.groups_named(str(partition))  # Raises for an unknown name.
    return Partition(snapshot.focused.partitioning, str(partition))


def using(
    snapshot: Snapshot,
    partitioning: Partitioning | None,
    highlight: str | None = None,
    instead_of: Partitioning | None = None,
) -> Setup:
    if highlight is not None and partitioning:
        partitioning.index(highlight)  # Raises for an unknown name.
    setup, chosen = snapshot.state.setup, None if partitioning is snapshot.label else partitioning
    kept = tuple(old for old in setup.kept if old not in (instead_of, partitioning))
    return replace(setup, kept=(*kept, chosen) if chosen else kept, chosen=chosen, highlight=highlight)


def renamed(snapshot: Snapshot, shown: Partitioning, named: Partitioning) -> Setup:
    return using(snapshot, named, instead_of=_as_kept(snapshot, shown))


def recut(snapshot: Snapshot, shown: Partitioning, cut: Partitioning) -> Setup:
    """A new cut of a panel's own groups stays with that panel, so that the others keep showing theirs."""
    panel, setup, old = snapshot.focused, snapshot.state.setup, _as_kept(snapshot, shown)
    if shown is panel.partitioning and (panel.clusters or not panel.given):
        return replace(setup, kept=(*(other for other in setup.kept if other is not old), cut))
    return using(snapshot, cut, instead_of=old)


def gated(snapshot: Snapshot, gate: Gate) -> Setup:
    """The gate joins those on screen, if there are any."""
    chosen = snapshot.state.setup.chosen
    earlier = chosen if snapshot.colouring is chosen else None
    gates = with_gate(earlier, gate)
    return using(snapshot, gates, instead_of=earlier if len(gates.group_names) > 2 else None)


def _as_kept(snapshot: Snapshot, shown: Partitioning) -> Partitioning:
    """Without the suggested names that Tab shows."""
    panel = snapshot.focused
    return (panel.given or panel.groups) if shown is panel.partitioning else shown
