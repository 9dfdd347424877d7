"""WRENCH data sets: `train.json`, `valid.json`, `test.json` and `label.json` in one folder."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pyarrow as pa

from wscore import limits
from wscore.corpus.cells import TEXT, cell_text, stack_tables, unique_names, with_metadata
from wscore.corpus.classes import UNKNOWN, class_column
from wscore.corpus.gold import order_metadata
from wscore.corpus.opening import File
from wscore.corpus.records import load_json, record_parts
from wscore.errors import InputError

_SPLITS = ("train", "valid", "test")


def read_wrench(members: Mapping[str, File], name: str) -> pa.Table:
    """The data's own fields, `label`, `split`, and one column of votes per LF: `lf_0`, `lf_1`..."""
    files = _data_set_files(members, name)
    try:
        splits = {
            split: list(load_json(files[f"{split}.json"].as_text()).values())
            for split in _SPLITS
            if f"{split}.json" in files
        }
        rows = [row for part in splits.values() for row in part]
        fields = stack_tables(list(record_parts((row["data"] for row in rows), name)))
        gold = [UNKNOWN if row.get("label") is None else row["label"] for row in rows]
        labels = np.column_stack([gold, [row["weak_labels"] for row in rows]])
        labels = labels.astype(np.int64, casting="same_kind")
        classes = _classes(files.get("label.json"), labels)
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{name} is not in the WRENCH format: each row needs 'data', a whole number as its "
            "'label', and as many 'weak_labels' as the others, all among those in label.json."
        ) from error
    limits.check_limit(labels.shape[1] - 1, limits.MAX_LFS, f"labeling functions in {name}")
    label, *votes = (class_column(column, classes) for column in labels.T)
    split = pa.array([split for split, part in splits.items() for _ in part], TEXT)
    added = ["label", "split", *(f"lf_{at}" for at in range(len(votes)))]
    names = [*unique_names(fields.column_names, taken=added), *added]
    table = pa.table([*fields.columns, label.cast(TEXT), split, *votes], names=names)
    return with_metadata(table, "label", order_metadata(classes))


def is_wrench(members: Mapping[str, File]) -> bool:
    """Whether a folder's files include a WRENCH training file."""
    trains = (member for member in members.values() if member.name == "train.json")
    return any(b'"weak_labels"' in member.head(2**20) for member in trains)


def _data_set_files(members: Mapping[str, File], name: str) -> dict[str, File]:
    folders = [PurePosixPath(path).parent for path in members if members[path].name == "train.json"]
    if len(folders) != 1:
        raise InputError(f"{name} holds {len(folders)} WRENCH data sets. Give exactly one.")
    return {
        member.name: member
        for path, member in members.items()
        if PurePosixPath(path).parent == folders[0]
    }


def _classes(file: File | None, labels: Any) -> list[str]:
    n_classes = len(names := load_json(file.as_text())) if file else int(labels.max()) + 1
    limits.check_limit(n_classes, limits.MAX_CLASSES, "classes")
    if labels.min() < UNKNOWN or labels.max() >= n_classes:
        raise ValueError("a label is out of range")
    return [cell_text(names[str(at)] if file else at) for at in range(n_classes)]
