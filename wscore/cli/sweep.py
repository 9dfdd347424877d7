"""`wscore sweep`: the paper's experiment on files."""

import json
import sys
from argparse import Namespace

import pandas as pd
from tqdm import tqdm

from wscore import formats
from wscore.cli.inputs import project_from
from wscore.errors import InputError
from wscore.experiments.sweep import PAPER_D, plan, points, run_trial

_TITLES = {
    "roc_auc": "ROC-AUC",
    "roc_auc_sd": "SD of runs",
    "largest_shift": "Largest shift",
    "paper_bound": "Paper's bound",
    "corrected_bound": "Corrected bound",
}


def execute(args: Namespace) -> None:
    """Print a line, or a JSON object, for each d."""
    trials = plan(args.d or PAPER_D, [args.model], args.end_model, args.runs)
    project, notes = project_from(args, multi_label=bool(args.tag))
    if args.tag:
        project = project.for_tag(args.tag)
    elif project.multi_label:
        raise InputError(
            "Some gold cells list several labels, and a sweep is for one at a time. Add --tag with "
            f"one of {formats.spelled(project.classes)}, or --label-separator '' to read each cell "
            "as one class."
        )
    for note in notes:  # standard output holds the table alone
        print(f"Note: {note}", file=sys.stderr)
    progress = tqdm(trials, unit="fit", leave=False, disable=not sys.stderr.isatty())
    table = points((trial, run_trial(project, trial)) for trial in progress)
    if table["refusal"].ne("").all():
        raise InputError(table["refusal"].iloc[0])
    records = table.astype(object).where(table.notna(), None).to_dict("records")
    print(json.dumps(records) if args.json else _as_text(table))


def _as_text(table: pd.DataFrame) -> str:
    shown = table[["d", "n_dependencies"]].set_axis(["d", "Dependencies"], axis=1)
    for column, title in _TITLES.items():
        if table[column].notna().any():
            shown[title] = table[column].map(formats.score)
    refused = table[table["refusal"] != ""]
    notes = [f"d = {d}: {why}" for d, why in zip(refused["d"], refused["refusal"], strict=True)]
    if table["roc_auc"].isna().all():
        notes.append("ROC-AUC needs votes, and held-out gold labels of two or more classes.")
    return "\n".join([shown.to_string(index=False), *(f"Note: {note}" for note in notes)])
