"""A simulation as a project: texts, keyword LFs, gold labels, and the truth behind them."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from itertools import product

import numpy as np
import pyarrow as pa

from wscore.corpus.columns import Columns
from wscore.corpus.corpus import Corpus
from wscore.errors import InputError
from wscore.experiments.simulator import Simulation, simulate
from wscore.factors.definitions import FACTORS, Dependency
from wscore.lfs.lf import LF
from wscore.project.cache import stage
from wscore.project.project import Project
from wscore.votes import Votes

CLASSES = ("negative", "positive")
KEYWORDS = """
    awful superb dull lovely clumsy witty bland moving tedious charming messy clever stale fresh
    shallow gripping noisy elegant forced honest flat vivid lazy daring grim warm muddled crisp
    hollow rich sloppy polished dreary joyful cheap splendid weak strong silly wise
""".split()  # noqa: SIM905
"""The keyword of each LF. They alternate between the classes, as the simulator's LFs do."""

BOUNDS = {"n_rows": (100, 50_000), "n_lfs": (2, len(KEYWORDS)), "seed": (0, 1_000_000)}
MAX_PLANTED = 4  # of each type
RECIPE_COLUMN = "simulation"

_FILLERS = np.array(["".join(word) for word in product("bdklmnst", "aeiou", "klmnr", "ao")])
_FILLERS_PER_TEXT = 12
_FILLER_LEANING = 0.3  # the spread of a filler's log-odds, which is small beside a keyword's


@dataclass(frozen=True)
class Recipe:
    """What to simulate: see `simulate`. Equal recipes give equal projects.

    Attributes
    ----------
    planted
        How many dependencies of each type, in the order of `FACTORS`.
    keywords
        Whether each LF is a keyword that votes for one class, or a column that can vote for either.
    """

    n_rows: int = 10_000
    n_lfs: int = 16
    accuracy: tuple[float, float] = (0.65, 0.9)
    coverage: tuple[float, float] = (0.1, 0.3)
    positive_share: float = 0.5
    planted: tuple[int, ...] = (1, 1, 0, 1, 0)
    weight: float = 1.5
    keywords: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (low, high) in BOUNDS.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"A simulated project's {name} must be from {low:,} to {high:,}.")
        if len(self.planted) != len(FACTORS) or max(self.planted) > MAX_PLANTED:
            raise InputError(f"Plant up to {MAX_PLANTED} dependencies of each of the five types.")
        for name in ("accuracy", "coverage", "planted"):
            object.__setattr__(self, name, tuple(getattr(self, name)))

    @property
    def title(self) -> str:
        """A name for the project, such as "Simulated 16 LFs, 3 planted, 10,000 rows"."""
        seed = f", seed {self.seed}" if self.seed else ""
        return (
            f"Simulated {self.n_lfs} LFs, {sum(self.planted)} planted, {self.n_rows:,} rows{seed}"
        )

    @property
    def names(self) -> list[str]:
        """The LFs' names."""
        return KEYWORDS[: self.n_lfs] if self.keywords else [f"lf_{j}" for j in range(self.n_lfs)]


@dataclass(frozen=True)
class Truth:
    """What a simulated project was drawn from. `planted` is by LF name."""

    recipe: Recipe
    simulation: Simulation
    planted: tuple[Dependency, ...]

    def describes(self, votes: Votes) -> bool:
        """Whether these are still the simulated LFs, with their names and their votes."""
        same_names = list(votes.names) == self.recipe.names
        return same_names and np.array_equal(votes.to_snorkel(), self.simulation.votes.to_snorkel())


def simulated_project(recipe: Recipe) -> Project:
    """A project whose LFs cast exactly the simulated votes, with the true classes as gold labels.

    Each text also holds made-up words that lean towards its class, for the classifier to read.
    The corpus keeps the recipe in its first row, so the truth goes wherever the project goes.
    """
    simulation = _truth(recipe).simulation
    matrix = simulation.votes.to_snorkel()
    columns = {
        "text": _texts(recipe, simulation.gold, matrix >= 0),
        "label": pa.array(CLASSES).take(simulation.gold),
        "true_p_positive": simulation.posterior[:, 1],
        RECIPE_COLUMN: [json.dumps(asdict(recipe)), *[None] * (recipe.n_rows - 1)],
    }
    if recipe.keywords:
        lfs = [LF(word, CLASSES[j % 2]) for j, word in enumerate(recipe.names)]
    else:
        lfs = [LF(column=name) for name in recipe.names]
        for name, votes in zip(recipe.names, matrix.T, strict=True):
            columns[name] = pa.array(CLASSES).take(pa.array(votes, mask=votes < 0))
    corpus = Corpus(pa.table(columns), Columns("text", "label"), "simulation")
    return Project(corpus, recipe.title).with_classes(CLASSES).add_lfs(lfs)


def truth_of(corpus: Corpus) -> Truth | None:
    """The truth behind a corpus that `simulated_project` made, and None for any other."""
    if not {RECIPE_COLUMN, "true_p_positive"} <= set(corpus.table.column_names):
        return None
    try:
        truth = _truth(Recipe(**json.loads(corpus.table[RECIPE_COLUMN][0].as_py())))
        stored = corpus.table["true_p_positive"].to_numpy().astype(float)
        return truth if np.allclose(stored, truth.simulation.posterior[:, 1]) else None
    except (TypeError, ValueError):  # somebody's own columns, or rows that were changed since
        return None


@stage(megabytes=24)
def _truth(recipe: Recipe) -> Truth:
    simulation = simulate(
        recipe.n_rows,
        recipe.n_lfs,
        accuracy=recipe.accuracy,
        coverage=recipe.coverage,
        class_balance=(1 - recipe.positive_share, recipe.positive_share),
        one_class=recipe.keywords,
        dependencies=dict(zip(FACTORS, recipe.planted, strict=True)),
        weight=recipe.weight,
        seed=recipe.seed,
    )
    names: dict[str | int, str] = dict(zip(simulation.votes.names, recipe.names, strict=True))
    planted = tuple(
        Dependency(names[link.lf_j], names[link.lf_k], link.factor).canonical()
        for link in simulation.dependencies
    )
    return Truth(recipe, simulation, planted)


def _texts(recipe: Recipe, gold: np.ndarray, fires: np.ndarray) -> list[str]:
    rng = np.random.default_rng([recipe.seed, 1])  # a stream apart from the votes'
    leaning = rng.normal(0, _FILLER_LEANING, len(_FILLERS))
    words = np.empty((len(gold), _FILLERS_PER_TEXT), _FILLERS.dtype)
    for label, sign in enumerate((-1, 1)):
        odds, rows = np.exp(sign * leaning), gold == label
        words[rows] = rng.choice(_FILLERS, words[rows].shape, p=odds / odds.sum())
    keywords = np.array(recipe.names)
    return [
        " ".join([*keywords[fired & recipe.keywords].tolist(), *fillers])
        for fired, fillers in zip(fires, words.tolist(), strict=True)
    ]
