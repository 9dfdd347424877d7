"""A few of the rows that the draft matches, or for a rule by meaning, nearly matches."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wscore.analysis.preview import N_EXAMPLES, Preview, example_rows
from wscore.lfs.lf import LF
from wscore.project.evaluation import Evaluation
from wscore.project.meaning import similarities
from wscore.ui.actions import action, open_page, option
from wscore.ui.events import handler
from wscore.ui.excerpts import highlighted
from wscore.ui.lfs.draft import Draft
from wscore.ui.markup import chip, show, tag
from wscore.ui.session import Session
from wscore.votes import ABSTAIN

_KINDS = {"matches": "All", "new": "New", "conflicts": "Conflicting", "wrong": "Wrong"}


@dataclass
class Sampling:
    """The title of the sample that was chosen."""

    title: str = ""


@handler
def choose_sample(session: Session, title: str) -> None:
    """Show another sample."""
    session.state(Sampling).title = title


def draw_samples(
    session: Session,
    evaluation: Evaluation,
    draft: Draft,
    found: Preview,
    query: Mapping[str, object],
) -> None:
    """The choice of a sample, and its rows. `query` finds all the matches on Examples."""
    samples, nearness = {}, None
    if draft.threshold is not None and (model := evaluation.project.settings.embedding_model):
        nearness = similarities(evaluation.corpus, model, draft.pattern.strip())
        missed = np.flatnonzero(nearness <= draft.threshold)
        samples["Weakest"] = _lowest(found.matches, nearness)
        samples["Just missed"] = _lowest(missed, -nearness)
    for kind, title in _KINDS.items():
        if kind == "matches" or draft.label:
            samples[title] = example_rows(getattr(found, kind))
    titles = [title for title, rows in samples.items() if len(rows)]
    if not titles:
        return
    chosen = session.state(Sampling).title
    chosen = chosen if chosen in titles else titles[0]
    offers = [
        option(choose_sample.call(title), title, title == chosen)
        for title in (titles if len(titles) > 1 or nearness is not None else [])
    ]
    gold, classes, lines = evaluation.split.visible_gold, session.project.classes, []
    for row in samples[chosen].tolist():
        text = evaluation.corpus.texts[row].as_py()
        excerpt = highlighted(text, [LF(draft.rule, draft.label)], classes, width=130)
        if nearness is not None:
            excerpt = tag("span", tag("span", f"{nearness[row]:.2f}", css="badge"), " ", excerpt)
        name = evaluation.classes[gold[row]] if gold[row] != ABSTAIN else None
        truth = tag("span", chip(name, name, classes, f"Gold label: {name}") if name else "")
        link = {**({} if chosen == "Just missed" else query), "row": row + 1}
        lines.append(action(open_page.call("examples", link), excerpt, truth))
    show(tag("span", "Examples", css="muted"), *offers, css="small samples")
    show(*lines, css="row-list previewed")


def _lowest(rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
    if len(rows) > N_EXAMPLES:
        rows = rows[np.argpartition(scores[rows], N_EXAMPLES)[:N_EXAMPLES]]
    return rows[np.argsort(scores[rows], kind="stable")]
