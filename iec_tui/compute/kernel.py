"""How every kernel is compiled, and kept for later runs."""

import hashlib
import inspect
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from llvmlite import binding
from numba.core import caching, event, serialize
from numba.core.runtime import rtsys

from iec_tui.compute.watch import current_watch
from iec_tui.files import atomically

Function = TypeVar("Function", bound=Callable[..., Any])

_kernels: list[Any] = []


def kernel(function: Function) -> Function:
    """Compile `function` to run without the GIL, with exact IEEE arithmetic and no bounds checks."""
    return _compiled(function)


def vector_kernel(function: Function) -> Function:
    """As `kernel`, but sums may be reordered and fused so that they vectorise. NaN checks still work."""
    return _compiled(function, fastmath={"reassoc", "contract"})


def inner_kernel(function: Function) -> Function:
    """As `kernel`, but quicker to compile: it allocates nothing, and only other kernels may call it."""
    return _compiled(function, no_cpython_wrapper=True, _nrt=False)


def completion_mark() -> Path | None:
    """A file to leave in the cache when all of this version's kernels are there. None if there can be no cache."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    version = b"".join(source for source in sources if b"kernel\ndef " in source)
    machine = repr((numba.__version__, sys.version, binding.get_host_cpu_features().flatten())).encode()
    with suppress(RuntimeError):
        return Path(_Cache(completion_mark).cache_path, f"{_digest(version + machine)}.complete")
    return None


def _compiled(function: Function, **options: Any) -> Function:
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    with suppress(RuntimeError):  # Raised where no folder is writable; each run then compiles for itself.
        compiled._cache = _Cache(function)
    _kernels.append(compiled)
    return compiled


class _Cache(caching.FunctionCache):
    """numba's cache, with files of our own."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _CacheFiles(Path(self.cache_path), function)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Without first importing all that the compiler knows, which takes longer than a small table does."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError):  # The disk is full, or the folder is no longer ours.
            super().save_overload(*arguments)


class _CacheFiles:
    """A checked file for each signature of a kernel, named for every source file that went into it.

    numba's own would crash on a damaged file, miss an edit to a kernel called from another file, and could mix up
    two signatures that two processes save at once.
    """

    def __init__(self, folder: Path, function: Callable[..., Any]) -> None:
        self._folder, self._module = folder, inspect.getmodule(function)
        self._stem = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"

    def load(self, key: Any) -> Any:
        with suppress(OSError):
            content = self._path(key).read_bytes()
            if content[:4] == _checksum(content[4:]) and content[4:]:
                return pickle.loads(content[4:])
        return None

    def save(self, key: Any, compiled: Any) -> None:
        path, content = self._path(key), serialize.dumps(compiled)
        with atomically(path, 0o644) as file:
            file.write(_checksum(content) + content)
        for other in self._folder.glob(f"{self._stem}.*.kernel"):
            if other.suffixes[-3] != path.suffixes[-3]:
                other.unlink(missing_ok=True)

    def _path(self, key: Any) -> Path:
        return self._folder / f"{self._stem}.{_sources_digest(self._module)}.{_digest(repr(key).encode())}.kernel"


@cache
def _sources_digest(module: Any) -> str:
    """Of a module, those whose kernels it imports, and the compiler."""
    kernels = [value for value in vars(module).values() if isinstance(value, _COMPILED_TYPES)]
    called = {inspect.getmodule(inspect.unwrap(value)) for value in kernels} - {module}
    digests = sorted(map(_sources_digest, called))
    return _digest(Path(module.__file__).read_bytes() + repr((digests, numba.__version__)).encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)


class _CompileListener(event.Listener):
    def on_start(self, compiling: event.Event) -> None:
        if compiling.data["dispatcher"] in _kernels:
            current_watch().compiling()
            current_watch().progress("Compiling", sum(bool(one.signatures) for one in _kernels) / len(_kernels))

    def on_end(self, _: object) -> None:
        pass


_COMPILED_TYPES = (numba.core.dispatcher.Dispatcher, numba.core.extending._Intrinsic)
event.register("numba:compile", _CompileListener())
