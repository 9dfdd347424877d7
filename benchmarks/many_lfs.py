"""How an edit and the Dependencies page grow with the LFs and the classes, in CPU seconds.

Usage: python -m benchmarks.many_lfs [DATA]
"""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import pandas as pd

import wscore
from benchmarks.corpora import data_folder
from benchmarks.timing.inputs import paper_files, telling_words, topics
from wscore.project.candidates import Query, candidates
from wscore.project.ranking import picks
from wscore.project.rule_statistics import rule_notices, rule_statistics

STEPS: dict[str, Callable[[wscore.Project], object]] = {
    "Edit": lambda project: wscore.Evaluation(project).roc_auc,
    "Edit, top 10": lambda project: wscore.Evaluation(wscore.with_top(project, 10)).roc_auc,
    "Edit, top 400": lambda project: wscore.Evaluation(wscore.with_top(project, 400)).roc_auc,
    "Edit, sorted table": lambda project: candidates(wscore.Evaluation(project), Query()),
    "Edit, choose for me": lambda project: picks(wscore.Evaluation(project)),
}
PARTS: dict[str, Callable[[wscore.Evaluation], object]] = {
    "Edit, both scores": lambda one: (one.roc_auc, one.quality),
    "With the LF page": lambda one: (
        (one.majority.roc_auc, one.majority.quality),
        (one.vote_quality, one.majority.vote_quality),
        (rule_statistics(one), rule_notices(one)),
    ),
    "With all labels": lambda one: one.predicted,
}


def measure(project: wscore.Project) -> dict[str, float]:
    """Each step after an edit that no cache has seen, and the most memory that one takes."""
    _ = wscore.Evaluation(project).roc_auc
    positions = iter(range(len(project.lfs)))

    def edited() -> wscore.Project:
        return project.edit_lf(project.lfs[next(positions)], pattern="camera angles")

    figures = {
        name: min(_seconds(partial(step, edited())) for _ in range(2))
        for name, step in STEPS.items()
    }
    peak = _peak_megabytes(lambda: [step(edited()) for step in list(STEPS.values())[-2:]])
    return figures | {"Peak MB of the last two": peak}


def measure_edit(project: wscore.Project) -> dict[str, float]:
    """An edit's scores, then the rest of what the LF page shows, then every row's label."""
    runs = []
    for lf in project.lfs[:6]:
        edited = wscore.Evaluation(project.edit_lf(lf, pattern="plot twist"))
        runs.append({name: _seconds(partial(part, edited)) for name, part in PARTS.items()})
    edited = wscore.Evaluation(project.edit_lf(project.lfs[6], pattern="plot twist"))
    peak = _peak_megabytes(partial(PARTS["Edit, both scores"], edited))
    return pd.DataFrame(runs).cumsum(axis=1).min().to_dict() | {"Peak MB of the first": peak}


def _peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    data = data_folder(__doc__)
    paper = paper_files(data).project()
    texts, rules = topics(data, 50_000, 200)
    lfs = [wscore.LF(**rule) for rule in rules.to_pylist()]
    many = wscore.Project(wscore.load_corpus(texts)).add_lfs(lfs)
    edits = pd.DataFrame({"Plain": measure_edit(paper), "200 classes": measure_edit(many)})
    print(edits.assign(Ratio=edits["200 classes"] / edits["Plain"]).round(3), end="\n\n")

    columns = {len(paper.lfs): measure(paper)}
    for n_lfs in (30 * len(paper.lfs), 4_990):
        words = telling_words(paper, n_lfs).to_pylist()
        lfs = [wscore.LF(f'"{word["pattern"]}"', word["label"]) for word in words]
        columns[n_lfs] = measure(wscore.Project(paper.corpus).add_lfs(lfs))
    print(pd.DataFrame(columns).round(3).to_string())


if __name__ == "__main__":
    main()
