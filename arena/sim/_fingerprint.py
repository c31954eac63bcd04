"""A digest of all that goes into a function's machine code, across files."""

import hashlib
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from enum import EnumMeta
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite  # type: ignore[import-untyped]
import numba
import numpy as np

from arena.sim._numba import source_of, without_intrinsic

_VERSIONS = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)
_COVERED_BY_VERSIONS = {"numba", "llvmlite", "numpy", *sys.stdlib_module_names}


def fingerprint(*values: object) -> str | None:
    """Return a digest of all the code and constants that `values` reach, or None if unsure.

    It reads the loaded code, since a file may have been edited since it was imported.
    """
    digest = hashlib.sha256()
    try:
        for part in _Walk().parts((_VERSIONS, values)):
            digest.update(repr(part).encode() + b"\0")
    except (pickle.PicklingError, TypeError, AttributeError, ValueError):
        return None
    return digest.hexdigest()[:32]


class _Walk:
    def __init__(self) -> None:
        self._seen: dict[object, int] = {}

    def parts(self, value: Any, names: tuple[str, ...] = ()) -> Iterator[object]:
        """`names` are those that the code at hand may look up in a module."""
        value = without_intrinsic(value)
        if source := source_of(value):
            function, options = source
            yield options
            yield from self._function(function)
        elif isinstance(value, ModuleType):
            yield from self._module(value, names)
        elif isinstance(value, FunctionType | type):
            yield from self._definition(value)
        elif isinstance(value, tuple):
            yield type(value).__name__, getattr(value, "_fields", len(value))
            for item in value:
                yield from self.parts(item, names)
        elif isinstance(value, CodeType):
            yield value.co_code, value.co_names, value.co_varnames, value.co_exceptiontable
            yield from self.parts(value.co_consts)
        else:
            yield _plain(value)

    def _definition(self, value: Any) -> Iterator[object]:
        yield value.__module__, value.__qualname__
        if _is_covered(value.__module__):
            return
        # Numba may compile an @overload in its place, which is most often in the same file.
        source = getattr(sys.modules.get(value.__module__), "__file__", None)
        with suppress(OSError):
            yield source and Path(source).read_bytes()
        if isinstance(value, FunctionType):
            yield from self._function(value)
        else:
            yield list(value) if isinstance(value, EnumMeta) else getattr(value, "_fields", None)

    def _function(self, function: Any) -> Iterator[object]:
        if function in self._seen:
            yield self._seen[function]
            return
        self._seen[function] = len(self._seen)
        names = tuple(_names(function.__code__))
        cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
        yield function.__module__, function.__qualname__
        yield from self.parts((function.__code__, function.__defaults__, cells), names)
        yield from self._members(function.__globals__, names)

    def _module(self, module: ModuleType, names: tuple[str, ...]) -> Iterator[object]:
        yield module.__name__
        if not _is_covered(module.__name__) and (module, names) not in self._seen:
            self._seen[module, names] = len(self._seen)
            yield from self._members(vars(module), names)

    def _members(self, scope: dict[str, Any], names: tuple[str, ...]) -> Iterator[object]:
        for name in names:
            if name in scope:
                yield name
                yield from self.parts(scope[name], names)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _is_covered(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _COVERED_BY_VERSIONS


def _plain(value: object) -> object:
    """A constant, in a form that is the same in every process."""
    if isinstance(value, np.ndarray | np.generic):
        return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, np.dtype | numba.types.Type):
        return str(value)
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    return pickle.dumps(value)
