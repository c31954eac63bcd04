"""`numba.njit`, with a cache on disk that notices changes in other files."""

# Numba's inner modules have no types.
# mypy: disable-error-code="attr-defined, no-untyped-call"

import fcntl
import os
import pickle
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba.core import config, entrypoints, serialize, sigutils, types
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

from arena.folders import compiled_folder
from arena.sim._fingerprint import fingerprint

# A process that was stopped while it compiled must not hold up the others for ever.
_LOCK_PATIENCE_S = 30


class _CacheFile:
    """Stands in for Numba's cache while one signature of one function is loaded or compiled."""

    def __init__(self, dispatcher: Any, arguments: tuple[Any, ...], held: ExitStack) -> None:
        self._held = held
        passed = tuple(one.dispatcher for one in arguments if isinstance(one, types.Dispatcher))
        machine = dispatcher.targetctx.codegen().magic_tuple()
        settings = repr((arguments, machine, config.BOUNDSCHECK, config.OPT))
        key = None if passed else fingerprint(dispatcher, settings)
        self._path = compiled_folder() / key if key else None

    def load_overload(self, _signature: object, context: Any) -> Any:
        if self._path:
            if not (payload := _read(self._path)):
                self._lock(self._path)
                payload = _read(self._path)  # whoever held the lock may have written it
            if payload:
                _provide_symbols(context)
                return CompileResult._rebuild(context, *payload)
        context.refresh()
        _announce()
        return None

    def save_overload(self, _signature: object, result: Any) -> None:
        if not self._path or result.lifted or result.library.has_dynamic_globals:
            return
        data = serialize.dumps(result._reduce())
        if b".numba.unresolved$" in data:  # mutual recursion, which Numba cannot load again
            return
        with suppress(OSError), tempfile.TemporaryDirectory(dir=self._path.parent) as scratch:
            whole = Path(scratch, "whole")
            whole.write_bytes(zlib.compress(data, 1))  # for its checksum as much as for size
            whole.replace(self._path)

    def _lock(self, path: Path) -> None:
        """Wait for any other process that compiles this. With nowhere to write, go ahead."""
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            lock = self._held.enter_context(path.with_suffix(".lock").open("w"))
            deadline = time.monotonic() + _LOCK_PATIENCE_S
            while time.monotonic() < deadline:
                with suppress(BlockingIOError):
                    return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                time.sleep(0.02)
        return None


@cache
def _provide_symbols(context: Any) -> None:
    """Those that stored code may link to, without `refresh`, which loads the whole compiler."""
    import numba.cpython.hashing  # noqa: F401

    rtsys.initialize(context)
    entrypoints.init_all()


def _read(path: Path) -> Any:
    try:
        return pickle.loads(zlib.decompress(path.read_bytes()))
    except (OSError, zlib.error):
        return None


@cache
def _announce() -> None:
    # The referee shows the user those lines of a starting bot that begin with "arena: ".
    if os.access(compiled_folder(), os.W_OK):
        later = "later runs start at once"
    else:
        later = f"{compiled_folder()} is not writable, so set NUMBA_CACHE_DIR to keep the result"
    print(f"arena: compiling its search; {later}", file=sys.stderr, flush=True)


F = TypeVar("F", bound=Callable[..., Any])


def jit(function: F) -> F:
    """Compile `function` on its first call, or load it from the user's cache folder."""
    return _dispatcher(function)


def inlined(function: F) -> F:
    """`jit` for the small steps of a playout, where a call would cost more than the step."""
    return _dispatcher(function, forceinline=True)


def _dispatcher(function: F, **options: bool) -> F:
    options |= {"nopython": True, "no_cfunc_wrapper": True}
    return cast("F", _CachedDispatcher(function, targetoptions=options))


class _CachedDispatcher(CPUDispatcher):
    _cache: Any

    def compile(self, sig: Any) -> Any:
        arguments = tuple(sigutils.normalize_signature(sig)[0])
        if arguments in self.overloads:
            return super().compile(sig)
        with global_compiler_lock, ExitStack() as held:
            held.callback(setattr, self, "_cache", self._cache)
            # The simulator has no plain Python form, and Numba's own helpers obey this switch.
            held.callback(setattr, config, "DISABLE_JIT", config.DISABLE_JIT)
            config.DISABLE_JIT = 0
            self._cache = _CacheFile(self, arguments, held)
            return super().compile(sig)

    # Left alone, Numba compiles a function anew for each constant that it is called with.
    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(*_widen(args, kws))

    def fold_argument_types(self, args: Any, kws: Any) -> Any:
        return super().fold_argument_types(*_widen(args, kws))


def _widen(args: Any, kws: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
    widened = {name: types.unliteral(kind) for name, kind in dict(kws).items()}
    return tuple(map(types.unliteral, args)), widened
