"""The part of the default model's fit that no dependency or gold label changes."""

from __future__ import annotations

import numpy as np

from wscore.models.default.entanglement import Entanglement
from wscore.models.default.estimator import estimate
from wscore.structure.copies import Similarity
from wscore.votes import Votes


class IndependentFit:
    """The `estimate`, and what later stages need from the pairs of LFs, without their matrices.

    `votes` are distinct rows, each of which stands for `counts` rows.

    Attributes
    ----------
    cast, share : as in `Similarity`.
    copies : the positions in each group of near-copies.
    met : (n_lfs,) per row, how often an LF's vote meets that of another, which can check it.
    agreeing : (n_lfs,) per row, how often it meets a keyword's equal vote, its own included.
    """

    def __init__(self, votes: Votes, counts: np.ndarray, balance: np.ndarray | None) -> None:
        similarity = Similarity(votes, counts)
        self.estimate = estimate(votes, counts, similarity, balance)
        self.entanglement = Entanglement(similarity, self.estimate)
        self.cast, self.share, self.copies = similarity.cast, similarity.share, similarity.groups()
        is_keyword = similarity.n_own == 1
        witnesses = ~(similarity.copies | similarity.related & is_keyword & is_keyword[:, None])
        self.met = np.einsum("jk,jk->j", similarity.together, witnesses)
        self.agreeing = similarity.agree @ is_keyword
