"""The zone that follows a time: an offset, or an abbreviation in its most usual meaning."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.arrays import Floats

# An abbreviation names an offset. A database would take it for a place, and BST for Bangladesh.
_BY_HOURS = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "PDT MST", -6: "MDT CST", -5: "CDT EST", -4: "EDT AST", -3.5: "NST",
    -3: "ADT BRT ART", -2.5: "NDT", 0: "Z UT UTC GMT WET", 1: "BST CET MEZ WEST WAT", 2: "CEST MESZ EET SAST CAT",
    3: "EEST MSK EAT IDT", 5: "PKT", 5.5: "IST", 7: "WIB ICT", 8: "AWST HKT SGT MYT PHT", 9: "JST KST", 9.5: "ACST",
    10: "AEST", 10.5: "ACDT", 11: "AEDT", 12: "NZST", 13: "NZDT",
}  # fmt: skip
_HOURS = {name: hours for hours, names in _BY_HOURS.items() for name in names.split()}
_SHARED = {"BST": "British", "IST": "Indian", "CST": "US Central", "AST": "Atlantic"}  # With other places.

_OFFSET = r"([-+])(\d\d?):?(\d\d)?"
_ZONE = r"(?:GMT|UTC)?[-+]\d\d?(?::?\d\d)?|[A-Z]{3,4}|UT|Z"
_CLOCK_END = r":\d\d(?:[.,]\d+)?(?: ?[AaPp][Mm])?"
# Go and JavaScript add the zone's name after its offset, and `date` puts the year last.
_ENDING = rf"({_CLOCK_END}) ?({_ZONE})(?: [A-Z]{{3,4}}| \(.*\))?( \d{{4}})?$"


def without_zones(cells: pa.Array) -> tuple[pa.Array, Floats | None]:
    """The local times, and each one's seconds ahead of UTC: NaN for an unknown zone, or None if no cell has any."""
    if not pc.match_substring_regex(cells, _ENDING).true_count:
        return cells, None
    marked = pc.binary_join_element_wise(pc.replace_substring_regex(cells, _ENDING, "\\1\\3\n\\2"), "", "\n")
    parts = pc.split_pattern(marked, "\n")
    zones = pc.list_element(parts, 1).fill_null("").dictionary_encode()
    offsets = np.array([*map(_seconds_ahead, zones.dictionary.to_pylist())])
    return pc.list_element(parts, 0), offsets[zones.indices.to_numpy()]


def zones_in(cells: Iterable[str]) -> set[str]:
    return {found[2] for cell in cells if (found := re.search(_ENDING, cell))}


def is_abbreviation(zone: str) -> bool:
    return zone.isalpha() and zone not in ("Z", "UTC")


def zone_notes(zones: Iterable[str]) -> list[str]:
    return [f"{zone} taken as {_SHARED[zone]} time" for zone in sorted(zones) if zone in _SHARED]


def _seconds_ahead(zone: str) -> float:
    if found := re.search(_OFFSET, zone):
        return int(f"{found[1]}1") * (int(found[2]) * 3600 + int(found[3] or 0) * 60)
    return _HOURS.get(zone or "UTC", np.nan) * 3600
