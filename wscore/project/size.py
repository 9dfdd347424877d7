"""Whether a project fits in the memory of the server that is to work on it."""

from contextlib import suppress

from wscore import limits
from wscore.errors import InputError
from wscore.project.evaluation import Evaluation
from wscore.project.project import Project

_EMBEDDING_AS_CLASSES = 20  # a row's embedding takes as much memory as this many classes


def check_size(project: Project, before: Project | None = None) -> None:
    """Refuse a project that is past the limits, unless it was so `before` and has not grown."""
    most, n_rows = limits.in_force.probabilities, project.corpus.n_rows
    if _n_probabilities(project) > max(most, _n_probabilities(before) if before else 0):
        embeddings = " and embeddings" if project.settings.embeddings else ""
        raise limits.PastLimit(
            f"With {len(project.classes):,} classes{embeddings} this server has memory for "
            f"{most * n_rows // _n_probabilities(project):,} rows, and the project would have "
            f"{n_rows:,}. {limits.USE_A_SAMPLE}"
        )
    if not before or len(project.lfs) > len(before.lfs):
        what = "labeling functions for this server"
        limits.check_limit(len(project.lfs), limits.in_force.lfs, what)


def is_large(evaluation: Evaluation) -> bool:
    """Whether drawing a page may take more than an eighth of what the limits allow."""
    if has_large_shape(evaluation.project):
        return True
    with suppress(InputError):  # the page will say why there are no votes
        return 8 * len(evaluation.votes.entries.classes) > limits.in_force.votes
    return False


def has_large_shape(project: Project) -> bool:
    """`is_large`, as far as can be told without counting the votes."""
    most = limits.in_force
    return 8 * _n_probabilities(project) > most.probabilities or 3 * len(project.lfs) > most.lfs


def _n_probabilities(project: Project) -> int:
    extra = _EMBEDDING_AS_CLASSES if project.settings.embeddings else 0
    return project.corpus.n_rows * (len(project.classes) + extra)
