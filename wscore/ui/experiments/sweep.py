"""The paper's experiment on the open project: what happens as d grows?"""

import threading
from dataclasses import dataclass

import pandas as pd
import streamlit as st
from cachetools import LRUCache

from wscore import formats
from wscore.experiments.jobs import Job, fingerprint
from wscore.experiments.paper_setup import differences
from wscore.experiments.sweep import BOTH_MODELS, END_MODELS, MAX_RUNS, PAPER_D, basis, plan, points
from wscore.project.evaluation import Evaluation
from wscore.project.ranking import ranks_on_gold
from wscore.ui.actions import button
from wscore.ui.events import handler
from wscore.ui.experiments.curves import draw_curves
from wscore.ui.experiments.running import find_job, follow_job, start_job
from wscore.ui.markup import caption, heading, note, show, table
from wscore.ui.session import Session
from wscore.ui.tags import chosen_tag
from wscore.ui.widgets import button_row, kept

_STALE = "The project has changed since this sweep. Run it again to bring the curves up to date."
_OWN_KEYWORDS = (
    "The example's keywords are our own, so its curve is not the one in docs/reproduction.md, "
    "which uses a list that the paper's authors published later."
)


# The finished sweep that a newer one replaced, by owner, project and kind of job.
_REPLACED: LRUCache[tuple[str, str, str], Job] = LRUCache(200)
_LOCK = threading.Lock()


@dataclass
class SweepPlan:
    """Which of `END_MODELS` scores each point, and over how many runs if it is the network.

    `end_model` is empty until this tab has been drawn.
    """

    end_model: str = ""
    n_runs: int = 3


def draw_sweep(session: Session, evaluation: Evaluation) -> None:
    """The controls, the network's score for the present selection, and the curves so far."""
    scored, kind = evaluation.majority.roc_auc is not None, _kind(session, "sweep")
    job = shown = find_job(session, kind)
    _resume_plan(session)
    if job and job.state in ("cancelled", "failed"):
        with _LOCK:
            shown = _REPLACED.get((session.store.owner, session.project_id, kind), job)
    end_model, finished = _end_model(session, scored), shown.finished if shown else []
    with st.container(horizontal=True, vertical_alignment="bottom", key="sweep-controls"):
        if scored:
            _choose_end_model(session)
        _draw_buttons(session, scored)
        with st.container():  # beside the controls, so that the charts stay put when it ends
            if job and shown is not job:
                ended = "failed" if job.state == "failed" else "was cancelled"
                note(f"That sweep {ended}, so these are the curves of the one before.")
            if (
                shown
                and shown.state != "active"
                and shown.key != fingerprint(basis(session.project))
            ):
                note(_STALE, "warning")
            elif job and shown is job:
                follow_job(job, kind, len(finished))
    with st.container():
        if job is None:
            _introduce(evaluation)
        if end_model == "mlp":
            _draw_selection_score(session)
    drawn, n_runs = _plan_of(shown) if shown else (end_model, _runs(session))
    draw_curves(session, points(finished), drawn, scored)
    heading("How this differs from the paper's set-up")
    show(
        table(["", "The paper", "This project"], differences(evaluation, drawn, n_runs)),
        css="set-up",
    )
    if evaluation.corpus.example:
        caption(_OWN_KEYWORDS)


def _kind(session: Session, name: str) -> str:
    """What a job is called. Each tag has its own."""
    return name if (tag := chosen_tag(session)) is None else f"{name} {tag}"


def _plan_of(job: Job) -> tuple[str, int]:
    return job.trials[-1].end_model, job.trials[-1].seed + 1


def _resume_plan(session: Session) -> None:
    """After a reload, set the controls as they were for the latest job."""
    state = session.state(SweepPlan)
    if not state.end_model:
        jobs = [find_job(session, _kind(session, name)) for name in ("sweep", "network")]
        running_first = sorted(filter(None, jobs), key=lambda job: job.state != "active")
        state.end_model, n_runs = _plan_of(running_first[0]) if running_first else ("linear", 1)
        state.n_runs = n_runs if state.end_model == "mlp" else state.n_runs


def _choose_end_model(session: Session) -> None:
    end_model = button_row(
        "Classifier",
        END_MODELS,
        kept(session, session.state(SweepPlan), "end_model"),
        help="The linear one is that of the other pages, and takes seconds. The paper's "
        "three-layer network is slower, and is averaged over runs.",
    )
    if end_model == "mlp":
        st.number_input(
            "Runs",
            1,
            MAX_RUNS,
            _runs(session),
            width=130,
            help=f"Each starts from other random weights. The paper averages {MAX_RUNS}.",
            **kept(session, session.state(SweepPlan), "n_runs"),
        )


def _end_model(session: Session, scored: bool) -> str:
    return (scored and session.state(SweepPlan).end_model) or "linear"


def _runs(session: Session) -> int:
    return session.state(SweepPlan).n_runs


def _draw_buttons(session: Session, scored: bool) -> None:
    button("Run the sweep", _sweep.call(scored), "primary", icon="play_arrow")
    if _end_model(session, scored) == "mlp":
        button(
            "Run on my selection",
            _score_selection.call(),
            tip="Trains the paper's network on the labels of your present model and dependencies.",
        )


@handler
def _sweep(session: Session, scored: bool) -> None:
    kind, tag = _kind(session, "sweep"), chosen_tag(session)
    if (earlier := find_job(session, kind)) and earlier.state == "done":
        with _LOCK:
            _REPLACED[session.store.owner, session.project_id, kind] = earlier
    trials = plan(PAPER_D, BOTH_MODELS, _end_model(session, scored), _runs(session), tag)
    start_job(session, kind, basis(session.project), trials)


@handler
def _score_selection(session: Session) -> None:
    selections = [None, 0] if session.project.dependencies else [0]
    trials = plan(
        selections, [session.project.settings.model], "mlp", _runs(session), chosen_tag(session)
    )
    start_job(
        session, _kind(session, "network"), basis(session.project, keep_selection=True), trials
    )


def _introduce(evaluation: Evaluation) -> None:
    source = "with" if ranks_on_gold(evaluation) else "without"
    note(
        "Do more dependencies give better labels? The sweep turns on the top d of each type, for d "
        f"from 0 to {PAPER_D[-1]} and ranked {source} gold labels, and trains a classifier on each "
        "set of labels. In Figure 1 of Rühling Cachay et al. (2020), more than a handful made it "
        "worse. Your project stays as it is."
    )


def _draw_selection_score(session: Session) -> None:
    job = find_job(session, _kind(session, "network"))
    if job is None:
        return
    finished = job.finished
    if finished:
        stale = job.key != fingerprint(basis(session.project, keep_selection=True))
        lines = [_score_line(row) for _, row in points(finished).iterrows()]
        prefix = "Before your latest changes. " if stale else ""
        note(prefix + " ".join(lines), "warning" if stale else "info")
    follow_job(job, _kind(session, "network"), len(finished))


def _score_line(row: pd.Series) -> str:
    if row["refusal"]:
        return row["refusal"]
    spread = f" ± {row['roc_auc_sd']:.4f}" if row["n_runs"] > 1 else ""
    chosen = formats.counted(int(row["n_dependencies"]), "dependency", "dependencies")
    runs = formats.counted(row["n_runs"], "run")
    return f"With {chosen}: ROC-AUC {row['roc_auc']:.4f}{spread} over {runs}."
