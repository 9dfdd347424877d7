"""The paper's end model: a small neural network that learns from soft labels."""

from __future__ import annotations

import numpy as np

from wscore.downstream.features import Features, row_positions
from wscore.probabilities import TIE

N_DIMENSIONS = 300
HIDDEN_LAYERS = (32, 16)
PENALTY = 0.4
LEARNING_RATE = 0.002
BATCH_ROWS = 256
MIN_EPOCHS = 6
MIN_UPDATES = 400
MAX_COPIES = 5
"""About the most weighted copies that one row becomes, however many classes there are."""


def embed(features: Features) -> np.ndarray:
    """(n_rows, up to 300) every row's coordinates on the training rows' main SVD directions."""
    from sklearn.utils.extmath import randomized_svd

    n_dimensions = min(N_DIMENSIONS, *features.train.shape)
    if not n_dimensions:
        return np.zeros((features.n_rows, 1), np.float32)
    _, _, directions = randomized_svd(features.train, n_dimensions, n_iter=2, random_state=0)
    embedding = features.dot(np.ascontiguousarray(directions.T))
    train = embedding[features.train_rows]
    # One scale for all columns: whitening would lift the noisy directions to the level of the rest.
    return (embedding - train.mean(axis=0)) / max(train.var(axis=0).mean() ** 0.5, 1e-3)


def network_scores(
    embedding: np.ndarray,
    train_rows: np.ndarray,
    proba: np.ndarray,
    covered: np.ndarray,
    test_rows: np.ndarray,
    seed: int = 0,
) -> np.ndarray:
    """Train one network, and return its (n_test, n_classes) probabilities.

    Every argument is a plain array or number, so that runs can go to other processes.

    Parameters
    ----------
    embedding
        The result of `embed`.
    train_rows, test_rows
        Rows of `embedding`, as positions or masks.
    proba, covered
        (n_train, n_classes) labels of the training rows, and (n_train,) which to learn from.
    seed
        Sets the first weights and the order of the batches.
    """
    from sklearn.neural_network import MLPClassifier

    test, n_classes = embedding[test_rows], proba.shape[1]
    if not covered.any() or not len(test):
        return np.full((len(test), n_classes), 1 / n_classes)
    spread = proba[covered].std(axis=0).mean()
    if spread < TIE:  # there is nothing to learn, and random first weights would still rank rows
        return np.tile(proba[covered][0], (len(test), 1))
    random = np.random.RandomState(seed)  # the kind of generator that scikit-learn takes
    rows, labels, weights = _weighted_copies(proba[covered], random)
    inputs = embedding[row_positions(train_rows, len(embedding))[covered][rows]]
    batch_size = min(BATCH_ROWS, len(rows))
    # The penalty follows the pull of the labels, or timid labels would leave every weight at zero.
    # scikit-learn divides `alpha` by the weight of a batch.
    pull = spread / (2 * n_classes) ** 0.5
    network = MLPClassifier(
        HIDDEN_LAYERS,
        alpha=float(PENALTY * pull * weights.mean() * batch_size),
        batch_size=batch_size,
        learning_rate_init=LEARNING_RATE,
        shuffle=False,
        random_state=random,
    )
    n_batches = -(-len(rows) // BATCH_ROWS)
    for _ in range(max(MIN_EPOCHS, MIN_UPDATES // n_batches)):
        # A row's copies stay side by side. Spread over batches, they would act as label noise.
        order = np.argsort(random.permutation(rows[-1] + 1)[rows], kind="stable")
        # A short last batch would meet the whole penalty with few rows. They get other turns.
        order = order[: len(order) - len(order) % batch_size]
        network.partial_fit(
            inputs[order], labels[order], sample_weight=weights[order], classes=np.arange(n_classes)
        )
    return network.predict_proba(test)


def _weighted_copies(
    proba: np.ndarray, random: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Row, class and weight of the hard-labeled copies whose loss is that of the soft labels.

    With many classes, light copies are drawn in proportion to their weight and made heavier, which
    keeps the expected loss. Each row's likeliest class is always there.
    """
    least = 1 / MAX_COPIES if proba.shape[1] > MAX_COPIES else 1e-6
    weights = np.maximum(proba, least)
    chance = proba / weights
    likeliest = (np.arange(len(proba)), proba.argmax(axis=1))
    weights[likeliest], chance[likeliest] = proba[likeliest], 1
    rows, labels = np.nonzero(random.random_sample(proba.shape) < chance)
    return rows, labels, weights[rows, labels].astype(np.float32)
