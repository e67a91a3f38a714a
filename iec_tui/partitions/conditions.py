"""Conditions: SQL expressions of one row, which can read the table and nothing else."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from iec_tui.arrays import UNASSIGNED, Codes, Mask
from iec_tui.data import sql
from iec_tui.data.chunk import Chunk, Column
from iec_tui.errors import IecError, unknown

ROW = "row"
_HINT = "A condition is a SQL expression of one row, such as: \"petal length\" > 4.7 AND species = 'virginica'"
_PARTS = {"BETWEEN", "CASE", "CAST", "COLLATE", "COLUMN_REF", "COMPARISON", "CONJUNCTION", "CONSTANT", "FUNCTION"}
_PARTS |= {"OPERATOR", "TYPE"}
_MACROS = {"date_add", "days_in_month", "fdiv", "fmod", "if", "nullif", "round_even", "split_part"}
# Marked stable by the engine, yet they read the clock, the session or the engine itself.
_UNSTABLE = re.compile(r"(current|get_current|txid|transaction|json_.*(sql|plan)).*|now|today|age|getvariable|version")
_UNBOUNDED = {"range", "generate_series", "repeat", "list_resize", "array_resize", "lpad", "rpad", "in_search_path"}


@dataclass(frozen=True, eq=False)
class Conditions:
    """A group for each condition, where the first match wins. A lone condition also has the rest as a group."""

    TYPE: ClassVar[str] = "conditions"
    conditions: tuple[str, ...]
    variables: tuple[str, ...]  # The columns that they read.
    whole: tuple[str, ...] = ()  # Those that SQL sees as integers.

    @property
    def n_groups(self) -> int:
        return max(len(self.conditions), 2)

    def groups(self, chunk: Chunk) -> Codes:
        tests, data = self._bound(chunk)
        if len(tests) == 1:
            tests.append(f"NOT {tests[0]}")
        cases = " ".join(f"WHEN {test} THEN {group}" for group, test in enumerate(tests))
        return self._run(f"(CASE {cases} ELSE {UNASSIGNED} END)::SMALLINT", data)[0].to_numpy()

    def matches(self, chunk: Chunk) -> list[Mask]:
        """For each condition on its own, the rows that meet it."""
        tests, data = self._bound(chunk)
        found = self._run(", ".join(f"coalesce({test}, false)" for test in tests), data)
        return [column.to_numpy(zero_copy_only=False) for column in found.columns]

    def _bound(self, chunk: Chunk) -> tuple[list[str], pa.RecordBatch]:
        arrays = [_cells(chunk, name, name in self.whole) for name in self.variables]
        data = pa.record_batch([*arrays, pa.array(chunk.row_numbers() + 1)], _aliases(self.variables))
        return [_checked(condition, self.variables) for condition in self.conditions], data

    def _run(self, selected: str, data: pa.RecordBatch) -> pa.RecordBatch:
        try:
            return sql.query(f"SELECT {selected} FROM data", data)
        except IecError as error:
            names = dict(zip(_aliases(self.variables), (*self.variables, ROW)))
            reason = re.sub(r"\bcolumn_\d+\b", lambda found: names.get(found[0], found[0]), error.message)
            raise IecError(f"The condition cannot be evaluated: {reason}", _HINT) from error


def conditions_on(texts: Sequence[str], columns: Mapping[str, Column], whole: set[str]) -> Conditions:
    names = tuple(columns)
    read = {_resolved(node, names): None for text in texts for node in _nodes(_parsed(text)) if _is_name(node)}
    variables = tuple(name for name in read if name is not None)
    return Conditions(tuple(texts), variables, tuple(name for name in variables if name in whole))


def split_conditions(text: str) -> list[str]:
    """The conditions in one typed line, with semicolons between them."""
    return [part for part in re.findall(r"""(?:[^;'"]|'[^']*'?|"[^"]*"?)+""", text) if part.strip()]


def name_in_sql(name: str) -> str:
    """A column's name, quoted only if it needs to be."""
    return (
        name
        if re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", name) and name.lower() not in _keywords()
        else sql.identifier(name)
    )


def _aliases(variables: Sequence[str]) -> list[str]:
    """The engine ignores case in names, so it only ever sees these. The last is the row number."""
    return [f"column_{place}" for place in range(len(variables) + 1)]


def _cells(chunk: Chunk, name: str, whole: bool) -> pa.Array:
    form, values = chunk.column(name).form, chunk[name]
    if form == "string" and chunk.strings is not None:
        return chunk.strings[name]
    gaps = np.isnan(values)
    if form == "number":
        whole = whole and bool((gaps | ((values == np.floor(values)) & (abs(values) < 2**53))).all())
        return pa.array(np.where(gaps, 0, values).astype(np.int64) if whole else values, mask=gaps)
    ticks = np.round(np.nan_to_num(values, posinf=0, neginf=0) * 1e6).astype(np.int64)
    return pa.array(ticks, mask=gaps).view(pa.timestamp("us") if form == "time" else pa.time64("us"))


@lru_cache(maxsize=256)
def _checked(condition: str, variables: tuple[str, ...]) -> str:
    """The condition as the engine parsed it, written back with our aliases. Its own text is never run."""
    tree, aliases = _parsed(condition), dict(zip((*variables, None), _aliases(variables)))
    for node in _nodes(tree):
        if _is_name(node):
            node["column_names"] = [aliases[_resolved(node, variables)]]
    written = sql.query(f"SELECT json_deserialize_sql({sql.literal(json.dumps(tree))})")[0][0].as_py()
    return f"({written.removeprefix('SELECT ')})::BOOLEAN"


def _parsed(condition: str) -> Any:
    tree, bare = _tree(condition), _tree("1")["statements"][0]["node"]
    if tree["error"]:
        raise IecError(f"'{condition}' is not valid SQL: {tree['error_message'].splitlines()[0]}", _HINT)
    [select, *others] = [statement["node"] for statement in tree["statements"]]
    expressions = select.get("select_list", ())
    if (
        others
        or len(expressions) != 1
        or expressions[0]["alias"]
        or select | {"select_list": bare["select_list"]} != bare
    ):
        raise IecError(f"'{condition}' is not a single expression", _HINT)
    for node in _nodes(expressions):
        function = node.get("function_name", "+").lower()
        if node["class"] not in _PARTS or function not in _functions() or node.get("schema") not in (None, "", "main"):
            what = f"{function}()" if "function_name" in node else f"a {node['class'].lower()}"
            raise IecError(f"A condition cannot use {what}", "It may only compute with the columns of one row")
    return tree


def _tree(expression: str) -> Any:
    return json.loads(sql.query(f"SELECT json_serialize_sql({sql.literal('SELECT ' + expression)})")[0][0].as_py())


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict) and "class" in tree:
        yield tree
    for branch in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _nodes(branch)


def _is_name(node: dict[str, Any]) -> bool:
    return node["class"] == "COLUMN_REF"


def _resolved(node: dict[str, Any], names: Sequence[str]) -> str | None:
    """The column that a name means, or None for the row number. `Sepal.Length` needs no quotes."""
    name = ".".join(node["column_names"])
    alike = [name] if name in names else [other for other in names if other.lower() == name.lower()]
    if len(alike) == 1:
        return alike[0]
    if name.lower() == ROW:
        return None
    error = unknown("column", name, names)
    raise IecError(error.message, f"{error.hint}. Text goes in 'single quotes', and names in \"double\"")


@cache
def _functions() -> frozenset[str]:
    listing = "SELECT function_name FROM duckdb_functions() WHERE function_type = 'scalar' GROUP BY ALL"
    stable = sql.query(f"{listing} HAVING bool_and(stability <> 'VOLATILE')")[0].to_pylist()
    return frozenset({name for name in stable if not _UNSTABLE.fullmatch(name)} - _UNBOUNDED | _MACROS)


@cache
def _keywords() -> frozenset[str]:
    found = sql.query("SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'")
    return frozenset(found[0].to_pylist())
