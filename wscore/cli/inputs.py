"""From the input arguments that `run` and `sweep` share, to a project."""

import shlex
import warnings
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from wscore.cli.files import choices_from
from wscore.corpus.classes import class_key
from wscore.corpus.corpus import Corpus, load_corpus
from wscore.corpus.parts import reading_notes
from wscore.corpus.questions import GuessWarning, open_questions
from wscore.errors import InputError
from wscore.formats import listed
from wscore.lfs.files import read_rules
from wscore.lfs.finding import column_lfs
from wscore.lfs.lf import LF
from wscore.lfs.matrix_files import read_label_matrix
from wscore.project.admission import one_tag_each
from wscore.project.checks import map_classes
from wscore.project.outside import with_votes
from wscore.project.project import Project
from wscore.project.rule_notes import rule_notes


def project_from(args: Namespace, multi_label: bool, **settings: Any) -> tuple[Project, list[str]]:
    """Read the files. Returns the project, and notes on what was guessed or is doubtful.

    Running a command asks for the final score, so no rows are kept back.
    """
    mapping, named = dict(args.map_class), [*(args.classes or ()), *args.add_class]
    corpus = _corpus_from(args)
    multi_label = multi_label or corpus.multi_label
    lfs, notes = [], reading_notes(corpus.table)
    if args.lfs:
        rules = read_rules(args.lfs, None, [*corpus.classes, *named, *mapping], multi_label)
        lfs, notes = map_classes(rules.lfs, mapping), [*notes, *rules.notes]
        lfs = list(one_tag_each(lfs, (*corpus.classes, *named))) if multi_label else lfs
    stated = set(map(class_key, [*(lf.label for lf in lfs), *named, settings.get("default_class")]))
    if "-1" in stated:
        corpus = replace(corpus, columns=replace(corpus.columns, minus_one_is_class=True))
    notes += _questions(corpus, stated, args.label_column is not None)
    if args.vote_columns is not None or not (args.lfs or args.votes):
        lfs += column_lfs(corpus, args.vote_columns or None, mapping=mapping)
    project = Project(corpus, Path(args.train).stem).with_classes({*named})
    settings |= {"model": args.model, "keep_final": False, "multi_label": multi_label}
    project = _with_lfs(project.with_settings(**settings), lfs)
    if args.votes:
        votes = read_label_matrix(args.votes, n_rows=corpus.n_source_rows)
        project = with_votes(project, votes, coding=args.vote_coding)
    if not project.active_lfs:
        raise InputError("There is no enabled labeling function. Give some with --lfs FILE.")
    if project.gold_mismatch:
        raise InputError(project.gold_mismatch)
    return project, [*notes, *_order_notes(project), *rule_notes(project)]


def _corpus_from(args: Namespace) -> Corpus:
    with warnings.catch_warnings(action="ignore", category=GuessWarning):
        return load_corpus(
            args.train,
            test=args.test,
            text_column=args.text_column,
            label_column=args.label_column,
            split_column=args.split_column,
            classes=args.classes,
            unknown=args.unknown,
            label_separator=args.label_separator,
            choices=choices_from(args),
        )


def _questions(corpus: Corpus, stated: set[str], label_stated: bool) -> list[str]:
    """Notes on what was left open, or a refusal if it decides what is right.

    `stated` are the keys of the classes that the rules or the arguments name.
    """
    notes = []
    for question in open_questions(corpus, label_stated):
        if question.kind == "label":
            notes.append(f"{question.text} To score on it, name it with --label-column.")
        elif question.kind == "empty":
            raise InputError(
                f"{question.text} Add --unknown alone if it has no tag, or --unknown '' if it is "
                "unlabeled."
            )
        elif doubtful := [value for value in question.values if class_key(value) not in stated]:
            raise InputError(
                f"{question.text} Add --unknown {shlex.join(doubtful)} if it means unknown, or "
                "--unknown alone if it is a class."
            )
    return notes


def _order_notes(project: Project) -> list[str]:
    """What the numbers in votes were taken for, if neither the user nor the source said."""
    order = next((lf.numbering for lf in project.active_lfs if lf.numbering), ())
    if project.corpus.class_order or all(name == str(at) for at, name in enumerate(order)):
        return []
    meanings = listed(f"{at} as {name}" for at, name in enumerate(order))
    return [f"Votes were read in sorted order: {meanings}. State another order with --classes."]


def _with_lfs(project: Project, lfs: list[LF]) -> Project:
    if unknown := project.unknown_classes(lfs):
        raise InputError(
            f"The labeling functions vote for {list(unknown)}, but the gold classes are "
            f"{list(project.corpus.classes)}. Use --map-class OLD=NEW for each, or "
            "--add-class NAME."
        )
    return project.add_lfs(lfs)
