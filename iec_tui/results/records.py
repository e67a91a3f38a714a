"""Rankings as plain records, and as CSV."""

import json
import math
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from iec_tui.compare.differences import Difference
from iec_tui.compare.levels import LevelDifference
from iec_tui.compare.outcomes import Outcome
from iec_tui.compare.ranking import Ranking
from iec_tui.data.variables import Variable
from iec_tui.results.cells import csv_lines, csv_row, report_defused

Record = dict[str, Any]


def records_of(ranking: Ranking, outcome: Outcome | None) -> list[Record]:
    shared = {}
    if outcome:
        own, others = (_outcome_value(outcome, value) for value in outcome.values[ranking.partition])
        shared = {"outcome": outcome.title, "outcome_value": own, "outcome_value_other": others}
    return [_record(ranking, difference) | shared for difference in ranking.differences]


def _outcome_value(outcome: Outcome, value: float) -> float | str | None:
    return _value(outcome.variable, value) if outcome.level is None else None if math.isnan(value) else value


def _value(variable: Variable, number: float) -> float | str | None:
    if not math.isfinite(number):
        return None
    return number if variable.form == "number" else variable.show(number)


def _record(ranking: Ranking, difference: Difference) -> Record:
    variable, medians = difference.variable, difference.medians
    record = {
        "partition": ranking.partition,
        "variable": variable.name,
        "distance": difference.distance,
        "against": ranking.against,
        "kind": "embedding" if difference.is_embedding else variable.kind,
        "direction": difference.direction,
        "words": difference.words,
        "location": _value(variable, difference.location),
        "median": _value(variable, medians[0]),
        "median_other": _value(variable, medians[1]),
        "n": difference.observed[0],
        "n_other": difference.observed[1],
        "missing": difference.missing[0],
        "missing_other": difference.missing[1],
        "chance": difference.is_chance,
        "p": difference.p,
        "chi_squared": None,
        "degrees_of_freedom": None,
        "over": [],
        "under": [],
        "levels": [level._asdict() for level in difference.levels],
    }
    if isinstance(difference, LevelDifference) and (test := difference.chi_squared):
        record |= {"chi_squared": test[0], "degrees_of_freedom": test[1]}
        record |= {"over": difference.standing_out(1), "under": difference.standing_out(-1)}
    return record


def csv_of(records: Sequence[Record]) -> bytes:
    if not records:
        return csv_row(["partition", "variable", "distance"])[0]
    columns = [pa.array([_flat(record[field]) for record in records], pa.string()) for field in records[0]]
    body, defused = csv_lines(columns)
    report_defused(defused)
    return csv_row(list(records[0]))[0] + body


def _flat(value: Any) -> str | None:
    if not isinstance(value, list):
        return None if value is None else str(value)
    return json.dumps(value, ensure_ascii=False) if value and isinstance(value[0], dict) else "; ".join(value)
