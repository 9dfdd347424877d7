import numpy as np
import pytest
from scipy import sparse

from tests.downstream.planted import planted_texts, space_of
from wscore.downstream import split_matrix
from wscore.downstream.linear import train_classifier
from wscore.downstream.split_matrix import SplitMatrix


@pytest.mark.parametrize("densities", [(0, 0.1), (0, 1), (0.9, 1)])
@pytest.mark.parametrize("columns", [(), (1,), (5,)])
def test_products_are_those_of_the_whole_matrix(densities, columns, monkeypatch):
    monkeypatch.setattr(split_matrix, "ENTRIES", range(10**9))
    rng = np.random.default_rng(0)
    whole = rng.random((200, 30)) * (rng.random((200, 30)) < np.linspace(*densities, 30))
    matrix = sparse.csr_array(whole)
    split, weights = SplitMatrix.of(matrix), rng.random((200, *columns))
    assert split.dot(weights[:30]) == pytest.approx(whole @ weights[:30])
    assert split.transposed_dot(weights) == pytest.approx(whole.T @ weights)
    assert (matrix.toarray() == whole).all()


def test_fits_are_the_same_in_both_layouts(monkeypatch):
    texts, gold = planted_texts(400)
    plain = space_of(texts)
    monkeypatch.setattr(split_matrix, "ENTRIES", range(10**9))
    monkeypatch.setattr(split_matrix, "COMMON_SHARE", 0.03)
    split = space_of(texts)
    assert split.nbytes > plain.nbytes
    targets = (gold - gold.mean())[None].astype(np.float32)
    expected, found = plain.on_terms(targets), split.on_terms(targets)
    assert found.left_out == pytest.approx(expected.left_out, abs=1e-5)
    assert found.weights == pytest.approx(expected.weights, abs=1e-5)

    given = plain.features, np.eye(2)[gold], np.arange(400) % 5 > 0
    quick = train_classifier(*given, SplitMatrix.of(plain.features.train))
    assert quick.weights == pytest.approx(train_classifier(*given).weights, abs=1e-3)
