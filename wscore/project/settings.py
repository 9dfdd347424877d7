"""A project's settings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from wscore.corpus.cells import cell_text
from wscore.corpus.classes import class_key
from wscore.embeddings.choice import EmbeddingModel, choose_model
from wscore.errors import InputError, true_or_false
from wscore.formats import spelled
from wscore.project.model_names import MODELS as MODELS
from wscore.project.names import check_among
from wscore.project.reads import Tracked

TITLES = {
    "model": "Label model",
    "class_balance": "Class balance",
    "regularization": "Regularization",
    "fit_on_gold": "Learn from gold labels",
    "rank_on_gold": "Rank dependencies on gold labels",
    "refine": "Use the text too",
    "keep_final": "Keep rows back for a final score",
    "default_class": "Everything else is",
    "min_confidence": "Least confidence",
    "embeddings": "Embeddings",
    "embeddings_revision": "Revision of the embeddings",
    "multi_label": "Several labels a row",
}
"""What each setting is called on screen."""


@dataclass(frozen=True)
class Settings(Tracked):
    """The choices, other than LFs and dependencies, that change a project's results.

    Attributes
    ----------
    model
        A key of `MODELS`.
    class_balance
        Each class's share as (class, share) pairs, or empty to estimate it.
    regularization
        How hard the paper's model pulls its weights towards their defaults.
    fit_on_gold
        Whether the models learn from the training rows' gold labels. None means that they do if
        only some rows have one.
    rank_on_gold
        Whether a dependency's value v uses the training rows' gold labels, if there are any.
    refine
        Whether the final labels use the text as well as the votes.
    keep_final
        Whether half of a large held-out split is kept back, to be scored only on request.
    default_class
        The class of most rows that no LF reaches.
    min_confidence
        Rows whose confidence is below this are left blank.
    embeddings, embeddings_revision
        The embedding model, as a name on the Hugging Face hub or a folder, and its revision.
    multi_label
        Whether a row may have several classes, or none.
    """

    model: str = "default"
    class_balance: tuple[tuple[str, float], ...] = ()
    regularization: float = 0.3
    fit_on_gold: bool | None = None
    rank_on_gold: bool = True
    refine: bool = True
    keep_final: bool = True
    default_class: str | None = None
    min_confidence: float = 0.0
    embeddings: str | None = None
    embeddings_revision: str = ""
    multi_label: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.model, str) or self.model not in MODELS:
            raise InputError(f"There is no model {self.model!r}. Choose from {', '.join(MODELS)}.")
        if not 0 < _number("regularization", self.regularization) < math.inf:
            raise InputError(f"The regularization must be above zero, not {self.regularization}.")
        if not 0 <= _number("min_confidence", self.min_confidence) <= 1:
            raise InputError(f"min_confidence must be from 0 to 1, not {self.min_confidence}.")
        switches = ["rank_on_gold", "refine", "keep_final", "multi_label"]
        switches += [] if self.fit_on_gold is None else ["fit_on_gold"]
        vars(self).update(
            {name: true_or_false(getattr(self, name), name) for name in switches},
            class_balance=_shares(self.class_balance),
            regularization=float(self.regularization),
            default_class=_class_name(self.default_class),
            min_confidence=float(self.min_confidence),
        )

    @property
    def embedding_model(self) -> EmbeddingModel | None:
        """The embedding model with its revision, if one is chosen."""
        return (
            EmbeddingModel(self.embeddings, self.embeddings_revision) if self.embeddings else None
        )

    def changed(self, **changes: Any) -> "Settings":
        """These settings with some changed. Choosing an embedding model downloads it if need be."""
        names = [field.name for field in fields(self)]
        for name in changes:
            if name not in names:
                raise InputError(f"There is no setting {name!r}. Choose from {', '.join(names)}.")
        if "embeddings" in changes:
            changes["embeddings"], changes["embeddings_revision"] = _embedding_model(
                changes["embeddings"], changes.get("embeddings_revision", "")
            )
        return replace(self, **changes)


def class_shares(balance: Sequence[tuple[str, float]], classes: Sequence[str]) -> np.ndarray | None:
    """(n_classes,) shares that add up to 1, or None if `balance` does not settle them.

    One class may be left out, if the others' shares leave something over for it.

    >>> class_shares([("spam", 0.25)], ["ham", "spam"]).tolist()
    [0.75, 0.25]
    """
    given = {class_key(name): share for name, share in balance}
    shares = np.array([given.get(class_key(name), 0.0) for name in classes])
    if given and (shares == 0).sum() == 1 and sum(given.values()) < 1 - 1e-6:
        shares[shares == 0] = 1 - shares.sum()
    return shares / shares.sum() if shares.all() else None


def check_balance(settings: Settings, classes: Sequence[str]) -> None:
    """Refuse a class balance that does not fit these classes."""
    balance = settings.class_balance
    check_among([name for name, _ in balance], classes)
    if settings.multi_label and any(share >= 1 for _, share in balance):
        raise InputError("Give each tag's share of all rows as a number below 1, such as 0.2.")
    if balance and not settings.multi_label and class_shares(balance, classes) is None:
        raise InputError(f"The class balance needs a share for each of {spelled(classes)}.")


def _number(name: str, value: object) -> float:
    if not isinstance(value, Real):
        raise InputError(f"{name} must be a number, not {value!r}.")
    return float(value)


def _shares(balance: Any) -> tuple[tuple[str, float], ...]:
    try:
        given = dict(() if balance is None else balance)
        shares = tuple((cell_text(name), float(share)) for name, share in given.items())
    except (TypeError, ValueError):
        raise InputError(
            "class_balance must give each class's share by name, such as "
            f"{{'ham': 0.9, 'spam': 0.1}}, or be None to estimate it. It was {balance!r:.80}."
        ) from None
    if not all(0 < share < math.inf for _, share in shares):
        raise InputError("Every class needs a share above zero in the class balance.")
    return shares


def _class_name(name: object) -> str | None:
    if name is not None and not isinstance(name, str | Real):
        raise InputError(f"default_class must be the name of one class, not {name!r:.80}.")
    return cell_text(name).strip() or None


def _embedding_model(model: object, revision: object) -> tuple[str | None, str]:
    if not isinstance(model, bool | str | Path | None) or not isinstance(revision, str):
        raise InputError(
            "embeddings must be True, None, a model's name or a folder, and its revision must be "
            f"text. They were {model!r:.80} and {revision!r:.80}."
        )
    return choose_model(model, revision) if model else (None, "")
