import errno
import importlib
import sys
from pathlib import Path

import pytest

INNER = "from iec_tui.compute.kernel import inner_kernel\n@inner_kernel\ndef step(x): return x + {}\n"
OUTER = (
    "from iec_tui.compute.kernel import kernel\nfrom stepping import step\n@kernel\ndef twice(x): return 2 * step(x)"
)


@pytest.fixture
def run(home, monkeypatch):
    """As a new process would: gives the kernel's result, and whether it came from the cache."""
    monkeypatch.syspath_prepend(home)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    Path("stepping.py").write_text(INNER.format(1))
    Path("doubling.py").write_text(OUTER)

    def anew():
        twice = importlib.import_module("doubling").twice
        result = twice(10)
        del sys.modules["doubling"], sys.modules["stepping"]
        return result, bool(twice.stats.cache_hits)

    return anew


@pytest.mark.parametrize("damage", [lambda _: b"", lambda content: content[:-40], lambda content: content[::-1]])
def test_a_damaged_kernel_is_compiled_again(run, damage):
    assert run() == (22, False)
    for path in Path("__pycache__").iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert [run(), run()] == [(22, False), (22, True)]


def test_a_kernel_that_cannot_be_saved_still_runs(run, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("iec_tui.compute.kernel.atomically", full)
    assert [run(), run()] == [(22, False), (22, False)]


def test_an_edit_to_a_kernel_in_another_file_is_seen(run):
    run()
    Path("stepping.py").write_text(INNER.format(5))
    assert run() == (30, False)
    assert len(list(Path("__pycache__").iterdir())) == 2
