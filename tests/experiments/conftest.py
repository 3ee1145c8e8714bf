import importlib
import sys

import pytest


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache folder."""
    monkeypatch.setenv("TCMLIB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def helped_measure(tmp_path, monkeypatch):
    """A measure that calls a helper in a module of its own, and a way to edit that helper."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(column):
        source = f"def pick(X):\n    return X[:, {column}]\n"
        (tmp_path / "my_helpers.py").write_text(source, encoding="utf-8")
        importlib.invalidate_caches()
        return importlib.reload(importlib.import_module("my_helpers"))

    helpers = write(0)
    yield (lambda X, y: helpers.pick(X) * (1 - 2 * y)), write
    del sys.modules["my_helpers"]
