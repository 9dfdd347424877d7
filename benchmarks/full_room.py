"""Memory when every visitor brings a project at one of the limits, and all work at once.

Usage: python -m benchmarks.full_room [--visitors 8] [--megabytes 2048]

Each uploads a file, pastes rules, opens every page, lets the app choose dependencies, and downloads
the labels for Excel. A project has the most text, rows, rows times classes, or LFs and votes.
"""

import argparse
import gzip
import io
import os
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, cycle
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from benchmarks.room.attendee import WRITING, start_project
from benchmarks.room.memory import sampling
from benchmarks.room.uploads import fresh_words
from tests.browser import harness
from tests.hosting import client
from wscore.hosting.settings import limits_for, read_settings
from wscore.limits import MAX_CLASSES
from wscore.project.examples import example_project

PAGES = ("dependencies", "examples", "results", "experiments", "new_texts", "projects", "export")
NEARLY = 0.95
UPLOADING = threading.Semaphore(
    3
)  # the server lets go of the oldest upload if many await a project


def shapes(settings):
    """For each limit: the rows, their most characters, the classes and the LFs."""
    most = limits_for(settings)
    return [
        (settings.upload_bytes // 550, 10_000, 2, 136),
        (most.rows, 200, min(most.probabilities // most.rows, MAX_CLASSES), 136),
        (most.probabilities // MAX_CLASSES, 10_000, MAX_CLASSES, 2 * MAX_CLASSES),
        (25_000, 10_000, 2, most.lfs),
    ]


def make_project(example, seed, n_rows, n_characters, n_classes, n_lfs):
    """A gzipped CSV file of reviews with random gold labels, and a list of rules."""
    random, n_rows = np.random.default_rng(seed), int(NEARLY * n_rows)
    reviews = example.corpus.texts.take(random.integers(example.corpus.n_rows, size=n_rows))
    starts = pc.utf8_slice_codeunits(reviews, 0, n_characters).to_pylist()
    names = np.array([f"class {number}" for number in range(n_classes)])
    texts = [f"{text} {row}" for row, text in enumerate(starts)]
    table, file = pa.table({"text": texts, "label": random.choice(names, n_rows)}), io.BytesIO()
    pyarrow.csv.write_csv(table, file)
    words = fresh_words(example, 150, seed)[: int(NEARLY * n_lfs)]
    rules = "\n".join(f"{word},{name}" for word, name in zip(words, cycle(names)))
    return gzip.compress(file.getvalue(), 6), rules


def work(url, content, rules):
    """What one visitor does. Returns the pages that showed an error."""
    visitor, failed = client.Visitor(url).arrive(), []
    with UPLOADING:
        start_project(visitor, content, rules, "texts.csv.gz")
    steps = [
        lambda: visitor.run(page=WRITING).open_tab("Suggestions"),
        lambda: visitor.run(page="dependencies").click("Choose for me"),
        *(lambda page=page: visitor.run(page=page) for page in PAGES),
    ]
    for step in steps:
        if step().failed:
            failed.append(f"{visitor.page}: {visitor.text[:500]}")
    visitor.choose("Format", "Excel").download("Download labels")
    visitor.leave()
    return failed


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--visitors", type=int, default=8)
    parser.add_argument("--megabytes", default="2048")
    args, port, example, lives = parser.parse_args(), harness.free_port(), example_project(), []
    url, client.TIMEOUT_SECONDS = f"http://127.0.0.1:{port}", 1_000
    os.environ |= {"WSCORE_PUBLIC_URL": url, "WSCORE_MEMORY_MB": args.megabytes}
    chosen = zip(range(args.visitors), cycle(shapes(read_settings())))
    projects = [make_project(example, seed, *shape) for seed, shape in chosen]
    started = time.monotonic()
    with (
        tempfile.TemporaryDirectory() as home,
        harness.server(Path(home), port=port),
        sampling(port, lives, 0.1),
        ThreadPoolExecutor(len(projects)) as pool,
    ):
        failed = [*chain(*pool.map(lambda project: work(url, *project), projects))]
    whole, own = lives[0].max(axis=0)
    print(
        f"{time.monotonic() - started:.0f} s. Peak {whole:.0f} MB, of which {own:.0f} not in files"
    )
    print(f"Pages with an error: {len(failed)}", *failed, sep="\n")


if __name__ == "__main__":
    main()
