"""`numba.njit` with a cache that notices changes in other files."""

# Numba's inner modules have no types.
# mypy: disable-error-code="attr-defined, no-untyped-call"

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar, cast

from numba.core import config, sigutils, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from arena.sim._cache import Entry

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
            self._cache = Entry(self, arguments, held)
            return super().compile(sig)

    # Left alone, Numba compiles a function anew for each constant that it is called with.
    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(*_widen(args, kws))

    def fold_argument_types(self, args: Any, kws: Any) -> Any:
        return super().fold_argument_types(*_widen(args, kws))


def _widen(args: Any, kws: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
    widened = {name: types.unliteral(kind) for name, kind in dict(kws).items()}
    return tuple(map(types.unliteral, args)), widened
