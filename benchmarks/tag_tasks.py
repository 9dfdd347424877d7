"""Tasks with several labels a row, made from the training files of other tasks.

They differ in how many texts are joined into a row, in the share of the classes that are tags (a
text of another class has no tag), and in how much of each tag the rules find.
"""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

import wscore

SOURCES = ("agnews", "chemprot", "clinc", "hwu18", "thucnews", "trec", "goemotions", "nlupp")
OTHER_SOURCES = ("agnews_seeds", "banking_rare", "hausa", "semeval", "sms", "yelp", "youtube")
"""No setting was chosen on these."""
N_ROWS = 4_000
JOINS = {"short": (0.9, 0.1, 0.0), "long": (0.4, 0.4, 0.2), "nested": (1.0, 0.0, 0.0)}
"""The shares of rows that are made of one, two and three texts."""
KEPT = {"all": (1.0, 1.0), "half": (0.55, 1.0), "few": (0.25, 1.0), "rare": (0.4, 0.25)}
"""The share of the classes that are tags, and the share of their texts that stay."""
MISTAKES_KEPT = 0.2
"""Rules are made nearly complete by leaving out all but this share of the texts they get wrong."""
PLANTED_RECALLS = {"complete": 1.0, "best": 0.8, "given": 0.5, "thin": 0.2}
MIN_TAG_ROWS = 30


class Task(NamedTuple):
    """Rows with a text and a list of tags, and rules for those tags."""

    name: tuple[str, ...]  # the source, the joins, the tags that are kept, and the rules
    train: pd.DataFrame
    scored: pd.DataFrame
    tags: list[str]
    lfs: list[wscore.LF]

    def project(self) -> wscore.Project:
        """With the training texts and no gold label."""
        rows = self.train.drop(columns="label")
        project = wscore.Project(wscore.load_corpus(rows, text_column="text", label_column=""))
        return project.with_settings(multi_label=True).with_classes(self.tags).add_lfs(self.lfs)


def tasks_of(folder: Path, seed: int = 0) -> Iterator[Task]:
    """Every task that one source gives. A quarter of its texts are kept for scoring."""
    rng = np.random.default_rng(seed)
    rows = pd.read_parquet(folder / "train.parquet", columns=["text", "label"])
    rows = rows.sample(frac=1, random_state=seed).reset_index(drop=True)
    has_lists = not isinstance(rows.label[0], str)
    rows["label"] = rows.label.map(list if has_lists else lambda name: [name])
    counts = rows.label.explode().value_counts()
    classes = sorted(counts.index[counts >= MIN_TAG_ROWS * max(len(rows) / N_ROWS, 1)])
    is_scored = rows.index < len(rows) // 4
    rules = _rule_sets(folder, rows[~is_scored], classes, rng)
    for joins, kept, kind in product(["as is"] if has_lists else JOINS, KEPT, rules):
        share, chance = KEPT[kept]
        n_tags = max(round(share * len(classes)), min(len(classes) - 1, 2))
        tags = sorted(rng.choice(classes, n_tags, replace=False).tolist())
        lfs = [lf for lf in rules[kind] if lf.label in tags]
        chances = np.where(rows.label.map(set(tags).isdisjoint), 1, chance)
        if kind == "complete":
            chances *= np.where(_is_mistaken(rows, tags, lfs), MISTAKES_KEPT, 1)
        drawn = rng.random(len(rows)) < chances
        parts = [rows[drawn & ~is_scored], rows[drawn & is_scored]]
        if not has_lists:
            parts = [_joined(part, JOINS[joins], rng) for part in parts]
        if kind == "model":
            parts, lfs = _with_model_votes(parts, tags, rng)
        task = Task((folder.name, joins, kept, kind), parts[0], parts[1], tags, lfs)
        yield (
            _with_broad_tag(task, rng)
            if joins == "nested" and len(tags) > 1 and kind != "model"
            else task
        )


def _is_mistaken(rows: pd.DataFrame, tags: list[str], lfs: list[wscore.LF]) -> np.ndarray:
    """Whether the rules alone give a row the wrong tags."""
    project = (
        Task((), rows, rows, tags, lfs).project().with_settings(model="majority", refine=False)
    )
    truth = np.array([[tag in names for tag in project.classes] for names in rows.label])
    return (wscore.Evaluation(project).predicted_tags != truth).any(axis=1)


def _with_model_votes(
    parts: list[pd.DataFrame], tags: list[str], rng: np.random.Generator
) -> tuple[list[pd.DataFrame], list[wscore.LF]]:
    """A column of votes for each tag, as from a model that errs at random."""
    recall, parts = rng.uniform(0.4, 0.95), [part.copy() for part in parts]
    for part, tag in product(parts, tags):
        has_tag = part.label.map(lambda names, tag=tag: tag in names).to_numpy()
        chances = np.where(has_tag, recall, 0.1 * has_tag.mean())
        part[f"lf_{tag}"] = np.where(rng.random(len(part)) < chances, tag, "")
    return parts, [wscore.LF(column=f"lf_{tag}") for tag in tags]


def _with_broad_tag(task: Task, rng: np.random.Generator) -> Task:
    """With one more tag, which every row of two others has, and some of their rules for it."""
    narrow = set(rng.choice(task.tags, 2, replace=False))
    train, scored = (
        part.assign(label=[[*tags, "broad"] if narrow & {*tags} else tags for tags in part.label])
        for part in (task.train, task.scored)
    )
    patterns = sorted({lf.pattern for lf in task.lfs if lf.label in narrow})
    drawn = rng.permutation(patterns)[: int(np.ceil(0.7 * len(patterns)))]
    lfs = [wscore.LF(str(pattern), "broad", f"broad {at}") for at, pattern in enumerate(drawn)]
    return Task(task.name, train, scored, [*task.tags, "broad"], task.lfs + lfs)


def _joined(
    rows: pd.DataFrame, shares: tuple[float, ...], rng: np.random.Generator
) -> pd.DataFrame:
    groups = np.repeat(np.arange(N_ROWS), 1 + rng.choice(3, N_ROWS, p=shares))[: len(rows)]
    return rows[: len(groups)].groupby(groups).agg({"text": " ".join, "label": "sum"})


def _rule_sets(
    folder: Path, rows: pd.DataFrame, classes: list[str], rng: np.random.Generator
) -> dict[str, list[wscore.LF]]:
    """The best keywords by the gold labels, the published rules, and a part of the latter."""
    rules = {}
    if folder.name != "thucnews":  # its words are not set apart by spaces
        rules["best"] = _best_keywords(rows, classes)
    if (folder / "lfs.csv").exists():
        rules["given"] = [lf for lf in wscore.read_lfs(folder / "lfs.csv") if lf.label in classes]
    written = rules.get("given") or rules["best"]
    rules |= {"complete": written, "thin": [], "model": []}
    for name in classes:
        patterns = [lf.pattern for lf in written if lf.label == name]
        pieces = {
            piece for one in patterns for piece in ([one] if "(" in one else one.split(" OR "))
        }
        drawn = rng.permutation(sorted(pieces))[: int(np.ceil(rng.uniform(0.1, 0.6) * len(pieces)))]
        rules["thin"] += [wscore.LF(str(piece), name, f"{piece} ({name})") for piece in drawn]
    return rules


def _best_keywords(rows: pd.DataFrame, classes: list[str]) -> list[wscore.LF]:
    """For each class, up to 15 words that in turn add the most rows, at least 3 in 4 rightly."""
    counter = CountVectorizer(binary=True, min_df=3, token_pattern=r"\b[a-z]{2,}\b")
    has_word, lfs = counter.fit_transform(rows.text).tocsc(), []
    for name in classes:
        gains = np.where(rows.label.map(lambda tags, name=name: name in tags), 1, -3)
        for _ in range(15):
            best = (totals := has_word.T @ gains).argmax()
            if totals[best] < 3:
                break
            word = counter.get_feature_names_out()[best]
            lfs.append(wscore.LF(f'"{word}"', name, f"{word} ({name})"))
            gains[has_word[:, best].indices] = 0
    return lfs


def planted_tasks(seed: int = 0) -> Iterator[Task]:
    """Made-up texts. A topic has one name that all its rows hold, or many words and none common.

    A row has one topic, or with "free" each topic by chance.
    """
    rng = np.random.default_rng(seed)
    for joins, kept, kind in product(("short", "free"), ("all", "half", "few"), PLANTED_RECALLS):
        n_topics, n_words, n_drawn = rng.integers(4, 13), rng.integers(20, 200), rng.integers(2, 9)
        has_topic = np.eye(n_topics, dtype=bool)[rng.integers(0, n_topics, N_ROWS)]
        if joins == "free":
            has_topic = rng.permuted(has_topic, axis=0)
        labels, texts = [[f"t{n}" for n in np.flatnonzero(row)] for row in has_topic], []
        for names in labels:
            shape = (1, 1) if kind == "complete" else (n_words, n_drawn)
            own = [f"{name}x{n}" for name in names for n in rng.integers(0, *shape)]
            texts.append(" ".join([*own, *(f"w{n}" for n in rng.integers(0, 500, 8))]))
        rows = pd.DataFrame({"text": texts, "label": labels})
        tags = [f"t{n}" for n in range(max(round(KEPT[kept][0] * n_topics), 2))]
        n_keywords = int(np.ceil(n_words * (1 - (1 - PLANTED_RECALLS[kind]) ** (1 / n_drawn))))
        words = range(1 if kind == "complete" else n_keywords)
        lfs = [wscore.LF(f"{tag}x{n}", tag) for tag in tags for n in words]
        yield Task(
            ("planted", joins, kept, kind), rows[N_ROWS // 4 :], rows[: N_ROWS // 4], tags, lfs
        )
