"""Checking a condition's SQL, and rewriting it to mean what its user does. Its own text is never run.

All of this works on the tree that DuckDB's parser gives, and `conditions.py` calls it in a process with limits.
"""

import json
import re
import secrets
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any

import pyarrow as pa

from iec_tui.data import sql
from iec_tui.errors import IecError, matching

Node = dict[str, Any]

ROW = "row"
HINT = "A condition is a SQL expression of one row, such as: \"petal length\" > 4.7 AND species = 'virginica'"
_PARTS = {"BETWEEN", "CASE", "CAST", "COLLATE", "COLUMN_REF", "COMPARISON", "CONJUNCTION", "CONSTANT", "FUNCTION"}
_PARTS |= {"OPERATOR", "TYPE"}
_MACROS = {"date_add", "days_in_month", "fdiv", "fmod", "if", "nullif", "round_even", "split_part"}
# Marked stable by the engine, yet they read the clock, the session or the engine itself.
_UNSTABLE = re.compile(
    r"(current|get_current|txid|transaction|json_.*(sql|plan)).*|now|today|age|getvariable|version|in_search_path"
)
_TAKE_NAN = {"+", "-", "*", "/", "isnan", "isinf", "isfinite"}  # These pass a NaN on, or ask about it.
_ZONED_TIME = re.compile(r"\s*\d{4}-\d\d?-\d\d?[T ]+\d\d?:[\d:.]+\s*([-+]\d[\d:]*|[A-Za-z][\w/+-]*)\s*")
_WRITTEN_DEPTH = 200  # In levels of JSON, of which the engine reads 256.


def columns_read(conditions: Sequence[str], names: Collection[str]) -> list[str]:
    """Those of `names` that the conditions read, in order of first mention."""
    nodes = (node for condition in conditions for node in _nodes(_parsed(condition)))
    read = dict.fromkeys(_resolved(node, names) for node in nodes if node["class"] == "COLUMN_REF")
    return [name for name in read if name is not None]


def first_met(conditions: Sequence[str], names: tuple[str, ...], cells: Sequence[pa.Array]) -> pa.Array:
    """For each row, the place of the first condition that it meets, or null. A lone one that is false gives 1.

    `cells` has the columns of `names`, and then the row numbers.
    """
    data = _aliased(cells)
    tests = [_rewritten(condition, names, data.schema) for condition in conditions]
    cases = " ".join(f"WHEN {test} THEN {place}" for place, test in enumerate(tests))
    chosen = f"NOT {tests[0]}" if len(tests) == 1 else f"CASE {cases} END"
    return _selected(f"({chosen})::SMALLINT", names, data)[0]


def _aliased(cells: Sequence[pa.Array]) -> pa.RecordBatch:
    """The engine ignores case in names, so it only ever sees these."""
    return pa.record_batch(list(cells), [f"column_{place}" for place in range(len(cells))])


def _selected(expressions: str, names: Sequence[str], data: pa.RecordBatch) -> pa.RecordBatch:
    try:
        return sql.query(f"SELECT {expressions} FROM data", data)
    except IecError as error:
        real = dict(zip(data.schema.names, (*names, ROW)))
        reason = re.sub(r"\bcolumn_\d+\b", lambda found: real.get(found[0], found[0]), error.message)
        raise IecError(f"The condition cannot be evaluated: {reason}", HINT) from error


@lru_cache(maxsize=2048)
def _rewritten(condition: str, names: tuple[str, ...], schema: pa.Schema) -> str:
    """The condition in the columns of `schema`, with times in UTC, and NULL wherever it would make a NaN."""
    root, aliases = _parsed(condition), dict(zip((*names, None), schema.names))
    nodes = list(_nodes(root))
    for node in nodes:
        if node["class"] == "COLUMN_REF":
            node["column_names"] = [aliases[_resolved(node, names)]]
    for node in nodes:
        if not _works_on_text(node, schema):
            for child in _children(node):
                _move_to_utc(child)
    for node in nodes:  # AT TIME ZONE must know that a time has a zone, but few other functions take such a time.
        for child in _children(node) if node.get("function_name") != "timezone" else ():
            if child["class"] == "COLUMN_REF" and getattr(schema.field(child["column_names"][0]).type, "tz", None):
                _wrap(child, "x::TIMESTAMP")
    suspects = [root, *(c for node in nodes if node.get("function_name") not in _TAKE_NAN for c in _children(node))]
    if suspects := [node for node in suspects if _computes(node)]:
        no_rows = _aliased([pa.nulls(0, kind) for kind in schema.types])
        kinds = _selected(_written(suspects), names, no_rows).schema.types
        for node, kind in zip(suspects, kinds):
            if pa.types.is_floating(kind):
                _wrap(node, "nullif(x, 'NaN')")  # The engine ranks NaN above every number, so that 0 / 0 > 2.
    return f"({_written([root])})::BOOLEAN"


def _works_on_text(node: Node, schema: pa.Schema) -> bool:
    """Whether a time among its arguments is to be taken letter for letter."""
    columns = (child["column_names"][0] for child in _children(node) if child["class"] == "COLUMN_REF")
    return "strptime" in node.get("function_name", "") or any(schema.field(c).type == pa.string() for c in columns)


def _move_to_utc(node: Node) -> None:
    """Columns of times are in UTC, and the engine would drop the zone of a time that is compared with one."""
    if node["class"] == "CONSTANT" and _ZONED_TIME.fullmatch(text := node["literal"].get("text", "")):
        from iec_tui.data.reading.times import TimeStyle

        seconds = TimeStyle().read(pa.array([text.strip()]))[0].as_py()  # As it would be read in a file.
        if seconds is None:
            raise IecError(f"'{text}' is no time, or its zone is in doubt", "Write it as '2024-01-31 14:00:00+01:00'")
        node["literal"]["text"] = datetime.fromtimestamp(seconds, UTC).isoformat(" ")


def _computes(node: Node) -> bool:
    """Whether it could make a NaN. Columns hold none, and a constant one was asked for."""
    return node["class"] == "FUNCTION" or (node["class"] == "CAST" and node["child"]["class"] != "CONSTANT")


def _wrap(node: Node, expression: str) -> None:
    """Make `node` the `expression`, with what it was in place of x."""
    outer = _expression(expression)
    place = next(part for part in _nodes(outer) if part["class"] == "COLUMN_REF")
    for target, contents in ((place, dict(node)), (node, outer)):
        target.clear()
        target.update(contents)


def _parsed(condition: str) -> Node:
    tree, shown = _tree(condition), condition if len(condition) <= 80 else f"{condition[:77]}..."
    if tree["error"] and "memory" in tree["error_type"].lower():
        raise MemoryError
    if tree["error"] and "depth" in tree["error_message"]:
        raise IecError(f"'{shown}' has too many steps, one inside another", "Bracket its terms into shorter runs")
    if tree["error"]:
        raise IecError(f"'{shown}' is not valid SQL: {tree['error_message'].splitlines()[0][:200]}", HINT)
    [select, *others] = [statement["node"] for statement in tree["statements"]]
    bare, expressions = _tree("1")["statements"][0]["node"], select.get("select_list", ())
    is_bare = select | {"select_list": bare["select_list"]} == bare
    if others or len(expressions) != 1 or expressions[0]["alias"] or not is_bare:
        raise IecError(f"'{shown}' is not a single expression", HINT)
    for node in _nodes(expressions[0]):
        function = node.get("function_name", "").lower()
        is_allowed = not function or function in _TAKE_NAN or function in _functions()  # Listing them takes a while.
        if node["class"] not in _PARTS or not is_allowed or node.get("schema") not in (None, "", "main"):
            what = f"{function}()" if function else f"a {node['class'].lower()}"
            raise IecError(f"A condition cannot use {what}", "It may only compute with the columns of one row")
    return expressions[0]


def _tree(expression: str) -> Any:
    return json.loads(sql.query(f"SELECT json_serialize_sql({sql.literal('SELECT ' + expression)})")[0][0].as_py())


def _expression(text: str) -> Node:
    return _tree(text)["statements"][0]["node"]["select_list"][0]


def _written(expressions: Sequence[Node]) -> str:
    """As SQL. The engine writes back only shallow trees, so the deeper parts of a long sum are written apart."""
    apart: dict[str, Node] = {}

    def pruned(branch: Any, depth: int) -> Any:
        if isinstance(branch, list):
            return [pruned(part, depth + 1) for part in branch]
        if not isinstance(branch, dict):
            return branch
        if depth > _WRITTEN_DEPTH and branch.get("class") in _PARTS - {"TYPE", "CONSTANT", "COLUMN_REF"}:
            apart[name := f"part_{secrets.token_hex(8)}"] = branch
            return _expression(name)
        return {key: pruned(part, depth + 1) for key, part in branch.items()}

    tree = _tree("1")
    tree["statements"][0]["node"]["select_list"] = pruned(list(expressions), 0)
    written = sql.query(f"SELECT json_deserialize_sql({sql.literal(json.dumps(tree))})")[0][0].as_py()
    for name, branch in apart.items():
        written = written.replace(name, f"({_written([branch])})")
    return written.removeprefix("SELECT ")


def _nodes(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(list(_children(node)))


def _children(branch: Any) -> Iterator[Node]:
    for part in branch.values() if isinstance(branch, dict) else branch if isinstance(branch, list) else ():
        yield from [part] if isinstance(part, dict) and "class" in part else _children(part)


def _resolved(node: Node, names: Collection[str]) -> str | None:
    """The column that a name means, or None for the row number. `Sepal.Length` needs no quotes."""
    name = ".".join(node["column_names"])
    try:
        return matching("column", name, names)
    except IecError as error:
        if name.lower() == ROW:
            return None
        raise IecError(error.message, f"{error.hint}. Text goes in 'single quotes', and names in \"double\"") from None


@cache
def _functions() -> frozenset[str]:
    listing = "SELECT function_name FROM duckdb_functions() WHERE function_type = 'scalar' GROUP BY ALL"
    stable = sql.query(f"{listing} HAVING bool_and(stability <> 'VOLATILE')")[0].to_pylist()
    return frozenset({name for name in stable if not _UNSTABLE.fullmatch(name)} | _MACROS)
