"""The SQLite file that holds every project: its schema, its transactions and its errors."""

import errno
import json
import logging
import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from wscore.errors import InputError
from wscore.project.format_version import FORMAT_VERSION, check_version
from wscore.project.reserve import keep_reserve, release_reserve
from wscore.resources import DATABASE_FILE

_SCHEMA = """
CREATE TABLE IF NOT EXISTS corpora (key TEXT PRIMARY KEY, example TEXT, parquet BLOB);
CREATE TABLE IF NOT EXISTS projects (
    id TEXT PRIMARY KEY, owner TEXT NOT NULL, name TEXT NOT NULL,
    head INTEGER NOT NULL, opened REAL NOT NULL,
    first_name TEXT, copied_from TEXT, n_rows INTEGER, n_lfs INTEGER);
CREATE INDEX IF NOT EXISTS projects_by_owner ON projects (owner);
CREATE TABLE IF NOT EXISTS versions (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    number INTEGER NOT NULL, parent INTEGER, corpus TEXT NOT NULL REFERENCES corpora,
    description TEXT NOT NULL, saved REAL NOT NULL, document BLOB NOT NULL,
    PRIMARY KEY (project, number));
CREATE INDEX IF NOT EXISTS versions_by_corpus ON versions (corpus);
CREATE TABLE IF NOT EXISTS shares (
    token TEXT PRIMARY KEY, project TEXT NOT NULL, number INTEGER NOT NULL,
    UNIQUE (project, number), FOREIGN KEY (project, number) REFERENCES versions ON DELETE CASCADE);
"""
_NEW_COLUMNS = ("first_name TEXT", "copied_from TEXT", "n_rows INTEGER", "n_lfs INTEGER")
_RESTORE = (
    f"To restore it, stop wscore, move every {DATABASE_FILE}* file out of the data folder, and put "
    f"a backup there as {DATABASE_FILE}. With no backup, wscore then starts empty."
)
_STEP_PAGES = 500

_log = logging.getLogger(__name__)


class StoreError(InputError):
    """The data folder cannot be read or written. Nothing was changed."""


class DiskFull(StoreError):
    """The data folder's disk has no room."""


class DamagedDatabase(StoreError):
    """The file, or the part of it that was needed, is not as it was written."""


class Database:
    """The SQLite file, shared by all threads. Other processes may have it open too.

    Reading has a connection of its own, so that no page waits for someone else's write to reach
    the disk.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / DATABASE_FILE
        with self._errors():
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            db = self._connect()
            (version,) = db.execute("PRAGMA user_version").fetchone()
            check_version(version, str(self.path))
            db.executescript(
                "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                f"PRAGMA journal_size_limit = {2**24}; PRAGMA foreign_keys = ON;"
                "PRAGMA fullfsync = ON;"  # without it, macOS leaves a commit in the drive's cache
            )
            db.executescript(_SCHEMA)
            if version < FORMAT_VERSION or not _has_new_columns(db):
                _upgrade(db)
            self._writer, self._reader = (db, threading.Lock()), (self._connect(), threading.Lock())

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        """All of the block's statements take effect, or none."""
        db, lock = self._writer if write else self._reader
        with lock, self._errors(), db:
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield db

    def rows(self, query: str, *values: object) -> list[Any]:
        """What one query finds."""
        with self.transaction() as db:
            return db.execute(query, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        """The first value that one query finds, or None if it finds no row."""
        return next((row[0] for row in self.rows(query, *values)), None)

    @contextmanager
    def with_little_room(self) -> Iterator[None]:
        """Let the block delete on a full disk, where SQLite first needs room to log the change.

        The file then shrinks in small steps, each of which makes room for the next.
        """
        release_reserve(self.path.parent)
        self._run("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA secure_delete = FAST;")
        try:
            yield
            while self.value("PRAGMA freelist_count"):
                self._run(
                    f"PRAGMA wal_checkpoint(TRUNCATE); PRAGMA incremental_vacuum({_STEP_PAGES});"
                )
        finally:
            self._run("PRAGMA auto_vacuum = FULL; PRAGMA wal_checkpoint(TRUNCATE);")
            keep_reserve(self.path.parent)

    def check_writable(self) -> None:
        """Raise unless a change can be saved."""
        self._run(f"PRAGMA user_version = {FORMAT_VERSION};")

    def check_sound(self) -> None:
        """Read the whole file, and raise if its structure is damaged."""
        with self._errors(), closing(self._connect()) as db:
            if (found := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise _damaged(found.splitlines()[-1])

    def close(self) -> None:
        """Release the file."""
        for db, _ in (self._reader, self._writer):
            db.close()

    def _run(self, script: str) -> None:
        db, lock = self._writer
        with lock, self._errors():
            db.executescript(script)

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self.path, timeout=30, isolation_level=None, check_same_thread=False)
        # One damaged character must not fail a query over many rows.
        db.text_factory = lambda data: data.decode(errors="replace")
        return db

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            _log.error("Cannot use %s: %s", self.path, error)
            raise _explained(error) from error


def _explained(error: sqlite3.Error | OSError) -> StoreError:
    """What is wrong, and the way to put it right."""
    cause = error.strerror if isinstance(error, OSError) else error
    name, number = getattr(error, "sqlite_errorname", ""), getattr(error, "errno", 0)
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return _damaged(cause)
    start = f"The data folder could not be used: {cause}. Everything saved so far is kept"
    if name in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE") or number == errno.ENOSPC:
        return DiskFull(f"{start}. To make room, download a project and then delete it.")
    if name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
        return StoreError(
            f"{start}. The user who runs wscore (10001 in the image) must be able to write to the "
            f"folder and to each {DATABASE_FILE}* file in it. Change their owner, and start again."
        )
    return StoreError(f"{start}; make room or repair the folder, then try again.")


def _damaged(cause: object) -> DamagedDatabase:
    return DamagedDatabase(f"The database of projects is damaged ({cause}). {_RESTORE}")


def _has_new_columns(db: sqlite3.Connection) -> bool:
    query = "SELECT 1 FROM pragma_table_info('projects') WHERE name = 'first_name'"
    return bool(db.execute(query).fetchone())


def _upgrade(db: sqlite3.Connection) -> None:
    """Bring the tables of format 1 up to date, all at once or not at all.

    Documents are upgraded as they are read, and a project is counted when it is first listed.
    """
    with db:
        db.execute("BEGIN IMMEDIATE")
        if not _has_new_columns(db):
            for column in _NEW_COLUMNS:
                db.execute(f"ALTER TABLE projects ADD COLUMN {column}")
            db.create_function("name_in", 1, _name_in)
            db.execute(
                """UPDATE projects SET first_name = (
                   SELECT name_in(document) FROM versions WHERE project = id AND number = 1)"""
            )
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _name_in(document: bytes) -> str | None:
    try:
        return json.loads(zlib.decompress(document))["name"]
    except (zlib.error, ValueError):  # one damaged version must not keep the others from opening
        return None
