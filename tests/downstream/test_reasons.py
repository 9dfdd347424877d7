import numpy as np
import pytest

from tests.downstream.planted import (
    first_cues,
    fitted,
    index_of,
    keyword_votes,
    planted_texts,
    soft_vote,
)
from wscore.downstream.reasons import text_reasons
from wscore.probabilities import softmax


def test_the_parts_add_up_and_the_words_are_the_planted_cues():
    texts, _ = planted_texts(1500, (1 / 3,) * 3)
    model = fitted(texts, keyword_votes(texts, first_cues(3), 3)).model
    new = ["c2w7 f1 c2w8 c2w9 c1w9", "c0w0 c0w5"]
    votes = keyword_votes(new, first_cues(3), 3)
    given = index_of(new), votes, soft_vote(votes)
    silent, voted = (text_reasons(model, *given, row) for row in (0, 1))
    totals = [why.class_scores + why.vote_scores + why.text_scores for why in (silent, voted)]
    assert softmax(np.array(totals)) == pytest.approx(model.predict(*given)[0])

    assert (silent.label, silent.runner_up, silent.text_share) == (2, 1, 1)
    words = dict(silent.words)
    assert min(words["c2w7"], words["c2w8"], -words["c1w9"]) > abs(words["f1"])
    assert voted.label == 0 and 0 < voted.text_share < 1


def test_a_pair_of_characters_is_one_word():
    texts = ["好吃 good", "难吃 bad"] * 20
    votes = keyword_votes(texts, {"bad": 0, "good": 1})
    model = fitted(texts, votes).model
    assert dict(text_reasons(model, index_of(texts), votes, soft_vote(votes), 0).words)["好吃"] > 0
