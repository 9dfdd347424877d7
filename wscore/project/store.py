"""Projects and their histories. An edit is on disk before it is acknowledged."""

from __future__ import annotations

import itertools
import secrets
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from wscore.errors import InputError
from wscore.project.database import Database, DiskFull
from wscore.project.disk_cache import corpus_key, keep_only
from wscore.project.project import Project
from wscore.project.quota import Quota, Usage, usage
from wscore.project.size import check_size
from wscore.project.stored_texts import drop_unused_corpora, new_parquet, put_corpus
from wscore.project.versions import DamagedVersion, add_version, read_version, set_head


class NoSuchProject(InputError):
    """The project was deleted, or is someone else's."""


@dataclass(frozen=True)
class Listing:
    """A line in the list of someone's projects.

    One that was last saved in format 1 has None for its counts, until `Store.count` has run.
    """

    id: str
    name: str
    opened: float
    n_rows: int | None
    n_lfs: int | None


@dataclass(frozen=True)
class Version:
    """A line in a project's history. Undo leads to `parent`."""

    number: int
    parent: int | None
    description: str
    saved: float


@dataclass(frozen=True)
class Head:
    """The version that a project is at. `undo` and `redo` are the versions on either side."""

    number: int
    undo: int | None
    redo: int | None


class Store:
    """One owner's view of the database. Nobody else's projects can be reached through it."""

    def __init__(
        self, database: Database, owner: str = "local", quota: Quota | None = None
    ) -> None:
        self.database, self.owner, self.quota = database, owner, quota

    def projects(self) -> list[Listing]:
        """The owner's projects, the one used last first."""
        query = """SELECT id, name, opened, n_rows, n_lfs FROM projects WHERE owner = ?
                   ORDER BY opened DESC"""
        return [Listing(*row) for row in self.database.rows(query, self.owner)]

    def count(self, project_id: str) -> None:
        """Record the numbers of rows and LFs for the project's `Listing`."""
        project = self.load(project_id)
        with self.database.transaction(write=True) as db:
            query = "UPDATE projects SET n_rows = ?, n_lfs = ? WHERE id = ? AND n_rows IS NULL"
            db.execute(query, (project.corpus.n_rows, len(project.lfs), project_id))

    def find(self, first_name: str) -> str | None:
        """The id of the project that was created under this name, whatever it is called now.

        Of several, it is the one used last. A copy of someone else's project is never found.
        """
        return self._find("first_name = ? AND copied_from IS NULL", first_name)

    def unused_name(self, name: str) -> str:
        """`name`, followed by a number if one of the owner's projects already has it."""
        taken = {listing.name for listing in self.projects()}
        numbered = (f"{name} {number}" for number in itertools.count(2))
        return next(one for one in itertools.chain([name], numbered) if one not in taken)

    def usage(self) -> Usage:
        """What the owner keeps, as the quota counts it."""
        with self.database.transaction() as db:
            return usage(db, self.owner, self.quota.free_corpus if self.quota else "")

    def create(
        self, project: Project, description: str = "Create the project", token: str | None = None
    ) -> str:
        """Keep a new project, and return its id. `token` is the share link that it came from."""
        check_size(project)
        project_id, parquet = secrets.token_urlsafe(12), new_parquet(self.database, project.corpus)
        with self.database.transaction(write=True) as db:
            db.execute(
                """INSERT INTO projects (id, owner, name, head, opened, first_name, copied_from)
                   VALUES (?1, ?2, ?3, 0, ?4, ?3, ?5)""",
                (project_id, self.owner, project.name, time.time(), token),
            )
            key = put_corpus(db, project.corpus, parquet)
            add_version(db, project_id, None, project, key, description)
            if self.quota:
                is_copy = not parquet or key == self.quota.free_corpus
                self.quota.check(db, self.owner, is_copy)
        return project_id

    def head(self, project_id: str) -> Head:
        """Where the project is now."""
        with self.database.transaction() as db:
            number = self._head(db, project_id)
            undo, redo = db.execute(
                """SELECT (SELECT number FROM versions WHERE project = ?1 AND number = own.parent),
                          (SELECT max(number) FROM versions
                           WHERE project = ?1 AND number > ?2 AND parent = ?2)
                   FROM versions AS own WHERE project = ?1 AND number = ?2""",
                (project_id, number),
            ).fetchone()
        return Head(number, undo, redo)

    def load(self, project_id: str, number: int | None = None) -> Project:
        """The project as it is now, or as it was at version `number`."""
        with self.database.transaction() as db:
            head = self._head(db, project_id)
        return read_version(self.database, project_id, head if number is None else number)

    def last_good(self, project_id: str) -> int | None:
        """The newest version, up to the present one, that can be read."""
        head = self.head(project_id).number
        for version in self.history(project_id):
            if version.number <= head:
                with suppress(DamagedVersion):
                    read_version(self.database, project_id, version.number)
                    return version.number
        return None

    def edit(self, project_id: str, change: Callable[[Project], Project], description: str) -> int:
        """Apply `change` to the latest version, whoever wrote it, and return the new number.

        An edit is a function rather than a state, so edits from two tabs add up.
        """
        while True:
            parent = self.head(project_id).number
            before = self.load(project_id, parent)
            after = change(before)
            if after == before:
                return parent
            check_size(after, before)
            same_texts = corpus_key(after.corpus) == corpus_key(before.corpus)
            parquet = None if same_texts else new_parquet(self.database, after.corpus)
            with self.database.transaction(write=True) as db:
                if self._head(db, project_id) != parent:
                    continue
                if same_texts:  # an earlier release may have stored them under another key
                    query = "SELECT corpus FROM versions WHERE project = ? AND number = ?"
                    (key,) = db.execute(query, (project_id, parent)).fetchone()
                else:
                    key = put_corpus(db, after.corpus, parquet)
                number = add_version(db, project_id, parent, after, key, description)
                if self.quota:
                    self.quota.check(db, self.owner)
                return number

    def move(self, project_id: str, start: int, end: int) -> None:
        """Undo or redo from version `start` to version `end`, unless another tab has moved on."""
        project = self.load(project_id, end)
        with self.database.transaction(write=True) as db:
            if self._head(db, project_id) != start:
                raise InputError("The project was just changed in another tab. Try again.")
            set_head(db, project_id, end, project)

    def history(self, project_id: str) -> list[Version]:
        """The kept versions, newest first, including those that were undone."""
        with self.database.transaction() as db:
            self._head(db, project_id)
            query = """SELECT number, parent, description, saved FROM versions
                       WHERE project = ? ORDER BY number DESC"""
            return [Version(*row) for row in db.execute(query, (project_id,))]

    def touch(self, project_id: str) -> None:
        """Make this the project that the owner used last."""
        with self.database.transaction(write=True) as db:
            query = "UPDATE projects SET opened = ? WHERE id = ? AND owner = ?"
            db.execute(query, (time.time(), project_id, self.owner))

    def delete(self, project_id: str) -> None:
        """Remove the project, its history, and any corpus that nothing else uses."""
        try:
            self._delete(project_id)
        except DiskFull:
            with self.database.with_little_room():
                self._delete(project_id)
        keep_only({key for (key,) in self.database.rows("SELECT key FROM corpora")})

    def _delete(self, project_id: str) -> None:
        with self.database.transaction(write=True) as db:
            self._head(db, project_id)
            db.execute("DELETE FROM projects WHERE id = ?", (project_id,))
            drop_unused_corpora(db)

    def share(self, project_id: str) -> str:
        """A token with which anyone can copy the project as it is now, without its history."""
        with self.database.transaction(write=True) as db:
            version = (project_id, self._head(db, project_id))
            row = (secrets.token_urlsafe(16), *version)
            db.execute("INSERT OR IGNORE INTO shares VALUES (?, ?, ?)", row)
            query = "SELECT token FROM shares WHERE project = ? AND number = ?"
            return db.execute(query, version).fetchone()[0]

    def shares(self, project_id: str) -> dict[int, str]:
        """The project's tokens, by the version that each one copies."""
        with self.database.transaction() as db:
            self._head(db, project_id)
            query = "SELECT number, token FROM shares WHERE project = ?"
            return dict(db.execute(query, (project_id,)))

    def unshare(self, project_id: str) -> None:
        """Make all of the project's tokens worthless. Copies already made stay."""
        with self.database.transaction(write=True) as db:
            self._head(db, project_id)
            db.execute("DELETE FROM shares WHERE project = ?", (project_id,))

    def copy_shared(self, token: str) -> str:
        """The id of the owner's copy of what someone shared, which is made if there is none."""
        if existing := self._find("copied_from = ?", token):
            return existing
        shared = self.database.rows("SELECT project, number FROM shares WHERE token = ?", token)
        if not shared:
            raise InputError("That share link is incomplete or was withdrawn. Ask for a new one.")
        return self.create(read_version(self.database, *shared[0]), "Copy from a share link", token)

    def _find(self, condition: str, value: str) -> str | None:
        query = f"SELECT id FROM projects WHERE owner = ? AND {condition} ORDER BY opened DESC"
        return self.database.value(query, self.owner, value)

    def _head(self, db: sqlite3.Connection, project_id: str) -> int:
        query = "SELECT head FROM projects WHERE id = ? AND owner = ?"
        row = db.execute(query, (project_id, self.owner)).fetchone()
        if row is None:
            raise NoSuchProject("That project is not one of yours, or it has been deleted.")
        return row[0]
