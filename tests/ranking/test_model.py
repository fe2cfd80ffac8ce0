"""Tests of the ordering of scores."""

import numpy as np
import pytest

from desktop_screener.ranking.model import _argsort_descending


@pytest.mark.parametrize("seed", range(5))
def test_argsort_descending_equals_stable_sort(seed):
    rng = np.random.default_rng(seed)
    values = [0.0, -0.0, 1e-45, -1e-45, 3e38, -3e38, *rng.normal(size=200)]
    scores = rng.choice(np.array(values, np.float32), seed * 1000)
    assert _argsort_descending(scores).tolist() == np.argsort(-scores, kind="stable").tolist()
