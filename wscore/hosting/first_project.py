"""The project that a first visit opens, and getting its results ready."""

import gc
from contextlib import suppress
from pathlib import Path

from wscore.errors import InputError
from wscore.export.project_file import load_project
from wscore.hosting.settings import read_settings
from wscore.project.cache import always, stage
from wscore.project.evaluation import Evaluation
from wscore.project.examples import EXAMPLES, example_project
from wscore.project.project import Project
from wscore.project.ranking import leaders
from wscore.project.suggester import candidates_of

_OBJECTS_A_COLLECTION = 10_000  # a run leaves about 700, which by default starts a collection


def starting_project() -> Project:
    """The example or project file that the host chose."""
    return load_start(read_settings().start)


def prepare() -> None:
    """Fill the caches with what the first pages show, in the order in which they need it."""
    evaluation = Evaluation(starting_project())
    with suppress(InputError):  # the page will say why the model does not fit
        _ = evaluation.quality, evaluation.roc_auc, evaluation.majority.roc_auc
        _ = evaluation.summary, leaders(evaluation)
    if read_settings().shared:
        candidates_of(evaluation)
    # The libraries' objects live for good; without this every full collection would walk them.
    gc.freeze()
    gc.set_threshold(_OBJECTS_A_COLLECTION)


@stage(megabytes=1, apart=always)
def load_start(start: str) -> Project:
    """An example by its slug, or a project file by its path."""
    if start in EXAMPLES:
        return example_project(start)
    if not Path(start).expanduser().is_file():
        raise InputError(
            f"WSCORE_START is {start!r}. Give the path of a .wscore file, or one of the examples: "
            f"{', '.join(EXAMPLES)}."
        )
    return load_project(start)
