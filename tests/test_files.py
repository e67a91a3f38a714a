import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from iec_tui.files import atomically, mode_within


def test_a_killed_writer_leaves_nothing(home):
    script = (
        "import os, pathlib; from iec_tui.files import atomically\n"
        f"with atomically(pathlib.Path({str(home / 'rows.csv')!r})) as file:\n"
        "    file.write(b'secret'); file.flush(); os.kill(os.getpid(), 9)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent.parent)
    assert (done.returncode, list(home.iterdir())) == (-signal.SIGKILL, [])


def test_without_nameless_files_the_draft_is_in_plain_sight_and_goes(home, monkeypatch):
    monkeypatch.delattr(os, "O_TMPFILE")
    with atomically(home / "rows.csv") as file:
        file.write(b"rows")
        assert len(list(home.glob("rows.csv.*.part"))) == 1
    assert [(path.name, path.read_bytes()) for path in home.iterdir()] == [("rows.csv", b"rows")]


@pytest.mark.parametrize(
    ("file_mode", "folder_mode", "output", "expected"),
    [
        (0o644, 0o755, "out.csv", 0o666),
        (0o600, 0o755, "out.csv", 0o600),
        (0o640, 0o755, "out.csv", 0o660),
        (0o644, 0o700, "out.csv", 0o600),
        (0o644, 0o700, "data/out.csv", 0o666),
    ],
)
def test_an_output_is_no_more_open_than_its_source(home, file_mode, folder_mode, output, expected):
    (home / "data").mkdir()
    (source := home / "data" / "table.csv").touch()
    source.chmod(file_mode)
    source.parent.chmod(folder_mode)
    assert mode_within([source], home / output) == expected
