"""A real-time weak-supervision workbench.

>>> import wscore
>>> votes = wscore.Votes.from_snorkel([[1, 1, -1], [0, -1, 0], [-1, -1, -1]])
>>> wscore.LabelModel().fit(votes).predict(votes).tolist()
[1, 0, -1]
"""

from importlib import import_module
from typing import Any

# Each public name is imported on first use, so that `wscore --help` loads no numerical library.
_HOMES = {
    "Choices": "corpus.layout",
    "Corpus": "corpus.corpus",
    "Dependency": "factors.definitions",
    "Evaluation": "project.evaluation",
    "GuessWarning": "corpus.questions",
    "InputError": "errors",
    "InverseCovarianceModel": "models.inverse_covariance",
    "LF": "lfs.lf",
    "LabelModel": "models.label_model",
    "Labeler": "export.labeler",
    "MajorityVote": "models.majority",
    "MissingVotesWarning": "export.labeler",
    "PaperModel": "models.paper",
    "Project": "project.project",
    "TripletModel": "models.triplet",
    "Votes": "votes",
    "add_texts": "project.texts",
    "attach_test": "project.texts",
    "auc_change": "downstream.auc",
    "column_lfs": "lfs.finding",
    "dependency_effects": "project.effects",
    "dependency_table": "export.tables",
    "download_embeddings": "embeddings.choice:choose_model",
    "example_project": "project.examples",
    "fit_on_partitions": "export.partitions",
    "label_partitions": "export.partitions",
    "labels_dataset": "export.labels",
    "labels_table": "export.labels",
    "learn_structure": "structure.sparse_low_rank",
    "lf_summary": "analysis.summary",
    "load_classifier": "export.project_file",
    "load_corpus": "corpus.corpus",
    "load_hub": "corpus.hub",
    "load_labeler": "export.labeler_file",
    "load_project": "export.project_file",
    "next_rows": "project.queue",
    "pair_counts": "analysis.summary",
    "posterior_shift": "bound",
    "rank_dependencies": "models.ranking",
    "read_label_matrix": "lfs.matrix_files",
    "read_lfs": "lfs.files",
    "remove_class": "project.classes",
    "rename_class": "project.classes",
    "replace_texts": "project.texts",
    "report_html": "export.report",
    "rows_about": "project.search",
    "rows_like": "project.search",
    "save_labeler": "export.labeler_file",
    "save_project": "export.project_file",
    "simulate": "experiments.simulator",
    "sweep": "experiments.sweep",
    "top_dependencies": "factors.ranking",
    "with_functions": "project.outside",
    "with_picks": "project.ranking",
    "with_top": "project.ranking",
    "with_votes": "project.outside",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wscore' has no attribute {name!r}")
    module, _, inner_name = _HOMES[name].partition(":")
    return getattr(import_module(f"wscore.{module}"), inner_name or name)


def __dir__() -> list[str]:
    return __all__
