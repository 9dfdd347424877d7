import numpy as np

from wscore.probabilities import predicted_classes, winners


def test_rounding_error_does_not_break_a_tie():
    proba = np.array([[0.1 + 0.2, 0.3, 0.2, 0.2], [0.3 + 1e-6, 0.3 - 1e-6, 0.2, 0.2]])
    assert predicted_classes(proba, np.ones(2, bool)).tolist() == [-1, 0]
    assert winners(proba).tolist() == [[0.5, 0.5, 0, 0], [1, 0, 0, 0]]
