import subprocess
import sys

from iec_tui.cli import precompile

UNUSED = """
import pkgutil, iec_tui
from iec_tui.cli.precompile import compile_everything
from iec_tui.compute.kernel import _kernels
compile_everything()
for module in pkgutil.walk_packages(iec_tui.__path__, "iec_tui."):
    if b"kernel\\ndef " in open(module.module_finder.find_spec(module.name).origin, "rb").read():
        __import__(module.name)
inner = [one.py_func.__globals__.get(name) for one in _kernels for name in one.py_func.__code__.co_names]
print(*(one.__name__ for one in _kernels if not one.signatures and not any(one is other for other in inner)))
"""


def test_no_kernel_is_left_for_a_later_key_to_compile():
    assert subprocess.run([sys.executable, "-c", UNUSED], capture_output=True, text=True, check=True).stdout == "\n"


def test_the_second_process_starts_only_until_it_has_once_finished(home, monkeypatch):
    started = []
    monkeypatch.setattr("iec_tui.compute.kernel.completion_mark", lambda: home / "mark")
    monkeypatch.setattr("subprocess.Popen", lambda command, **_: started.append(command) or Ended)
    precompile.start.__wrapped__()
    (home / "mark").touch()
    precompile.start.__wrapped__()
    assert len(started) == 1


class Ended:
    kill = tuple
