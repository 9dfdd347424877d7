"""Which model a project uses, and where its files are. Only `choose_model` downloads."""

import hashlib
import os
import re
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from wscore.embeddings.download import download_file, download_snapshot, snapshot_files
from wscore.embeddings.progress import Progress, silent
from wscore.errors import InputError

NETWORK_FILE, TOKENIZER_FILE = "onnx/model_quantized.onnx", "tokenizer.json"
MODULES_FILE = "modules.json"
"""Marks a sentence-transformers model. A folder without it holds the two files above."""

_MODEL_FILES = ["*.json", "*.txt", "*.model", "*.safetensors"]  # neither code nor pickles
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_COMMIT = re.compile(r"[0-9a-f]{40}")
_OFFERED, _ONLY_OFFERED = "WSCORE_EMBEDDINGS", "WSCORE_ONLY_OFFERED_EMBEDDINGS"


class EmbeddingModel(NamedTuple):
    """A name on the Hugging Face hub with a commit, or a folder with a digest of its files."""

    name: str
    revision: str


DEFAULT = EmbeddingModel("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9")
DEFAULT_BYTES = 23_684_031
_DEFAULT_SHA256 = {
    TOKENIZER_FILE: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    NETWORK_FILE: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}


class ModelUnavailable(InputError):
    """The model that a project or a labeler names cannot be used on this machine as it is."""


class NotDownloaded(ModelUnavailable):
    """A download would make it available."""


def offered_model() -> str:
    """What ``embeddings=True`` means: the default, unless `WSCORE_EMBEDDINGS` names another."""
    return _full_name(os.environ.get(_OFFERED, "").strip() or DEFAULT.name)


def allow_only_offered_models() -> None:
    """For a shared server: refuse every other model, in this process and those that it starts."""
    os.environ[_ONLY_OFFERED] = "1"


def offers_any_model() -> bool:
    """Whether users may name a model of their own."""
    return not os.environ.get(_ONLY_OFFERED)


def is_allowed(name: str) -> bool:
    """Whether this process may look for a model of that name. It touches no path of that name."""
    return offers_any_model() or name in (DEFAULT.name, offered_model())


def look_up_model(choice: bool | str | Path = True) -> tuple[EmbeddingModel, int]:
    """The model that a choice stands for now, and the bytes that using it would download.

    Only for a hub name that is neither the default nor on this machine does it ask the hub.
    """
    name = _checked_name(choice)
    if Path(name).is_absolute():
        model = EmbeddingModel(name, folder_digest(Path(name)))
        model_folder(model)
        return model, 0
    if name == DEFAULT.name:
        return DEFAULT, DEFAULT_BYTES if _files_to_fetch() else 0
    _check_extra(name)
    with suppress(OSError):
        model = EmbeddingModel(name, (_repository(name) / "refs" / "main").read_text().strip())
        if _is_downloaded(model):
            return model, 0
    revision, sizes = snapshot_files(name, _MODEL_FILES)
    if MODULES_FILE not in sizes or not any(file.endswith(".safetensors") for file in sizes):
        raise ModelUnavailable(
            f"{name} is not a sentence-transformers model with its weights in safetensors files. "
            "Choose one that is."
        )
    model = EmbeddingModel(name, revision)
    return model, 0 if _is_downloaded(model) else sum(sizes.values())


def choose_model(
    choice: bool | str | Path = True, revision: str = "", progress: Progress = silent
) -> EmbeddingModel:
    """The model that a user asks for, downloaded if it is absent or damaged.

    Parameters
    ----------
    choice
        True for the default, a name on the Hugging Face hub, or a folder.
    revision
        The revision that a project recorded. Without one, the hub's or the folder's present one.
    """
    name = _checked_name(choice)
    model = EmbeddingModel(name, revision) if revision else look_up_model(name)[0]
    if model == DEFAULT:
        for file in _files_to_fetch():
            download_file(*model, file, progress)
    elif name != DEFAULT.name and not Path(name).is_absolute() and not _is_downloaded(model):
        _check_extra(name)
        if not offers_any_model() and model != look_up_model(name)[0]:
            raise ModelUnavailable(f"This server offers another revision of {name}. Choose that.")
        download_snapshot(*model, _MODEL_FILES, progress)
        if not revision:
            _remember_as_latest(model)
    model_folder(model)
    return model


def model_folder(model: EmbeddingModel) -> Path:
    """Where exactly that model is on this machine. Raises `ModelUnavailable` if it is not."""
    name, revision = model
    _check_allowed(name)
    if Path(name).is_absolute():
        folder = Path(name)
        if folder_digest(folder) != revision:
            raise ModelUnavailable(
                f"The embedding model in {name} has changed since it was chosen. Choose it again."
            )
    elif name == DEFAULT.name and model != DEFAULT:
        raise ModelUnavailable(f"wscore uses another revision of {name}. Choose the model again.")
    elif not _is_downloaded(model):
        raise NotDownloaded(
            f"The embedding model {name} is not on this machine, or its files are damaged. To "
            f"download it, call wscore.download_embeddings({name!r}, {revision!r})."
        )
    else:
        folder = _snapshot(model)
    if (folder / MODULES_FILE).is_file():
        _check_extra(name)
    return folder


def is_available(model: EmbeddingModel) -> bool:
    """Whether the model can be used with no download."""
    try:
        model_folder(model)
    except ModelUnavailable:
        return False
    return True


def folder_digest(folder: Path) -> str:
    """A digest of the model's files in a folder, which is its revision."""
    files = [folder / NETWORK_FILE, folder / TOKENIZER_FILE]
    if _sha256(folder / MODULES_FILE):
        kinds = [*_MODEL_FILES, *(f"*/{kind}" for kind in _MODEL_FILES)]
        files = sorted(file for kind in kinds for file in folder.glob(kind))
    digests = [_sha256(file) for file in files]
    if not all(digests):
        raise ModelUnavailable(
            f"There is no embedding model in {folder}. The folder must hold {TOKENIZER_FILE} and "
            f"{NETWORK_FILE}, or a sentence-transformers model."
        )
    return hashlib.sha256("".join(digests).encode()).hexdigest()[:40]


def _checked_name(choice: bool | str | Path) -> str:
    name = offered_model() if choice is True else str(choice).strip()
    _check_allowed(name)
    name = _full_name(name)
    if not (Path(name).is_absolute() or _HUB_NAME.fullmatch(name)):
        raise ModelUnavailable(
            f"{name!r} is neither a folder nor a model's name on the Hugging Face hub, such as "
            "sentence-transformers/all-mpnet-base-v2."
        )
    return name


def _full_name(name: str) -> str:
    """A folder's absolute path. The name of the default always means the one on the hub."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's raises for an unknown user)
    is_folder = name not in ("", DEFAULT.name) and os.path.isdir(path)  # noqa: PTH112 (never raises)
    return str(path.resolve()) if is_folder else name


def _check_allowed(name: str) -> None:
    if not is_allowed(name):
        raise ModelUnavailable(
            f"This server does not offer the embedding model {name!r}. Choose the one it offers."
        )


def _check_extra(name: str) -> None:
    if not find_spec("sentence_transformers"):
        raise ModelUnavailable(
            f"The embedding model {name} needs sentence-transformers. "
            "Install it with: pip install 'wscore[sentence-transformers]'"
        )


def _repository(name: str) -> Path:
    """A model's place in the hub's cache. Asking the hub's client would load it, in 0.2 s."""
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE, "--".join(["models", *name.split("/")]))


def _snapshot(model: EmbeddingModel) -> Path:
    return _repository(model.name) / "snapshots" / model.revision


def _remember_as_latest(model: EmbeddingModel) -> None:
    """So that the name alone finds the model again with no network."""
    with suppress(OSError):
        (_repository(model.name) / "refs").mkdir(exist_ok=True)
        (_repository(model.name) / "refs" / "main").write_text(model.revision)


def _is_downloaded(model: EmbeddingModel) -> bool:
    if model == DEFAULT:
        return not _files_to_fetch()
    if not (_HUB_NAME.fullmatch(model.name) and _COMMIT.fullmatch(model.revision)):
        return False
    folder = _snapshot(model)
    return (folder / MODULES_FILE).is_file() and any(folder.rglob("*.safetensors"))


def _files_to_fetch() -> list[str]:
    """The default model's files that are absent or damaged."""
    folder = _snapshot(DEFAULT)
    return [file for file, sha256 in _DEFAULT_SHA256.items() if _sha256(folder / file) != sha256]


def _sha256(path: Path) -> str:
    """The file's digest, or nothing if it cannot be read. It is read again only if it changed."""
    try:
        status = path.stat()
        return _read_sha256(path, status.st_size, status.st_mtime_ns) if path.is_file() else ""
    except (OSError, ValueError):
        return ""


@lru_cache(maxsize=256)
def _read_sha256(path: Path, size: int, modified: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
