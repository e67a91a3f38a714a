"""The list of variables, where the user changes the part that each one plays."""

from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, get_args

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from iec_tui.data.reading.options import Kind
from iec_tui.data.table import Table
from iec_tui.data.transforms import Transform
from iec_tui.data.variables import TURNED_OFF, Variable, possible_kinds
from iec_tui.display import counted, exact, listed, printable
from iec_tui.errors import IecError
from iec_tui.exploration.exploration import Exploration
from iec_tui.plot.inks import DIM
from iec_tui.plot.variable_lines import listed_variables, variable_lines, variable_title
from iec_tui.tui.palette import Command
from iec_tui.tui.screens.page import FIND, Page, back
from iec_tui.tui.session import Session
from iec_tui.tui.widgets.long_list import LongList
from iec_tui.tui.widgets.words import Words

_SUGGESTED = "as the data suggests"


class VariablesScreen(Page):
    ABOUT = (
        "Changes apply to the panels that are bred from now on, and to rankings. The history stays as it is. A skewed "
        "column gets a log or an asinh unasked, which its kind shows; values are always given in the file's units."
    )
    AUTO_FOCUS = "LongList"
    BINDINGS = [
        Binding("space", "switch", "on/off", tooltip="Turn this variable on or off"),
        Binding("t", "transform", "transform", tooltip="Transform this variable, or many: log, asinh or none…"),
        Binding("l", "label", "label", tooltip="Label: colour and divide the rows by this variable, or stop that"),
        replace(FIND, show=True),
        back("v,tab"),
    ]
    PALETTE = [
        Command("switch_many", "Turn many variables on or off, by a pattern…"),
        Command("outcome", "Outcome: show each group's rate or median of this variable, or stop that"),
        Command("kind", "Change the kind of this variable: number, category, time or text…"),
        Command("accept_codes", "Accept the suspected code for missing values"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._titles, self._list, self._reading = Words(), LongList(), Words(id="reading", classes="paragraph")
        self._listed: tuple[Table | None, list[Variable]] = (None, [])

    def compose_body(self) -> ComposeResult:
        yield self._titles
        yield self._list
        yield self._reading

    @property
    def _variables(self) -> list[Variable]:
        if self._listed[0] is not self.snapshot.table:
            self._listed = (self.snapshot.table, listed_variables(self.snapshot.table))
        return self._listed[1]

    @property
    def _variable(self) -> Variable:
        return self._variables[min(self._list.cursor, len(self._variables) - 1)]

    def update_body(self) -> None:
        table, variables, width, inks = self.snapshot.table, self._variables, self._list.size.width - 1, self.inks

        def lines_of(part: slice) -> list[Text]:
            titles, *lines = variable_lines(table, variables[part], width, inks)
            self._titles.show(titles)
            self._list.marked = (0, titles.plain.index(" kind"))
            return lines

        self._list.show((table, width, inks), len(variables), lines_of)
        self._reading.display = bool(table.report.notes)
        self._reading.show(Text(printable(f"Reading: {'; '.join(table.report.notes)}"), DIM))

    def status(self) -> str:
        drawn = sum(not variable.undrawn for variable in self._variables)
        return f"{counted(len(self._variables), 'variable')}, {drawn:,} in views · {self.rows_behind()}"

    def note(self) -> str:
        if codes := self.snapshot.whole.suspected_codes:
            shown = listed([f"{exact(code)} in {name}" for name, code in codes.items()], 2)
            return f"Enter can accept a suspected code for missing: {shown}"
        return f"{self._list.cursor + 1} of {len(self._variables):,}: {variable_title(self._variable)}. Enter for more"

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        applies = action != "accept_codes" or bool(self.snapshot.whole.suspected_codes)
        return applies and super().check_action(action, parameters)

    def on_long_list_moved(self) -> None:
        self.update()

    def on_long_list_chosen(self) -> None:
        options = {"accept the suspected codes for missing": self.action_accept_codes}
        options = options if self.snapshot.whole.suspected_codes else {}
        options |= {
            "turn it on or off": self.action_switch,
            "transform it…": self.action_transform,
            "label: colour and divide the rows by it": self.action_label,
            "outcome: show it for each group": self.action_outcome,
            "kind: number, category, time or text…": self.action_kind,
        }
        self.choose(variable_title(self._variable), options)

    def action_find(self) -> None:
        names = [*map(variable_title, self._variables)]
        self.pick("Find", names, lambda name: self._list.move_to(names.index(name)))

    def action_switch(self) -> None:
        variable = self._variable
        turn_on = variable.undrawn == TURNED_OFF or (bool(variable.undrawn) and variable.kind != "text")
        self._switch([variable], turn_on)

    def action_switch_many(self) -> None:
        def ask_which(how: str) -> None:
            self._ask_pattern(f"Turn {how}", lambda matched: self._switch(matched, how == "on"))

        self.pick("Turn them", ["off", "on"], ask_which)

    def _switch(self, variables: list[Variable], turn_on: bool) -> None:
        switched = dict.fromkeys(map(variable_title, variables), turn_on)
        self._choose(switched={**self.snapshot.whole.choices.switched, **switched})

    def action_label(self) -> None:
        name = self._variable.name
        self._choose(label=None if self.snapshot.whole.choices.label == name else name)

    def action_outcome(self) -> None:
        variable = self._variable
        if variable.kind == "text" or variable.embedding:
            raise IecError(f"'{variable_title(variable)}' has no rate or median", "Choose a number or a category")
        name = None if self.snapshot.state.setup.outcome == variable.name else variable.name
        told = f"Each group now shows its {name}" if name else "There is no outcome now"
        self.change(lambda run: run.set_outcome(name), lambda _: self.tell(told))

    def action_transform(self) -> None:
        def ask_which(how: Any) -> None:
            own = variable_title(self._variable)
            self._ask_pattern(f"{how.capitalize()}, for", partial(self._transform, how), own)

        self.pick("Transform", [*get_args(Transform), _SUGGESTED], ask_which)

    def _transform(self, how: Any, variables: list[Variable]) -> None:
        whole = self.snapshot.whole
        names = [variable.name for variable in variables if variable.kind == "number" and not variable.embedding]
        if how == "log" and len(names) > 1:
            names = [name for name in names if whole.facts[name].low > 0]
        if not names:
            raise IecError(f"None of those is a number{' above 0' if how == 'log' else ''}", "Name other columns")
        transforms = {name: old for name, old in whole.choices.transforms.items() if name not in names}
        self._choose(transforms=transforms if how == _SUGGESTED else transforms | dict.fromkeys(names, how))

    def _ask_pattern(self, words: str, answer: Callable[[list[Variable]], object], offered: str = "") -> None:
        def match(pattern: str) -> None:
            matched = [variable for variable in self._variables if variable_title(variable) == pattern]
            matched = matched or [v for v in self._variables if fnmatchcase(variable_title(v), pattern)]
            if not matched:
                raise IecError(f"No variable matches '{pattern}'", "* stands for any text")
            answer(matched)

        self.ask(words, match, offered, "A name, or a pattern such as CD*. Just * is every variable.")

    def action_kind(self) -> None:
        whole, name = self.snapshot.whole, self._variable.name
        variable, choices, reading = whole.variables[name], whole.choices, whole.origin.reading

        def change(run: Exploration, kind: Any) -> None:
            again = None if kind in possible_kinds(variable) else replace(reading, kinds=(*reading.kinds, (name, kind)))
            run.choose(replace(choices, kinds={**choices.kinds, name: kind}), again)

        # Words may be read again as numbers or times, but not the reverse: earlier panels may rest on the numbers.
        possible = (*possible_kinds(variable), *(("number", "time") if variable.form == "string" else ()))
        kinds = [kind for kind in get_args(Kind) if kind in possible and kind != variable.kind]
        if not kinds or variable.embedding:
            raise IecError(f"'{name}' has too many different values to be a category", "p divides it by quantiles")
        self.pick(f"Make {name} a", kinds, lambda kind: self.change(lambda run: change(run, kind)))

    def action_accept_codes(self) -> None:
        whole = self.snapshot.whole
        entries = [f"{name}={exact(code)}" for name, code in whole.suspected_codes.items()]
        reading = replace(whole.origin.reading, missing=(*whole.origin.reading.missing, *entries))
        told = "Those values are now gaps; u undoes that"
        self.change(lambda run: run.choose(whole.choices, reading), lambda _: self.tell(told))

    def _choose(self, **changes: Any) -> None:
        self.change(lambda run: run.choose(replace(run.state.setup.choices, **changes)))
