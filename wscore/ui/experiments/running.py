"""Starting a background job for the open project, and following it."""

from collections.abc import Sequence

from wscore.experiments.jobs import JOBS, Job
from wscore.experiments.sweep import Trial
from wscore.formats import counted
from wscore.project.project import Project
from wscore.ui.events import handler
from wscore.ui.markup import note
from wscore.ui.progress import follow
from wscore.ui.session import Session


def find_job(session: Session, kind: str) -> Job | None:
    """The open project's latest job of that kind. The server keeps it, so a reload finds it."""
    return JOBS.find(session.store.owner, f"{session.project_id} {kind}")


def start_job(session: Session, kind: str, project: Project, trials: Sequence[Trial]) -> None:
    """Queue the trials, or say why not."""
    with session.reporting():
        JOBS.submit(session.store.owner, f"{session.project_id} {kind}", project, trials)


def follow_job(job: Job, kind: str, n_shown: int) -> None:
    """Progress and a way to cancel, and a rerun whenever there is more than `n_shown` to show."""

    def progress() -> tuple[float, str]:
        text = f"{n_shown:,} of {len(job.trials):,} fits. You may leave this page."
        if n_ahead := JOBS.n_ahead(job):
            text += f" Taking turns with others: {counted(n_ahead, 'visitor')} ahead."
        return n_shown / len(job.trials), text

    def has_news() -> bool:
        return job.state != "active" or len(job.outcomes) != n_shown

    if job.state == "active" or len(job.outcomes) != n_shown:
        follow(progress, has_news, _cancel.call(kind))
    elif job.state == "failed":
        note(
            "The experiment stopped early, perhaps for lack of memory. The server's log has the "
            "cause. Run it again to carry on.",
            "error",
        )
    elif job.state == "cancelled":
        note(f"Cancelled after {n_shown:,} of {len(job.trials):,} fits. Run it again to carry on.")


@handler
def _cancel(session: Session, kind: str) -> None:
    if job := find_job(session, kind):
        JOBS.cancel(job)
