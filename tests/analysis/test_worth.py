import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wscore.analysis import worth
from wscore.analysis.worth import lf_worth
from wscore.factors.definitions import FACTORS, Dependency
from wscore.models.loglinear import GivenModel
from wscore.models.majority import MajorityVote
from wscore.probabilities import winners
from wscore.votes import Votes


def n_right(model, votes, gold):
    shares = winners(np.where(votes.covered[:, None], model.predict_proba(votes), 0))
    return shares[np.flatnonzero(gold >= 0), gold[gold >= 0]].sum()


@given(st.integers(0, 10**6), st.integers(2, 4), st.booleans())
def test_worth_matches_silencing_each_lf_in_turn(seed, n_classes, majority):
    rng = np.random.default_rng(seed)
    L = np.where(rng.random((40, 4)) < 0.5, rng.integers(0, n_classes, (40, 4)), -1)
    votes, gold = Votes.from_snorkel(L, n_classes), rng.integers(-1, n_classes, 40)
    weights = {Dependency(*rng.permutation(4)[:2].tolist(), f): rng.normal() for f in FACTORS}
    model = GivenModel(rng.random(4), weights, rng.normal(size=n_classes))
    model = (MajorityVote() if majority else model).fit(votes)
    for lf, found in enumerate(lf_worth(model, votes, gold).itertuples()):
        without = Votes.from_snorkel(np.where(np.arange(4) == lf, -1, L), n_classes)
        assert found.n_sole == (votes.covered & ~without.covered).sum()
        assert (
            found.n_flips == (model.predict(votes) != model.predict(without))[without.covered].sum()
        )
        gain = n_right(model, votes, gold) - n_right(model, without, gold)
        assert found.gain == pytest.approx(gain, abs=1e-5)


def test_working_in_parts_changes_nothing(monkeypatch):
    votes = Votes.from_snorkel(np.random.default_rng(0).integers(-1, 2, (60, 4)))
    model = GivenModel([0.2, 0.4, 0.7, 1], {Dependency(0, 1, "priority"): 2}).fit(votes)
    whole = lf_worth(model, votes)
    monkeypatch.setattr(worth, "_CELLS", 14)
    assert lf_worth(model, votes).equals(whole)
    assert "gain" not in whole


@pytest.mark.parametrize("n_lfs", [0, 2])
def test_silent_lfs_are_worth_nothing(n_lfs):
    votes = Votes.from_snorkel(np.full((3, n_lfs), -1))
    table = lf_worth(MajorityVote().fit(votes), votes, [0, 1, -1])
    assert table[["n_sole", "n_flips", "gain"]].to_numpy().tolist() == [[0, 0, 0]] * n_lfs
