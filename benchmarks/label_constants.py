"""What `LabelModel` owes to its constants. Run as `python -m benchmarks.label_constants [DATA]`.

Constants are drawn at random around the defaults. For each family of published matrices, the draw
that does best on the simulations and on the other families is scored on the family left out.
"""

from dataclasses import asdict
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.corpora import data_folder
from benchmarks.label_quality import Matrix, load_matrices, scores, simulations
from benchmarks.vote_simulations import KINDS
from wscore.models.default import independent
from wscore.models.default.constants import DEFAULTS, Constants
from wscore.models.default.estimator import estimate
from wscore.models.label_model import LabelModel

N_DRAWS = 60
TUNING_SEEDS = range(1000, 1012)


def drawn(rng: np.random.Generator) -> Constants:
    """Each constant between two thirds of its default and half as much again."""
    return Constants(**{k: v * 1.5 ** rng.uniform(-1, 1) for k, v in asdict(DEFAULTS).items()})


def scores_under(constants: Constants, matrices: list[Matrix]) -> pd.DataFrame:
    """One row for each matrix."""
    with patch.object(independent, "estimate", partial(estimate, constants=constants)):
        return scores(LabelModel(), matrices)


def main() -> None:
    data, rng = data_folder(__doc__), np.random.default_rng(0)
    published = load_matrices(data) + load_matrices(data, "votes_new")
    simulated = [matrix for kind in KINDS for matrix in simulations(kind, TUNING_SEEDS)]
    tables = [scores_under(drawn(rng), published + simulated) for _ in range(N_DRAWS)]
    merits = np.array([table.macro_f1 - 30 * table.brier for table in tables])
    real, on_simulated = merits[:, : len(published)], merits[:, len(published) :].mean(axis=1)
    tables = [table[: len(published)] for table in tables]
    families, held_out = np.array([matrix.family for matrix in published]), []
    for family in np.unique(families):
        best = np.argmax(real[:, families != family].mean(axis=1) + on_simulated)
        held_out.append(tables[best][families == family])
    means = {
        "the defaults": scores_under(DEFAULTS, published),
        "chosen with each family left out": pd.concat(held_out),
        "chosen on simulations alone": tables[np.argmax(on_simulated)],
        "the worst draw": tables[np.argmin(real.mean(axis=1))],
    }
    print(pd.DataFrame({name: table.mean() for name, table in means.items()}).T.round(3))


if __name__ == "__main__":
    main()
