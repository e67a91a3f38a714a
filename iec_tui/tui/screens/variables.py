"""The list of variables, where the user changes the part that each one plays."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_args

from iec_tui.data.reading.options import Kind
from iec_tui.data.variables import TURNED_OFF, Transform, Variable, possible_kinds
from iec_tui.display import counted
from iec_tui.errors import IecError
from iec_tui.exploration.exploration import Exploration
from iec_tui.plot.inks import DIM
from iec_tui.plot.picture import Line
from iec_tui.plot.tables import variables_table
from iec_tui.tui.keys import BACK, ENTER, SCROLLS, key
from iec_tui.tui.lines import boxed, clamped, rendered, window_on, wrapped
from iec_tui.tui.screen import Page
from iec_tui.tui.screens.ask import choose_name

if TYPE_CHECKING:
    from iec_tui.tui.desk import Desk


class Variables(Page):
    title = "the variables"
    about = "Changes apply to the panels that are bred from now on, and to rankings. The history stays as it is."

    def __init__(self, desk: "Desk") -> None:
        super().__init__(desk)
        self.selected = 0

    @property
    def variables(self) -> list[Variable]:
        return list(self.snapshot.table.variables.values())

    @property
    def variable(self) -> Variable:
        return self.variables[clamped(self.selected, len(self.variables))]

    def status(self) -> str:
        table = self.snapshot.table
        return f"{counted(len(table.variables), 'variable')}, {len(table.drawn):,} drawn · {self.rows_behind(None)}"

    def body(self) -> list[Line]:
        table = self.snapshot.table
        notes = (
            wrapped(f"Reading: {'; '.join(table.report.notes)}", self.width, DIM, self.height // 3)
            if table.report.notes
            else []
        )
        room = self.height - len(notes)
        page = self.variables[window_on(self.selected, len(self.variables), room - 1)]
        return (
            boxed(
                rendered(variables_table(table, page, self.width, self.desk.inks, self.variable), self.width),
                self.width,
                room,
            )
            + notes
        )

    def remark(self) -> str:
        return f"{self.selected + 1} of {len(self.variables):,}: {self.variable.name}"

    @key(" ", shown="Space", hint="on/off")
    def switch(self) -> None:
        """Turn the variable on or off"""
        variable = self.variable
        turn_on = variable.undrawn == TURNED_OFF or (bool(variable.undrawn) and variable.kind in ("number", "time"))
        self._choose(switched={**self.snapshot.whole.choices.switched, variable.name: turn_on})

    @key("l", hint="label")
    def make_label(self) -> None:
        """Make it the label, which colours and divides the rows, or stop it being that"""
        self._choose(label=None if self.snapshot.whole.choices.label == self.variable.name else self.variable.name)

    @key("t", hint="transform")
    def transform(self) -> None:
        """Take its log (if all its values are above 0), its asinh, or neither"""
        variable, whole = self.variable, self.snapshot.whole
        if variable.kind != "number":
            raise IecError(f"'{variable.name}' is not a number", "Only numbers have transforms")
        kinds = [kind for kind in get_args(Transform) if kind != "log" or whole.facts[variable.name].low > 0]
        following = kinds[(kinds.index(variable.transform) + 1) % len(kinds)]
        self._choose(transforms={**whole.choices.transforms, variable.name: following})

    @key("k", hint="kind")
    def change_kind(self) -> None:
        """Change its kind: number, category, time or text"""
        whole, name = self.snapshot.whole, self.variable.name
        variable, choices, reading = whole.variables[name], whole.choices, whole.origin.reading

        def change(run: Exploration, kind: Any) -> None:
            again = None if kind in possible_kinds(variable) else replace(reading, kinds=(*reading.kinds, (name, kind)))
            run.choose(replace(choices, kinds={**choices.kinds, name: kind}), again)

        # Words may be read again as numbers or times, but not the reverse: earlier panels may rest on the numbers.
        kinds = dict.fromkeys([*possible_kinds(variable), *(("number", "time") if variable.form == "string" else ())])
        kinds = {kind: None for kind in get_args(Kind) if kind in kinds and kind != variable.kind}
        if not kinds:
            raise IecError(
                f"'{name}' has too many different values to be a category", "Divide it by quantiles, under p"
            )
        choose_name(self.desk, f"Make {name} a", kinds, lambda kind: self.change(lambda run: change(run, kind)))

    @key("/", hint="find")
    def find(self) -> None:
        """Find a variable by name"""
        names = [variable.name for variable in self.variables]
        choose_name(self.desk, "Find", names, lambda name: setattr(self, "selected", names.index(name)))

    @key(*SCROLLS, shown="↑↓")
    def move(self, name: str) -> None:
        """Select a variable"""
        self.selected = clamped(self.selected + SCROLLS[name], len(self.variables))

    @key("v", "tab", *BACK, *ENTER, shown="v", hint="back")
    def back(self) -> None:
        """Back to the panels"""
        self.desk.close()

    def _choose(self, **changes: Any) -> None:
        self.change(lambda run: run.choose(replace(run.state.setup.choices, **changes)))
