"""One suggestion, with its figures, its examples and its buttons."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from wscore import formats
from wscore.analysis.suggestions import Suggestion
from wscore.factors.definitions import describe
from wscore.lfs.lf import LF
from wscore.project.evaluation import Evaluation
from wscore.project.matching import matches_of
from wscore.project.project import Project
from wscore.ui.actions import action, rows_link, tick_box
from wscore.ui.excerpts import highlighted
from wscore.ui.lfs import figures
from wscore.ui.lfs.draft import try_out
from wscore.ui.lfs.suggestion_batch import Batch, accept_one, reject, tick
from wscore.ui.markup import chip, explained, join, tag

N_EXAMPLES = 2
MAX_CLASS_BUTTONS = 3

_ESTIMATE = "An estimate from your other labeling functions and the text. Check the examples."
_AGREEING = (
    "Of its rows that your rules already reach, this many have its class. Its other rows may "
    "differ, so no precision is estimated. Check the examples."
)
_NEAR = "The embeddings put it near this keyword or name of its class."


def suggestion_card(
    evaluation: Evaluation, batch: Batch, one: Suggestion, classes: Sequence[str]
) -> Markup:
    """A line of the list. `classes` are the whole project's, which decide the colours."""
    project = evaluation.project
    added = next((lf for lf in project.lfs if lf.pattern == one.pattern), None)
    rejected = one.pattern in project.rejected
    label = added.label if added else batch.label(one, project)
    name = action(
        try_out.call(one.pattern, label),
        chip(one.pattern, label, classes, "Preview it in the editor"),
    )
    title = tag("div", name, f" → {label}" if label else "")
    texts = list(dict.fromkeys(evaluation.corpus.texts[row].as_py() for row in one.examples))
    examples = [
        tag("div", highlighted(text, [LF(one.pattern, label or "")], classes, 70))
        for text in texts[:N_EXAMPLES]
    ]
    checkbox = tag("div")
    if added:
        buttons = [tag("span", "✓ Added", css="badge good")]
    elif rejected:
        buttons = [tag("span", "Rejected", css="badge")]
    else:
        buttons = _buttons(project, one, label)
        if label:
            checkbox = tick_box(tick.call(one.pattern), one.pattern in batch.ticked, one.pattern)
    return tag(
        "div",
        checkbox,
        tag("div", title, tag("div", _figures(evaluation, one, bool(added)), css="muted small")),
        tag("div", *examples, css="small examples"),
        tag("div", *buttons, css="decision"),
        css="suggestion decided" if added or rejected else "suggestion",
    )


def _figures(evaluation: Evaluation, one: Suggestion, added: bool) -> Markup:
    # Accepting one suggestion covers some of the next one's rows, so those are counted afresh.
    rows = matches_of(evaluation.corpus, one.pattern)
    n_new = int(np.isin(rows[evaluation.votes.n_votes[rows] == 0], evaluation.split.train).sum())
    parts: list[Markup | str] = [
        rows_link(formats.counted(one.n_matches, "row"), search=one.pattern),
    ]
    if one.dependency:
        parts.append(explained(f"corrects “{one.dependency.lf_j}”", describe(one.dependency)))
    elif not added:
        parts.append(rows_link(f"{n_new:,} new", search=one.pattern, show="uncovered"))
    if one.n_gold and one.label is not None:
        counts = one.n_correct, one.n_gold
        parts.append(
            explained(
                f"{figures.interval(*counts)} right",
                f"{figures.out_of(*counts)} with a gold label; 95% interval.",
            )
        )
    elif one.precision is not None:
        parts.append(explained(f"about {one.precision:.0%} right", _ESTIMATE))
    elif one.agreeing[0]:
        parts.append(explained(f"{figures.out_of(*one.agreeing)} votes agree", _AGREEING))
    if one.near:
        is_name = one.near.casefold() == one.pattern
        parts.append("the class's name" if is_name else explained(f"near “{one.near}”", _NEAR))
    return join(parts, " · ")


def _buttons(project: Project, one: Suggestion, label: str | None) -> list[Markup]:
    known = project.known_classes
    if label:
        offers = [action(accept_one.call(one.pattern, label), "Accept", css="button primary")]
    elif 2 <= len(known) <= MAX_CLASS_BUTTONS:
        offers = [
            action(
                accept_one.call(one.pattern, name),
                name,
                css="button primary",
                tip=f"Accept it as {name}",
            )
            for name in known
        ]
    else:
        offers = [action(try_out.call(one.pattern, None), "Choose a class", css="button primary")]
    return [*offers, action(reject.call(one.pattern), "Reject", css="button")]
