"""What one person in a workshop does."""

import random
import time
from collections import defaultdict
from contextlib import contextmanager

from tests.hosting.client import Visitor
from wscore.hosting.visitors import COOKIE, owner_for
from wscore.project.store import Store

WRITING, TOGGLING = "labeling_functions", "dependencies"
CHANGES_PAGE = 0.3  # the chance of going to the other page before an edit
OTHER_WORK = {"suggestions": 0.12, "lesson": 0.12, "export": 0.04, "sweep": 0.02}
"""In the mixed room, the chance of each of these in place of an edit."""
FORMATS = ("CSV", "Excel", "Parquet", "JSON Lines")


def start_project(visitor, content, rules, name="texts.csv"):
    """Start a project from a file, and paste a first list of rules into it."""
    visitor.run(page="data").upload("own", content, name)
    visitor.choose_file("own").click("Create the project")
    visitor.run(page=WRITING).open_tab("Add many")
    visitor.run((visitor.widgets("text_area")[0], {"string_value": rules}))
    visitor.click("Add them all")


class Attendee:
    """A visitor who remembers what they did, to compare it with what the server kept.

    Parameters
    ----------
    rules
        Words that are not yet labeling functions of the starting project, shared by the room.
    upload
        A `benchmarks.room.uploads.Upload`, on which they work from the time `upload_at`.
    """

    def __init__(self, url, rules, seed, is_mixed=False, upload=None):
        self.visitor, self.rules, self.random = Visitor(url), rules, random.Random(seed)
        self.is_mixed, self.upload, self.upload_at = is_mixed, upload, 0.0
        self.added, self.n_toggles, self.n_on = [], 0, 0
        self.seconds, self.faults = defaultdict(list), []
        self._earlier = []

    def work(self, every, until):
        """Act at a steady pace from a random start. Falling behind by editing counts as waiting."""
        due = time.monotonic() + self.random.uniform(0, every)
        while due < until:
            time.sleep(max(due - time.monotonic(), 0))
            if other := self._other_work():
                with self._timing(other):
                    getattr(self, f"_{other}")()
                due = max(due, time.monotonic())
            else:
                self.edit(late=time.monotonic() - due)
            due += every

    def edit(self, late=0.0):
        """Add an LF or toggle a dependency. Going to the page and typing are timed apart."""
        # The first edit is a word of their own, which sets all their later results apart.
        if not self.added or self.visitor.page not in (WRITING, TOGGLING):
            self.visitor.run(page=WRITING)
        elif self.random.random() < CHANGES_PAGE:
            with self._timing("page change"):
                self.visitor.run(page=TOGGLING if self.visitor.page == WRITING else WRITING)
        change, expected = self._new_lf() if self.visitor.page == WRITING else self._toggle()
        with self._timing("edit", late):
            self.visitor.run(change)
        self._expect(expected)

    def download(self, format="CSV"):
        """Take the labels away."""
        with self._timing("last download"):
            self._export(format)

    def audit(self, database):
        """Compare each stored project with what was done to it."""
        store = Store(database, owner_for(self.visitor.cookies[COOKIE]))
        for project_id, first, done in (*self._earlier, self._account()):
            project, n_lfs = store.load(project_id), len(store.load(project_id, first).lfs)
            added = [lf.pattern for lf in project.lfs[n_lfs:]]
            kept = (added, len(project.dependencies), store.head(project_id).number - first)
            if kept != done:
                self.faults.append(f"Did {done}, but the server kept {kept}.")

    def _account(self):
        done = (self.added, self.n_on, len(self.added) + self.n_toggles)
        return self.visitor.project_id, 2 if self._earlier else 1, done

    def _other_work(self):
        if self.upload and time.monotonic() >= self.upload_at:
            return "upload"
        chances = [*OTHER_WORK.values(), 1 - sum(OTHER_WORK.values())]
        return self.is_mixed and self.random.choices([*OTHER_WORK, None], chances)[0]

    def _upload(self):
        upload, self.upload, visitor = self.upload, None, self.visitor
        self._earlier.append(self._account())
        self.added, self.n_toggles, self.n_on, self.rules = [], 0, 0, upload.words
        start_project(visitor, upload.content, upload.first_rules)
        self._expect("Added")
        visitor.run(page=WRITING)

    def _suggestions(self):
        self.visitor.run(page=WRITING).open_tab("Suggestions")
        self._expect("")
        self.visitor.run(page=WRITING)

    def _lesson(self):
        self.visitor.run(page="learn").click("Next")
        self._expect("")

    def _export(self, format=None):
        self.visitor.run(page="export").choose("Format", format or self.random.choice(FORMATS))
        if len(self.visitor.download("Download labels")) < 10_000:
            self.faults.append("The labels were too short.")

    def _sweep(self):
        self.visitor.run(page="experiments")
        if self.visitor.calls("Run the sweep"):
            self.visitor.click("Run the sweep")
        self._expect("")

    def _new_lf(self):
        self.added.append(word := self.rules.pop())
        with self._timing("preview"):
            self.visitor.type("Pattern", word)
        return self.visitor.pressing("Add"), f"Added “{word}”"

    def _toggle(self):
        boxes = [box for box in self.visitor.widgets("checkbox") if "dependency" in box.label]
        box = self.random.choice(boxes)
        self.n_toggles, self.n_on = self.n_toggles + 1, self.n_on + (-1 if box.default else 1)
        return (box, {"bool_value": not box.default}), f"With {self.n_on} dependenc"

    def _expect(self, words):
        if self.visitor.failed or words not in self.visitor.text:
            self.faults.append(f"The page failed, or lacks {words!r}: {self.visitor.text[:600]}")

    @contextmanager
    def _timing(self, kind, late=0.0):
        started = time.monotonic()
        yield
        self.seconds[kind].append(late + time.monotonic() - started)
