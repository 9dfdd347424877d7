"""How right the final labels are. Run as `python -m benchmarks.final_labels [DATA]`.

Each task's project gets its training texts and its rules, and no gold label. It then labels the
test texts, and the score is macro-F1 over all of them. To choose settings, use `--develop`, which
scores on a quarter of the training file and never opens the test file.
"""

import argparse
import json
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

import wscore
from wscore.downstream.metrics import calibration

N_LABELS, BATCH = 100, 20


def split_task(task: Path, develop: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that make the project, and the rows that score it."""
    train = pd.read_parquet(task / "train.parquet")
    if not develop:
        return train, pd.read_parquet(task / "test.parquet")
    scored = train.sample(frac=0.25, random_state=0)
    return train.drop(scored.index), scored


def project_of(task: Path, train: pd.DataFrame) -> wscore.Project:
    """A task's rules are in lfs.csv or, where only their votes were published, in its columns."""
    corpus = wscore.load_corpus(train.drop(columns="label"), text_column="text", label_column="")
    project = wscore.Project(corpus)
    if (task / "lfs.csv").exists():
        project = project.add_lfs(wscore.read_lfs(task / "lfs.csv"))
    else:
        lfs = [wscore.LF(column=name, name=name) for name in train if name.startswith("lf_")]
        project = project.with_classes(sorted(set(train.label))).add_lfs(lfs)
    settings = task / "settings.json"
    return project.with_settings(**json.loads(settings.read_text() if settings.exists() else "{}"))


def answered(project: wscore.Project, gold: pd.Series) -> wscore.Project:
    """The project after a user has labeled the rows that it asks for."""
    if not project.multi_label:
        project = project.with_classes(sorted(set(gold)))
    for _ in range(N_LABELS // BATCH):
        for row in wscore.next_rows(wscore.Evaluation(project), BATCH):
            label = gold.iloc[row]
            project = project.label_row(row, list(label) if project.multi_label else label)
    return project


def uneven(project: wscore.Project) -> list[wscore.Project]:
    """Two projects. In each, every other class keeps only its first rule."""
    classes = wscore.Evaluation(project).votes.cast().argmax(axis=1)
    is_first = ~pd.Series(classes).duplicated().to_numpy()
    kept = [is_first | (classes % 2 == half) for half in (0, 1)]
    return [replace(project, lfs=tuple(compress(project.lfs, each))) for each in kept]


def labels_of(project: wscore.Project, scored: pd.DataFrame) -> pd.DataFrame:
    """What the project's labeler says of the scored rows."""
    return wscore.Labeler.from_project(project).label(scored.drop(columns="label")).to_pandas()


def macro_f1(labels: pd.DataFrame, gold: pd.Series) -> float:
    """In points, over the classes of the gold labels. A blank is wrong."""
    truth, predicted = (
        [set(cell) if pd.api.types.is_list_like(cell) else {cell} for cell in column]
        for column in (gold, labels.predicted)
    )
    classes = set().union(*truth)
    encode = MultiLabelBinarizer(classes=sorted(classes)).fit_transform
    guesses = encode([names & classes for names in predicted])
    return 100 * f1_score(encode(truth), guesses, average="macro", zero_division=0)


def calibration_error(labels: pd.DataFrame, gold: pd.Series) -> float:
    """In points, how far confidence is from accuracy, as a mean over rows in ten bins."""
    confidence = labels.confidence.fillna(0).to_numpy()
    is_right = labels.predicted.to_numpy() == gold.to_numpy()
    bins = calibration(np.column_stack([1 - confidence, confidence]), is_right.astype(int))
    return 100 * np.average(np.abs(bins.predicted - bins.observed), weights=bins.n_rows)


def measure(task: Path, develop: bool, embeddings: bool) -> dict[str, float]:
    """One task's scores."""
    train, scored = split_task(task, develop)
    project = project_of(task, train)
    projects = {"votes": project.with_settings(refine=False), "final": project}
    projects["final+labels"] = answered(project, train.label)
    if embeddings:
        projects["embeddings"] = project.with_settings(embeddings=True)
        projects["embeddings+labels"] = answered(projects["embeddings"], train.label)
    labels = {name: labels_of(each, scored) for name, each in projects.items()}
    scores = {name: macro_f1(each, scored.label) for name, each in labels.items()}
    if not project.multi_label:
        scores["calibration_error"] = calibration_error(labels["final"], scored.label)
        each_half = [macro_f1(labels_of(each, scored), scored.label) for each in uneven(project)]
        scores["uneven_rules"] = np.mean(each_half)
    return scores


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--develop", action="store_true", help="score on training rows")
    parser.add_argument("--embeddings", action="store_true", help="also try the default model")
    args = parser.parse_args()
    peers = pd.read_csv(args.data / "tasks" / "peers.csv", index_col="task")
    folders = {name: args.data / "tasks" / name for name in peers.index}
    rows = {name: measure(task, args.develop, args.embeddings) for name, task in folders.items()}
    table = pd.DataFrame(rows).T
    if not args.develop:
        table.insert(0, "majority+tfidf", peers["majority+tfidf"])
    for _, tasks in table.groupby(table.calibration_error.isna()):  # one label a row, then several
        print(pd.concat([tasks, tasks.mean().to_frame("mean").T]).round(1).to_string(), end="\n\n")
