"""A hash of a value and of all the code and data that it reaches, for the cache's keys.

A user's code is hashed as it is in memory, so a notebook's counts as a file's does.
"""

import dis
import hashlib
import re
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

# Code that a name identifies, since the key holds its version. Any other library may change unseen.
_VERSIONED = {"numpy", "pandas", "scipy", "sklearn", "tcmlib"}
_PURE = {"builtins", "collections", "copyreg", "functools", "itertools", "math", "operator"}
# Calls that reach what no hash can see: files, and variables named in a string.
_HIDING = re.compile(
    r"(open|load|read|fetch|fromfile|genfromtxt|memmap|eval|exec|input|globals|vars|__import__).*"
)
# Where and how a class or module was made, which is no part of what it does.
_BOOKKEEPING = re.compile(
    r"__(annotat.*|builtins|cached|dict|doc|file|firstlineno|loader|slotnames|spec|weakref)__|_abc_.*"
)


class Fingerprint:
    """``digest`` follows all that can be seen. If that may not be everything, ``sure`` is false.

    ``modules`` are the user's own modules from which code was reached.
    """

    def __init__(self, value: Any) -> None:
        self.sure = True
        self.modules: set[ModuleType] = set()
        self._seen: dict[int, tuple[Any, str]] = {}
        self.digest = self._digest(value)

    def _digest(self, value: Any) -> str:
        if value is None or type(value) in (bool, int, float, str, bytes):
            return repr(value)
        if id(value) not in self._seen:
            # The number stands for the value within a cycle. The value is held, to keep its id.
            self._seen[id(value)] = value, f"#{len(self._seen)}"
            try:
                parts = [self._digest(part) for part in self._parts(value)]
            except Exception:  # It cannot be taken apart, as a lock or an open file cannot.
                self.sure, parts = False, [str(id(value))]
            text = repr([type(value).__name__, parts])
            self._seen[id(value)] = value, hashlib.sha256(text.encode()).hexdigest()
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Any:
        if type(value) in (list, tuple):
            return value
        if type(value) in (dict, MappingProxyType):
            return [*value, *value.values()]
        if type(value) in (set, frozenset):
            return sorted(map(self._digest, value))
        if type(value) is np.ndarray and value.dtype.kind in "biufU":
            return [value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
        match value:
            case CodeType():
                arguments = value.co_argcount, value.co_kwonlyargcount, value.co_varnames
                steps = value.co_code, value.co_exceptiontable
                return [arguments, steps, value.co_consts, value.co_names, value.co_freevars]
            case MethodType():
                return [value.__func__, value.__self__]
            case staticmethod() | classmethod():
                return [value.__func__]
            case property():
                return [value.fget, value.fset]
            case ModuleType():
                return _contents(value) if self._is_own(value.__name__) else [value.__name__]
            case type() | FunctionType() if not self._is_own(value.__module__, value.__qualname__):
                return [value.__module__, value.__qualname__]
            case type():
                return [value.__bases__, *_contents(value)]
            case FunctionType():
                cells = [cell.cell_contents for cell in value.__closure__ or ()]
                used = dict(self._globals_used(value.__code__, value.__globals__))
                defaults = value.__defaults__, value.__kwdefaults__
                return [value.__code__, defaults, cells, used, vars(value)]
        pickled = value.__reduce_ex__(4)
        if isinstance(pickled, str):  # Known by its name alone: a compiled or a memoised function.
            module = getattr(value, "__module__", None) or type(value).__module__
            if self._is_own(module, pickled):
                self.sure = False
                return [value.__wrapped__]
            return [module, pickled]
        return [list(part) if isinstance(part, Iterator) else part for part in pickled]

    def _globals_used(self, code: CodeType, scope: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        self.sure &= not any(map(_HIDING.fullmatch, code.co_names))
        for step in dis.get_instructions(code):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in scope:
                yield step.argval, scope[step.argval]
            elif step.opname == "IMPORT_NAME":
                self.sure &= step.argval.partition(".")[0] in _VERSIONED | _PURE
            elif isinstance(step.argval, CodeType):
                yield from self._globals_used(step.argval, scope)
            elif isinstance(step.argval, str):
                self.sure &= "@" not in step.argval  # As in a DataFrame's query("x < @limit").

    def _is_own(self, module: str, name: str = "") -> bool:
        """Whether code has to be hashed itself, since its name does not identify it."""
        package = module.partition(".")[0]
        if package.lstrip("_") in _VERSIONED | _PURE:
            self.sure &= not _HIDING.fullmatch(name)
            return "<" in name  # A lambda or an inner function, which may hold the user's.
        file = getattr(sys.modules.get(module), "__file__", None) or "typed.py"
        installed = package in sys.stdlib_module_names or "-packages" in file
        if module != "__main__" and (installed or not file.endswith(".py")):
            self.sure = False
            return False
        self.modules.update(filter(None, [sys.modules.get(module)]))
        return True


def _contents(holder: Any) -> list[tuple[str, Any]]:
    return [item for item in list(vars(holder).items()) if not _BOOKKEEPING.fullmatch(item[0])]
