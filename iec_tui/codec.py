"""Frozen values to JSON and back, led by their type annotations.

Reading builds only the types that the annotations name, so a stranger's file can run no code.
"""

import base64
import dataclasses
import math
import types
import typing
import weakref
import zlib
from functools import cache
from typing import Any, Literal, TypeVar

import numpy as np

Value = TypeVar("Value")
_PACKED_FROM = 64  # Numbers in an array.
_PACKED_TYPES = ("<f8", "<f2", "<i8", "<i2")
_MOST_UNPACKED_BYTES = 2**28
_packed_arrays: dict[int, dict[str, Any]] = {}  # By id. Arrays are frozen, and a save repeats those of the last.


class Encoder:
    """Instances of `shared` types are written once, in `self.shared`, and referred to by their place there."""

    def __init__(self, shared: tuple[type, ...] = (), pack: bool = False) -> None:
        self.shared: list[Any] = []
        self._types, self._pack = shared, pack
        self._places: dict[int, int] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, self._types):
            if id(value) not in self._places:
                fields = self._fields(value)
                self._places[id(value)] = len(self.shared)
                self.shared.append(fields)
            return self._places[id(value)]
        if dataclasses.is_dataclass(value):
            return self._fields(value)
        if isinstance(value, np.ndarray):
            is_packed = value.dtype == np.float16 or (self._pack and value.size >= _PACKED_FROM)
            return _packed(value) if is_packed else value.tolist()
        if isinstance(value, dict):
            return {key: self.encode(item) for key, item in value.items()}
        if isinstance(value, tuple | list):
            return [self.encode(item) for item in value]
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}  # JSON has no word for these.
        return value.item() if isinstance(value, np.generic) else value

    def _fields(self, value: Any) -> dict[str, Any]:
        tag = {"type": value.TYPE} if hasattr(value, "TYPE") else {}
        return tag | {field.name: self.encode(getattr(value, field.name)) for field in dataclasses.fields(value)}


class Decoder:
    """Raises ValueError for data that does not fit the type."""

    def __init__(self, shared: list[Any] | None = None) -> None:
        self._shared = shared or []
        self._built: dict[tuple[type, int], Any] = {}

    def decode(self, kind: type[Value], data: Any) -> Value:
        try:
            return self._decode(kind, data)
        except (TypeError, KeyError, IndexError, AttributeError, OverflowError, RecursionError) as error:
            raise ValueError(f"{type(error).__name__}: {error}") from error

    def _decode(self, kind: Any, data: Any) -> Any:
        origin, arguments = typing.get_origin(kind), typing.get_args(kind)
        if origin in (types.UnionType, typing.Union):
            is_reference = type(data) is int and not {int, float} & set(arguments)
            return self._decode(_member(arguments, self._shared[data] if is_reference else data), data)
        if origin is tuple and isinstance(data, list):
            kinds = arguments[:1] * len(data) if arguments[-1] is ... else arguments
            return tuple(self._decode(*pair) for pair in zip(kinds, data, strict=True))
        if origin is dict:
            return {self._decode(arguments[0], key): self._decode(arguments[1], item) for key, item in data.items()}
        if np.ndarray in (origin, getattr(origin, "__origin__", None)) or getattr(origin, "__name__", "") == "NDArray":
            return _array(kind, data)
        if isinstance(kind, type) and dataclasses.is_dataclass(kind):
            if type(data) is int:
                if (kind, data) not in self._built:
                    self._built[kind, data] = self._decode(kind, dict(self._shared[data]))
                return self._built[kind, data]
            hints = _hints(kind)
            return kind(**{name: self._decode(hints[name], item) for name, item in data.items() if name != "type"})
        if kind is float and type(data) in (int, float, dict):
            return float(data["float"] if isinstance(data, dict) else data)
        if (origin is Literal and data in arguments) or type(data) is kind:
            return data
        raise ValueError(f"expected {getattr(kind, '__name__', kind)}, found {str(data)[:40]}")


def _member(kinds: tuple[Any, ...], data: Any) -> Any:
    """The member of a union that `data` is meant as."""
    if type(data) in kinds:
        return type(data)
    if isinstance(data, dict) and "type" in data:
        return {getattr(kind, "TYPE", None): kind for kind in kinds}[data["type"]]
    return next((kind for kind in kinds if kind not in (str, type(None))), kinds[0])


def _packed(array: np.ndarray) -> dict[str, Any]:
    if id(array) not in _packed_arrays:
        data = base64.b64encode(zlib.compress(array.tobytes(), 1)).decode()
        _packed_arrays[id(array)] = {"dtype": array.dtype.str, "shape": array.shape, "zlib": data}
        weakref.finalize(array, _packed_arrays.pop, id(array))
    return _packed_arrays[id(array)]


def _unpacked(data: dict[str, Any]) -> np.ndarray:
    if data["dtype"] not in _PACKED_TYPES:
        raise ValueError(f"an array cannot hold {data['dtype']}")
    try:
        content = zlib.decompressobj().decompress(base64.b64decode(data["zlib"]), _MOST_UNPACKED_BYTES)
    except zlib.error as error:
        raise ValueError("an array is damaged") from error
    return np.frombuffer(content, data["dtype"]).reshape(data["shape"])


def _array(kind: Any, data: Any) -> np.ndarray:
    data = _unpacked(data) if isinstance(data, dict) else data
    whole = np.int16 if getattr(data, "dtype", None) == np.int16 else np.int64  # A grid of regions stays small.
    array = np.array(data, np.float16 if "float16" in str(kind) else np.float64 if "floating" in str(kind) else whole)
    if not np.isfinite(array).all():
        raise ValueError("an array holds a value that is not finite")
    return array


@cache
def _hints(kind: type) -> dict[str, Any]:
    return typing.get_type_hints(kind)
