"""The strip of headline numbers above every working page."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from operator import attrgetter

from markupsafe import Markup

from wscore import formats
from wscore.downstream.auc import AucChange, auc_change
from wscore.downstream.metrics import LabelQuality
from wscore.errors import InputError
from wscore.project.evaluation import Evaluation
from wscore.ui.actions import rows_link
from wscore.ui.embedding_jobs import usable
from wscore.ui.markup import explained, join, show, tag
from wscore.ui.session import Session
from wscore.ui.tags import chosen_tag

COVERAGE = "The share of rows on which at least one labeling function votes."
ACCURACY = (
    "How often the final label is right, over all held-out rows with a gold label. A row that is "
    "left blank counts as wrong."
)
MACRO_F1 = "The mean of each class's F1, so that a rare class counts as much as a common one."
ROC_AUC = (
    "How well a text classifier, trained on the label model's probabilities, ranks the held-out "
    "rows: 0.5 is chance and 1 is perfect."
)
_SINCE_EDIT = "The change since the last edit."


@dataclass
class _Drawn:
    """The version whose figures were last worked out."""

    evaluation: Evaluation | None = None


def draw_strip(session: Session) -> None:
    """Coverage, the final labels and ROC-AUC, with the last edit's effect and majority vote."""
    now, before = session.evaluation, _comparable(session)
    if (drawn := session.state(_Drawn)).evaluation is not now:
        _fit_side_by_side(now)
        drawn.evaluation = now
    auc = _roc_auc(now, before, chosen_tag(session))
    show(_coverage(now, before), _final_labels(now, before), auc, css="strip")


def change_badge(change: AucChange) -> Markup:
    """A change in ROC-AUC with its interval. It is coloured only if it is more than noise."""
    low, high = change.interval
    text = f"{formats.signed(change.change, 4)} ± {(high - low) / 2:.4f}"
    verdict = "more than noise" if change.significant else "within noise"
    tip = f"95% interval, paired over the same {change.n_rows:,} rows: {verdict}."
    return _badge(text, change.change if change.significant else 0, tip)


def points_badge(change: float, tip: str = _SINCE_EDIT) -> Markup | str:
    """A change in a share, in percentage points. Nothing if it rounds to none."""
    points = round(100 * change, 2)
    return _badge(f"{formats.signed(points, 2)} pt", points, tip) if abs(points) > 0 else ""


def _fit_side_by_side(now: Evaluation) -> None:
    """Fill the caches on two cores. A classifier is mostly sparse products, which free the GIL."""
    with ThreadPoolExecutor(1) as beside:
        beside.submit(attrgetter("majority.roc_auc"), now)
        _ = now.posterior
        beside.submit(attrgetter("roc_auc"), now)
        _ = now.quality


def _comparable(session: Session) -> Evaluation | None:
    """The version before the last edit, if it could be fitted and was scored on the same rows."""
    before = session.before and Evaluation(usable(session.before))
    if not before or before.split_key != session.evaluation.split_key:
        return None
    try:
        _ = before.coverage, before.quality, before.roc_auc
    except InputError:
        return None
    return before


def _coverage(now: Evaluation, before: Evaluation | None) -> Markup:
    n_rows = now.corpus.n_source_rows
    detail = f"{round(now.coverage * n_rows):,} of {formats.counted(n_rows, 'row')}"
    change = points_badge(now.coverage - before.coverage) if before else ""
    return _tile(explained("Coverage", COVERAGE), formats.percent(now.coverage), change, detail)


def _final_labels(now: Evaluation, before: Evaluation | None) -> Markup:
    if (quality := now.quality) is None:
        n_labeled = int(now.answered[: now.corpus.n_source_rows].sum())
        name = explained("Final labels", "How many rows get a label. Gold labels tell how good.")
        return _tile(name, formats.counted(n_labeled, "row"), "", _needs(now, now.labeled.any()))
    low, high = quality.interval
    span = f"{formats.percent(low)} to {formats.percent(high)}"
    accuracy = f"{ACCURACY} Its 95% interval, from {quality.n_rows:,} rows, is {span}."
    # Most rows have few tags, so the share that is wholly right says little about any one tag.
    if now.project.multi_label:
        name, headline = explained("Final labels, macro-F1", MACRO_F1), attrgetter("macro_f1")
        second = tag("span", f"all tags right {formats.percent(quality.accuracy)}", tip=accuracy)
    else:
        name, headline = explained("Final labels, accuracy", accuracy), attrgetter("accuracy")
        text = f"± {50 * (high - low):.1f} · macro-F1 {formats.percent(quality.macro_f1)}"
        second = tag("span", text, tip=MACRO_F1)
    earlier = before and before.quality
    change = points_badge(headline(quality) - headline(earlier)) if earlier else ""
    beside = join([tag("span", second, css="second muted small"), change])
    return _tile(name, formats.percent(headline(quality)), beside, _majority(now, headline))


def _majority(now: Evaluation, headline: Callable[[LabelQuality], float]) -> str:
    """Majority vote's score. It says how much is blank, which is most of why that can be low."""
    majority = now.majority
    if majority.quality is None or (scores := majority.class_scores) is None:
        return "from your own labels alone"
    blank = scores.confusion[..., -1].sum() / scores.confusion.sum()
    why = f", with {blank:.0%} left blank" if blank >= 0.005 else ""
    return f"majority vote {formats.percent(headline(majority.quality))}{why}"


def _roc_auc(now: Evaluation, before: Evaluation | None, of_tag: str | None) -> Markup:
    name = "Classifier ROC-AUC"
    if of_tag is not None:
        now, name = now.for_tag(of_tag), f"ROC-AUC for “{of_tag}”"
        before = before.for_tag(of_tag) if before and before.project.multi_label else None
    auc, baseline, earlier = now.roc_auc, now.majority.roc_auc, before and before.roc_auc
    if auc is None or baseline is None:
        needs = _needs(now, now.votes.covered.any())
        return _tile(explained(name, ROC_AUC), formats.MISSING, "", needs)
    low, high = (f"{end:.2f}" for end in auc.interval)
    detail = f"{low} to {high} · majority vote {formats.score(baseline.value)}"
    moved = earlier and earlier.value != auc.value
    change = change_badge(auc_change(earlier, auc)) if earlier and moved else ""
    tip = f"{ROC_AUC} The range is a 95% interval from {auc.n_rows:,} rows."
    return _tile(explained(name, tip), formats.score(auc.value), change, detail)


def _needs(evaluation: Evaluation, has_labels: object) -> Markup | str:
    if not has_labels:
        return "Needs a labeling function that fires"
    if len(evaluation.split.live):
        return "Needs more gold labels, of each class"
    return join(["To score: ", rows_link("label a sample", "Label random rows", view="label")])


def _badge(text: str, direction: float, tip: str) -> Markup:
    css = "good" if direction > 0 else "bad" if direction < 0 else ""
    return tag("span", text, css=f"badge {css}", tip=tip)


def _tile(name: Markup, value: str, beside: Markup | str, detail: Markup | str) -> Markup:
    return tag(
        "div",
        tag("div", name, css="small"),
        tag("div", tag("span", value, css="figure"), beside),
        tag("div", detail, css="muted small"),
        css="tile",
    )
