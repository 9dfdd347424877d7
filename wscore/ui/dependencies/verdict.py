"""What the last change of dependencies or model did, in words, with a way back."""

from collections.abc import Collection
from dataclasses import replace

from wscore import formats
from wscore.downstream.auc import auc_change
from wscore.errors import InputError
from wscore.factors.definitions import Dependency
from wscore.project.candidates import chosen_functions
from wscore.project.changes import accuracy_gap, below_majority, count_flips
from wscore.project.evaluation import Evaluation
from wscore.project.settings import MODELS
from wscore.ui.actions import action
from wscore.ui.dependencies.edits import take_back
from wscore.ui.dependencies.view import last_edit, other_version
from wscore.ui.markup import show, tag
from wscore.ui.session import Session
from wscore.ui.settings import use_model

_INTRODUCTION = (
    "A dependency tells the model that two labeling functions do not vote independently. Each "
    "row shows what a click would do: how many labels would flip, and how many more would be right."
)


def draw_verdict(session: Session, now: Evaluation) -> None:
    """A box of fixed height, so that the rows below it stay where they are."""
    before = _before(session)
    if before is None or not (change := _change(before, now)):
        show(tag("span", _INTRODUCTION), css="note verdict quiet")
        return
    opening = last_edit(session).opening
    done = f"{opening}: {change}." if opening else f"{change[0].upper()}{change[1:]}."
    try:
        words, figures, kind = _outcome(before, now)
    except InputError:  # one of the two cannot be fitted, which the page says elsewhere
        words, figures, kind = "", "", "info"
    text = tag("span", tag("div", tag("b", words), " ", done), tag("div", figures, css="muted"))
    back = action(take_back.call(session.head.number), "Take it back", css="button")
    show(text, back, css=f"note verdict {kind}")


def draw_majority_warning(evaluation: Evaluation) -> None:
    """Offer majority vote if the label model is less accurate than it, by more than noise."""
    if gap := below_majority(evaluation):
        name = MODELS[evaluation.project.settings.model]
        points = f"{-100 * gap.change:.1f} ± {100 * gap.margin:.1f}"
        rows = formats.counted(gap.n_rows, "held-out row")
        text = f"{name} scores {points} points below majority vote, on {rows}."
        switch = action(use_model.call("majority"), "Switch to majority vote", css="button")
        show(tag("span", text), switch, css="note warning with-button")


def _before(session: Session) -> Evaluation | None:
    """The previous version, if it differs only in its dependencies and its label model."""
    before, project = session.before, session.project
    if before is None:
        return None
    same = replace(before, links=project.links).with_settings(model=project.settings.model)
    return other_version(session, before) if same == project else None


def _change(before: Evaluation, now: Evaluation) -> str:
    """What was turned on and off, and which model was chosen."""
    earlier, later = set(before.project.dependencies), set(now.project.dependencies)
    model = now.project.settings.model
    on = [row for row, twins in chosen_functions(now).items() if earlier.isdisjoint(twins)]
    off = [row for row, twins in chosen_functions(before).items() if later.isdisjoint(twins)]
    parts = [f"switched to “{MODELS[model]}”"] if before.project.settings.model != model else []
    parts += [f"turned {how} {_named(rows)}" for how, rows in (("on", on), ("off", off)) if rows]
    return ", and ".join(parts)


def _named(rows: Collection[Dependency]) -> str:
    if len(rows) > 3:
        return formats.counted(len(rows), "dependency", "dependencies")
    return formats.listed((f"“{one.lf_j}” / “{one.lf_k}” ({one.factor})" for one in rows), "and")


def _outcome(before: Evaluation, now: Evaluation) -> tuple[str, str, str]:
    """The verdict, the figures behind it, and the kind of note that suits them."""
    n_flips, n_rows = count_flips(before, now), int(now.train_votes.covered.sum())
    flips = f"{n_flips:,} of {formats.counted(n_rows, 'label')} flipped"
    gap = accuracy_gap(before, now)
    if gap is None:
        return "", f"{flips}. Only held-out gold labels can say if that is better.", "info"
    scores = [f"accuracy {formats.signed(100 * gap.change)} ± {100 * gap.margin:.2f} points"]
    clear = {"accuracy": gap.change > 0} if gap.significant else {}
    if before.roc_auc and now.roc_auc:
        auc = auc_change(before.roc_auc, now.roc_auc)
        margin = (auc.interval[1] - auc.interval[0]) / 2
        scores.append(f"ROC-AUC {formats.signed(auc.change, 4)} ± {margin:.4f}")
        clear |= {"ROC-AUC": auc.change > 0} if auc.significant else {}
    words, kind = _judged(clear, len(scores))
    return words, f"{flips}. From the votes alone, held-out {', '.join(scores)}.", kind


def _judged(clear: dict[str, bool], n_scores: int) -> tuple[str, str]:
    """The verdict, given whether each score that moved by more than noise rose."""
    if not clear:
        return "Within noise.", "info"
    if len(set(clear.values())) > 1:
        return "Mixed, beyond noise.", "info"
    better = next(iter(clear.values()))
    which = "" if len(clear) == n_scores else f" {next(iter(clear))}"
    return (
        f"{'Better' if better else 'Worse'}{which}, beyond noise.",
        "success" if better else "warning",
    )
