"""Everything that follows from a project, worked out on demand and cached stage by stage."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from wscore import limits
from wscore.analysis.summary import lf_summary
from wscore.bound import PosteriorShift, posterior_shift
from wscore.corpus.corpus import Corpus
from wscore.corpus.index import TokenIndex
from wscore.downstream.auc import Auc, roc_auc
from wscore.downstream.features import Features
from wscore.downstream.final import FinalFit, FinalLabels, final_labels, final_proba, fit_final
from wscore.downstream.linear import Classifier, train_classifier
from wscore.downstream.metrics import ClassScores, LabelQuality, label_quality
from wscore.downstream.space import TextSpace
from wscore.downstream.split_matrix import SplitMatrix
from wscore.downstream.tags.final import fit_tags
from wscore.downstream.tags.text import TagText, fit_tag_text
from wscore.downstream.vote_confidence import Confidence
from wscore.errors import InputError, require
from wscore.lfs.columns import vote_confidence
from wscore.models.base import Model
from wscore.models.default.independent import IndependentFit
from wscore.models.label_model import LabelModel
from wscore.project.cache import always, stage
from wscore.project.decision import Decision, by_tag, by_votes_alone, decide
from wscore.project.disk_cache import kept
from wscore.project.fitting import build_model, given_balance
from wscore.project.matching import column_of, index_of
from wscore.project.meaning import embedded
from wscore.project.memories import remembered_property
from wscore.project.project import Project
from wscore.project.reads import Tracked, fingerprint, opened, remembered, whole
from wscore.project.scores import label_scores, summary_of_tags
from wscore.project.split import Split, split_rows
from wscore.votes import ABSTAIN, Votes

_FEWER_LFS = "Undo, or turn off the labeling functions that fire on most rows."


def _is_example(evaluation: Evaluation) -> bool:
    return evaluation.corpus.example is not None


class Evaluation(Tracked):
    """A project's results. Making one is free, and each attribute costs only what is not cached.

    Arrays over rows cover the whole corpus, in its order. Only the training rows of `split` enter
    a fit, and only its held-out rows enter a score. Results are shared, so treat them as read-only.

    A multi-label project has a model for each tag, which `for_tag` leads to. Its `posterior` and
    `proba` hold each tag's own probability, so a row of them need not add up to 1.
    """

    computes = True
    _parent: Evaluation | None = None  # for one tag, the evaluation of all the tags

    def __init__(self, project: Project) -> None:
        self.project: Project = whole(project)
        require(self.project, Project, "What is evaluated")
        self.corpus: Corpus = self.project.corpus
        self.classes, self.n_tags = self.project.classes, self.project.n_tags

    # The rows and their votes. Votes are large and quick to make again, so they are kept apart,
    # where they cannot drive out the fits.

    @property
    def index(self) -> TokenIndex:
        """The corpus's token index."""
        return index_of(self.corpus)

    @remembered_property
    def split(self) -> Split:
        """Which rows train and which score."""
        return split_rows(self.project)

    @remembered_property
    def split_key(self) -> object:
        """Equal for evaluations whose scores are over the same rows and gold labels."""
        split = self.split
        gold = split.gold if split.gold_tags is None else split.gold_tags
        return fingerprint((self.corpus.key, self.classes, split.live, gold[split.live]))

    @property
    @stage(megabytes=16, per_tag=True, apart=always)
    def votes(self) -> Votes:
        """The enabled LFs' votes."""
        lfs, corpus, classes = self.project.active_lfs, self.corpus, self.classes
        needs_model = any(lf.needs_embeddings for lf in lfs)
        model = self.project.settings.embedding_model if needs_model else None
        columns, n_votes = [], 0
        for lf in lfs:
            columns.append(column_of(lf, corpus, classes, model))
            n_votes += len(columns[-1][0])
            limits.check_limit(n_votes, limits.in_force.votes, "votes for this server", _FEWER_LFS)
        names = [lf.name for lf in lfs]
        return Votes.from_columns(columns, corpus.n_rows, max(len(classes), 2), names)

    @property
    @stage(megabytes=16, per_tag=True, apart=always)
    def train_votes(self) -> Votes:
        """The votes on the training rows."""
        return self.votes.take(self.split.train)

    @property
    def train_gold(self) -> np.ndarray | None:
        """(n_train,) the training rows' gold labels, or None if they have none."""
        return _unless_all_unknown(self.split.gold[self.split.train])

    @property
    @stage(megabytes=2)
    def coverage(self) -> float:
        """The share of rows with at least one vote, not counting a separate test file's."""
        return float(self.votes.covered[: self.corpus.n_source_rows].mean())

    @property
    @stage(megabytes=8)
    def summary(self) -> pd.DataFrame:
        """Each enabled LF's statistics: see `lf_summary`."""
        plain = lf_summary(self.votes, _unless_all_unknown(self.split.visible_gold))
        if not self.project.multi_label:
            return plain
        return summary_of_tags(plain, self.votes, [tag.summary for tag in self.tags])

    # The label model, which sees no text

    @property
    @stage(megabytes=32, per_tag=True)
    def model(self) -> Model:
        """The label model, fitted on the training rows."""
        self._check_one_label("label model")
        known = _unless_all_unknown(self.split.taught[self.split.train])
        model = build_model(self.project)
        if isinstance(model, LabelModel):
            return model.fit_from(self._independent_fit(), self.train_votes, known)
        return model.fit(self.train_votes, gold=known)

    @stage(megabytes=16, per_tag=True)
    def _independent_fit(self) -> IndependentFit:
        balance = given_balance(self.project)
        return LabelModel(class_balance=balance).fit_independent(self.train_votes)

    @property
    @stage(megabytes=48, per_tag=True)
    def posterior(self) -> np.ndarray:
        """(n_rows, n_classes) the label model's probabilities, from the votes alone."""
        if self.project.multi_label:
            return by_tag([(tag.posterior, tag.votes.covered) for tag in self.tags])[0]
        return self.model.predict_proba(self.votes)

    @property
    @stage(megabytes=4)
    def vote_quality(self) -> LabelQuality | None:
        """How right the posterior is on the live held-out rows that have a vote."""
        rows = self.split.live
        return label_quality(self.posterior[rows], self.split.gold[rows], self.votes.covered[rows])

    @property
    @stage(megabytes=24)
    def shift(self) -> PosteriorShift:
        """How far the chosen dependencies move the posterior, and the bounds on that."""
        return posterior_shift(self.independent.model, self.model, self.votes)

    @property
    @stage(megabytes=192, apart=_is_example)
    def features(self) -> Features:
        """The terms of the texts, as the classifier and the final labels see them."""
        train = self.split.train
        return kept(self.corpus, ("features", train), lambda: Features(self.index, train))

    @property
    @stage(megabytes=24)
    def classifier(self) -> Classifier:
        """The paper's downstream classifier, trained on the training rows' posterior."""
        self._check_one_label("classifier")
        train, rest = self.split.train, self.project.rest_position
        labels = by_votes_alone(self.posterior[train], self.train_votes.covered, rest)
        return train_classifier(self.features, *labels, self._quick_features())

    @stage(megabytes=96, apart=_is_example)
    def _quick_features(self) -> SplitMatrix:
        matrix, inputs = self.features.train, ("split matrix", self.split.train)
        return kept(self.corpus, inputs, lambda: SplitMatrix.of(matrix), train=matrix)

    @property
    @stage(megabytes=24)
    def roc_auc(self) -> Auc | None:
        """The classifier's score on the live held-out rows. None without gold labels or votes."""
        return self._roc_auc(self.split.live)

    # The final labels

    @property
    @stage(megabytes=256, apart=_is_example)
    def space(self) -> TextSpace:
        """How alike the texts are. Every edit and every tag shares this."""
        model = self.project.settings.embedding_model
        features = self.features

        def build() -> TextSpace:
            vectors = embedded(self.corpus, model).vectors if model else None
            return TextSpace(features, self.index, vectors)

        inputs = ("space", features.train_rows, model)
        return kept(self.corpus, inputs, build, features=features, train=features.train)

    @property
    def final_fit(self) -> FinalLabels:
        """The model of votes, text and hand labels together, whether or not the project uses it."""
        self._check_one_label("model of its final labels")
        if (tag := self.project.tag) is None:
            return self._final_labels()
        parent = self._parent
        return parent._tag_fits()[parent.classes.index(tag)] if parent else self._tag_fits()[0]

    @stage(megabytes=32, per_tag=True)
    def _tag_text(self) -> TagText:
        return fit_tag_text(self.space, self.votes, self.split.taught)

    @stage(megabytes=64, per_tag=True)
    def _tag_fits(self) -> tuple[FinalLabels, ...]:
        tags = self.tags if self.project.multi_label else [self]
        balances = [given_balance(tag.project) for tag in tags]
        shares = [None if balance is None else float(balance[1]) for balance in balances]
        return fit_tags(self.space, [tag._tag_text() for tag in tags], shares)

    @stage(megabytes=32)
    def _one_label_fit(self) -> FinalFit:
        project = self.project
        given = self.split.taught, project.rest_position, given_balance(project)
        return fit_final(self.space, self.votes, self.posterior, *given, self._stated_confidence)

    @stage(megabytes=32)
    def _final_labels(self) -> FinalLabels:
        fit = self._one_label_fit()
        return final_labels(fit, self.space, self.votes, self.posterior, self._stated_confidence)

    @property
    def _stated_confidence(self) -> Confidence:
        return vote_confidence(self.project.active_lfs, self.corpus.table)

    @property
    def final(self) -> FinalLabels | None:
        """`final_fit`, or None if the project's labels come from the votes alone."""
        self._check_one_label("model of its final labels")
        return self.final_fit if self.project.settings.refine else None

    @property
    def proba(self) -> np.ndarray:
        """(n_rows, n_classes) the final labels' probabilities."""
        return self._probabilities[0]

    @property
    def labeled(self) -> np.ndarray:
        """(n_rows,) whether there is any evidence behind the row's label."""
        return self._probabilities[1]

    @property
    @stage(megabytes=24)
    def decision(self) -> Decision:
        """The labels that follow from `proba`."""
        settings = self.project.settings
        return decide(self.proba, self.labeled, settings.min_confidence, settings.multi_label)

    @property
    def predicted(self) -> np.ndarray:
        """(n_rows,) each row's position in `classes`, or -1 where it is left blank."""
        self._check_one_label("prediction")
        return self.decision.predicted

    @property
    def predicted_tags(self) -> np.ndarray:
        """(n_rows, n_classes) whether each row gets each class."""
        return self.decision.tags

    @property
    def answered(self) -> np.ndarray:
        """(n_rows,) whether the row is not left blank."""
        return self.decision.answered

    @property
    def confidence(self) -> np.ndarray:
        """(n_rows,) how likely the row's label is to be right, or NaN with no evidence."""
        return self.decision.confidence

    @property
    def final_label(self) -> np.ndarray:
        """(n_rows,) the user's own label, else the file's gold label, else `predicted`."""
        given = self._given
        return np.where(given != ABSTAIN, given, self.predicted)

    @property
    def final_tags(self) -> np.ndarray:
        """(n_rows, n_classes) `final_label` as a table, which a multi-label project has too."""
        if not self.project.multi_label:
            return self.final_label[:, None] == np.arange(len(self.classes))
        given = np.stack([tag._given for tag in self.tags], axis=1)
        return np.where(given != ABSTAIN, given == 1, self.predicted_tags)

    @property
    def final_answered(self) -> np.ndarray:
        """(n_rows,) whether the row has a final label."""
        one = self.tags[0] if self.project.multi_label else self
        return self.answered | (one._given != ABSTAIN)

    @property
    def class_balance(self) -> np.ndarray:
        """(n_classes,) each class's share of the rows, as given or as estimated."""
        if self.project.multi_label:
            return np.array([tag.class_balance[1] for tag in self.tags])
        return self.final.model.class_balance if self.final else self.model.class_balance_

    @property
    def class_scores(self) -> ClassScores | None:
        """Each class's precision, recall and F1 on the live held-out rows. A blank is a miss."""
        return self._live_scores()[0]

    @property
    def quality(self) -> LabelQuality | None:
        """How right the final labels are on all the live held-out rows. A blank is wrong."""
        return self._live_scores()[1]

    def final_scores(self) -> tuple[LabelQuality | None, Auc | None]:
        """`quality` and `roc_auc` on the rows that were kept back. Ask once, when you are done."""
        rows = self.split.final
        return self._scores(rows)[1], self._roc_auc(rows)

    # Related projects

    @property
    def independent(self) -> Evaluation:
        """The same project with no dependencies."""
        return self._without_links() if self.project.links else self

    @property
    def majority(self) -> Evaluation:
        """The same project under a plain majority vote."""
        return self.with_settings(model="majority", refine=False, min_confidence=0)

    @property
    def tags(self) -> list[Evaluation]:
        """`for_tag` of each class of a multi-label project."""
        return [self.for_tag(tag) for tag in self.classes]

    @remembered
    def for_tag(self, tag: str) -> Evaluation:
        """One tag of a multi-label project, as a two-class problem: see `Project.for_tag`."""
        part = Evaluation(self.project.for_tag(tag))
        part._parent = self
        return part

    @remembered
    def with_settings(self, **changes: Any) -> Evaluation:
        """The same project with some settings changed."""
        return Evaluation(self.project.with_settings(**changes))

    @remembered
    def _without_links(self) -> Evaluation:
        return Evaluation(replace(self.project, links=()))

    @property
    def _probabilities(self) -> tuple[np.ndarray, np.ndarray]:
        if self.project.multi_label:
            return self._by_tag()
        return (final.proba, final.labeled) if (final := self.final) else self._by_votes_alone()

    @stage(megabytes=24)
    def _by_tag(self) -> tuple[np.ndarray, np.ndarray]:
        if self.project.settings.refine:
            return by_tag([(fit.proba, fit.labeled) for fit in self._tag_fits()])
        return by_tag([tag._by_votes_alone() for tag in self.tags])

    @stage(megabytes=16, per_tag=True)
    def _by_votes_alone(self) -> tuple[np.ndarray, np.ndarray]:
        return by_votes_alone(self.posterior, self.votes.covered, self.project.default_position)

    @property
    def _given(self) -> np.ndarray:
        picked = self.split.picked
        return np.where(picked != ABSTAIN, picked, self.split.gold)

    def _check_one_label(self, what: str) -> None:
        if self.project.multi_label:
            raise InputError(
                f"A multi-label project has a {what} for each tag. Ask evaluation.for_tag(name)."
            )

    def _roc_auc(self, rows: np.ndarray) -> Auc | None:
        if self.project.multi_label or not len(rows) or not self.train_votes.covered.any():
            return None
        return roc_auc(self.classifier.scores(self.features, rows), self.split.gold[rows])

    @stage(megabytes=12)
    def _live_scores(self) -> tuple[ClassScores | None, LabelQuality | None]:
        return self._scores(self.split.live)

    def _scores(self, rows: np.ndarray) -> tuple[ClassScores | None, LabelQuality | None]:
        if not len(rows):
            return None, None
        proba, labeled = self._scored_probabilities(rows)
        if not labeled.any():
            return None, None
        settings, split = self.project.settings, self.split
        decision = decide(proba, labeled[rows], settings.min_confidence, settings.multi_label)
        gold = split.gold if split.gold_tags is None else split.gold_tags
        return label_scores(decision, proba, gold[rows])

    def _scored_probabilities(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`proba[rows]` and `labeled`. The other rows are labeled only when they are asked for."""
        project = self.project
        if project.multi_label or project.tag is not None or not project.settings.refine:
            return self.proba[rows], self.labeled
        fit, space, votes = self._one_label_fit(), self.space, self.votes
        proba = final_proba(fit, space, votes, self.posterior, self._stated_confidence, rows)
        return proba, fit.model.labeled(votes, space.has_text)


def require_evaluation(value: object) -> None:
    """Refuse anything but an evaluation, such as the project itself."""
    require(opened(value)[0], Evaluation, "The first argument", "Pass wscore.Evaluation(project).")


def _unless_all_unknown(labels: np.ndarray) -> np.ndarray | None:
    return labels if (labels != ABSTAIN).any() else None
