"""Damaged versions, a damaged or read-only database, and a full disk."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from functools import partial

import pyarrow as pa
import pytest

from tests.pages.helpers import button, open_page, run, session_of, text_of
from tests.project.samples import small_project
from wscore import InputError, Project, load_corpus
from wscore.corpus.parts import ROWS_KEY
from wscore.hosting.server import _check_database
from wscore.project import database as database_module
from wscore.project.cache import clear_caches
from wscore.project.database import Database, StoreError
from wscore.project.store import Store
from wscore.project.versions import DamagedVersion


@pytest.fixture
def store(home):
    with closing(Database(home)) as database:
        yield Store(database)


def flip_a_byte(store, table, column):
    """Damage the table's last row."""
    with store.database.transaction(write=True) as db:
        row, data = db.execute(f"SELECT max(rowid), {column} FROM {table}").fetchone()
        data = bytearray(data)
        data[len(data) // 3] ^= 0xFF
        db.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (data, row))
    clear_caches()


def test_damaged_project_is_named_and_goes_back_while_the_others_open(store):
    store.create(replace(small_project(40), name="Sound"))
    hurt = store.create(replace(small_project(30), name="Second"))
    for name in ("Good", "Hurt"):
        store.edit(hurt, partial(replace, name=name), "Rename")
    flip_a_byte(store, "versions", "document")
    app = open_page("projects", project=None)
    assert session_of(app).project.name == "Sound"
    assert "Version 3 of “Hurt” is damaged" in text_of(app)
    app = run(button(app, "Open its last good version, 2").click())
    assert (session_of(app).project_id, session_of(app).project.name) == (hurt, "Good")
    assert "Rename: Version 3 of “Good” is damaged" in text_of(app)


@pytest.mark.parametrize(
    ("column", "value", "last_good"),
    [
        ("description", "CAST(x'ff' AS TEXT)", 2),
        ("corpus", "CAST(x'ff' AS TEXT)", 1),
        ("document", "CAST(document AS TEXT)", 1),
    ],
)
def test_damage_to_any_field_of_a_version_leaves_its_history_readable(
    store, column, value, last_good
):
    hurt = store.create(small_project(30))
    store.edit(hurt, partial(replace, name="Hurt"), "Rename")
    with closing(sqlite3.connect(store.database.path)) as db, db:
        db.execute(f"UPDATE versions SET {column} = {value} WHERE number = 2")
    assert [version.number for version in store.history(hurt)] == [2, 1]
    assert store.last_good(hurt) == last_good


def test_damaged_texts_are_repaired_by_loading_their_file_again(store):
    hurt = store.create(project := small_project(300))
    flip_a_byte(store, "corpora", "parquet")
    with pytest.raises(DamagedVersion):
        store.load(hurt)
    assert store.last_good(hurt) is None
    store.create(project)
    assert store.load(hurt) == project


def test_server_does_not_start_on_a_damaged_database(home):
    home.mkdir()
    (home / "projects.sqlite").write_bytes(b"not what was saved" * 100)
    with pytest.raises(InputError, match=r"is damaged.*put a backup there"):
        _check_database()


def test_server_does_not_start_on_a_read_only_database(store, monkeypatch):
    def read_only(database):
        return sqlite3.connect(f"{database.path.as_uri()}?mode=ro", uri=True, isolation_level=None)

    monkeypatch.setattr(database_module.Database, "_connect", read_only)
    with pytest.raises(InputError, match=r"readonly.*must be able to write"):
        _check_database()


def test_damage_deep_in_the_file_is_found(home):
    with closing(Database(home)) as database:
        Store(database).create(small_project(30))
    with database.path.open("r+b") as file:
        file.seek(3 * 4096)
        file.write(b"\xff" * 4096)
    with closing(Database(home)) as database, pytest.raises(StoreError, match="is damaged"):
        database.check_sound()


def test_commits_reach_the_drive_on_macos(store):
    with store.database.transaction(write=True) as db:
        assert db.execute("PRAGMA fullfsync").fetchone() == (1,)


@pytest.mark.parametrize(
    "other",
    [
        pa.field("n", pa.float64()),
        pa.field("n", pa.int8()),
        pa.field("n", pa.int64(), metadata={ROWS_KEY: "[[1, 5]]"}),
        pa.field("n", pa.int64(), metadata={b"wscore.excel_format": "0%"}),
    ],
)
def test_uploads_that_read_alike_keep_their_own_types_and_row_numbers(store, other):
    for owner, field in (("ada", pa.field("n", pa.int64())), ("bob", other)):
        schema = pa.schema([field, pa.field("text", pa.string())])
        table = pa.table({"n": [1, 2], "text": ["good", "bad"]}, schema=schema)
        corpus = replace(load_corpus(table, label_column=""), table=table)
        own = Store(store.database, owner)
        kept = own.load(own.create(Project(corpus))).corpus
        assert kept.table.field("n").equals(field, check_metadata=True)


@pytest.mark.slow
def test_on_a_full_disk_the_server_starts_and_projects_download_and_delete(tmp_path):
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mkdir -p {tmp_path}/disk && mount -t tmpfs -o size=64m none {tmp_path}/disk"
    if sys.platform != "linux" or subprocess.run([*private, mount], check=False).returncode:
        pytest.skip("a small file system cannot be made here")
    script = f"{sys.executable} -m tests.hosting.full_disk {tmp_path}"
    subprocess.run([*private, f"{mount} && {script}"], check=True)
