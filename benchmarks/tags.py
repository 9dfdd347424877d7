"""How right several labels a row are. Run as `python -m benchmarks.tags [DATA]`.

The score is macro-F1 on the tasks of `tag_tasks.py`, which never open a test file. `--fit` finds
the weights in `downstream/tags/missed_rows.py`, and scores each source with those from the others.
"""

import argparse
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import minimize
from scipy.special import logit

import wscore
from benchmarks.final_labels import labels_of, macro_f1
from benchmarks.tag_tasks import OTHER_SOURCES, SOURCES, Task, planted_tasks, tasks_of
from wscore.downstream.tags.cuts import SLOPE
from wscore.downstream.tags.missed_rows import WEIGHTS, counts_for, signs_of
from wscore.downstream.tags.ranks import cut_for

LOG_RATIOS = np.linspace(-4, 5, 28)
REAL_WEIGHT = 0.2
"""In the fit, the share of the two tasks that come with several labels a row, as they are."""
PENALTY = 0.05
LEVELS = ["source", "joins", "kept", "rules"]


def scores_of(task: Task) -> dict[str, float]:
    """With the rules alone, and with the final labels."""
    project = task.project()
    projects = {"votes": project.with_settings(model="majority", refine=False), "final": project}
    gold = task.scored.label.map(lambda names: [name for name in names if name in task.tags])
    return {name: macro_f1(labels_of(each, task.scored), gold) for name, each in projects.items()}


def curves_of(task: Task) -> pd.DataFrame:
    """For each tag, its signs, and its F1 on the scored rows for each of the `LOG_RATIOS`."""
    project = task.project()
    evaluation, labeler = wscore.Evaluation(project), wscore.Labeler.from_project(project)
    new_rows = labeler.apply(pa.Table.from_pandas(task.scored.drop(columns="label"))).predictions
    texts = [tag._tag_text() for tag in evaluation.tags]
    signs, curves = signs_of(texts), []
    counts = np.array([counts_for(texts, signs, log_ratio) for log_ratio in LOG_RATIOS]).T
    for tag, text, new, each in zip(evaluation.tags, texts, new_rows, counts, strict=True):
        scores = np.diff(tag.final.text_scores[evaluation.space.sample][~text.found])[:, 0] / SLOPE
        new_scores = (logit(new.proba[:, 1]) - np.diff(tag.final.model.class_scores)) / SLOPE
        given = new.votes.covered | (new_scores > [[cut_for(scores, count)] for count in each])
        truth = np.array([tag.project.tag in names for names in task.scored.label])
        n_right, n_given = (given & truth).sum(axis=1), given.sum(axis=1)
        curves.append(200 * n_right / np.maximum(n_given + truth.sum(), 1))
    return pd.DataFrame(signs).assign(curve=curves, **dict(zip(LEVELS, task.name, strict=True)))


def f1_at(curves: np.ndarray, log_ratios: np.ndarray) -> np.ndarray:
    """(n_tags,) each curve's value at its own ratio."""
    places = np.interp(
        log_ratios, LOG_RATIOS, np.linspace(0, len(LOG_RATIOS) - 1.001, len(LOG_RATIOS))
    )
    rows, below = np.arange(len(curves)), places.astype(int)
    return curves[rows, below] + (places - below) * (curves[rows, below + 1] - curves[rows, below])


def fitted_weights(tags: pd.DataFrame) -> pd.Series:
    """Those with the best mean F1, in which every source counts the same."""
    shares = 1 / tags.groupby(LEVELS).curve.transform("size")
    shares /= shares.groupby(tags.source).transform("sum")
    real = shares * ((tags.joins == "as is") & (tags.kept == "all") & (tags.rules == "given"))
    shares = (
        (1 - REAL_WEIGHT) * shares / shares.sum() + REAL_WEIGHT * real / real.sum()
    ).to_numpy()
    curves = gaussian_filter1d(np.stack(tags.curve), 1.2, mode="nearest")
    signs = tags[list(WEIGHTS)[1:]]
    inputs = ((signs - signs.mean()) / signs.std()).to_numpy()

    def loss(weights: np.ndarray) -> float:
        log_ratios = weights[0] + inputs @ weights[1:]
        return PENALTY * weights[1:] @ weights[1:] - shares @ f1_at(curves, log_ratios)

    found = minimize(loss, np.zeros(len(WEIGHTS)), method="L-BFGS-B").x
    slopes = found[1:] / signs.std()
    return pd.concat([pd.Series({"constant": found[0] - slopes @ signs.mean()}), slopes])


def left_out_scores(tags: pd.DataFrame) -> pd.DataFrame:
    """Each task's F1 with the weights from all sources, and from all but its own."""
    weights, curves = fitted_weights(tags), np.stack(tags.curve)
    print(weights.round(2).to_string())
    tags = tags.assign(fitted=f1_at(curves, tags[weights.index] @ weights), left_out=0.0)
    for source in tags.source.unique():
        own = (tags.source == source).to_numpy()
        log_ratios = tags[own][weights.index] @ fitted_weights(tags[~own])
        tags.loc[own, "left_out"] = f1_at(curves[own], log_ratios)
    return tags.groupby(LEVELS)[["fitted", "left_out"]].mean()


def report(table: pd.DataFrame) -> None:
    """Print the tasks' means, in several groupings."""
    means = [table.groupby(level).mean() for level in LEVELS]
    print(pd.concat([*means, means[0].mean().to_frame("mean").T]).round(1).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--fit", action="store_true", help="find the weights again")
    parser.add_argument("--others", action="store_true", help="use the sources that no fit uses")
    args = parser.parse_args()
    sources = OTHER_SOURCES if args.others else SOURCES
    tasks = (task for name in sources for task in tasks_of(args.data / "tasks" / name))
    tasks = tasks if args.others else chain(tasks, planted_tasks())
    tasks = (task for task in tasks if wscore.Evaluation(task.project()).coverage)
    if args.fit:
        report(left_out_scores(pd.concat(map(curves_of, tasks), ignore_index=True)))
    else:
        table = pd.DataFrame({task.name: scores_of(task) for task in tasks}).T
        report(table.rename_axis(LEVELS))
