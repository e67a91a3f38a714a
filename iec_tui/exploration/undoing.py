"""What undo goes back to."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from iec_tui.data.table import Table
from iec_tui.errors import IecError
from iec_tui.exploration.state import Setup


@dataclass(frozen=True, eq=False)
class Step:
    setup: Setup
    whole: Table
    scope_place: int

    def unsteered(self) -> "Step":
        return replace(self, setup=replace(self.setup, steered=None))

    def is_same_as(self, other: "Step") -> bool:
        return (vars(self.setup), self.whole, self.scope_place) == (vars(other.setup), other.whole, other.scope_place)


@dataclass
class UndoStack:
    steps: list[Step] = field(default_factory=list)

    def last(self) -> Step:
        if not self.steps:
            raise IecError("There is nothing to undo", "[ and ] move through the generations")
        return self.steps[-1]

    def forget_steering(self, now: Step) -> None:
        """Undo must not bring a steered view back onto another panel."""
        unsteered = [step.unsteered() for step in self.steps]
        self.steps = [step for step, later in pairwise([*unsteered, now]) if not step.is_same_as(later)]

    def move_to(self, whole: Table) -> None:
        self.steps = [replace(step, whole=whole) for step in self.steps]
