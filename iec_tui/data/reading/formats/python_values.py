"""Columns from Python values of any mix of types, as JSON and SQLite give them. Text is left to be interpreted."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa

MOST_FIELDS = 200  # An object with more different keys is a mapping rather than a record, and stays text.
_DEEPEST = 8
_NO_VALUE = type(None)


def cells_of(values: Sequence[Any], depth: int = 0) -> pa.Array:
    """Numbers, flags, structs or flat lists if they are all that, and otherwise text."""
    kinds = set(map(type, values)) - {_NO_VALUE}
    with suppress(pa.ArrowException, OverflowError, UnicodeError):  # As for an integer beyond what the type holds.
        if not kinds:
            return pa.nulls(len(values))
        if kinds == {str}:
            return pa.array(values, pa.string())
        if kinds == {bool}:
            return pa.array(values, pa.bool_())
        if kinds <= {int, float}:
            return pa.array(values, pa.float64() if float in kinds else pa.int64())
        if kinds == {list} and not any(isinstance(value[0], dict | list) for value in values if value):
            return pa.array(values)
    if kinds == {dict} and depth < _DEEPEST:
        records = [value or {} for value in values]
        if 0 < len(keys := keys_of(records)) <= MOST_FIELDS:
            fields = [cells_of([record.get(key) for record in records], depth + 1) for key in keys]
            gaps = pa.array([value is None for value in values])
            return pa.StructArray.from_arrays(fields, [*map(_encodable, keys)], mask=gaps)
    return texts_of(values)


def keys_of(records: Sequence[dict[str, Any]]) -> list[str]:
    """In the order that they are first met."""
    return list(dict.fromkeys(key for keys in dict.fromkeys(map(tuple, records)) for key in keys))


def texts_of(values: Sequence[Any]) -> pa.Array:
    return pa.array([None if value is None else _encodable(_text(value)) for value in values], pa.string())


def _text(value: Any) -> str:
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False)
    return value.hex() if isinstance(value, bytes) else str(value)


def _encodable(text: str) -> str:
    """JSON can spell half of a character, as when an emoji was cut in two."""
    return text if text.isascii() else text.encode(errors="replace").decode()
