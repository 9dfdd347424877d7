import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from tests.project.samples import reviews, small_project
from wscore import LF, InputError, Project, load_corpus
from wscore.project import versions
from wscore.project.cache import clear_caches
from wscore.project.database import Database, StoreError
from wscore.project.store import NoSuchProject, Store
from wscore.ui.session import Session, resume

ROOT = Path(__file__).parents[2]


@pytest.fixture
def store(home):
    with closing(Database(home)) as database:
        yield Store(database)


def adding(word):
    return lambda project: project.add_lfs([LF(word, "pos")])


def names(project):
    return [lf.name for lf in project.lfs[6:]]


def test_project_comes_back_equal_after_a_restart(store, home):
    project = (
        small_project(30).label_row(3, "pos").with_settings(class_balance={"neg": 1, "pos": 3})
    )
    project_id = store.create(project.reject("w1"))
    clear_caches()
    assert Store(Database(home)).load(project_id) == project.reject("w1")


def test_undo_redo_and_a_new_branch_lose_no_version(store):
    tab = Session(store, lambda: small_project(30))
    for word in "ab":
        tab.edit(adding(word), f"Add {word}")
    tab.move(tab.head.undo)
    assert names(tab.project) == ["a"]
    tab.move(tab.head.redo)
    assert names(tab.project) == ["a", "b"]
    tab.move(tab.head.undo)
    tab.edit(adding("c"), "Add c")
    assert (names(tab.project), tab.head.redo) == (["a", "c"], None)
    assert [one.description for one in store.history(tab.project_id)][:3] == [
        "Add c",
        "Add b",
        "Add a",
    ]


def test_edits_from_two_tabs_add_up_and_the_second_is_told(store):
    one = Session(store, lambda: small_project(30))
    other = Session(store, small_project)
    one.edit(adding("a"), "Add a")
    other.edit(adding("b"), "Add b")
    assert names(other.project) == ["a", "b"]
    assert "another tab" in other.messages[0].text


def test_stale_undo_does_not_take_back_another_tabs_edit(store):
    one = Session(store, lambda: small_project(30))
    one.edit(adding("a"), "Add a")
    Session(store, small_project).edit(adding("b"), "Add b")
    one.move(one.head.undo)
    assert names(store.load(one.project_id)) == ["a", "b"]
    assert one.messages[0].kind == "error"


def test_racing_writers_lose_nothing(store, home):
    project_id, words = store.create(small_project(30)), [f"x{n}" for n in range(24)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda w: Store(Database(home)).edit(project_id, adding(w), w), words))
    assert sorted(names(store.load(project_id))) == sorted(words)


def test_reading_does_not_wait_for_a_write_and_sees_none_of_it(store):
    project_id = store.create(small_project(30))
    with store.database.transaction(write=True) as db:
        db.execute("UPDATE projects SET name = 'Pending'")
        assert [(one.id, one.name) for one in store.projects()] == [(project_id, "Small")]
    assert store.projects()[0].name == "Pending"


WRITER = """
import sys
from pathlib import Path
from wscore.project.database import Database
from wscore.project.store import Store
store = Store(Database(Path(sys.argv[1])))
for n in range(100_000):
    store.edit(sys.argv[2], lambda project: project.reject(f"word{n}"), "Reject")
    print(n, flush=True)
"""


def test_kill_in_mid_write_loses_no_acknowledged_edit(store, home):
    project_id = store.create(small_project(30))
    command = [sys.executable, "-c", WRITER, str(home), project_id]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
        acknowledged = [writer.stdout.readline() for _ in range(40)]
        writer.kill()
        acknowledged += writer.stdout.readlines()
    kept = Store(Database(home)).load(project_id).rejected
    assert {f"word{int(n)}" for n in acknowledged if n.endswith("\n")} <= set(kept)


def test_full_disk_gives_a_message_and_keeps_what_was_saved(store):
    tab = Session(store, lambda: small_project(30))
    with store.database.transaction(write=True) as db:
        db.execute("PRAGMA max_page_count = 1")
    assert not tab.create(Project(load_corpus(reviews(5000))))
    assert "disk is full" in tab.messages[0].text
    assert [store.load(one.id) for one in store.projects()] == [small_project(30)]


def test_owners_cannot_reach_each_others_projects(store):
    project_id, stranger = store.create(small_project(30)), Store(store.database, "stranger")
    assert stranger.projects() == []
    for attempt in (stranger.load, stranger.history, stranger.delete, stranger.head):
        with pytest.raises(NoSuchProject):
            attempt(project_id)
    with pytest.raises(NoSuchProject):
        stranger.edit(project_id, adding("a"), "Add a")


def test_delete_drops_the_corpus_only_with_its_last_project(store):
    first, second = (store.create(replace(small_project(30), name=name)) for name in "ab")
    store.delete(first)
    clear_caches()
    assert store.load(second).corpus.n_rows == 30
    store.delete(second)
    with store.database.transaction() as db:
        assert db.execute("SELECT count(*) FROM corpora").fetchone() == (0,)


def test_tab_whose_project_was_deleted_moves_on_with_a_message(store):
    tab = Session(store, lambda: small_project(30))
    gone = tab.project_id
    store.delete(gone)
    resume(tab)
    assert tab.project_id != gone
    assert "deleted" in tab.messages[0].text


def test_history_is_bounded(store, monkeypatch):
    monkeypatch.setattr(versions, "KEPT_VERSIONS", 3)
    project_id = store.create(small_project(30))
    for word in "abcde":
        store.edit(project_id, adding(word), word)
    assert [one.description for one in store.history(project_id)] == ["e", "d", "c"]


def test_newer_or_damaged_database_is_refused_and_left_alone(home):
    home.mkdir()
    with closing(sqlite3.connect(home / "projects.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="format version 99"):
        Database(home)
    (home / "projects.sqlite").write_bytes(b"x" * 5000)
    with pytest.raises(StoreError, match="not a database"):
        Database(home)
    assert (home / "projects.sqlite").read_bytes() == b"x" * 5000


def test_database_of_format_1_opens_whole(home):
    home.mkdir()
    shutil.copy(ROOT / "tests/fixtures/format-1.sqlite", home / "projects.sqlite")
    store = Store(Database(home))
    (listing,) = store.projects()
    project = store.load(listing.id)
    assert (project.name, project.corpus.n_rows, len(project.lfs)) == ("Format 1", 120, 6)
    assert (len(project.dependencies), len(project.own_labels), project.rejected) == (1, 2, ("w1",))
    assert len(store.history(listing.id)) == 2
