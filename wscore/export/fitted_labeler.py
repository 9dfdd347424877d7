"""Making a labeler from a project's fitted models."""

from dataclasses import replace

from wscore.corpus.cells import distinct_cells
from wscore.corpus.columns import Columns
from wscore.corpus.corpus import Corpus
from wscore.corpus.label_lists import is_list
from wscore.errors import InputError
from wscore.export.drift import Counts
from wscore.export.functions import with_numbering
from wscore.export.labeler import Labeler
from wscore.export.predictor import Predictor
from wscore.lfs.columns import percent_columns
from wscore.project.evaluation import Evaluation
from wscore.project.meaning import embedder_of


def labeler_of(evaluation: Evaluation) -> Labeler:
    """The labeler with an evaluation's models."""
    project, corpus = evaluation.project, evaluation.corpus
    settings = project.settings
    parts = evaluation.tags if project.multi_label else [evaluation]
    is_taught = settings.refine and any((part.split.taught >= 0).any() for part in parts)
    if not (evaluation.train_votes.covered.any() or is_taught):
        raise InputError("No labeling function of this project votes, so it can label nothing.")
    model, rows = settings.embedding_model, slice(corpus.n_source_rows)
    masks = evaluation.votes.covered, evaluation.answered, evaluation.predicted_tags
    return Labeler(
        tuple(with_numbering(lf, corpus.table, project.classes) for lf in project.active_lfs),
        project.classes,
        _gold_reading(corpus),
        tuple(map(Predictor.of, parts)),
        project.multi_label,
        settings.min_confidence,
        embedder_of(corpus, model) if model else None,
        Counts.of(*(mask[rows] for mask in masks)),
        percent_columns(project.active_lfs, corpus.table),
    )


def _gold_reading(corpus: Corpus) -> Columns:
    """The corpus's columns, with what `read_gold` decided from the whole gold column settled."""
    columns = replace(corpus.columns, order=corpus.class_order)
    if columns.label and corpus.multi_label:
        cells, _ = distinct_cells(corpus.table[columns.label])
        if not any(map(is_list, cells)):
            return columns
    return replace(columns, unknown=columns.unknown or None)  # so an empty cell is unlabeled
