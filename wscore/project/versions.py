"""Reading and writing one version of a project in the database."""

import logging
import sqlite3
import time
import zlib

from wscore.errors import InputError
from wscore.project.database import DamagedDatabase, Database
from wscore.project.document import from_json, to_json
from wscore.project.project import Project
from wscore.project.stored_texts import DamagedTexts, drop_unused_corpora, stored_corpus

KEPT_VERSIONS = 1_000

_log = logging.getLogger(__name__)


class DamagedVersion(InputError):
    """A saved version cannot be read. The project's other versions may be sound."""


def read_version(database: Database, project_id: str, number: int) -> Project:
    """The project as it was at that version."""
    query = "SELECT corpus, document FROM versions WHERE project = ? AND number = ?"
    try:
        for key, document in database.rows(query, project_id, number):
            return from_json(zlib.decompress(document), stored_corpus(database, key))
    # A damaged row can hold a value of another type, which SQLite does not notice.
    except (zlib.error, TypeError, DamagedDatabase, DamagedTexts) as error:
        name = database.value("SELECT name FROM projects WHERE id = ?", project_id)
        _log.error("Version %s of project %s is damaged: %s", number, project_id, error)
        raise DamagedVersion(f"Version {number} of “{name}” is damaged on disk.") from error
    raise InputError(f"Version {number} is no longer in the project's history.")


def add_version(
    db: sqlite3.Connection,
    project_id: str,
    parent: int | None,
    project: Project,
    corpus_key: str,
    description: str,
) -> int:
    """Write the newest version, make it the present one, and return its number."""
    (number,) = db.execute(
        "SELECT coalesce(max(number), 0) + 1 FROM versions WHERE project = ?", (project_id,)
    ).fetchone()
    document = zlib.compress(to_json(project))
    db.execute(
        "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?)",
        (project_id, number, parent, corpus_key, description, time.time(), document),
    )
    pruned = db.execute(
        """DELETE FROM versions WHERE project = ?1 AND number <= ?2
           AND number NOT IN (SELECT number FROM shares WHERE project = ?1)""",
        (project_id, number - KEPT_VERSIONS),
    )
    if pruned.rowcount:
        drop_unused_corpora(db)
    set_head(db, project_id, number, project)
    return number


def set_head(db: sqlite3.Connection, project_id: str, number: int, project: Project) -> None:
    """Make version `number`, which holds `project`, the present one."""
    db.execute(
        "UPDATE projects SET head = ?, name = ?, opened = ?, n_rows = ?, n_lfs = ? WHERE id = ?",
        (number, project.name, time.time(), project.corpus.n_rows, len(project.lfs), project_id),
    )
