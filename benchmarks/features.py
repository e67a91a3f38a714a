"""Every feature by keys, and the same work through Python and the command line, on tables of different shapes."""

import tempfile

from textual.events import Paste

import iec_tui
from benchmarks.programs import command, parquet_file, precompile
from benchmarks.timing import once, span, table
from iec_tui.data import cache
from tests.user import User

TABLES = {
    "300 x 8": {"rows": 300, "columns": 8},
    "2M x 50": {"rows": 2_000_000, "columns": 50},
    "2,000 x 2,000": {"rows": 2000, "columns": 2000},
    "500,000 x 30, 20% gaps": {"rows": 500_000, "columns": 30, "gaps": 0.2},
    "500,000 x 12, 900 levels": {"rows": 500_000, "columns": 12, "levels": 900},
}


def typed(key, *answers):
    return [key, *(event for answer in answers for event in (Paste(answer), "enter"))]


def keys_by_feature():
    """Each is timed until the screen rests on every row. Keys after a None lead back, and are not timed."""
    return {
        "rate": ["1"],
        "breed": ["enter"],
        "something new": ["n"],
        "simplify": typed("ctrl+p", "simplify"),
        "Tab": ["tab"],
        "more groups": ["+"],
        "overview": ["o", None, "o"],
        "typical rows": ["w", None, "w"],
        "drill in": ["d", None, "backspace"],
        "into clusters mode": ["m", None, "1"],
        "breed clusters": ["enter", None, "m"],
        "zoom and recount": ["z", "+"],
        "gate": [" ", "shift+up", "shift+left", "enter", None, "z"],
        "condition": typed("p", "condition", "v1 > 0"),
        "turn a variable off": ["v", " ", "v"],
    }


def measure(shape, folder):
    source, times = parquet_file(f"{folder}/table.parquet", **shape), {}
    times["Python: `load`, first time"], data = once(lambda: iec_tui.load(source, exclude="group"))
    times["Python: first nine"], run = once(lambda: iec_tui.Exploration(data))
    iec_tui.save(run)
    times["Python: `describe`"] = once(lambda: iec_tui.describe(run).records())[0]
    times["Python: `coordinates`"] = once(run.panels[0].coordinates)[0]
    user = User(run, (160, 48))
    for name, keys in keys_by_feature().items():
        timed = keys[: keys.index(None)] if None in keys else keys
        times[f"keys: {name}"] = once(lambda timed=timed: user.press(*timed))[0]
        user.press(*keys[len(timed) + 1 :])
    user.leave()
    times["`info`"] = command("info", source)[0]
    times["`describe`"] = command("describe", source)[0]
    for flags in ("--label=group", "--periods=row", "--odd"):
        times[f"`describe {flags}`"] = command("describe", source, "--new", flags)[0]
    for kind in ("csv", "json", "png", "html"):
        times[f"`export` .{kind}"] = command("export", source, "-o", f"{folder}/out.{kind}")[0]
    times["`apply` to Parquet"] = command("apply", f"{folder}/out.json", source, "-o", f"{folder}/out.parquet")[0]
    cache.clear()
    return times


def main():
    precompile()
    found = []
    for shape in ({"rows": 1000, "columns": 8}, *TABLES.values()):  # The first one imports everything.
        with tempfile.TemporaryDirectory() as folder:
            found.append(measure(shape, folder))
    table("Features", ["", *TABLES], ([name, *(span(times[name]) for times in found[1:])] for name in found[0]))
