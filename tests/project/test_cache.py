import gc
import pickle
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd
import pytest

from tests.project.samples import LFS, reviews, small_project
from wscore import (
    LF,
    Dependency,
    Evaluation,
    InputError,
    Project,
    add_texts,
    load_corpus,
    next_rows,
    rename_class,
)
from wscore.project import cache
from wscore.project.cache import clear_caches, stage
from wscore.project.cached_results import SharedResults
from wscore.project.document import from_json, to_json
from wscore.project.insights import lf_statistics
from wscore.project.memories import forget_idle
from wscore.project.ranking import value_table


def counting(function):
    def counted(*args):
        calls.append(1)
        return function(*args)

    calls = []
    cached = stage(megabytes=1)(counted)
    return lambda project: (cached(Evaluation(project)), len(calls))


def test_a_stage_is_redone_for_what_it_read_and_for_nothing_else():
    project = small_project(40)
    ask = counting(lambda e: len(e.project.rejected) if e.project.settings.refine else -1)
    assert ask(project) == (0, 1)
    assert ask(project.with_settings(model="paper").label_row(0, "pos")) == (0, 1)
    assert ask(project.reject("a")) == (1, 2)
    assert ask(project.with_settings(refine=False)) == (-1, 3)
    assert ask(project.with_settings(refine=False).reject("b")) == (-1, 3)
    assert ask(project) == (0, 3)


def test_reads_count_through_other_stages_and_related_evaluations():
    project = small_project(40)
    ask = counting(lambda e: e.independent.with_settings(model="majority").posterior.sum())
    assert ask(project)[1] == ask(project.with_settings(model="paper"))[1] == 1
    assert ask(project.edit_lf(project.lf("bad"), pattern="w3"))[1] == 2


def test_a_refusal_that_a_stage_caught_counts_as_read():
    def pattern_of(evaluation):
        try:
            return evaluation.project.lf("new").pattern
        except InputError:
            return None

    project, ask = small_project(40), counting(pattern_of)
    assert ask(project) == (None, 1)
    assert ask(project.add_lfs([LF("w3", "pos", name="new")])) == ("w3", 2)


def test_a_project_that_is_taken_whole_counts_whole():
    project, ask = small_project(40), counting(lambda e: Evaluation(e.project).project.rejected)
    assert [ask(project)[0], ask(project.reject("a"))[0]] == [(), ("a",)]


def test_a_result_that_reads_its_evaluation_later_is_an_error_and_not_a_stale_number():
    later, _ = counting(lambda e: lambda: e.project.name)(small_project(40))
    with pytest.raises(RuntimeError, match="may not keep its evaluation"):
        later()


def test_an_evaluated_project_can_be_sent_to_another_process():
    evaluation = Evaluation(small_project(40))
    assert evaluation.coverage > 0
    assert pickle.loads(pickle.dumps(evaluation.project)) == evaluation.project


@pytest.mark.parametrize("argument", [lambda: 1, lambda: Evaluation(small_project(40))])
def test_a_key_is_computed_once_however_many_threads_ask(argument):
    calls, start = [], threading.Barrier(8)

    @stage(megabytes=1)
    def slow(x):
        calls.append(getattr(x, "classes", None))
        time.sleep(0.05)
        return np.zeros(3)

    with ThreadPoolExecutor(8) as pool:
        results = list(
            pool.map(lambda x: (start.wait(), slow(x))[1], [argument() for _ in range(8)])
        )
    assert len(calls) == 1
    assert not results[0].flags.writeable


def test_cache_is_bounded_in_bytes_and_spares_what_is_set_apart():
    calls = []

    @stage(megabytes=1, apart=lambda x: x == "example")
    def large(x):
        calls.append(x)
        return np.zeros(400_000 if x != "huge" else 4_000_000, np.int8)

    for x in ["example", 1, 2, 3, 3, 1, "huge", "huge", "example"]:
        large(x)
    assert calls == ["example", 1, 2, 3, 1, "huge"]


def test_a_result_for_each_tag_is_kept_however_large_they_are():
    calls = []

    @stage(megabytes=1, per_tag=True)
    def large(evaluation):
        calls.append(evaluation.project.tag)
        return np.zeros(2**20, np.int8)

    for tag in Evaluation(small_project(40).with_settings(multi_label=True)).tags * 2:
        large(tag)
    assert calls == ["neg", "pos"]


def test_the_record_of_reads_goes_with_its_result():
    project = small_project(40)
    large = stage(megabytes=1)(lambda e: (e.project.rejected, e.classes, np.zeros(50_000)))
    nodes = cache._caches[-2]._nodes
    for number in range(100):
        large(Evaluation(project.reject(str(number))))
    gc.collect()
    assert 0 < len(nodes) < 10


def edited(project, rng):
    """The project after one edit of any kind."""

    def one(items):
        return items[rng.integers(len(items))]

    lf, other, name = one(project.lfs), one(project.lfs), one(project.classes)
    word, row = f"w{rng.integers(40)}", int(rng.integers(project.corpus.n_rows))
    settings = {
        "model": ["default", "majority", "paper"],
        "class_balance": [None, {each: rng.uniform(0.1, 0.9) for each in project.classes}],
        "regularization": [0.1, 2],
        "fit_on_gold": [None, True, False],
        "default_class": [None, name, "other"],
        "min_confidence": [0, 0.7, 0.9],
        **dict.fromkeys(["refine", "rank_on_gold", "multi_label"], (True, False)),
    }
    edits = [
        lambda: project.add_lfs([LF(word, name)]),
        lambda: project.edit_lf(lf, pattern=word, name=lf.name),
        lambda: project.edit_lf(lf, name=word),
        lambda: project.edit_lf(lf, label=name),
        lambda: project.edit_lf(lf, enabled=not lf.enabled),
        lambda: project.toggle(Dependency(lf.name, other.name, one(["fixing", "priority"]))),
        lambda: project.label_row(row, one([name, name, ""]), sampled=one([True, False])),
        lambda: project.label_row(one(Evaluation(project).split.queue), name, sampled=True),
        lambda: project.with_class_order([name]),
        lambda: rename_class(project, name, word),
        lambda: add_texts(project, load_corpus([f"good {word}"])).project,
        *[lambda key=key: project.with_settings(**{key: one(settings[key])}) for key in settings],
    ]
    try:
        return one(edits)()
    except InputError:
        return project


@pytest.mark.parametrize(
    "gold", [{}, {"label": ["pos", "neg", None] * 20}, {"label": ["pos", None] * 30}]
)
def test_whatever_the_edits_a_project_can_be_stored_and_opened(gold):
    rng = np.random.default_rng(0)
    first = Project(load_corpus({"text": reviews(60)["text"], **gold})).add_lfs(LFS[:2])
    for _ in range(10):
        project = first
        for _ in range(40):
            project = edited(project, rng)
            assert from_json(to_json(project), project.corpus).checked() == project


def plain(value):
    if isinstance(value, pd.DataFrame):
        return value.to_csv()
    if is_dataclass(value):
        return [plain(getattr(value, field.name)) for field in fields(value)]
    return value


def results(project):
    whole = Evaluation(project)
    one = whole.tags[0] if project.multi_label else whole
    names = ["coverage", "summary", "posterior", "proba", "decision", "final_tags", "quality"]
    names += ["class_scores", "vote_quality", "roc_auc"]
    found = {name: getattr(whole, name) for name in names}
    found |= {"shift": one.shift.observed, "statistics": lf_statistics(one)}
    found |= {"ranking": value_table(one), "majority": whole.majority.quality}
    return {name: plain(value) for name, value in found.items()} | {"next": next_rows(whole, 5)}


@pytest.mark.parametrize("seed", range(4))
def test_cached_results_equal_fresh_ones_after_random_edits(seed):
    rng, table = np.random.default_rng(seed), reviews(120)
    table["label"][::2] = [None] * 60
    versions = [Project(load_corpus(table)).add_lfs(LFS)]
    for _ in range(30):
        versions.append(edited(versions[-rng.integers(1, min(len(versions), 2) + 1)], rng))
    cached = [results(project) for project in versions]
    for project, found in zip(versions, cached, strict=True):
        cache.clear_caches()
        np.testing.assert_equal(found, results(project))


def test_an_idle_evaluation_lets_go_of_its_parts_and_gives_the_same_results():
    evaluation = Evaluation(small_project())
    expected = evaluation.majority.proba.copy()
    parts = [weakref.ref(evaluation.majority), weakref.ref(evaluation.split)]
    clear_caches()
    forget_idle(60)
    assert all(part() is not None for part in parts)
    forget_idle(0)
    assert all(part() is None for part in parts)
    np.testing.assert_equal(evaluation.majority.proba, expected)


def test_forgetting_drops_the_oldest_large_results_and_leaves_the_small_and_the_latest():
    results = SharedResults(100 * 2**20)
    results.keep("small", 0, 1)
    for key in range(7):
        results.keep(key, np.empty(9 * 2**20, np.uint8), 1)
    results.forget(10 * 2**20)
    assert [key for key in range(7) if results.get(key)] == [2, 3, 4, 5, 6]
    results.forget(2**40)
    assert [key for key in range(7) if results.get(key)] == [5, 6] and results.get("small")
