"""What the table and the graph say about one dependency."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from markupsafe import Markup

from wscore import formats
from wscore.errors import InputError
from wscore.factors.definitions import Dependency
from wscore.project.candidates import (
    Query,
    candidates,
    chosen_functions,
    dependencies_in,
    row_effects,
)
from wscore.project.effects import EFFECTS
from wscore.project.evaluation import Evaluation
from wscore.ui.markup import chip, tag


@dataclass(frozen=True)
class Row:
    """A dependency, and what a click on it would do. The effects are NaN if there is no fit."""

    dependency: Dependency
    on: bool
    n_flips: float
    max_shift: float
    gain: float

    @property
    def gain_text(self) -> str:
        """The gain in whole rows."""
        return "0" if abs(self.gain) < 0.5 else formats.signed(self.gain, 0)

    @property
    def quality(self) -> str:
        """The style of a gain that is more than coin tosses on the flipped rows would give."""
        if not abs(self.gain) > 2 * math.sqrt(max(self.n_flips, 1)):
            return ""
        return "good" if self.gain > 0 else "bad"

    @property
    def forecast(self) -> str:
        """The effects as a sentence."""
        click = f"Turning it {'off' if self.on else 'on'}"
        if math.isnan(self.n_flips):
            return f"{click} would leave this model with no fit."
        if not self.n_flips:
            return f"{click} would flip no label."
        right = f"{abs(self.gain):,.0f} {'fewer' if self.gain <= -0.5 else 'more'} would be right"
        return f"{click} would flip about {formats.counted(int(self.n_flips), 'label')}: {right}."


def listed(evaluation: Evaluation, query: Query) -> pd.DataFrame:
    """`candidates`. With no fit they are sorted by value, so that one can still be turned off."""
    try:
        return candidates(evaluation, query)
    except InputError:
        return candidates(evaluation, Query("value", query.search, query.factor, query.show))


def rows_of(evaluation: Evaluation, dependencies: list[Dependency]) -> list[Row]:
    """These rows as they are now."""
    try:
        effects = row_effects(evaluation, dependencies)
    except InputError:
        effects = np.full((len(dependencies), len(EFFECTS)), np.nan)
    return _rows(evaluation, dependencies, effects)


def rows_listed(evaluation: Evaluation, table: pd.DataFrame, is_current: bool) -> list[Row]:
    """`rows_of` some `listed` rows. If the list `is_current`, it may have their effects already."""
    dependencies = dependencies_in(table)
    if is_current and "gain" in table and not np.isnan(effects := table[EFFECTS].to_numpy()).any():
        return _rows(evaluation, dependencies, effects)
    return rows_of(evaluation, dependencies)


def _rows(evaluation: Evaluation, dependencies: list[Dependency], effects: np.ndarray) -> list[Row]:
    chosen = chosen_functions(evaluation)
    return [
        Row(one, one in chosen, *figures)
        for one, figures in zip(dependencies, effects.tolist(), strict=True)
    ]


def lf_chip(evaluation: Evaluation, name: str | int, classes: tuple[str, ...]) -> Markup:
    """An LF's name in the colour of its class."""
    lf = evaluation.project.lf(name)
    return tag("span", chip(lf.name, lf.label, classes))
