"""The slow work that a corpus needs once, which the app has a worker do and leave on disk."""

from wscore import limits
from wscore.project import disk_cache
from wscore.project.cache import limit_caches
from wscore.project.evaluation import Evaluation
from wscore.project.project import Project
from wscore.project.suggester import candidates_of
from wscore.work.memory import return_freed_memory


def set_up_process(in_force: limits.Limits, cache_bytes: int | None) -> None:
    """Make this process one of the app's: the server, or a worker. See `limit_caches`."""
    limits.in_force, disk_cache.is_on = in_force, True
    limit_caches(cache_bytes)


def prepare(project: Project) -> None:
    """Build the index, the features, and the candidates for suggestions."""
    evaluation = Evaluation(project)
    _ = evaluation.space
    return_freed_memory()
    candidates_of(evaluation)


def is_prepared(evaluation: Evaluation) -> bool:
    """Whether `prepare` would gain nothing: its results are on disk, or are never kept there."""
    corpus, model = evaluation.corpus, evaluation.project.settings.embedding_model
    if not disk_cache.is_worth_keeping(corpus):
        return True
    return disk_cache.has_kept(corpus, ("space", evaluation.split.train, model))
