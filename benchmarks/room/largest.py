"""The costliest projects that a server's limits allow."""

import gzip
import io
from itertools import combinations, cycle, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

import wscore
from benchmarks.room.uploads import fresh_words
from wscore.export.project_file import write_project
from wscore.hosting.settings import limits_for
from wscore.limits import MAX_CLASSES, MAX_DEPENDENCIES

NEARLY = 0.95


class Shape(NamedTuple):
    """A project's size. One with settings or dependencies is brought as a project file."""

    n_rows: int
    n_characters: int = 10_000
    n_classes: int = 2
    n_lfs: int = 136
    settings: dict | None = None
    n_dependencies: int = 0
    script: str = ""  # what stands for the reviews' letters: none, or a key of `_SCRIPTS`


class Brought(NamedTuple):
    """A gzipped CSV file and a list of rules, and perhaps a project file that holds both."""

    table: bytes
    rules: str
    project_file: bytes | None


def shapes(settings):
    """Each is at one limit or at several."""
    most, n_reviews = limits_for(settings), settings.upload_bytes // 550
    n_of_200, n_some = most.probabilities // MAX_CLASSES, min(n_reviews, 25_000)
    return {
        "text": Shape(n_reviews),
        "rows": Shape(most.rows, 200, min(most.probabilities // most.rows, MAX_CLASSES)),
        "classes": Shape(n_of_200, 10_000, MAX_CLASSES, most.lfs),
        "lfs": Shape(n_some, n_lfs=most.lfs),
        "tags": Shape(n_of_200, 10_000, MAX_CLASSES, 400, {"multi_label": True}),
        "dependencies": Shape(n_some, n_lfs=most.lfs, n_dependencies=MAX_DEPENDENCIES),
        "embeddings": Shape(most.probabilities // 22, 450, settings={"embeddings": True}),
        "chinese": Shape(n_reviews // 4, script="chinese"),
        "codes": Shape(n_reviews // 4, script="codes"),
        **{
            model: Shape(n_some, n_lfs=most.lfs, settings={"model": model})
            for model in ("paper", "triplet", "inverse-covariance")
        },
    }


def bring(example, seed, shape):
    """Reviews with random gold labels, and rules for random classes."""
    random, n_rows = np.random.default_rng(seed), int(NEARLY * shape.n_rows)
    reviews = example.corpus.texts.take(random.integers(example.corpus.n_rows, size=n_rows))
    starts = pc.utf8_slice_codeunits(reviews, 0, shape.n_characters).to_pylist()
    more = _SCRIPTS.get(shape.script)
    texts = [
        f"{text[:300]} {more(text, random)}" if more else f"{text} {row}"
        for row, text in enumerate(starts)
    ]
    names = np.array([f"class {number}" for number in range(shape.n_classes)])
    table, file = pa.table({"text": texts, "label": random.choice(names, n_rows)}), io.BytesIO()
    pyarrow.csv.write_csv(table, file)
    rules = list(zip(fresh_words(example, 150, seed)[: int(NEARLY * shape.n_lfs)], cycle(names)))
    return Brought(
        gzip.compress(file.getvalue(), 6),
        "\n".join(map(",".join, rules)),
        _project_file(table, rules, shape) if shape.settings or shape.n_dependencies else None,
    )


def _project_file(table, rules, shape):
    project, file = wscore.Project(wscore.load_corpus(table, label_column="label")), io.BytesIO()
    project = project.with_settings(**shape.settings or {})
    project = project.add_lfs(wscore.LF(word, str(name)) for word, name in rules)
    pairs = islice(combinations(project.lfs[::20], 2), int(NEARLY * shape.n_dependencies))
    chosen = [wscore.Dependency(j.name, k.name, "priority") for j, k in pairs]
    write_project(project.with_dependencies(chosen), file)
    return file.getvalue()


def _chinese(text, random):
    return "".join(map(chr, 0x4E00 + random.zipf(1.2, len(text)) % 3000))


def _codes(text, random):
    """Words that hardly ever come twice, which make the vocabulary as large as it can be."""
    return " ".join(map("{:x}".format, random.integers(2**24, size=len(text) // 3)))


_SCRIPTS = {"chinese": _chinese, "codes": _codes}
