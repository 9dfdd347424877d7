"""What keeps one visitor from using up the server's time, memory or disk."""

import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from tests.project.samples import reviews, small_project
from wscore import Evaluation, InputError, Project, Votes, limits, load_corpus
from wscore.hosting.memory_budget import MemoryBudget
from wscore.memo import cached_property
from wscore.project import versions
from wscore.project.cache import limit_caches, stage
from wscore.project.database import Database
from wscore.project.quota import Quota
from wscore.project.store import NoSuchProject, Store

MB = 2**20


@pytest.fixture
def database(home):
    with closing(Database(home)) as database:
        yield database


def project_of(n_rows, seed):
    return Project(load_corpus(reviews(n_rows, seed)), f"Seed {seed}")


def n_corpora(database):
    with database.transaction() as db:
        return db.execute("SELECT count(*) FROM corpora").fetchone()[0]


def test_holdings_stay_within_each_owners_share_and_the_total():
    holdings, kept, rng = MemoryBudget(), {}, np.random.default_rng(0)
    for key in range(300):
        kept[key] = owner, n_bytes = str(rng.integers(9)), int(rng.integers(1, 11)) * MB
        holdings.hold(key, owner, n_bytes, partial(kept.pop, key), each=10 * MB)
        assert key in kept
        assert sum(size for whose, size in kept.values() if whose == owner) <= 10 * MB
        assert sum(size for _, size in kept.values()) <= 40 * MB
    assert len(kept) >= 4


def test_cache_keeps_to_its_budget_in_real_memory_when_results_grow_with_use():
    @stage(megabytes=8)
    def votes(seed):
        return Votes.from_snorkel(np.random.default_rng(seed).integers(-1, 2, (2_000, 20)))

    tracemalloc.start()
    for seed in range(40):
        assert votes(seed).one_hot.nnz >= votes(seed).patterns.votes.one_hot.nnz
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert 5 * MB < held < 11 * MB


def test_stages_share_one_budget_and_lose_what_was_used_longest_ago():
    built = []

    def zeros(name):
        return stage(megabytes=100)(lambda n: built.append((name, n)) or np.zeros(MB, np.uint8))

    first, second = zeros("first"), zeros("second")
    limit_caches(int(5.6 * MB))  # four fifths of it are for results as large as these
    try:
        for n in range(6):
            first(0), second(n)
        first(0), second(5), second(0)
    finally:
        limit_caches(None)
    assert built == [("first", 0), *(("second", n) for n in (0, 1, 2, 3, 4, 5, 0))]


def test_large_results_never_drive_out_small_ones():
    built = []
    zeros = stage(megabytes=100)(lambda size, n: built.append(size) or np.zeros(size, np.uint8))
    limit_caches(20 * MB)
    try:
        for _ in range(2):
            for visitor in range(30):
                zeros(MB, visitor), zeros(1000, visitor)
    finally:
        limit_caches(None)
    assert (built.count(MB), built.count(1000)) == (60, 30)


def test_rows_times_classes_are_bounded_however_the_classes_arrive(database, monkeypatch):
    store, project = Store(database), project_of(100, 0)
    monkeypatch.setattr(limits, "in_force", limits.Limits(probabilities=250))
    project_id = store.create(project)
    with pytest.raises(InputError, match="With 3 classes this server has memory for 83 rows"):
        store.edit(project_id, lambda one: one.with_classes([*one.classes, "more"]), "Add")
    with pytest.raises(InputError, match="memory for 125 rows, and the project would have 126"):
        store.create(project_of(126, 0))


def test_votes_past_the_limit_are_refused_before_they_are_put_together(monkeypatch):
    monkeypatch.setattr(limits, "in_force", limits.Limits(votes=10))
    with pytest.raises(InputError, match="Too many votes for this server"):
        _ = Evaluation(small_project(123)).votes


def test_slow_property_of_one_object_does_not_hold_up_anothers():
    both_inside = threading.Barrier(2, timeout=10)

    class Thing:
        @cached_property
        def value(self):
            return both_inside.wait()

    things = [Thing(), Thing()]
    with ThreadPoolExecutor(2) as pool:
        values = list(pool.map(lambda thing: thing.value, things))
    assert sorted(values) == [0, 1]
    assert [thing.value for thing in things] == values


def test_visitor_past_their_quota_loses_nothing_and_can_make_room(database):
    ada, bob = (Store(database, name, Quota(each=100_000, total=MB)) for name in ("ada", "bob"))
    kept = []
    with pytest.raises(InputError, match="Download and delete a project"):
        for seed in range(20):
            kept.append(ada.create(project_of(1_000, seed)))
    assert len(ada.projects()) == n_corpora(database) == len(kept) > 1
    with pytest.raises(InputError, match="not saved"):
        ada.edit(kept[0], lambda _: project_of(3_000, 99), "Swap the texts")
    assert ada.load(kept[0]).name == "Seed 0"
    bob.create(project_of(1_000, 0))
    ada.delete(kept[1])
    ada.create(project_of(900, 98))


def test_new_cookies_do_not_get_round_the_total_quota(database):
    with pytest.raises(InputError, match="server's space for projects is full"):
        for seed in range(50):
            Store(database, str(seed), Quota(each=MB, total=300_000)).create(project_of(999, seed))
    database.close()
    assert 200_000 < database.path.stat().st_size <= 300_000


def test_pruning_frees_old_corpora_but_keeps_a_shared_version(database, monkeypatch):
    monkeypatch.setattr(versions, "KEPT_VERSIONS", 2)
    ada, bob, first = Store(database, "ada"), Store(database, "bob"), small_project(30)
    project_id = ada.create(first)
    token = ada.share(project_id)
    assert ada.share(project_id) == token
    for seed in range(1, 6):
        ada.edit(project_id, lambda _, seed=seed: project_of(30, seed), "Swap the texts")
    assert n_corpora(database) == 3
    for forbidden in (bob.share, bob.shares, bob.unshare):
        with pytest.raises(NoSuchProject):
            forbidden(project_id)
    copy = bob.copy_shared(token)
    ada.delete(project_id)
    bob.edit(copy, partial(replace, name="Mine"), "Rename")
    assert bob.load(copy, 1) == first
    assert n_corpora(database) == 1
    assert bob.copy_shared(token) == copy
    with pytest.raises(InputError, match="withdrawn"):
        Store(database, "cy").copy_shared(token)
