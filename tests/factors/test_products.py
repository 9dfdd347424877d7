import numpy as np
import pytest
from scipy import sparse

from wscore.factors import products


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(products, "_AT_A_TIME", 16)


@pytest.mark.parametrize("seed", range(20))
def test_a_dense_product_equals_numpys_whatever_rows_are_empty(seed):
    rng = np.random.default_rng(seed)
    a, b, c = rng.integers(0, 25, 3)
    left, right = (rng.normal(size=size) * (rng.random(size) < 0.2) for size in ((a, b), (b, c)))
    for first, second in (left, right), (left != 0, right * (1 + 2j)):
        found = products.dense_product(sparse.csr_array(first), sparse.csr_array(second))
        np.testing.assert_allclose(found, first @ second, atol=1e-12)


def test_a_masked_product_equals_the_plain_one():
    rng = np.random.default_rng(0)
    matrix, weights = rng.normal(size=(7, 7)), rng.normal(size=(7, 3))
    found = products.masked_dot(matrix > 0, weights, matrix, matrix)
    np.testing.assert_allclose(found, (matrix.clip(0) ** 2) @ weights)


@pytest.mark.parametrize("density", [0.05, 0.5])
def test_shared_weight_and_compact_equal_the_plain_products(density):
    rng = np.random.default_rng(0)
    has, weights = rng.random((1000, 40)) < density, rng.random(1000)
    rows, columns = np.nonzero(has)
    expected = has.T * weights @ has
    found = products.shared_weight(weights[rows], rows, columns, has.shape)
    np.testing.assert_allclose(found, expected)
    found = products.masked_dot(has.T, products.compact(has * weights[:, None]))
    np.testing.assert_allclose(found, expected)
