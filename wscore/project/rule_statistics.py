"""The figures of the LF page: for each labeling function, and for each class."""

from collections import Counter

import numpy as np
import pandas as pd

from wscore.analysis.notices import Notice
from wscore.corpus.classes import class_key
from wscore.formats import quoted
from wscore.project.cache import stage
from wscore.project.checks import classes_of
from wscore.project.evaluation import Evaluation
from wscore.project.insights import lf_statistics, notices_of


def rule_statistics(evaluation: Evaluation) -> pd.DataFrame:
    """`lf_statistics`, with the ends of the estimate's range, for one label a row or several."""
    if not evaluation.project.multi_label:
        return _with_range(evaluation)
    summary = evaluation.summary.set_index("lf")
    by_tag = [_with_range(tag) for tag in evaluation.tags if tag.project.active_lfs]
    if not by_tag:
        return summary
    # A column of votes may take part in several tags.
    groups = pd.concat(by_tag).groupby(level=0)
    counts = [name for name in ("n_sole", "n_flips", "n_decided", "gain") if name in by_tag[0]]
    ranges = groups.agg(
        {"estimated_accuracy": "mean", "estimate_low": "min", "estimate_high": "max"}
    )
    return summary.join(groups[counts].sum().reindex(summary.index, fill_value=0)).join(ranges)


@stage(megabytes=16, per_tag=True)
def _with_range(evaluation: Evaluation) -> pd.DataFrame:
    statistics = lf_statistics(evaluation)
    estimate, ends = statistics["estimated_accuracy"], evaluation.model.estimated_accuracy_interval_
    low, high = (estimate, estimate) if ends is None else ends.T  # some models give only a point
    estimate = estimate.where(~np.isnan(low))
    return statistics.assign(estimated_accuracy=estimate, estimate_low=low, estimate_high=high)


def rule_notices(evaluation: Evaluation) -> list[Notice]:
    """`notices_of`, for one label a row or several. A default class needs no LF."""
    project = evaluation.project
    if project.multi_label:
        each = (notice for tag in evaluation.tags for notice in rule_notices(tag))
        return list(dict.fromkeys(each))
    notices, default = notices_of(evaluation), project.settings.default_class
    if default is None and not project.needs_default_class:
        return notices
    n_rules = _rules_by_class(evaluation)
    missing = [
        name
        for at, name in enumerate(project.classes)
        if at != project.rest_position and not n_rules[at]
    ]
    message = f"No labeling function votes for {quoted(missing, 'or')}."
    first = [Notice("no_lf", (), message)] if missing else []
    return first + [notice for notice in notices if notice.kind != "no_lf"]


def class_statistics(evaluation: Evaluation) -> pd.DataFrame:
    """One row for each class, which shows where more rules are needed.

    `n_rules` vote for it on `n_covered` rows, a share `coverage` of all. With gold labels, it has
    `n_gold` rows, of which a rule for it finds `n_found`; and `recall` is that of the final labels
    on the held-out rows.
    """
    votes, n_classes = evaluation.votes, len(evaluation.classes)
    voted = votes.tally()[:, :n_classes] > 0
    columns = {
        "n_rules": _rules_by_class(evaluation),
        "n_covered": voted.sum(axis=0),
        "coverage": voted.mean(axis=0),
    }
    if evaluation.project.multi_label:
        gold = np.stack([tag.split.visible_gold == 1 for tag in evaluation.tags], axis=1)
    else:
        gold = evaluation.split.visible_gold[:, None] == np.arange(n_classes)
    if gold.any():
        columns |= {"n_gold": gold.sum(axis=0), "n_found": (gold & voted).sum(axis=0)}
    if scores := evaluation.class_scores:
        low, high = scores.recall_interval.T
        columns |= {"recall": scores.recall, "recall_low": low, "recall_high": high}
    return pd.DataFrame(columns, index=list(evaluation.classes))


def _rules_by_class(evaluation: Evaluation) -> np.ndarray:
    """(n_classes,) how many enabled LFs can vote for each class."""
    keys = Counter(
        class_key(name)
        for lf in evaluation.project.active_lfs
        for name in (classes_of([lf], evaluation.corpus) if lf.column else [lf.label])
    )
    return np.array([keys[class_key(name)] for name in evaluation.classes])
