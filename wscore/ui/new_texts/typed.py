"""One typed text, with its label, its confidence and the reasons."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from markupsafe import Markup

from wscore.export.labeler import Labeled, Labeler
from wscore.formats import percent, quoted
from wscore.ui.examples.labels import chances, chips, confidence, names_of
from wscore.ui.excerpts import highlighted
from wscore.ui.markup import caption, chip, explained, heading, join, show, tag
from wscore.ui.session import Session
from wscore.ui.telling_words import text_share
from wscore.ui.widgets import text_box

_MAX_CHARACTERS = 20_000
_MOST_CLASSES = 6
_CONFIDENCE = "The model's chance that this label is right."
_TAG_CONFIDENCE = "The model's chance of being right about every tag."


@dataclass
class TypedText:
    """What is in the box."""

    text: str = ""


def draw_typed(session: Session, labeler: Labeler) -> None:
    """The box, and what the labeler makes of its text."""
    heading("Try a text")
    text = text_box(
        session,
        "A new text",
        session.state(TypedText),
        "text",
        live=True,
        max_chars=_MAX_CHARACTERS,
        placeholder="Type or paste a text",
        label_visibility="collapsed",
    )
    if not text.strip():
        caption("Its label and the reasons appear as you type. It is not added to the project.")
        return
    labeled = labeler.apply(pa.table({labeler.text_column: [text]}), texts_only=True)
    show(_verdict(labeler, labeled), css="new-verdict")
    if not np.isnan(labeled.decision.confidence[0]):
        show(chances(labeled.proba[0], labeler.classes, labeler.classes, _MOST_CLASSES))
    _draw_reasons(text, labeler, labeled)
    if silent := labeled.texts.silent:
        caption(f"A typed text has no other columns, so these abstain: {quoted(silent, 'and')}.")


def _verdict(labeler: Labeler, labeled: Labeled) -> Markup:
    decision, classes = labeled.decision, labeler.classes
    sure = decision.confidence[0]
    if decision.answered[0]:
        meaning = _TAG_CONFIDENCE if labeler.multi_label else _CONFIDENCE
        label = tag("span", chips(names_of(decision.tags[0], classes), classes), css="label")
        return join([label, explained(f"{confidence(sure)} confidence", meaning)])
    if np.isnan(sure):
        reason = "Nothing in this text speaks for any class."
    elif sure < labeler.min_confidence:
        least = percent(labeler.min_confidence)
        reason = f"Its confidence, {confidence(sure)}, is below the project's minimum of {least}."
    else:
        reason = "Two classes tie."
    return join([tag("span", "No label", css="label"), tag("span", reason, css="muted")])


def _draw_reasons(text: str, labeler: Labeler, labeled: Labeled) -> None:
    classes = labeler.classes
    _, positions, voted = labeled.votes.entries
    voters = [labeler.lfs[at] for at in positions]
    heading("Why")
    if any(lf.pattern for lf in voters):
        show(highlighted(text, voters, classes), css="row-text")
    votes = [
        chip(lf.name, classes[vote], classes, f"Votes {classes[vote]}")
        for lf, vote in zip(voters, voted, strict=True)
    ]
    said = tag("div", tag("span", "Votes", css="muted"), *votes) if votes else ""
    show(tag("div", said or "No labeling function votes on it.", css="telling-words"))
    shown = [0]
    if labeler.multi_label:  # its tags, or else the one that it comes closest to
        shown = np.flatnonzero(labeled.decision.tags[0]).tolist() or [labeled.proba[0].argmax()]
    for at in shown[:_MOST_CLASSES]:
        predictor, prediction = labeler.predictors[at], labeled.predictions[at]
        if prediction.labeled[0] and (reasons := predictor.reasons(labeled.texts, prediction, 0)):
            show(text_share(reasons, predictor.classes, classes))
