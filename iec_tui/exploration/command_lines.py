"""The command lines that lead back to an exploration."""

import re
import shlex
from collections.abc import Collection
from pathlib import Path

from iec_tui.data.reading.options import Reading
from iec_tui.data.selecting import briefly
from iec_tui.data.table import Origin
from iec_tui.data.variables import Choices
from iec_tui.exploration.snapshot import Snapshot


def input_words(origin: Origin, bare_names: bool = False) -> str:
    """How to name the inputs again; empty for a frame. `bare_names` keeps folders out of what is shared."""
    words: list[str] = []
    for given in origin.inputs:
        if given.name.startswith("--demo"):
            words += given.name.split()
        elif given.identity:
            words.append("-" if given.spool else Path(given.name).name if bare_names else given.name)
    return shlex.join(words)


def stem_for(origin: Origin) -> str:
    """What to call the files that are made from a table."""
    name = origin.reading.table or Path(origin.inputs[0].name.removeprefix("--demo ")).name.partition(".")[0]
    return re.sub(r"[^\w-]+", "-", name).strip("-") or "table"


def flags_for(reading: Reading, choices: Choices, columns: Collection[str] = ()) -> list[str]:
    """With the table's `columns`, an embedding is named once rather than by its dimensions."""
    words = []
    for flag in ("delimiter", "header", "decimal", "dates", "encoding", "sheet", "table", "query"):
        words += [f"--{flag}={value}"] if (value := getattr(reading, flag)) is not None else []
    words += [f"--missing={code}" for code in reading.missing]
    words += [f"--kind={name}={kind}" for name, kind in (dict(reading.kinds) | choices.kinds).items()]
    words += ["--keep-totals"] if reading.keep_totals else []
    words += [f"--label={choices.label}"] if choices.label else []
    words += [f"--columns={name}" for name in briefly(choices.only or (), columns)]
    excluded = (name for name, is_on in choices.switched.items() if not is_on)
    return words + [f"--exclude={name}" for name in briefly(excluded, columns)]


def command_for(snapshot: Snapshot, bare_names: bool = False) -> str:
    """The command that opens the table as it is read now, with the same seed."""
    origin, state = snapshot.whole.origin, snapshot.state
    words = flags_for(origin.reading, state.setup.choices, snapshot.whole.columns)
    words += [f"--seed={state.seed}"] if state.seed else []
    words += ["--paper"] if state.paper else [] if state.views == "both" else [f"--views={state.views}"]
    inputs = input_words(origin, bare_names)
    return inputs and f"iec-tui {inputs} {shlex.join(words)}".strip()
