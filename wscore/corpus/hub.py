"""Public data sets on the Hugging Face hub, by name.

The name may come from a stranger, and so may the data set. `datasets` would follow either to a
local file or to any address, so both are checked before it is called.
"""

import re
import warnings
from collections.abc import Iterator
from math import inf
from numbers import Integral
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from wscore import limits
from wscore.corpus.cells import TEXT, stack_tables
from wscore.corpus.columns import Columns
from wscore.corpus.corpus import Corpus
from wscore.corpus.gold import read_gold, source_order
from wscore.corpus.hub_requests import hub_requests
from wscore.corpus.hub_sample import BATCH_ROWS, SpreadReader, random_rows
from wscore.corpus.parts import with_notes
from wscore.corpus.questions import GuessWarning
from wscore.corpus.sources import plain_columns
from wscore.corpus.table import Progress
from wscore.errors import InputError
from wscore.formats import spelled

_NAME = re.compile(r"(?!buckets/)\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)
_LEAVES_REPOSITORY = re.compile(r"^[/~]|\.\.|[:\\]")
_TABLE_BUILDERS = ("parquet", "csv", "json", "text", "arrow")
_CARD_FILES = ("README.md", ".huggingface.yaml")
_MOST_CARD_BYTES = 2**22
# By default `datasets` unpacks a whole row group at once, and takes "NA" and "None" for missing.
_BUILDER_SETTINGS: dict[str, dict[str, Any]] = {
    "parquet": {"batch_size": BATCH_ROWS},
    "csv": {"chunksize": BATCH_ROWS, "keep_default_na": False, "na_values": [""]},
}

# Slug: the corpus's name, the data set, its text and label columns, and the labels that are kept.
_EXAMPLES = {
    "imdb-full": (
        "Full IMDB",
        "stanfordnlp/imdb",
        "text",
        "label",
        {"neg": "negative", "pos": "positive"},
    ),
    "bias-in-bios": (
        "Bias in Bios",
        "LabHC/bias_in_bios",
        "hard_text",
        "profession",
        {"21": "professor", "26": "teacher"},
    ),
}


def load_hub(
    name: str,
    config: str | None = None,
    split: str = "train",
    max_rows: int | None = None,
    progress: Progress | None = None,
) -> pa.Table:
    """Stream a split of a public data set, named "owner/name", or `max_rows` random rows of it.

    Class indices become their names, and images and sounds are left out. No token is sent.
    """
    name = _checked_name(name)
    if not (isinstance(split, str) and isinstance(config, str | None)):
        raise InputError("Give the names of the config and the split as strings.")
    most = limits.in_force.rows
    if max_rows is not None and not (isinstance(max_rows, Integral) and 1 <= max_rows <= most):
        raise InputError(f"The row cap must be from 1 to {most:,}, not {max_rows!r}.")
    with hub_requests(name):
        rows, n_rows = _open_split(name, config or None, split)
        reader, n_read = SpreadReader(rows, max_rows or inf), 0

        def parts() -> Iterator[tuple[int, pa.Table]]:
            nonlocal n_read
            for file, part in reader:
                yield file, plain_columns(part, rows.features or {})
                n_read += part.num_rows
                if progress:
                    progress(n_read, n_rows and max(n_rows, n_read))

        table = random_rows(parts(), max_rows or most + 1, name).combine_chunks()
    if not table.num_rows:
        raise InputError(f"The split {split!r} of {name} has no rows. Choose another.")
    if table.num_rows == n_read and reader.is_whole:
        return table
    note = f"These {table.num_rows:,} rows are a random sample of the split's {n_read:,}."
    if not reader.is_whole:
        note = (
            f"The split is too large to read whole, so these rows are a sample of {n_read:,} from "
            f"the start of its files. If it is sorted, some kinds of row are missing."
        ) + _absent_classes(table)
        warnings.warn(note, GuessWarning, stacklevel=2)
    return with_notes(table, [note])


def hub_configs(name: str) -> dict[str, list[str]]:
    """A data set's configs, the default one first, each with the splits that its card names."""
    name = _checked_name(name)
    with hub_requests(name):
        return _checked_repository(name)[1]


def hub_corpus(slug: str, progress: Progress | None = None) -> Corpus:
    """The example "imdb-full" or "bias-in-bios", with its test split held out.

    `progress` counts the training split's rows, and then starts again for the test split's.
    """
    if slug not in _EXAMPLES:
        raise InputError(f"There is no hub example {slug!r}. Choose {' or '.join(_EXAMPLES)}.")
    title, name, text, label, classes = _EXAMPLES[slug]
    parts = []
    for split in ("train", "test"):
        table = load_hub(name, split=split, progress=progress)
        if not {text, label} <= set(table.column_names):
            raise InputError(f"{name} has changed: it lacks the column {text!r} or {label!r}.")
        positions = pc.index_in(table[label].cast(TEXT), pa.array(list(classes), TEXT))
        columns = {
            "text": table[text],
            "label": pa.array(classes.values(), TEXT).take(positions),
            **{other: table[other] for other in table.column_names if other not in (text, label)},
            "split": pa.repeat(pa.scalar(split, TEXT), table.num_rows),
        }
        parts.append(pa.table(columns).filter(positions.is_valid()))
    return Corpus(stack_tables(parts), Columns("text", "label", "split"), title)


def _checked_name(name: Any) -> str:
    name = str(name).strip()
    if not _NAME.fullmatch(name) or ".." in name:
        raise InputError(
            f"{name[:80]!r} is not the name of a hub data set. Give its owner and its name, "
            "such as stanfordnlp/imdb."
        )
    return name


def _absent_classes(table: pa.Table) -> str:
    """A sentence on the classes that the data set declares and no row has, if there are any."""
    for field in (field for field in table.schema if source_order(field)):
        found = read_gold(table, Columns("", field.name, separator="|")).classes_in(slice(None))
        if absent := [name for name in source_order(field) if name not in found]:
            return f" No row has the {field.name} {spelled(absent)}."
    return ""


def _checked_repository(name: str) -> tuple[str, dict[str, list[str]]]:
    """The data set's commit and `hub_configs`, once it is known to refer to nothing outside it."""
    import datasets
    import yaml
    from huggingface_hub import DatasetCard, HfApi, constants

    # The libraries would report each load to further addresses, and have only global switches.
    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
    constants.HF_HUB_DISABLE_TELEMETRY = True
    api = HfApi(endpoint=datasets.config.HF_ENDPOINT, token=False)
    about = api.dataset_info(name, files_metadata=True)
    if about.gated or about.private:
        raise InputError(f"{name} needs a sign-in. Download it yourself, and load the file.")
    sizes = {file.rfilename: file.size or 0 for file in about.siblings or []}
    if f"{name.partition('/')[2]}.py" in sizes:
        raise InputError(
            f"{name} is built by a Python script, which wscore does not run. "
            "Choose a copy that is stored as Parquet or CSV."
        )
    configs: dict[str, list[str]] = {}
    paths = [path for path in sizes if "::" in path]
    for card in (file for file in _CARD_FILES if file in sizes):
        limits.check_limit(sizes[card], _MOST_CARD_BYTES, f"bytes in the card of {name}")
        path = api.hf_hub_download(name, card, repo_type="dataset", revision=about.sha)
        text = Path(path).read_text("utf-8")
        settings = DatasetCard(text).data.to_dict() if card == "README.md" else yaml.safe_load(text)
        for config in (settings or {}).get("configs") or []:
            files = config.get("data_files")
            paths += _strings([files, config.get("data_dir")])
            listed = files if isinstance(files, list) else []
            splits = [str(one.get("split")) for one in listed if isinstance(one, dict)]
            entry = {str(config.get("config_name")): splits}
            configs = entry | configs if config.get("default") else configs | entry
    if outside := [path for path in paths if _LEAVES_REPOSITORY.search(path)]:
        raise InputError(
            f"{name} points outside the hub, at {outside[0][:80]!r}, so it is not loaded."
        )
    return str(about.sha), configs


def _strings(value: Any, depth: int = 4) -> list[str]:
    """The strings in a card's setting, which is at most a list of splits with a list of paths."""
    if isinstance(value, dict | list) and depth:
        items = value.values() if isinstance(value, dict) else value
        return [text for item in items for text in _strings(item, depth - 1)]
    return [value] if isinstance(value, str) else []


def _open_split(name: str, config: str | None, split: str) -> tuple[Any, int | None]:
    """A split as a stream, and its number of rows if the card gives it."""
    import datasets

    revision, configs = _checked_repository(name)
    if config and configs and config not in configs:
        raise InputError(f"{name} has no config {config!r}. Choose one of {spelled(configs)}.")
    # The prefix keeps a local folder of the same name from being read instead.
    builder = datasets.load_dataset_builder(
        f"hf://datasets/{name}", config, revision=revision, token=False
    )
    if builder.info.builder_name not in _TABLE_BUILDERS:
        raise InputError(f"{name} is not a table of texts. Choose another data set.")
    vars(builder.config).update(_BUILDER_SETTINGS.get(builder.info.builder_name, {}))
    splits = builder.as_streaming_dataset()
    if split not in splits:
        raise InputError(
            f"{name} has no split {split!r}. Choose one of {spelled(map(str, splits))}."
        )
    described = (builder.info.splits or {}).get(split)
    return splits[split], described.num_examples if described else None
