import numpy as np
import pytest
from scipy.special import softmax

from wscore.factors.slots import Slots
from wscore.models.default.expectation import expectation
from wscore.votes import Votes


@pytest.mark.parametrize("n_classes", [2, 5, 40])
@pytest.mark.parametrize("one_class", [False, True])
@pytest.mark.parametrize("scale", [0, 2, 500])
def test_totals_are_sums_of_each_rows_posterior(n_classes, one_class, scale):
    rng = np.random.default_rng(0)
    cast = rng.integers(n_classes, size=60 if one_class else (300, 60))
    matrix = np.where(rng.random((300, 60)) < np.linspace(0, 0.1, 60), cast, -1)
    votes, counts = Votes.from_snorkel(matrix, n_classes), rng.random(300)
    slots = Slots.cast_in(votes)
    point = scale * rng.standard_normal((1 + len(slots), n_classes))
    if one_class:
        point *= np.vstack([np.zeros(n_classes), slots.signs > 0])
    design = np.column_stack([np.ones(300), matrix[:, slots.lfs] == slots.classes])
    expected = design.T @ (counts[:, None] * softmax(design @ point, axis=1))
    assert expectation(votes, counts, slots)(point) == pytest.approx(expected, abs=1e-9)
