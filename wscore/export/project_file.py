"""A project as one file: a zip of JSON and Parquet, with no code and no pickle in it."""

from __future__ import annotations

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from wscore import limits
from wscore.corpus.corpus import Corpus
from wscore.corpus.storage import corpus_from_bytes, write_corpus
from wscore.errors import InputError, require
from wscore.export.archive import (
    LABELER_MANIFEST,
    PROJECT_MANIFEST,
    Source,
    opened,
    read_member,
    source_name,
)
from wscore.export.atomic import atomic_file
from wscore.project.document import from_json, to_json
from wscore.project.examples import example_corpus
from wscore.project.format_version import FORMAT_VERSION, check_version
from wscore.project.project import Project

if TYPE_CHECKING:
    from wscore.export.labeler import Labeler
    from wscore.export.text_classifier import TextClassifier

_STORED_CLASSIFIER = "classifier.json"  # in format 1 only


def write_project(project: Project, stream: IO[bytes]) -> None:
    """Write a project file. A packaged example's texts are named, not copied."""
    require(project, Project, "What is saved")
    corpus = project.corpus
    manifest = {"format": FORMAT_VERSION, "example": corpus.example}
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(PROJECT_MANIFEST, json.dumps(manifest))
        archive.writestr("project.json", to_json(project))
        if not corpus.example:
            # Parquet is compressed already, and a new entry is stored as it is.
            with archive.open(zipfile.ZipInfo("corpus.parquet"), "w", force_zip64=True) as entry:
                write_corpus(corpus, entry)


def save_project(project: Project, path: str | Path) -> None:
    """Write a project file, whole or not at all."""
    with atomic_file(path) as stream:
        write_project(project, stream)


def load_project(source: Source, name: str = "The project file") -> Project:
    """Read a project file. Its `Evaluation` gives the numbers that were on screen."""
    with _opened(source, name) as (archive, manifest):
        corpus = _corpus(archive, manifest["example"])
        return from_json(read_member(archive, "project.json"), corpus).checked()


def load_classifier(source: Source) -> TextClassifier:
    """A project file's classifier of texts: the stored one in format 1, or else a fitted one."""
    from wscore.export.labeler import Labeler
    from wscore.export.text_classifier import StoredWeights, TextClassifier

    with _opened(source, "The project file") as (archive, _):
        if _STORED_CLASSIFIER in archive.namelist():
            saved = json.loads(read_member(archive, _STORED_CLASSIFIER))
            return TextClassifier(tuple(saved["classes"]), StoredWeights(saved))
    project = load_project(source).with_settings(refine=True)
    try:
        labeler = Labeler.from_project(project)
    except InputError as error:
        raise InputError(f"This project has no classifier. {error}") from error
    return TextClassifier(labeler.classes, partial(_proba_of_texts, labeler))


def _proba_of_texts(labeler: Labeler, texts: pa.Array) -> np.ndarray:
    return labeler.apply(pa.table({labeler.text_column: texts}), texts_only=True).proba


@contextmanager
def _opened(source: Source, name: str) -> Iterator[tuple[zipfile.ZipFile, Any]]:
    """The archive and its manifest."""
    name = source_name(source, name)
    with opened(source, name, "project") as archive:
        if LABELER_MANIFEST in archive.namelist():
            raise InputError(
                f"{name} is a labeler, which holds no texts and so is no project. Give it to "
                "`wscore label` or `wscore.load_labeler`."
            )
        manifest = json.loads(read_member(archive, PROJECT_MANIFEST))
        check_version(manifest["format"], name)
        yield archive, manifest


def _corpus(archive: zipfile.ZipFile, example: str | None) -> Corpus:
    if example:
        return example_corpus(example)
    corpus = corpus_from_bytes(
        read_member(archive, "corpus.parquet", limits.in_force.unpacked_bytes)
    )
    if corpus.example:
        raise ValueError("its texts claim to be a packaged example")
    return corpus
