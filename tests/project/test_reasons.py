import numpy as np
import pytest

from tests.project.reviews import reviews, with_keywords
from wscore import Project, load_corpus
from wscore.charts.waterfall import waterfall
from wscore.factors.definitions import Dependency
from wscore.lfs.lf import LF
from wscore.project.evaluation import Evaluation
from wscore.project.reasons import MAX_TERMS, ranked_classes, reasons_for


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("settings", [{}, {"model": "paper"}, {"refine": False}])
def test_the_terms_add_up_to_the_log_odds_against_any_class(n_classes, settings):
    project = with_keywords(reviews(n_classes=n_classes), n_classes).with_settings(**settings)
    evaluation = Evaluation(project.toggle(Dependency("good", "bad", "priority")))
    names = set()
    for row in range(80):
        label, *rivals = ranked_classes(evaluation, row)
        for rival in rivals:
            reasons, proba = reasons_for(evaluation, row, rival), evaluation.proba[row]
            # The text's scores have 32 bits, so a total near zero has no relative precision.
            assert reasons.total == pytest.approx(np.log(proba[label] / proba[rival]), abs=1e-5)
            names |= {term.name for term in reasons.terms}
    assert "good / bad (priority)" in names
    assert ("the text" in names) == ("refine" not in settings)


def test_the_terms_add_up_when_votes_come_with_a_confidence():
    corpus, rng = reviews().corpus, np.random.default_rng(0)
    sure = rng.uniform(0.5, 1, corpus.n_rows)
    guess = np.array(corpus.classes)[
        np.where(rng.random(len(sure)) < sure, corpus.gold, 1 - corpus.gold)
    ]
    table = corpus.table.append_column("guess", [guess]).append_column("sure", [sure])
    project = with_keywords(Project(load_corpus(table, text_column="text", label_column="label")))
    evaluation = Evaluation(project.add_lfs([LF(column="guess", confidence="sure")]))
    totals = [reasons_for(evaluation, row).total for row in range(40)]
    assert totals == pytest.approx(np.ptp(np.log(evaluation.proba[:40]), axis=1), abs=1e-5)


def test_under_majority_vote_the_terms_add_up_to_the_lead_in_votes():
    evaluation = Evaluation(with_keywords(reviews()).with_settings(model="majority", refine=False))
    leads = np.ptp(evaluation.votes.tally(), axis=1)
    assert [reasons_for(evaluation, row).total for row in range(50)] == leads[:50].tolist()


def test_many_votes_are_drawn_as_a_few_bars_that_end_at_the_total():
    lfs = [LF(f"film OR unseen{n}", "positive") for n in range(30)]
    evaluation = Evaluation(with_keywords(reviews()).add_lfs(lfs).with_settings(refine=False))
    reasons = reasons_for(evaluation, 0)
    bars = waterfall(reasons, evaluation.classes, evaluation.classes).data[0]
    assert len(reasons.terms) == MAX_TERMS + 1
    log_odds = np.ptp(np.log(evaluation.proba[0]))
    assert bars.base[-2] + bars.x[-2] == pytest.approx(log_odds) == bars.x[-1]
