"""All that the arena needs of Numba's private parts, so that an upgrade can break only this."""

# Numba's inner modules have no types.
# mypy: disable-error-code="attr-defined, import-untyped, no-untyped-call"

import pickle
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from typing import Any, Protocol

import llvmlite.binding
from numba import extending
from numba.core import cgutils, config, entrypoints, serialize, sigutils, types
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

# Callers leave out an intrinsic's first argument, which Numba's own types do not allow for.
intrinsic: Callable[[Any], Any] = extending.intrinsic


class CodeFile(Protocol):
    """Where the machine code of one signature of one function is kept."""

    def load(self) -> bytes | None:
        """Return the code, or None if it has to be compiled."""

    def save(self, code: bytes) -> None:
        """Keep the code that was compiled."""


class CachedDispatcher(CPUDispatcher):
    """A compiled function that keeps its code in the file that `code_file` names."""

    _cache: Any

    def code_file(self, target: str | None, held: ExitStack) -> CodeFile:
        """Return the file for these types and this machine, or for None one that keeps nothing.

        What enters `held` lasts until the function has been loaded or compiled.
        """
        raise NotImplementedError

    def compile(self, sig: Any) -> Any:
        """Load or compile the function for one signature."""
        arguments = tuple(sigutils.normalize_signature(sig)[0])
        if arguments in self.overloads:
            return super().compile(sig)
        with global_compiler_lock, ExitStack() as held:
            held.callback(setattr, self, "_cache", self._cache)
            # The simulator has no plain Python form, and Numba's own helpers obey this switch.
            held.callback(setattr, config, "DISABLE_JIT", config.DISABLE_JIT)
            config.DISABLE_JIT = 0
            machine = self.targetctx.codegen().magic_tuple()
            target = repr((arguments, machine, config.BOUNDSCHECK, config.OPT))
            takes_a_function = any(isinstance(kind, types.Dispatcher) for kind in arguments)
            self._cache = _Cache(self.code_file(None if takes_a_function else target, held))
            return super().compile(sig)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Widen constants, or Numba would compile the function anew for each of them."""
        return super().get_call_template(*_widen(args, kws))

    def fold_argument_types(self, args: Any, kws: Any) -> Any:
        """Widen constants here too."""
        return super().fold_argument_types(*_widen(args, kws))


def _widen(args: Any, kws: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
    widened = {name: types.unliteral(kind) for name, kind in dict(kws).items()}
    return tuple(map(types.unliteral, args)), widened


class _Cache:
    """Stands in for Numba's own cache."""

    def __init__(self, file: CodeFile) -> None:
        self._file = file

    def load_overload(self, _signature: object, context: Any) -> Any:
        if code := self._file.load():
            _provide_symbols(context)
            return CompileResult._rebuild(context, *pickle.loads(code))
        context.refresh()
        return None

    def save_overload(self, _signature: object, result: Any) -> None:
        if not (result.lifted or result.library.has_dynamic_globals):
            code = serialize.dumps(result._reduce())
            if b".numba.unresolved$" not in code:  # Numba cannot load mutual recursion again
                self._file.save(code)


@cache
def _provide_symbols(context: Any) -> None:
    """Set up what stored code may link to, without `refresh`, which loads the whole compiler."""
    import numba.cpython.hashing  # noqa: F401

    rtsys.initialize(context)
    entrypoints.init_all()


def source_of(value: Any) -> tuple[Callable[..., Any], object] | None:
    """Return the Python function and the options of a compiled function, or else None."""
    if not extending.is_jitted(value):
        return None
    options = sorted(value.targetoptions.items()), sorted(value.locals.items())
    return value.py_func, (options, value._can_compile or value.nopython_signatures)


def without_intrinsic(value: Any) -> Any:
    """Return the function that defines an intrinsic, and any other value as it is."""
    return value._defn if isinstance(value, extending._Intrinsic) else value


def publish(name: str, function: Any, signature: Any) -> None:
    """Compile a function, and let `call_published` find it by this name."""
    function.compile(signature.args)
    compiled = function.overloads[signature.args]
    address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
    llvmlite.binding.add_symbol(name, address)


def call_published(name: str, context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Generate a call of a published function that returns nothing."""
    kind = context.call_conv.get_function_type(types.none, signature.args)
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    context.call_conv.call_function(builder, function, types.none, signature.args, args)
    return context.get_dummy_value()


move_memory = cgutils.raw_memmove
