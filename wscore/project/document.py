"""A project as JSON, without its corpus. The store and project files both hold this."""

from dataclasses import dataclass, fields

import msgspec

from wscore.corpus.corpus import Corpus
from wscore.errors import InputError
from wscore.factors.definitions import Dependency
from wscore.lfs.lf import LF
from wscore.project.format_version import FORMAT_VERSION, check_version
from wscore.project.own_labels import OwnLabel
from wscore.project.project import Project
from wscore.project.settings import Settings

_FORMAT_1_SETTINGS = {"refine": False, "fit_on_gold": False}
"""Defaults that have changed since. Every other new field defaults to what format 1 meant."""


@dataclass(frozen=True)
class _Document:
    """The stored format. Changing it, or a class in it, needs a new version and a migration."""

    name: str
    lfs: tuple[LF, ...]
    links: tuple[Dependency, ...]
    settings: Settings
    own_labels: tuple[OwnLabel, ...]
    named_classes: tuple[str, ...]
    rejected: tuple[str, ...]
    class_order: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Header:
    format: int = 1  # a document of format 1 has no such field


def to_json(project: Project) -> bytes:
    """Everything that the user chose or wrote."""
    if project.tag is not None:
        raise InputError(
            f"This is only the part for the tag {project.tag!r}. Save the whole project."
        )
    parts = {field.name: getattr(project, field.name) for field in fields(_Document)}
    return msgspec.json.encode({"format": FORMAT_VERSION, **parts})


def from_json(data: bytes, corpus: Corpus) -> Project:
    """The project that `to_json` described, in this format or an earlier one.

    Raises ValueError if a field is missing or mistyped.
    """
    version = msgspec.json.decode(data, type=_Header).format
    check_version(version, "The project")
    if version == 1:
        data = _from_format_1(data)
    return Project(corpus, **vars(msgspec.json.decode(data, type=_Document)))


def _from_format_1(data: bytes) -> bytes:
    parts = msgspec.json.decode(data)
    settings = msgspec.convert(parts.get("settings"), dict)
    return msgspec.json.encode(parts | {"settings": _FORMAT_1_SETTINGS | settings})
