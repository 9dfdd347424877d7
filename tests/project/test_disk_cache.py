import pickle
from contextlib import closing

import numpy as np
import pytest

from tests.project.samples import small_project
from wscore import Evaluation
from wscore.project import disk_cache, evaluation, indexing, suggester
from wscore.project.cache import clear_caches
from wscore.project.database import Database
from wscore.project.preparing import is_prepared, prepare
from wscore.project.store import Store


@pytest.fixture
def project():
    return small_project(400)


def turn_on(monkeypatch):
    monkeypatch.setattr(disk_cache, "is_on", True)
    monkeypatch.setattr(disk_cache, "SMALL_BYTES", 0)
    clear_caches()


def results(project):
    found, candidates = Evaluation(project), suggester.candidates_of(Evaluation(project))
    texts = [candidates.text(place) for place in range(len(candidates.n_rows))]
    return found.votes.to_snorkel(), found.proba, found.roc_auc.value, texts


def test_mapped_results_equal_built_ones_and_nothing_is_built_twice(project, monkeypatch, home):
    expected = results(project)
    assert not home.exists()
    turn_on(monkeypatch)
    assert not is_prepared(Evaluation(project))
    prepare(project)
    clear_caches()
    for module, name in [
        (indexing, "TokenIndex"),
        (evaluation, "Features"),
        (evaluation, "TextSpace"),
        (suggester, "Candidates"),
    ]:
        monkeypatch.setattr(module, name, None)
    assert is_prepared(Evaluation(project))
    np.testing.assert_equal(results(project), expected)


@pytest.mark.parametrize("damage", [lambda data: data[:5], lambda data: data[:-70] + b"\xff" * 70])
def test_damaged_files_are_made_again(project, monkeypatch, home, damage):
    expected = results(project)
    turn_on(monkeypatch)
    prepare(project)
    for path in (home / "cache").iterdir():
        path.write_bytes(damage(path.read_bytes()))
    clear_caches()
    disk_cache._in_use.clear()
    np.testing.assert_equal(results(project), expected)


def test_a_corpus_is_sent_by_name_and_leaves_no_file_once_deleted(project, monkeypatch, home):
    turn_on(monkeypatch)
    receive, sent = disk_cache.send_corpus(project.corpus)
    assert len(repr(sent)) < 50 and receive(*sent).table.equals(project.corpus.table)
    with closing(Database(home)) as database:
        project_id = Store(database).create(project)
        prepare(Store(database).load(project_id))
        assert len(list((home / "cache").iterdir())) == 5
        Store(database).delete(project_id)
    assert not list((home / "cache").iterdir())


@pytest.mark.parametrize("has_room", [True, False])
def test_a_large_table_travels_whole_in_a_file_that_is_then_gone(
    project, monkeypatch, home, has_room
):
    monkeypatch.setattr(disk_cache, "SMALL_BYTES", 0)
    monkeypatch.setattr(disk_cache, "_FREE_BYTES", 0 if has_room else 2**60)
    table = project.corpus.table.slice(3).replace_schema_metadata({"note": "kept"})
    receive, sent = disk_cache.send_table(table)
    assert (len(pickle.dumps(sent)) < 500) == has_room
    assert receive(*sent).equals(table, check_metadata=True)
    assert not list((home / "cache").iterdir())
    disk_cache.send_table(table)
    disk_cache.drop_sent_tables()
    assert not list((home / "cache").iterdir())
