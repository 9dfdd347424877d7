"""Getting every saved edit into one file. SQLite keeps recent edits in a second, `-wal` file."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from wscore.errors import InputError
from wscore.resources import DATABASE_FILE, home


def checkpoint() -> None:
    """Move recent edits into the database's main file, so that a copy of it alone is complete."""
    path = home() / DATABASE_FILE
    if not path.is_file():
        return
    try:
        with closing(sqlite3.connect(path, timeout=10)) as db:
            db.execute("PRAGMA fullfsync = ON")  # on macOS a plain fsync stops at the drive's cache
            if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise sqlite3.OperationalError("another program is using it")
    except sqlite3.Error as error:
        raise InputError(
            f"Recent edits could not be moved into {path}: {error}. They are safe in the -wal file "
            "beside it, so keep both, or run `wscore backup`."
        ) from error


def back_up(file: str | Path) -> int:
    """Copy the database as it is at this moment, whole or not at all, and count its projects."""
    source, target = (home() / DATABASE_FILE).resolve(), Path(file).expanduser().resolve()
    if not source.is_file():
        raise InputError(
            f"There are no projects in {home()}. If the app keeps them elsewhere, set WSCORE_HOME."
        )
    in_use = [source.with_name(source.name + ending) for ending in ("", "-wal", "-shm")]
    if target in in_use or (target.exists() and not target.is_file()):
        raise InputError(f"Cannot write the backup over {file}. Give the name of a new file.")
    try:
        with tempfile.TemporaryDirectory(prefix=".wscore-", dir=target.parent) as folder:
            draft = Path(folder) / DATABASE_FILE
            draft.touch(mode=0o600)  # it holds every visitor's texts
            with closing(sqlite3.connect(source)) as db, closing(sqlite3.connect(draft)) as copy:
                db.backup(copy)
                (n_projects,) = copy.execute("SELECT count(*) FROM projects").fetchone()
            draft.replace(target)
    except (sqlite3.Error, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"Cannot copy {source} to {file}: {cause}.") from error
    return n_projects
