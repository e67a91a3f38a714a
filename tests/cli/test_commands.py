import io
import json
import shlex
import subprocess
import sys

import pandas as pd
import pytest

import iec_tui
from iec_tui.cli.arguments import DEMOS
from iec_tui.data.demos import LABELS
from tests.tables import blob_frame, written


@pytest.fixture
def source(rng):
    return written(blob_frame(rng))


def test_info_gives_rows_and_columns(cli):
    info = json.loads(cli("info", written("a;when;who\n1,5;2024-01-31;x\n;2024-02-01;x\n"), "--format", "json")[0])
    fields = [[column[key] for key in ("name", "kind", "missing", "min", "max")] for column in info["columns"]]
    assert info["rows"] == 2
    assert fields == [
        ["a", "number", 1, 1.5, 1.5],
        ["when", "time", 0, "2024-01-31", "2024-02-01"],
        ["who", "category", 0, None, None],
    ]
    assert "separated by semicolons" in cli("info", "table.csv")[0]


def test_describe_gives_the_same_in_every_format(cli):
    records = iec_tui.describe(iec_tui.load(demo="wine")).records()
    assert json.loads(cli("describe", "--demo", "wine", "--format", "json")[0]) == records
    table = pd.read_csv(
        io.StringIO(cli("describe", "--demo", "wine", "--format", "csv")[0]), float_precision="round_trip"
    )
    assert table["distance"].tolist() == [record["distance"] for record in records]
    assert f"{records[0]['distance']:.2f}" in cli("describe", "--demo", "wine")[0]


def test_unassigned_rows_are_counted_on_stderr(cli):
    out, err = cli("describe", "--demo", "penguins", "--where", "sex = 'male'", "--format", "json")
    assert {record["partition"] for record in json.loads(out)} == {"sex = 'male'", "rest"}
    assert "11 rows in no group" in err


def test_describe_and_export_reuse_the_saved_exploration_and_its_reading(cli, source, rng):
    run = iec_tui.Exploration(iec_tui.load(source, missing="red", columns=["a", "b"]), mode="clusters", k=3)
    iec_tui.save(run)
    assert json.loads(cli("describe", source, "--format", "json")[0]) == iec_tui.describe(run).records()
    assert "red" not in cli("describe", source, "--label", "group")[0].split()
    with source.open("a") as file:
        file.write("6,0,0,0,green\n")
    cli("export", source, "-o", "rows.csv", "--panel", 2, "--partition", "cluster 1")
    assert len(pd.read_csv("rows.csv")) - (run.panels[1].labels() == 0).sum() in (0, 1)
    written(blob_frame(rng))
    assert "has changed since it was explored" in cli("export", source, "-o", "new.csv", fails=True)[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "No file was named"),
        (["absent.csv"], "no such file"),
        (["table.csv", "--label", "grup"], "Try 'group'"),
        (["table.csv", "--label", "a"], "too many for a label"),
        (["table.csv", "--colour"], "Unrecognized arguments"),
        (["table.csv", "--threads", "0"], "1 or more"),
        (["table.csv", "--seed", "-1"], "seed cannot be -1"),
        (["table.csv", "--resume", "3"], "no exploration 3"),
        (["info", "table.csv", "--encoding", "klingon"], "no encoding"),
        (["describe", "table.csv", "--label", "group", "--odd"], "by label or by odd, not both"),
        (["describe", "table.csv", "--groups", "0"], "cannot be 0"),
        (["describe", "--where", "a > 0", "table.csv"], "Name it before --where"),
        (["describe", "table.csv", "--label", "group", "--partition", "pink"], "no group 'pink'"),
        (["export", "table.csv", "-o", "out.xlsx"], "does not say what to write"),
        (["export", "table.csv", "-o", "absent/out.csv"], "no such folder"),
        (["apply", "table.csv", "table.csv", "-o", "out.csv"], "not an iec-tui model"),
    ],
)
def test_bad_input_gets_one_line_and_a_failing_exit(cli, source, words, message):
    out, err = cli(*words, fails=True)
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


def program(*words, **options):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, start_new_session=True, **options)


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_a_pipe_is_read_as_a_file_is(source, name):
    assert (
        json.loads(program("-m", "iec_tui", "info", name, "--format", "json", input=source.read_text()).stdout)["rows"]
        == 1500
    )


@pytest.mark.parametrize(
    ("redirection", "code", "message"),
    [(">/dev/full", 1, "No space left"), (">&-", 1, "standard output"), (">/dev/null 2>&-", 0, "")],
)
def test_a_full_or_closed_stream_gets_one_line(redirection, code, message):
    command = f"{shlex.quote(sys.executable)} -um iec_tui info --demo iris {redirection}"
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (code, code)
    assert message in done.stderr


def test_every_demo_can_be_named():
    assert set(DEMOS) == set(LABELS)


def test_without_a_terminal_the_app_says_so():
    done = program("-m", "iec_tui", "--demo", "iris", stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "needs a terminal" in done.stderr


def test_help_imports_nothing_heavy():
    done = program("-X", "importtime", "-m", "iec_tui", "--help")
    assert "describe" in done.stdout
    assert not any(name in done.stderr for name in ("numpy", "textual", "rich"))
