"""A project's results as one HTML file, which opens offline and fetches nothing."""

from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import plotly.graph_objects as go
from markupsafe import Markup

from wscore import formats
from wscore.charts.labels import label_counts_chart
from wscore.charts.shifts import shift_histogram
from wscore.downstream.auc import AucChange, auc_change
from wscore.export.labels import label_counts
from wscore.export.methods import count_sentence, method_sentences, model_notes
from wscore.export.tables import chosen_table
from wscore.factors.definitions import describe
from wscore.project.evaluation import Evaluation, require_evaluation

_FILTERS = ("counted", "percent", "score", "signed")


def report_html(evaluation: Evaluation) -> str:
    """The labels, how they were made and how right they are. It holds none of the texts."""
    require_evaluation(evaluation)
    project, counts = evaluation.project, label_counts(evaluation)
    others = {"Majority vote": evaluation.majority}
    if project.settings.refine:
        others = {"Votes alone": evaluation.with_settings(refine=False), **others}
    if project.dependencies:
        others = {"No dependencies": evaluation.independent, **others}
    tags = (
        zip(project.classes, evaluation.tags, strict=True)
        if project.multi_label
        else [("", evaluation)]
    )
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {name: getattr(formats, name) for name in _FILTERS}
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    chart = label_counts_chart(np.append(counts.by_class, counts.n_blank), project.classes)
    return environment.from_string(template).render(
        evaluation=evaluation,
        project=project,
        counts=count_sentence(counts),
        method=method_sentences(evaluation),
        notes=model_notes(evaluation),
        others=[(name, other, _auc_change(other, evaluation)) for name, other in others.items()],
        linked=[_dependencies(name, part) for name, part in tags if part.project.dependencies],
        lfs=zip(project.active_lfs, evaluation.summary.to_dict("records"), strict=True),
        labels=_embedded(chart, with_library=True),
    )


def _auc_change(other: Evaluation, evaluation: Evaluation) -> AucChange | None:
    """None if there is no ROC-AUC, or if both are of one classifier."""
    before, after = other.roc_auc, evaluation.roc_auc
    return auc_change(before, after) if before and after and before is not after else None


def _dependencies(tag: str, evaluation: Evaluation) -> dict[str, Any]:
    sentences = map(describe, evaluation.project.dependencies)
    return {
        "tag": tag,
        "shift": evaluation.shift,
        "chart": _embedded(shift_histogram(evaluation.shift.observed, 220), with_library=False),
        "rows": zip(sentences, chosen_table(evaluation).itertuples(), strict=True),
    }


def _embedded(figure: go.Figure, with_library: bool) -> Markup:
    figure.update_layout(template="simple_white")
    config = {"displayModeBar": False}
    return Markup(figure.to_html(config, full_html=False, include_plotlyjs=with_library))
