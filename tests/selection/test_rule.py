"""The selection rule, against its definition, against SciPy, and over every batch of a bag."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.stats import false_discovery_control

from tcmlib.selection import select_by_score

PRESETS = st.sampled_from([0.5, 0.6, 0.75, 0.8, 0.9])


@st.composite
def scored_rows(draw, most=60):
    random = np.random.default_rng(draw(st.integers(0, 2**16)))
    n_rows = draw(st.integers(4, most))
    is_right = random.random(n_rows) < draw(st.sampled_from([0.3, 0.6, 0.9]))
    scores = random.normal(2.0 * is_right).round(draw(st.sampled_from([0, 6])))
    return scores, is_right, draw(st.integers(1, n_rows - 1))


@given(scored_rows(), PRESETS, st.sampled_from([-np.inf, 1.0]))
def test_the_rule_is_its_definition(rows, preset, floor):
    scores, is_right, m = rows
    old, right, new, alpha = scores[m:], is_right[m:], scores[:m], 1 - preset + 1e-12
    passing = [np.inf]
    for t in scores[scores >= floor]:
        W, C, R = sum(old[~right] >= t), sum(old[right] >= t), sum(new >= t)
        if (1 + W) * m <= alpha * (len(old) + 1) * R and alpha * (1 + W + C) >= 1 + W:
            passing.append(t)
    assert_array_equal(select_by_score(old, right, new, preset, floor=floor), new >= min(passing))


@given(scored_rows(), PRESETS)
def test_without_its_guard_it_is_benjamini_and_hochbergs(rows, preset):
    scores, is_right, m = rows
    old, right, new = scores[m:], is_right[m:], scores[:m]
    p_values = (1 + (old[~right] >= new[:, None]).sum(axis=1)) / (len(old) + 1)
    rejected = false_discovery_control(p_values) <= 1 - preset + 1e-12
    assert_array_equal(select_by_score(old, right, new, preset, guard=False), rejected)


@settings(max_examples=30)
@given(scored_rows(most=13), PRESETS, st.booleans())
def test_the_mean_false_share_over_all_batches_is_within_the_promise(rows, preset, guard):
    scores, is_right, m = rows
    shares = []
    for batch in combinations(range(len(scores)), min(m, 3)):
        new = np.isin(np.arange(len(scores)), batch)
        chosen = select_by_score(scores[~new], is_right[~new], scores[new], preset, guard=guard)
        shares.append(np.sum(chosen & ~is_right[new]) / max(chosen.sum(), 1))
    assert np.mean(shares) <= 1 - preset + 1e-9


def test_minus_infinity_is_never_accepted():
    chosen = select_by_score([1, 1, -np.inf], [1, 1, 1], [np.inf, -np.inf], 0.1)
    assert chosen.tolist() == [True, False]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1, np.nan], [0, 1], [1]), "NaN"),
        (([1, 2], [1], [1]), "one score a row"),
        (([1, 2], [1, 2], [1]), "boolean"),
        (([1, 2], [0, 1], [1], 90), "preset must be"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        select_by_score(*arguments)
