"""Bringing explorations and models of format 1 up to the present one, as JSON."""

import base64
import zlib
from typing import Any


def migrated(document: dict[str, Any], version: int) -> dict[str, Any]:
    if version >= 2:
        return document
    document = _to_format_2(document)
    for outer in reversed(document.pop("within", ())):  # A model of a drill left all other rows unassigned.
        inner, names = document["partitioning"], outer["partitioning"]["group_names"]
        within = [group for group, name in enumerate(names) if name == outer["name"]]
        rule = {"type": "nested", "outer": outer["partitioning"]["rule"], "within": within, "inner": inner["rule"]}
        document["partitioning"] = inner | {"rule": rule, "group_names": [""] * len(names) + inner["group_names"]}
    return document


def _to_format_2(node: Any) -> Any:
    """Values are known by their keys and the shape of what those hold, since a column may have any name."""
    if isinstance(node, list):
        return [_to_format_2(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: _to_format_2(item) for key, item in node.items()}
    if isinstance(node.get("projection"), dict) and "axes" in node["projection"]:
        node["view"] = node.pop("projection")
    if node.get("type") == "clumps" and "view" in node:
        node |= {"type": "regions", "is_bounded": True}
    if isinstance(node.get("helpers"), list | dict) and isinstance(node.get("names"), list):
        features = zip(node.pop("names"), node.pop("transforms"), strict=True)
        node["features"] = [{"column": name, "transform": transform} for name, transform in features]
    if "base64" in node and isinstance(node.get("shape"), list):
        node["zlib"] = base64.b64encode(zlib.compress(base64.b64decode(node.pop("base64")), 1)).decode()
    return node
