"""Bringing votes that were made elsewhere into a project, beside its keyword LFs."""

from collections.abc import Callable, Sequence
from typing import Any

from wscore.corpus.corpus import Corpus
from wscore.errors import InputError, require
from wscore.lfs.codings import check_coding, recoded, vote_tables
from wscore.lfs.external import attach_functions, attach_votes
from wscore.lfs.lf import LF
from wscore.project.checks import gold_in
from wscore.project.names import class_names
from wscore.project.project import Project
from wscore.votes import Votes, require_votes

_STATE_CODING = "State the coding: 'signed' if that is so, or else 'snorkel'."
_STATE_ORDER = "State the order of the classes, or the coding 'snorkel' to keep this one."


def with_votes(
    project: Project, votes: Votes, classes: Sequence[str] = (), coding: str | None = None
) -> Project:
    """Add a label matrix in which vote ``i`` is for ``classes[i]``.

    The classes default to the project's, in its order, or with none to "0", "1", ... `coding` is
    "snorkel" (-1 abstains), "from-one" (0 abstains) or "signed" (0 abstains, -1 and +1 vote). If
    it is not given, votes that by the gold labels have another coding or order are refused.
    """
    require(project, Project, "The first argument", "Make one with wscore.Project(corpus).")
    require_votes(votes)
    votes, stated = recoded(votes, "snorkel" if coding is None else coding), class_names(classes)
    own = stated or (project.classes if project.known_classes else ())
    own = own or tuple(str(vote) for vote in range(votes.n_classes))
    corpus, lfs = attach_votes(project.corpus, votes, own)
    if coding is None:
        gold = gold_in(own, corpus)[: votes.n_rows]
        tables = vote_tables(map(votes.column, range(votes.n_lfs)), gold, len(own))
        order = "" if stated else _STATE_ORDER
        check_coding(
            tables, own, "The votes in the label matrix", coding=_STATE_CODING, order=order
        )
    return _with_columns(project, corpus, lfs, own)


def with_functions(
    project: Project, functions: Sequence[Callable[[Any], Any]], classes: Sequence[str] = ()
) -> Project:
    """Add plain functions or Snorkel LFs. They run once, and the project keeps only their votes.

    Each gets a row, and returns a class's name, its index in `classes`, or -1 or None to abstain.
    """
    require(project, Project, "The first argument", "Make one with wscore.Project(corpus).")
    stated = class_names(classes)
    if not stated and len(project.known_classes) < 2:
        raise InputError("Name the classes that the functions vote for: classes=['ham', 'spam'].")
    corpus, lfs = attach_functions(project.corpus, functions, stated or project.classes)
    return _with_columns(project, corpus, lfs, stated)


def _with_columns(
    project: Project, corpus: Corpus, lfs: list[LF], classes: Sequence[str]
) -> Project:
    """The order of the votes' classes becomes the project's, unless the project has its own."""
    has_order = project.class_order or corpus.class_order
    return (
        project.with_classes(set(classes) if has_order else classes)
        .with_corpus(corpus)
        .add_lfs(lfs)
    )
