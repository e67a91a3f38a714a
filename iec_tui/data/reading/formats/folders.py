"""Which files of a folder are the parts of its table, and what their paths say of their rows."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from iec_tui.data.reading.batch import FILE_COLUMN
from iec_tui.data.reading.compression import blocks, is_document, is_marker
from iec_tui.data.reading.formats.refused import check_entry
from iec_tui.display import listed
from iec_tui.errors import IecError

_EMPTY_BYTES = 64  # At most, in a compressed file of nothing.
_KEY = re.compile(r"([^=]+)=(.*)", re.DOTALL)
_NO_VALUE = ("__HIVE_DEFAULT_PARTITION__", "NULL", "")
_SUFFIX = re.compile(r"(?i)(\.(?!(?:gz|bz2|xz|zst|lz4|deflate)$)[a-z][a-z\d]{1,7})?(\.(gz|bz2|xz|zst|lz4|deflate))?$")
_SAME_KIND = {".pq": ".parquet", ".parq": ".parquet", ".jsonl": ".json", ".ndjson": ".json", ".fit": ".fits"}
# Beside files of any other kind these are notes, and otherwise the first of them to be found are the parts.
_SIDE_KINDS = (".json", "", ".txt", ".log", ".yaml", ".yml", ".xml", ".sql", ".wsp")
# As Spark, Hive, pandas, DuckDB, Polars, Dask and Athena name their parts. Such names say nothing of the rows.
_MADE_UP = re.compile(
    r"(part[-.]|data_)\d+(\D.*)?|\d{6}_\d.*|(0|0\d{7})(\..*)?|.*([\da-f]{8}-?([\da-f]{4}-?){3}|-\d{5}-of-\d{5}).*"
)


@dataclass(frozen=True)
class Contents:
    parts: Mapping[str, str]  # From each one's path inside the folder to its whole path, in natural order.
    passed_over: Sequence[str]  # Other files, less markers and checksums.

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"passed over {listed(self.passed_over)}",) if self.passed_over else ()


def listing_of(folder: Path) -> Contents:
    by_kind: dict[str, dict[str, str]] = {}
    documents = []
    for inside, entry in _files(os.fspath(folder), "", set()):
        if is_document(entry.name):
            documents.append(inside)
            continue
        suffix = (found[1] or "").lower() if (found := _SUFFIX.search(entry.name)) else ""
        by_kind.setdefault(_SAME_KIND.get(suffix, suffix), {})[inside] = entry.path
        if len(main := by_kind.keys() - _SIDE_KINDS) > 1:  # Said at once, since it may be a whole home folder.
            first, second = sorted(main)
            raise IecError(f"It holds both {first} and {second} files", f"Name those to read, as in {folder}/*{first}")
    if not by_kind:
        raise IecError("The folder holds no table", "Check that it was written in full")
    kind = next(kind for kind in (*(by_kind.keys() - _SIDE_KINDS), *_SIDE_KINDS) if kind in by_kind)
    parts = by_kind.pop(kind)
    others = [inside for some in by_kind.values() for inside in some]
    parts |= {inside: by_kind[""][inside] for inside in by_kind.get("", ()) if _MADE_UP.fullmatch(Path(inside).name)}
    ordered = {inside: parts[inside] for inside in sorted(parts, key=_natural)}
    return Contents(ordered, sorted(inside for inside in documents + others if inside not in parts))


def _files(folder: str, inside: str, linked: set[Path]) -> Iterator[tuple[str, os.DirEntry[str]]]:
    with os.scandir(folder) as found:
        entries = list(found)
    for entry in entries:
        check_entry(entry.name)
    for entry in entries:
        if is_marker(entry.name):
            continue
        if not entry.is_dir():
            if not _is_empty(entry):
                yield inside + entry.name, entry
        elif not entry.is_symlink() or _leads_somewhere_new(Path(entry.path), linked):
            yield from _files(entry.path, f"{inside}{entry.name}/", linked)


def _is_empty(entry: os.DirEntry[str]) -> bool:
    if entry.stat().st_size > _EMPTY_BYTES:
        return False
    return not entry.is_file() or not any(block.strip() for block, _ in blocks(Path(entry.path), _EMPTY_BYTES))


def _leads_somewhere_new(link: Path, linked: set[Path]) -> bool:
    """Each linked folder is followed once, and never one that holds the link."""
    target = link.resolve()
    is_new = target not in linked and not link.parent.resolve().is_relative_to(target)
    linked.add(target)
    return is_new


def _natural(path: str) -> str:
    """Puts month=2 before month=10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path)


def path_columns(folder: Path, parts: Sequence[str]) -> dict[str, pa.Array]:
    """For each `key=value` in the paths, a value for each part. `folder` counts too, as do those just above it."""
    above = [*takewhile(_KEY.fullmatch, reversed(folder.parts))][::-1]
    keys, labels = [], []
    for part in parts:
        *folders, name = os.fsencode(part).decode(errors="replace").split("/")
        found = [*map(_KEY.fullmatch, above + folders)]
        keys.append({unquote(key[1]): None if key[2] in _NO_VALUE else unquote(key[2]) for key in found if key})
        plain = [step for step, key in zip(above + folders, found) if not key]
        labels.append("/".join(plain if _MADE_UP.fullmatch(name) else [*plain, name]) or None)
    columns = {
        name: _typed([some.get(name) for some in keys]) for name in {name: None for some in keys for name in some}
    }
    if len(set(labels) - {None}) > 1:
        columns.setdefault(FILE_COLUMN, pa.array(labels, pa.string()))
    return columns


def _typed(values: Sequence[str | None]) -> pa.Array:
    """Numbers and dates are such if that changes no spelling, so that 007 stays a code."""
    texts = pa.array(values, pa.string())
    for kind in (pa.int64(), pa.date32(), pa.timestamp("s"), pa.bool_()):
        with suppress(pa.ArrowInvalid):
            if (cast := texts.cast(kind)).cast(pa.string()) == texts:
                return cast
    is_decimal = all(re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?", value) for value in values if value)
    return numbers if is_decimal and len((numbers := texts.cast(pa.float64())).unique()) == len(set(values)) else texts
