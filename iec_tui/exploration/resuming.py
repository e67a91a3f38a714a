"""Which saved exploration a command continues, and what of it still applies."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from iec_tui.data.reading.inputs import Input
from iec_tui.data.reading.options import Kind, Reading
from iec_tui.data.table import Origin, Table
from iec_tui.data.variables import Choices
from iec_tui.display import listed
from iec_tui.errors import IecError
from iec_tui.exploration.command_lines import flags_for
from iec_tui.exploration.save_files import SaveFile, folder_for, load_saved, saved_files
from iec_tui.exploration.saving import KIND_OF_FORM, Saved, TooNew
from iec_tui.exploration.state import State, Views


def latest(origin: Origin, views: Views | None, number: int | None, notes: list[str]) -> Saved | None:
    """The exploration of this table that was changed last, or the one with this `number`."""
    for _, saved in _readable(origin.inputs, number, notes):
        if number is not None or (is_same_table(saved.reading, origin.reading) and views in (None, saved.state.views)):
            return saved
    return None


def to_continue(
    file: SaveFile,
    seed: int,
    paper: bool,
    reading: Reading,
    number: int | None,
    notes: list[str],
    views: Views | None = None,
) -> Saved | None:
    """The latest exploration begun with these settings, with `file` set to go on with it where that is safe."""
    passed_over = False
    for path, saved in _readable(file.inputs, number, notes):
        is_alike = (saved.state.seed, saved.state.paper) == (seed, paper) and is_same_table(saved.reading, reading)
        if number is None and not (is_alike and views in (None, saved.state.views)):
            passed_over = True
        elif not _has_same_files(saved, file.inputs):
            notes.append(f"The data has changed. Going on in a copy of exploration {path.stem}, which is kept")
            return saved
        elif not file.claim(path):
            notes.append(f"Exploration {path.stem} is open elsewhere, so this goes on in a copy")
            return saved
        else:
            flags = listed(flags_for(saved.reading, replace(saved.state.setup.choices, label=None), saved.forms), 2)
            with_flags = f", with its {flags}" if flags else ""
            notes.append(f"Resumed exploration {path.stem}{with_flags}; --new starts another")
            return load_saved(path)  # As it is now that nobody else can write it.
    if passed_over:
        notes.append("Started a new exploration for this table, --seed, --paper or --views; others are kept")
    return None


def _readable(inputs: Sequence[Input], number: int | None, notes: list[str]) -> Iterator[tuple[Path, Saved]]:
    """Saved explorations, latest first, or just the one with this `number`. Damaged ones are noted and left alone."""
    if number is not None:
        path = folder_for(inputs) / f"{number}.json"
        if not path.exists():
            raise IecError(f"There is no exploration {number} of this table", "`iec-tui saved FILE` lists them")
        yield path, load_saved(path)
        return
    for path in saved_files(inputs):
        try:
            yield path, load_saved(path)
        except TooNew as error:
            raise TooNew(error.message, "Upgrade to open it, or start another with --new") from None
        except IecError:
            notes.append(f"Saved exploration {path.stem} is damaged; it stays at {path}")


def is_same_table(earlier: Reading, asked: Reading) -> bool:
    """One file can hold many tables. A command that names none means whichever was explored."""
    named = (asked.sheet, asked.table, asked.query)
    return not any(named) or named == (earlier.sheet, earlier.table, earlier.query)


def check_same_data(origin: Origin, saved: Saved) -> None:
    """Rows may have been appended, but the rest must be what was explored."""
    for given in origin.inputs:
        if (stamp := saved.files.get(given.identity)) and not given.extends(stamp):
            raise IecError(
                f"{given.name} has changed since it was explored",
                "Open it again and look, and then repeat this command; or add --new to do without the exploration",
            )


def state_on(saved: Saved, table: Table, asked: Choices) -> State:
    """The saved state with the choices `asked` for now, if the table still has the columns that it was made of."""
    if lost := lost_columns(saved, table):
        problem = f"The saved exploration needs {listed(lost)}, which the data no longer has"
        raise IecError(problem, "Start again with --new")
    setup = saved.state.setup
    choices = merged(setup.choices, table.choosing(asked).choices)
    chosen = setup.chosen if choices.label == setup.choices.label else None
    return replace(saved.state, setup=replace(setup, choices=choices, chosen=chosen))


def lost_columns(saved: Saved, table: Table) -> list[str]:
    """Those that the saved rules read, and that the table now lacks or holds in another form."""
    forms = {name: column.form for name, column in table.columns.items()}
    changed = {name for name, form in saved.forms.items() if forms.get(name) != form}
    return sorted(changed & saved.state.columns)


def earlier_kinds(saved: Saved, table: Table) -> tuple[tuple[str, Kind], ...]:
    """Of the needed columns that the release which saved it read in another form, though the files are the same."""
    changed = [name for name in lost_columns(saved, table) if name in table.columns]
    if changed and _has_same_files(saved, table.origin.inputs):
        return tuple((name, KIND_OF_FORM[saved.forms[name]]) for name in changed)
    return ()


def _has_same_files(saved: Saved, inputs: Sequence[Input]) -> bool:
    return all(given.identity and given.is_as(saved.files.get(given.identity)) for given in inputs)


def merged(earlier: Choices, asked: Choices) -> Choices:
    """What was asked for now wins, and the rest is remembered."""
    switched = {} if asked.only not in (None, earlier.only) else earlier.switched
    return replace(
        earlier,
        label=asked.label or earlier.label,
        only=asked.only or earlier.only,
        switched=switched | asked.switched,
        kinds=earlier.kinds | asked.kinds,
    )
