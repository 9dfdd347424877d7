"""`wscore run`: files in, scores and labels out."""

import json
from argparse import Namespace
from collections.abc import Sequence

from wscore.cli.files import check_outputs
from wscore.cli.inputs import project_from
from wscore.cli.progress import steps_bar
from wscore.cli.results import as_text, results_of
from wscore.corpus.classes import find_class
from wscore.errors import InputError
from wscore.export.label_columns import renaming_notes
from wscore.export.labeler_file import save_labeler
from wscore.export.labels import labels_table
from wscore.export.project_file import save_project
from wscore.export.writers import (
    write_tables,
)
from wscore.formats import spelled
from wscore.project.evaluation import Evaluation
from wscore.project.meaning import prepare_corpus
from wscore.project.project import Project
from wscore.project.ranking import ranks_on_gold, with_picks, with_top

_SETTINGS = ("refine", "default_class", "min_confidence", "embeddings", "fit_on_gold")
_ROUNDING = 0.005  # of a share that is given as a whole percentage


def execute(args: Namespace) -> None:
    """Evaluate the project that the arguments describe, and write what they ask for."""
    inputs = [args.train, args.test, args.lfs, args.votes]
    check_outputs(inputs, args.out, args.save, args.save_labeler)
    settings = {name: getattr(args, name) for name in _SETTINGS}
    project, notes = project_from(args, args.multi_label, **settings)
    _check_default_class(project)
    if args.class_balance:
        project = project.with_settings(class_balance=_balance(project, args.class_balance))
    if model := project.settings.embedding_model:
        with steps_bar() as progress:
            prepare_corpus(project.corpus, model, progress)
    if args.top_d:
        project = with_top(project, args.top_d)
    elif args.auto_dependencies:
        project = with_picks(project)
    evaluation = Evaluation(project)
    results = results_of(evaluation, [*notes, *_class_notes(project, args)])
    one = evaluation.tags[0] if project.multi_label else evaluation
    results["ranked_on_gold"] = bool(args.top_d) and ranks_on_gold(one)
    if args.save_labeler:
        save_labeler(project, args.save_labeler)
    if args.out:
        table = labels_table(evaluation)
        results["notes"] += renaming_notes(project.corpus.source_table, table)
        results["notes"] += write_tables([table], args.out)
    if args.save:
        save_project(project, args.save)
    print(json.dumps(results) if args.json else as_text(results))


def _check_default_class(project: Project) -> None:
    default = project.settings.default_class
    if default and project.multi_label:
        raise InputError(
            "With several labels a row, a row that no rule reaches has none. Leave out "
            "--default-class."
        )
    if default and len(project.known_classes) == 1:
        raise InputError(
            f"The rules vote only for {default!r}, so every row would get it. --default-class "
            "names the other class, as in --default-class other."
        )


def _balance(project: Project, given: Sequence[tuple[str, float]]) -> dict[str, float]:
    """Each class's share. One class may be left out, and then has what the others leave."""
    classes, shares = project.classes, {}
    for name, share in given:
        if (position := find_class(name, classes)) is None:
            raise InputError(
                f"--class-balance names {name!r}, but the classes are {spelled(classes)}."
            )
        shares[classes[position]] = share
    missing, rest = [name for name in classes if name not in shares], 1 - sum(shares.values())
    if project.multi_label:
        return shares
    if not missing:
        if abs(rest) > _ROUNDING * len(classes) + 1e-9:
            raise InputError(f"The shares in --class-balance add up to {1 - rest:g}, not to 1.")
        return shares
    if len(missing) > 1 or rest <= 0:
        raise InputError(
            f"--class-balance gives no share to {spelled(missing)}. Each class needs one."
        )
    return shares | {missing[0]: rest}


def _class_notes(project: Project, args: Namespace) -> list[str]:
    """What was assumed about the classes, since a command cannot ask."""
    gold, default, notes = project.corpus.classes, project.settings.default_class, []
    if project.needs_default_class:
        (rest,) = set(project.classes) - set(project.known_classes)
        notes.append(
            f"The rules name one class, so everything else is called {rest!r}. Give it a name "
            "with --default-class."
        )
    if default and len(gold) > 1 and find_class(default, gold) is None:
        notes.append(f"The default class {default!r} is none of the gold classes, {spelled(gold)}.")
    if project.multi_label and not args.multi_label:
        notes.append(
            "Some gold cells list several labels, so a row may get several. To read each cell as "
            "one class, add --label-separator ''."
        )
    if project.learns_from_gold and args.fit_on_gold is None:
        notes.append(
            "Only some rows have a gold label, so the models learned from those that are not held "
            "out. To use the rules alone, add --no-fit-on-gold."
        )
    return notes
