"""The fitted function from a text and its votes to its final label.

log p(class) = class_scores + vote_weight · log posterior + the text's scores + a constant
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from wscore.corpus.index import TokenIndex
from wscore.downstream.features import Terms
from wscore.downstream.space import unit_rows
from wscore.downstream.vote_confidence import Confidence, with_confidence
from wscore.errors import InputError
from wscore.probabilities import classes_first, empty_by_class, product_by_class, softmax
from wscore.votes import Votes

VOTE_SMOOTHING = 0.05
"""The share of a posterior that is spread over all classes, so that the votes have no veto."""


@dataclass(frozen=True, eq=False)
class FinalModel:
    """Arrays and numbers, and no text. Weights are for the `contrasts` between the classes."""

    terms: Terms
    term_weights: np.ndarray  # (n_terms, n_classes - 1)
    term_intercept: np.ndarray  # (n_classes - 1,)
    embedding_weights: np.ndarray  # (n_dimensions, n_classes - 1), with no rows if none are used
    embedding_intercept: np.ndarray  # (n_classes - 1,)
    class_scores: np.ndarray  # (n_classes,) for every row
    silence_scores: np.ndarray  # (n_classes,) for a row with no vote
    voted: np.ndarray  # (n_classes,) whether any LF votes for the class
    confidence_lines: np.ndarray  # see `vote_confidence.fit_lines`
    class_balance: np.ndarray  # (n_classes,) given, or estimated
    vote_weight: float
    text_trust: float  # from 0 to 1, the share of the labels' variance that the text predicts
    has_default: bool

    @property
    def uses_embeddings(self) -> bool:
        """Whether `predict` needs the texts' embeddings."""
        return len(self.embedding_weights) > 0

    def predict(
        self,
        index: TokenIndex,
        votes: Votes,
        posterior: np.ndarray,
        embeddings: np.ndarray | None = None,
        confidence: Confidence | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """(n_rows, n_classes) probabilities, and (n_rows,) whether any evidence is behind them."""
        matrix, familiarity = self.terms.read(index)
        text = self.text_scores(matrix @ self.term_weights, familiarity, embeddings)
        proba = self.probabilities(text, votes, posterior, confidence)
        return proba, self.labeled(votes, np.diff(index.offsets) > 0)

    def probabilities(
        self, text: np.ndarray, votes: Votes, posterior: np.ndarray, confidence: Confidence | None
    ) -> np.ndarray:
        """(n_rows, n_classes) given the rows' `text_scores`."""
        scores = self.vote_scores(votes, posterior, confidence)
        scores += text
        scores += self.class_scores[:, None]
        return softmax(scores.T, overwrite=True)

    def labeled(self, votes: Votes, has_text: np.ndarray) -> np.ndarray:
        """(n_rows,) whether there is a vote, a default class, or a text that the model can read."""
        reads_text = self.uses_embeddings or bool(self.term_weights.any())
        return votes.covered | self.has_default | (has_text & reads_text)

    def text_scores(
        self, term_sums: np.ndarray, familiarity: np.ndarray, embeddings: np.ndarray | None
    ) -> np.ndarray:
        """(n_classes, n_rows) the text's part, given the rows' features times `term_weights`."""
        scores = (term_sums + self.term_intercept).T
        scores *= familiarity
        if self.uses_embeddings:
            if embeddings is None or embeddings.shape[1] != len(self.embedding_weights):
                raise InputError("The texts need embeddings from the model that was used to fit.")
            sums = unit_rows(embeddings) @ self.embedding_weights
            scores += (sums + self.embedding_intercept).T * sums.any(axis=1)
        return by_class(scores)

    def vote_scores(
        self, votes: Votes, posterior: np.ndarray, confidence: Confidence | None = None
    ) -> np.ndarray:
        """(n_classes, n_rows) the votes' part."""
        posterior = with_confidence(posterior, votes, confidence, self.confidence_lines)
        return self.weigh_votes(vote_evidence(posterior, self.voted), votes.covered)

    def weigh_votes(self, evidence: np.ndarray, covered: np.ndarray) -> np.ndarray:
        """`vote_scores`, given the rows' `vote_evidence`."""
        scores = self.vote_weight * evidence
        scores[:, np.flatnonzero(~covered)] = self.silence_scores[:, None]
        return scores

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Everything, as arrays of numbers."""
        own = {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)[1:]}
        return self.terms.to_arrays() | own

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> FinalModel:
        """The inverse of `to_arrays`."""
        try:
            terms, n_classes = Terms.from_arrays(arrays), len(arrays["class_balance"])
            shapes = {
                "term_weights": (len(terms.idf), n_classes - 1),
                "term_intercept": (n_classes - 1,),
                "embedding_weights": (len(arrays["embedding_weights"]), n_classes - 1),
                "embedding_intercept": (n_classes - 1,),
                "confidence_lines": (len(arrays["confidence_lines"]), 4),
                **dict.fromkeys(("class_scores", "silence_scores"), (n_classes,)),
                **dict.fromkeys(("voted", "class_balance"), (n_classes,)),
                **dict.fromkeys(("vote_weight", "text_trust", "has_default"), ()),
            }
            parts = {name: _checked(arrays[name], shape) for name, shape in shapes.items()}
            parts["has_default"] = bool(parts["has_default"])
            return cls(terms, **parts)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError("The saved text model is damaged. Save it again.") from error


def contrasts(n_classes: int) -> np.ndarray:
    """(n_classes - 1, n_classes) an orthonormal basis of the scores that add up to zero.

    Only differences between classes matter, so two classes need one column of weights. The basis is
    the identity with the same numbers added to each row, so it is applied with no matrix product.
    """
    return np.eye(n_classes - 1, n_classes, dtype=np.float32) + _added(n_classes)


def by_class(scores: np.ndarray) -> np.ndarray:
    """(n_classes, ...) scores from those of the (n_classes - 1, ...) contrasts."""
    added, total = _added(len(scores) + 1), np.einsum("c...->...", scores)
    result = empty_by_class((len(added), *total.shape), np.result_type(scores, added))
    np.add(scores, added[0] * total, out=result[:-1])
    result[-1] = added[-1] * total
    return result


def contrasts_with(labels: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The contrasts of (n_classes, n_rows) labels, less those of labels in the given shares."""
    added = _added(len(labels))
    carried = added[-1] - added[0]  # of the last class, into every contrast
    by_contrast = np.column_stack([np.full(len(labels) - 1, carried), -shares[:-1]])
    by_contrast[:, 1] -= carried * shares[-1]
    by_row = np.stack([labels[-1], np.einsum("cr->r", labels)])
    result = product_by_class(by_contrast.astype(labels.dtype), by_row)
    result += labels[:-1]
    return result


def _added(n_classes: int) -> np.ndarray:
    last = -(n_classes**-0.5)
    return np.array([*[(-1 - last) / (n_classes - 1)] * (n_classes - 1), last], np.float32)


def vote_evidence(posterior: np.ndarray, voted: np.ndarray) -> np.ndarray:
    """(n_classes, n_rows) the smoothed log of a (n_rows, n_classes) posterior.

    The votes cannot weigh a class that no LF names, such as a default class, against the others.
    The posterior is therefore taken among the `voted` classes.
    """
    proba = classes_first(posterior.astype(np.float32))
    proba += 1e-9
    proba[~voted.astype(bool)] = 0
    proba *= (1 - VOTE_SMOOTHING) / (proba.sum(axis=0) + 1e-30)
    proba += VOTE_SMOOTHING / len(proba)
    return np.log(proba, out=proba)


def _checked(array: np.ndarray, shape: tuple[int, ...]) -> Any:
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"Expected finite numbers of shape {shape}.")
    return array if shape else float(array)
