"""The yardstick for labels: how well scikit-learn's logistic regression learns from them."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from wscore.downstream.auc import roc_auc


class Reference:
    """TF-IDF (`min_df=5`, sublinear) and logistic regression, scored on the test rows."""

    def __init__(self, train_texts: Sequence[str], test_texts: Sequence[str], gold: np.ndarray):
        vectorizer = TfidfVectorizer(min_df=5, sublinear_tf=True)
        self._train = vectorizer.fit_transform(train_texts)
        self._test = vectorizer.transform(test_texts)
        self._gold = gold

    def auc(self, proba: np.ndarray, covered: np.ndarray) -> float:
        """Test ROC-AUC after training on the soft labels of the covered training rows."""
        n_classes = proba.shape[1]
        # A soft label is one weighted copy of its row for each class.
        model = LogisticRegression(tol=1e-7, max_iter=1000).fit(
            sparse.vstack([self._train[covered]] * n_classes),
            np.repeat(np.arange(n_classes), covered.sum()),
            sample_weight=proba[covered].T.ravel(),
        )
        auc = roc_auc(model.predict_proba(self._test), self._gold)
        return float("nan") if auc is None else auc.value
