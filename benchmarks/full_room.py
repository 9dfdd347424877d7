"""Memory when every visitor brings a project at one of the limits, and all work at once.

Usage: python -m benchmarks.full_room [--visitors 12] [--megabytes 2048] [--shapes NAME ...]

Each uploads a project, opens every page, lets the app choose dependencies, labels a large file, and
downloads a labeler and the labels for Excel. Nobody leaves before the end.
"""

import argparse
import os
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, cycle, islice
from pathlib import Path

from benchmarks.room.attendee import WRITING, start_project
from benchmarks.room.largest import bring, shapes
from benchmarks.room.memory import sampling
from tests.browser import harness
from tests.hosting import client
from wscore.hosting.settings import read_settings
from wscore.project.examples import example_project

PAGES = ("dependencies", "examples", "results", "experiments", "projects", "export")
_uploading = threading.Semaphore(3)  # the server lets go of the oldest upload if many wait


def work(visitor, name, brought):
    """What one visitor does. Returns the pages that showed an error."""

    def start():
        with _uploading:
            if brought.project_file:
                visitor.run(page="projects").upload("own", brought.project_file, "own.wscore")
                visitor.choose_file("own")
            else:
                start_project(visitor, brought.table, brought.rules, "texts.csv.gz")

    def wait_for_embeddings():
        while visitor.run(page=WRITING).widgets("progress"):
            time.sleep(1)

    def label_file():
        with _uploading:
            visitor.run(page="new_texts").upload("new", brought.table, "new.csv.gz")
            visitor.choose_file("new")

    steps = [
        start,
        wait_for_embeddings,
        lambda: visitor.run(page=WRITING).open_tab("Suggestions"),
        lambda: (
            visitor.run(page="dependencies").calls("Choose for me")
            and visitor.click("Choose for me")
        ),
        label_file,
        *(lambda page=page: visitor.run(page=page) for page in PAGES),
        lambda: visitor.click("Download labeler"),
        lambda: visitor.choose("Format", "Excel").click("Download labels"),
    ]
    for step in steps:
        step()
        if visitor.failed:
            yield f"{name}, {visitor.page}: {visitor.errors}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--visitors", type=int, default=12)
    parser.add_argument("--shapes", nargs="+", help="see benchmarks/room/largest.py")
    parser.add_argument("--megabytes", default="2048")
    args, port, example, lives = parser.parse_args(), harness.free_port(), example_project(), []
    url, client.TIMEOUT_SECONDS = f"http://127.0.0.1:{port}", 1_000
    os.environ |= {"WSCORE_PUBLIC_URL": url, "WSCORE_MEMORY_MB": args.megabytes}
    known = shapes(read_settings())
    names = list(islice(cycle(args.shapes or known), args.visitors))
    projects = [bring(example, seed, known[name]) for seed, name in enumerate(names)]
    started = time.monotonic()
    with (
        tempfile.TemporaryDirectory() as home,
        harness.server(Path(home), port=port),
        sampling(port, lives, 0.1),
        ThreadPoolExecutor(len(projects)) as pool,
    ):
        visitors = [client.Visitor(url).arrive() for _ in names]
        failed = [*chain(*pool.map(list, map(work, visitors, names, projects)))]
        for visitor in visitors:
            visitor.leave()
    whole, own = lives[0].max(axis=0)
    print(
        f"{time.monotonic() - started:.0f} s. Peak {whole:.0f} MB, of which {own:.0f} not in files"
    )
    print(f"Pages with an error: {len(failed)}", *failed, sep="\n")


if __name__ == "__main__":
    main()
