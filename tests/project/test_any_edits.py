"""Random runs of edits, after each of which the project keeps its meaning and can be handed on."""

import random

import numpy as np
import pytest

import wscore
from wscore import LF, Evaluation, InputError, Project

NAMES = ["a", "b", "c", "not a", "1"]


def corpus(rng, gold):
    ids = rng.sample(range(60), 40)
    columns = {"id": ids, "text": [f"k{i % 3} w{i % 7} u{i}" for i in ids]}
    if gold:
        columns["label"] = ["abc"[i % 3] for i in ids]
    return wscore.load_corpus(columns, text_column="text", label_column="label" * gold)


def first_class(row):
    return 0 if "w1" in row.text else -1


def votes_by_name(project):
    """For each LF's id and text, the class that it votes for, or ""."""
    names = np.array([*project.classes, ""])[Evaluation(project).votes.to_snorkel()]
    return {
        (lf.id, text): name
        for text, row in zip(project.corpus.texts.to_pylist(), names.tolist(), strict=True)
        for lf, name in zip(project.active_lfs, row, strict=True)
    }


def random_edit(rng, project, gold):
    """The edited project, and the new name of any class that the edit renamed or removed."""
    old, new, on = rng.choice(project.classes), rng.choice(NAMES), rng.random() < 0.5
    edits = [
        (lambda: wscore.rename_class(project, old, new), {old: new}),
        (lambda: wscore.remove_class(project, old), {old: ""}),
        (lambda: project.add_lfs([LF(f"w{rng.randrange(7)}", old)]), {}),
        (lambda: project.with_classes([new]), {}),
        (lambda: project.with_class_order([old]), {}),
        (lambda: project.label_row(rng.randrange(40), old, on), {}),
        (lambda: project.with_settings(multi_label=on), {}),
        (lambda: project.with_settings(default_class=new if on else None), {}),
        (lambda: wscore.add_texts(project, corpus(rng, gold), "id").project, {}),
        (lambda: wscore.replace_texts(project, corpus(rng, gold)).project, {}),
        (lambda: wscore.with_functions(project, [first_class]), {}),
    ]
    edit, renamed = rng.choice(edits)
    try:
        return edit(), renamed
    except InputError:
        return project, {}


@pytest.mark.parametrize("seed", range(20))
def test_votes_keep_their_meaning_and_files_give_the_same_labels(seed, tmp_path):
    rng, gold = random.Random(seed), seed % 2
    project = Project(corpus(rng, gold)).add_lfs([LF("k0", "a"), LF("k1", "b")])
    for _ in range(8):
        before = votes_by_name(project)
        project, renamed = random_edit(rng, project, gold)
        after = votes_by_name(project)
        for key in before.keys() & after.keys():
            assert after[key] == renamed.get(before[key], before[key])

    wscore.save_project(project, tmp_path / "project")
    assert wscore.load_project(tmp_path / "project") == project
    evaluation = Evaluation(project)
    if evaluation.train_votes.covered.any():
        wscore.save_labeler(project, tmp_path / "labeler")
        proba = wscore.load_labeler(tmp_path / "labeler").predict_proba(project.corpus.table)
        unseen = np.setdiff1d(np.arange(len(proba)), evaluation.split.train)
        np.testing.assert_allclose(proba[unseen], evaluation.proba[unseen], atol=1e-3)
