import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from tests.downstream.planted import index_of, planted_texts
from wscore.downstream.features import Features, commonest


def test_features_match_scikit_learn_fitted_on_the_training_rows():
    texts, _ = planted_texts(120)
    train = np.arange(120) % 3 > 0
    features = Features(index_of(texts), train)
    reference = TfidfVectorizer(min_df=2, sublinear_tf=True).fit(np.array(texts)[train])
    assert features.terms.tokens.to_pylist() == reference.get_feature_names_out().tolist()
    found = features.dot(np.eye(features.train.shape[1], dtype=np.float32))
    assert found == pytest.approx(reference.transform(texts).toarray(), abs=1e-6)


def test_held_out_text_changes_nothing_that_is_learned():
    texts = ["好吃 good", "好吃 good", "bad 难吃", "bad 难吃"]
    alone = Features(index_of(texts), np.arange(4))
    beside = Features(index_of(["new good 吃好", "new 吃好", *texts]), np.arange(2, 6))
    np.testing.assert_equal(alone.terms.to_arrays(), beside.terms.to_arrays())
    assert (alone.train != beside.train).nnz == 0


def test_character_pairs_stay_within_a_row_and_within_unspaced_scripts():
    terms = Features(index_of(["a b 好吃", "难 a b 好吃", "难"]), np.arange(3)).terms
    tokens = terms.tokens.to_pylist()
    assert [tokens[a] + tokens[b] for a, b in terms.pairs] == ["好吃"]


def test_equally_common_terms_are_kept_or_dropped_together():
    assert commonest(np.array([5, 3, 3, 9, 1]), 2, 3).tolist() == [0, 3]
    assert commonest(np.array([5, 3, 3, 9, 1]), 2, 5).tolist() == [0, 1, 2, 3]


def test_familiarity_falls_with_each_unknown_word():
    terms = Features(index_of(["a b", "a b"]), np.arange(2)).terms
    _, familiarity = terms.read(index_of(["a b", "a b new", "a new newer newest", "new", ""]))
    assert familiarity == pytest.approx(np.sqrt([1, 2 / 3, 1 / 4, 0, 0]))


def test_reading_a_few_rows_at_a_time_gives_the_same_features(monkeypatch):
    rng = np.random.default_rng(0)
    texts = [
        "".join(rng.choice([*"好吃难看 ", "a ", "b "], size)) for size in rng.integers(12, size=80)
    ]
    index, train = index_of(texts), rng.random(80) < 0.7
    whole = Features(index, train)
    monkeypatch.setattr("wscore.downstream.features._TOKENS_AT_A_TIME", 16)
    parts = Features(index, train)
    np.testing.assert_equal(parts.terms.to_arrays(), whole.terms.to_arrays())
    np.testing.assert_equal(parts.familiarity, whole.familiarity)
    assert len(whole.terms.pairs) > 10 and (parts.train != whole.train).nnz == 0
