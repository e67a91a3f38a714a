"""From what was asked for to a running exploration: reading the table, and resuming earlier work on it."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace

from iec_tui.data.load import read_table
from iec_tui.data.reading.options import Reading
from iec_tui.data.table import Origin, Table
from iec_tui.data.variables import Choices
from iec_tui.errors import IecError
from iec_tui.exploration.exploration import Exploration
from iec_tui.exploration.resuming import earlier_kinds, state_on
from iec_tui.exploration.saving import Saved
from iec_tui.exploration.state import Views


@dataclass(frozen=True)
class Request:
    origin: Origin
    choices: Choices
    seed: int = 0
    paper: bool = False
    views: Views | None = None  # None goes on with whichever were saved, or starts with both.
    default_label: str | None = None  # For a new exploration that names none.
    flags: tuple[str, ...] | None = None  # As typed, if the command opens the app.

    def repeats(self, saved: Saved | None) -> bool:
        """Whether `saved` was opened with these same flags, which must not undo what was done since."""
        return saved is not None and saved.flags == self.flags

    def read(self, saved: Saved | None = None, on_preview: Callable[[Table], None] | None = None) -> Table:
        """The table, read as `saved` was except where this request says otherwise."""
        asked = Reading() if self.repeats(saved) else self.origin.reading
        reading = _overridden(saved.reading, asked) if saved else asked
        in_use = None if saved else self.origin.in_use  # A saved exploration may need any column.
        table = read_table(replace(self.origin, reading=reading, in_use=in_use), on_preview)
        if saved and reading == saved.reading and (kinds := earlier_kinds(saved, table)):
            return read_table(replace(self.origin, reading=replace(reading, kinds=reading.kinds + kinds), in_use=None))
        return table

    def chosen(self, table: Table) -> Table:
        return table.choosing(replace(self.choices, label=self.choices.label or self.default_label))

    def explore(self, table: Table, saved: Saved | None) -> Exploration:
        if saved is None:
            return Exploration(self.chosen(table), self.seed, self.paper, views=self.views or "both")
        state = state_on(saved, table, Choices() if self.repeats(saved) else self.choices)
        try:
            return Exploration(table, state=state)
        except IecError as error:
            hint = "That is with the saved exploration's choices; --new starts without them"
            raise IecError(error.message, hint) from error


def _overridden(earlier: Reading, asked: Reading) -> Reading:
    given = {field.name: value for field in fields(asked) if (value := getattr(asked, field.name)) != field.default}
    return replace(earlier, **given)
