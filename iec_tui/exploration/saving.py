"""An exploration as a file: versioned JSON, written whole or not at all."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from iec_tui.codec import Decoder, Encoder
from iec_tui.data.chunk import Form
from iec_tui.data.reading.inputs import Stamp
from iec_tui.data.reading.options import Kind, Reading
from iec_tui.data.space import Space
from iec_tui.errors import IecError
from iec_tui.exploration.migrating import migrated
from iec_tui.exploration.snapshot import Snapshot
from iec_tui.exploration.state import State
from iec_tui.maps.distance import References
from iec_tui.maps.map import Map
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.partitions.regions import Regions
from iec_tui.projection import Projection

FORMAT, VERSION = "iec-tui exploration", 2
KIND_OF_FORM: dict[Form, Kind] = {"number": "number", "time": "time", "clock": "time", "string": "text"}
_SHARED = (Space, References, Projection, Map, Regions, Partitioning)  # Large, or known by identity.


class TooNew(IecError):
    """A file that a later version wrote."""


@dataclass(frozen=True, eq=False)
class Saved:
    files: dict[str, Stamp | None]
    reading: Reading
    forms: dict[str, Form]  # Of the table's columns, to tell whether the rules still apply.
    state: State
    flags: tuple[str, ...] = ()  # Of the command that opened it. Repeating them must not undo what was done since.


def encoded(snapshot: Snapshot, flags: tuple[str, ...] = ()) -> bytes:
    whole, encoder = snapshot.whole, Encoder(_SHARED, pack=True)
    files = {given.identity: given.stamp for given in whole.origin.inputs}
    forms = {name: column.form for name, column in whole.columns.items()}
    body = encoder.encode(Saved(files, whole.origin.reading, forms, snapshot.state, flags))
    return json.dumps({"format": FORMAT, "version": VERSION, "shared": encoder.shared, **body}).encode()


def load(path: Path) -> Saved:
    document = read_document(path, FORMAT, VERSION)
    try:
        shared = document.pop("shared", None)
        saved = Decoder(shared).decode(Saved, document)
        if saved.state.mode not in saved.state.scope.histories:
            raise ValueError("it has no history")
    except ValueError as error:
        raise IecError(f"{path} is damaged ({error})", "Start again with --new") from error
    return saved


def read_document(path: Path, kind: str, version: int) -> dict[str, Any]:
    """The rest of a JSON file that says it is of this `kind`, brought up to `version`."""
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise IecError(f"Cannot read {path}: {error.strerror}", "Check the path") from error
    except (ValueError, RecursionError):
        document = None
    if (
        not isinstance(document, dict)
        or document.pop("format", None) != kind
        or type(document.get("version")) is not int
    ):
        raise IecError(f"{path} is not an {kind}, or is damaged", "Name a file that iec-tui wrote")
    if (found := document.pop("version")) > version:
        raise TooNew(f"{path} is in format {found}, from a newer iec-tui than this one", "Upgrade to open it")
    try:
        return migrated(document, found)
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise IecError(f"{path} is damaged", "Name a file that iec-tui wrote") from error
