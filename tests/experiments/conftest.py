import importlib
import sys

import pytest
from sklearn.datasets import load_iris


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


@pytest.fixture
def own_files(tmp_path):
    """The parameters that name a table of three classes, a measure and a scorer."""
    iris = load_iris(as_frame=True)
    table = iris.data.assign(label=iris.target_names[iris.target])[::2]
    table.to_csv(tmp_path / "cost $5_$10.csv", index=False)
    source = (
        "from sklearn.naive_bayes import GaussianNB\n"
        "def mine(X, y, column=0):\n"
        "    alike = y[:, None] == y\n"
        "    return abs(X[:, column] - alike @ X[:, column] / alike.sum(axis=1))\n"
    )
    (tmp_path / "mine.py").write_text(source, encoding="utf-8")
    return {
        "dataset": str(tmp_path / "cost $5_$10.csv"),
        "target": "label",
        "measure": f"{tmp_path / 'mine.py'}:mine",
        "n_repeats": 1,
    }
