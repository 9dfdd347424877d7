"""The app's texts, indexes and features in the data folder, for the server and its workers to map.

Any of these files can be made again, so failing to keep or read one costs only time. Scripts and
the command line never turn this on, and so leave no copy of their texts behind.
"""

import os
import secrets
import shutil
import sys
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import IO, Any, TypeVar
from weakref import WeakValueDictionary

import pyarrow as pa

import wscore
from wscore.corpus.corpus import Corpus
from wscore.errors import InputError
from wscore.project.cache import digest, stage
from wscore.project.cached_results import MAPPED
from wscore.project.mapped_files import read_arrow, read_mapped, write_arrow, write_mapped
from wscore.project.reads import fingerprint
from wscore.resources import home
from wscore.work.maps import map_file

T = TypeVar("T")

BUDGET_BYTES = 4 * 2**30
SMALL_BYTES = 2**18
"""Less than this is quicker to work on at once than to write to disk or to send to a worker."""

_FREE_BYTES = 2**28  # left on the disk for projects and downloads
_PACKAGES = ("analysis", "corpus", "downstream", "embeddings", "project")
_in_use: WeakValueDictionary[Path, Any] = WeakValueDictionary()  # so that none is mapped twice
is_on = False


def corpus_key(corpus: Corpus) -> str:
    """What a corpus is stored under. It covers the name, so that nobody sees what another owner
    called the same file."""
    return digest(corpus.key, corpus.name, corpus.example)


def is_worth_keeping(corpus: Corpus) -> bool:
    """Whether this process keeps what it works out about the corpus on disk."""
    return is_on and corpus.table.get_total_buffer_size() >= SMALL_BYTES


def kept(corpus: Corpus, inputs: tuple[object, ...], build: Callable[[], T], **given: object) -> T:
    """What `build` makes from the corpus and `inputs`, of which the first is its name.

    `given` are those of the result's parts that are kept elsewhere.
    """
    if not is_worth_keeping(corpus):
        return build()
    path = _path(corpus_key(corpus), inputs)
    if (value := _read(path, given)) is None:
        built = build()
        _write(path, partial(write_mapped, value=built, given=given))
        value = _read(path, given) or built
    return value


def has_kept(corpus: Corpus, inputs: tuple[object, ...]) -> bool:
    """Whether `kept` would find the result on disk."""
    return _path(corpus_key(corpus), inputs).exists()


def kept_corpus(key: str, read: Callable[[], Corpus]) -> Corpus:
    """The corpus with that `corpus_key`: from its file if there is one, and otherwise by `read`."""
    if is_on and (found := _mapped_corpus(key)):
        return found
    corpus = read()
    return (_keep_corpus(corpus) and _mapped_corpus(corpus_key(corpus))) or corpus


def send_corpus(corpus: Corpus) -> tuple[Any, ...]:
    """How a corpus is sent to a worker: as the name of its file if it has one, or else whole."""
    if _keep_corpus(corpus):
        return _received_corpus, (corpus_key(corpus),)
    return Corpus, _parts(corpus)


def send_table(table: pa.Table) -> tuple[Any, ...]:
    """How a table goes between processes: if it is large, in a file that the receiver maps."""
    path = _folder() / f"sent.{secrets.token_hex(8)}"
    if table.nbytes >= SMALL_BYTES:
        _write(path, partial(write_arrow, table=table))
    return (_received_table, (path,)) if path.exists() else table.__reduce__()


def drop_sent_tables() -> None:
    """Delete the tables that were on their way when a process was ended."""
    for path in _folder().glob("sent.*"):
        _remove(path)


def keep_only(keys: Collection[str]) -> None:
    """Delete the files of all corpora but these."""
    for path in _folder().glob("*"):
        if path.name.split(".")[0] not in keys:
            _remove(path)


@stage(megabytes=64)
def _received_corpus(key: str) -> Corpus:
    if corpus := _mapped_corpus(key):
        return corpus
    raise InputError("The server's working copy of the texts was removed just now. Try again.")


def _received_table(path: Path) -> pa.Table:
    with path.open("rb") as stream:
        data = map_file(stream)
    _remove(path)  # the map keeps it, for as long as the table lives
    return read_arrow(data)


def _mapped_corpus(key: str) -> Corpus | None:
    return _read(_path(key, ("texts",)), {})


def _keep_corpus(corpus: Corpus) -> bool:
    """Write the corpus unless it is small or is there. True if it then has a file."""
    path = _path(corpus_key(corpus), ("texts",))
    if is_worth_keeping(corpus) and not path.exists():
        table, *about = _parts(corpus)
        _write(path, partial(write_mapped, value=(table.combine_chunks(), *about), given={}))
    return path.exists()


def _parts(corpus: Corpus) -> tuple[Any, ...]:
    return corpus.table, corpus.columns, corpus.name, corpus.example, corpus.source


def _read(path: Path, given: Mapping[str, object]) -> Any:
    if (value := _in_use.get(path)) is not None:
        return value
    try:
        value = read_mapped(path, given)
    except (OSError, ValueError):
        _remove(path)  # so that a sound one takes its place
        return None
    with suppress(OSError):
        os.utime(path)
    value = Corpus(*value) if isinstance(value, tuple) else value  # see `_keep_corpus`
    vars(value)[MAPPED] = True
    return _in_use.setdefault(path, value)


def _write(path: Path, write: Callable[[IO[bytes]], object]) -> None:
    draft = path.with_name(f"{path.name}.{secrets.token_hex(8)}")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if _make_room():
            with draft.open("wb") as stream:
                write(stream)
            draft.replace(path)
    except OSError:
        _remove(draft)


def _make_room() -> bool:
    """Delete the files opened longest ago until there is room. False if there is none."""
    files = []
    for path in _folder().glob("*"):
        with suppress(FileNotFoundError):
            files.append((path.stat().st_mtime, path.stat().st_size, path))
    lacking = _FREE_BYTES - shutil.disk_usage(_folder()).free
    excess = max(sum(size for _, size, _ in files) - BUDGET_BYTES, lacking)
    for _, size, path in sorted(files):
        if excess > 0:
            _remove(path)
            excess -= size
    return shutil.disk_usage(_folder()).free >= _FREE_BYTES


def _remove(path: Path) -> None:
    _in_use.pop(path, None)
    with suppress(OSError):  # Windows refuses while the file is mapped
        path.unlink()


def _path(key: str, inputs: tuple[object, ...]) -> Path:
    return _folder() / f"{key}.{inputs[0]}.{digest(fingerprint(inputs), _code())}"


def _folder() -> Path:
    return home() / "cache"


@cache
def _code() -> str:
    """All else that decides a file's content: our code, and the Unicode tables."""
    root = Path(wscore.__file__).parent
    files = sorted(file for package in _PACKAGES for file in (root / package).glob("*.py"))
    return digest([file.read_bytes() for file in files], sys.version, pa.__version__)
