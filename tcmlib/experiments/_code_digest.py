"""A hash of the code that a function can reach, so that only edits to that code void a result."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from tcmlib._io.cache import PACKAGE

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)


def _imported_names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            if node.level:
                raise ValueError("The cache follows absolute imports only.")
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _file_defining(name: str, package: Path) -> Path | None:
    """The package's module with this dotted name, or else the one that holds the name."""
    top, *parts = name.split(".")
    if top != package.name:
        return None
    for stem in (package.joinpath(*parts), package.joinpath(*parts[:-1])):
        for path in (stem / "__init__.py", stem.with_suffix(".py")):
            if path.is_file():
                return path
    return None


def reachable_code(start: Path, package: Path = PACKAGE) -> dict[Path, str]:
    """A file and all that it imports from the package, without comments or docstrings."""
    code: dict[Path, str] = {}
    waiting = [start]
    while waiting:
        path = waiting.pop()
        if path in code:
            continue
        tree = ast.parse(path.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, _DOCUMENTED) and ast.get_docstring(node) is not None:
                del node.body[0]
        code[path] = ast.unparse(tree)
        waiting += filter(None, (_file_defining(name, package) for name in _imported_names(tree)))
    return code


@cache
def code_digest(module: str) -> str:
    """Hash the code that an imported module can reach. Where it is installed makes no odds."""
    code = reachable_code(Path(str(sys.modules[module].__file__)))
    return hashlib.sha256("\0".join(sorted(code.values())).encode()).hexdigest()
