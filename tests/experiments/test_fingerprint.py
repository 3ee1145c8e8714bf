"""An edit to anything that a measure reaches changes its hash, or the hash is not trusted."""

import os
import subprocess
import sys

import pytest

from tcmlib.experiments._engine.fingerprint import Fingerprint

HEADER = "import numpy as np\nfrom tcmlib.measures import *\n"


def typed(source, value="1"):
    """The fingerprint of ``measure``, as if this had been typed into a notebook."""
    scope = {"__name__": "__main__"}
    exec(HEADER + source.replace("VALUE", value), scope)
    return Fingerprint(scope["measure"])


SEEN = {
    "a constant": "def measure(X, y): return X[:, VALUE]",
    "a default": "def measure(X, y, k=VALUE): return X[:, k]",
    "a keyword": "def measure(X, y, *, k=VALUE): return X[:, k]",
    "a global": "k = VALUE\ndef measure(X, y): return X[:, k]",
    "a helper's helper": "def g(): return VALUE\ndef f(): return g()\nmeasure = lambda X, y: f()",
    "a comprehension": "k = VALUE\ndef measure(X, y): return [row[k] for row in X]",
    "a closure": "measure = (lambda k: lambda X, y: X[:, k])(VALUE)",
    "a cycle": "def f(n): return measure(n) + VALUE\ndef measure(n): return f(n)",
    "a long array": "w = np.zeros(9999); w[5000] = VALUE\ndef measure(X, y): return X @ w",
    "a dict's function": "d = {'f': lambda: VALUE}\ndef measure(X, y): return d['f']()",
    "a set": "s = {'a', 'b', VALUE}\ndef measure(X, y): return s",
    "a partial": "import functools\nmeasure = functools.partial(lambda X, k: X, k=VALUE)",
    "an attribute": "def measure(X, y): return measure.k\nmeasure.k = VALUE",
    "a parameter": "measure = KNNMeasure(VALUE)",
    "a wrapped function": "measure = np.vectorize(lambda x: x + VALUE)",
    "a method": "class M(Measure):\n def nonconformity(s, X, y): return VALUE\nmeasure = M()",
    "a base class": "class B(Measure): k = VALUE\nclass M(B): pass\nmeasure = M()",
    "a property": "class M(Measure):\n @property\n def k(s): return VALUE\nmeasure = M()",
    "a static method": "class M:\n @staticmethod\n def k(): return VALUE\nmeasure = M()",
    "a bound method": "measure = KNNMeasure(VALUE).nonconformity",
    "SciPy": "from scipy.spatial.distance import cdist\nmeasure = lambda X: cdist(X, X) + VALUE",
    "an estimator": "from sklearn.svm import SVC\nmeasure = EstimatorMeasure(SVC(C=VALUE))",
}
UNSEEN = {
    "open": "def measure(X, y): return float(open('k.txt').readline())",
    "np.load": "def measure(X, y): return np.load('w.npy')",
    "a renamed reader": "from numpy import loadtxt as f\ndef measure(X, y): return f('w')",
    "the environment": "import os\ndef measure(X, y): return os.environ['K']",
    "a late import": "def measure(X, y):\n import helpers\n return helpers.f(X)",
    "globals": "def measure(X, y): return globals()['k']",
    "a query": "def measure(X, y): return X.query('x < @limit')",
    "another library": "import joblib\ndef measure(X, y): return joblib.hash(X)",
    "a memoised helper": "import functools\nf = functools.cache(lambda: 1)\nmeasure = lambda: f()",
    "a generator": "g = (k for k in range(3))\ndef measure(X, y): return next(g)",
}


@pytest.mark.parametrize("source", SEEN.values(), ids=SEEN)
def test_an_edit_is_seen_and_a_rerun_is_no_edit(source):
    first = typed(source)
    assert first.sure
    assert typed("\n# A comment.\n" + source).digest == first.digest != typed(source, "2").digest


@pytest.mark.parametrize("source", UNSEEN.values(), ids=UNSEEN)
def test_what_cannot_be_seen_is_not_trusted(source):
    assert not typed(source).sure


def test_a_helper_in_another_module_is_seen(helped_measure):
    measure, edit_helper = helped_measure
    before = Fingerprint(measure)
    edit_helper(1)
    assert before.sure and Fingerprint(measure).digest != before.digest


@pytest.mark.slow
def test_the_hash_is_the_same_in_another_process():
    source = f"{SEEN['a set']}\nf = measure\n{SEEN['a method']}\nmeasure = [f, measure]"
    script = f"from {__name__} import typed; print(typed({source!r}).digest)"
    environment = os.environ | {"PYTHONHASHSEED": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.strip() == typed(source).digest
