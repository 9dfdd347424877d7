"""Projects and their histories. An edit is on disk before it is acknowledged."""

from __future__ import annotations

import itertools
import logging
import secrets
import sqlite3
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from wscore.corpus.corpus import Corpus
from wscore.corpus.storage import corpus_from_bytes, corpus_to_bytes
from wscore.errors import InputError
from wscore.limits import PastLimit
from wscore.project.cache import stage
from wscore.project.database import DamagedDatabase, Database, DiskFull
from wscore.project.disk_cache import corpus_key, keep_only, kept_corpus
from wscore.project.document import from_json, to_json
from wscore.project.examples import example_corpus
from wscore.project.project import Project
from wscore.project.quota import Quota, Usage, usage
from wscore.project.size import check_size

KEPT_VERSIONS = 1_000

_log = logging.getLogger(__name__)


class NoSuchProject(InputError):
    """The project was deleted, or is someone else's."""


class DamagedVersion(InputError):
    """A saved version cannot be read. The project's other versions may be sound."""


@dataclass(frozen=True)
class Listing:
    """A line in the list of someone's projects. Counts are None until `Store.count` has run on a
    project that was last saved in format 1."""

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
        with self.database.transaction() as db:
            query = """SELECT id, name, opened, n_rows, n_lfs FROM projects WHERE owner = ?
                       ORDER BY opened DESC"""
            return [Listing(*row) for row in db.execute(query, (self.owner,))]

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
        project_id, parquet = secrets.token_urlsafe(12), self._new_parquet(project.corpus)
        with self.database.transaction(write=True) as db:
            db.execute(
                """INSERT INTO projects (id, owner, name, head, opened, first_name, copied_from)
                   VALUES (?1, ?2, ?3, 0, ?4, ?3, ?5)""",
                (project_id, self.owner, project.name, time.time(), token),
            )
            _append(db, project_id, None, project, parquet, description)
            if self.quota:
                is_copy = not parquet or corpus_key(project.corpus) == self.quota.free_corpus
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
        return self._read(project_id, head if number is None else number)

    def last_good(self, project_id: str) -> int | None:
        """The newest version, up to the present one, that can be read."""
        head = self.head(project_id).number
        for version in self.history(project_id):
            with suppress(DamagedVersion):
                if version.number <= head and self._read(project_id, version.number):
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
            parquet = None if same_texts else self._new_parquet(after.corpus)
            with self.database.transaction(write=True) as db:
                if self._head(db, project_id) == parent:
                    # An earlier release may have stored the same texts under another key.
                    key = _stored_key(db, project_id, parent) if same_texts else None
                    number = _append(db, project_id, parent, after, parquet, description, key)
                    if self.quota:
                        self.quota.check(db, self.owner)
                    return number

    def move(self, project_id: str, start: int, end: int) -> None:
        """Undo or redo from version `start` to version `end`, unless another tab has moved on."""
        project = self.load(project_id, end)
        with self.database.transaction(write=True) as db:
            if self._head(db, project_id) != start:
                raise InputError("The project was just changed in another tab. Try again.")
            _set_head(db, project_id, end, project)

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
        with self.database.transaction() as db:
            keys = {key for (key,) in db.execute("SELECT key FROM corpora")}
        keep_only(keys)

    def _delete(self, project_id: str) -> None:
        with self.database.transaction(write=True) as db:
            self._head(db, project_id)
            db.execute("DELETE FROM projects WHERE id = ?", (project_id,))
            _drop_unused_corpora(db)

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
        with self.database.transaction() as db:
            query = "SELECT project, number FROM shares WHERE token = ?"
            row = db.execute(query, (token,)).fetchone()
        if row is None:
            raise InputError("That share link is incomplete or was withdrawn. Ask for a new one.")
        return self.create(self._read(*row), "Copy from a share link", token)

    def _read(self, project_id: str, number: int) -> Project:
        try:
            with self.database.transaction() as db:
                query = "SELECT corpus, document FROM versions WHERE project = ? AND number = ?"
                row = db.execute(query, (project_id, number)).fetchone()
            if row:
                return from_json(zlib.decompress(row[1]), _corpus(self.database, row[0]))
        except (zlib.error, DamagedDatabase, _DamagedTexts) as error:
            with self.database.transaction() as db:
                query = "SELECT name FROM projects WHERE id = ?"
                (name,) = db.execute(query, (project_id,)).fetchone()
            _log.error("Version %s of project %s is damaged: %s", number, project_id, error)
            raise DamagedVersion(f"Version {number} of “{name}” is damaged on disk.") from error
        raise InputError(f"Version {number} is no longer in the project's history.")

    def _find(self, condition: str, value: str) -> str | None:
        with self.database.transaction() as db:
            query = f"SELECT id FROM projects WHERE owner = ? AND {condition} ORDER BY opened DESC"
            row = db.execute(query, (self.owner, value)).fetchone()
        return row[0] if row else None

    def _head(self, db: sqlite3.Connection, project_id: str) -> int:
        query = "SELECT head FROM projects WHERE id = ? AND owner = ?"
        row = db.execute(query, (project_id, self.owner)).fetchone()
        if row is None:
            raise NoSuchProject("That project is not one of yours, or it has been deleted.")
        return row[0]

    def _new_parquet(self, corpus: Corpus) -> bytes | None:
        """The corpus's bytes unless a sound copy is stored, made outside any transaction."""
        key = corpus_key(corpus)
        with self.database.transaction() as db:
            stored = db.execute("SELECT 1 FROM corpora WHERE key = ?", (key,)).fetchone()
        with suppress(_DamagedTexts):
            if corpus.example or (stored and _corpus(self.database, key)):
                return None
        return corpus_to_bytes(corpus)


def _stored_key(db: sqlite3.Connection, project_id: str, number: int) -> str:
    query = "SELECT corpus FROM versions WHERE project = ? AND number = ?"
    return db.execute(query, (project_id, number)).fetchone()[0]


def _append(
    db: sqlite3.Connection,
    project_id: str,
    parent: int | None,
    project: Project,
    parquet: bytes | None,
    description: str,
    key: str | None = None,
) -> int:
    corpus = project.corpus
    key = key or corpus_key(corpus)
    if parquet or corpus.example:
        query = """INSERT INTO corpora VALUES (?1, ?2, ?3)
                   ON CONFLICT (key) DO UPDATE SET parquet = ?3 WHERE ?3 IS NOT NULL"""
        db.execute(query, (key, corpus.example, parquet))
    (number,) = db.execute(
        "SELECT coalesce(max(number), 0) + 1 FROM versions WHERE project = ?", (project_id,)
    ).fetchone()
    document = zlib.compress(to_json(project))
    db.execute(
        "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?)",
        (project_id, number, parent, key, description, time.time(), document),
    )
    pruned = db.execute(
        """DELETE FROM versions WHERE project = ?1 AND number <= ?2
           AND number NOT IN (SELECT number FROM shares WHERE project = ?1)""",
        (project_id, number - KEPT_VERSIONS),
    )
    if pruned.rowcount:
        _drop_unused_corpora(db)
    _set_head(db, project_id, number, project)
    return number


def _drop_unused_corpora(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM corpora WHERE NOT EXISTS (SELECT 1 FROM versions WHERE corpus = key)")


def _set_head(db: sqlite3.Connection, project_id: str, number: int, project: Project) -> None:
    db.execute(
        "UPDATE projects SET head = ?, name = ?, opened = ?, n_rows = ?, n_lfs = ? WHERE id = ?",
        (number, project.name, time.time(), project.corpus.n_rows, len(project.lfs), project_id),
    )


class _DamagedTexts(Exception):
    """A stored corpus is missing, or fails its checksums."""


def _corpus(database: Database, key: str) -> Corpus:
    with database.transaction() as db:
        row = db.execute("SELECT example FROM corpora WHERE key = ?", (key,)).fetchone()
    return example_corpus(row[0]) if row and row[0] else _own_corpus(database, key)


@stage(megabytes=256)
def _own_corpus(database: Database, key: str) -> Corpus:
    return kept_corpus(key, lambda: _read_corpus(database, key))


def _read_corpus(database: Database, key: str) -> Corpus:
    with database.transaction() as db:
        row = db.execute("SELECT parquet FROM corpora WHERE key = ?", (key,)).fetchone()
    try:
        return corpus_from_bytes(row[0] if row else b"")
    except PastLimit:
        raise
    except InputError as error:
        raise _DamagedTexts(error) from error
