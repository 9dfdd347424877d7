from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.lfs import naive
from wscore.corpus import chunks, pieces
from wscore.corpus.index import TokenIndex
from wscore.corpus.text_index import TextIndex
from wscore.corpus.tokens import is_word, tokenize
from wscore.lfs.match import match_rows


def row_tokens(index, row):
    span = slice(index.offsets[row], index.offsets[row + 1])
    ids = index.tokens[span]
    words = index.vocabulary.take(ids).to_pylist()
    return [list(each) for each in zip(words, index.is_word[ids], index.spaced[span], strict=True)]


@settings(max_examples=200)
@given(st.lists(naive.texts, max_size=6), st.sampled_from([16, 2**20]))
def test_index_holds_the_naive_tokens_however_the_texts_are_chunked(texts, size):
    with (
        mock.patch.object(chunks, "CHUNK_BYTES", size),
        mock.patch.object(pieces, "_BLOCK_BYTES", size // 4),
    ):
        index = TokenIndex(pa.array(texts, pa.string()))
    vocabulary = index.vocabulary.to_pylist()
    assert vocabulary == sorted(set(vocabulary))
    for row, text in enumerate(texts):
        expected = naive.tokens(text)
        assert row_tokens(index, row) == expected
        counts = Counter(token for token, _, _ in expected)
        assert index.counts.toarray()[row].tolist() == [counts[term] for term in vocabulary]
    for token in range(len(vocabulary)):
        ids = range(token, token + 1)
        assert index.positions(ids).tolist() == np.flatnonzero(index.tokens == token).tolist()
        assert index.frequency(ids) == (index.tokens == token).sum()


@settings(max_examples=200)
@given(st.text())
def test_index_and_tokenize_agree_on_any_text(text):
    expected = [[token, is_word(token), spaced] for token, spaced in tokenize(text)]
    assert row_tokens(TokenIndex(pa.array([text])), 0) == expected
    assert row_tokens(TextIndex(text), 0) == expected


@settings(max_examples=200)
@given(naive.texts)
def test_character_spans_point_at_their_tokens(text):
    for token, (start, end) in zip(tokenize(text), TextIndex(text).spans, strict=True):
        inside = "".join(each.text for each in tokenize(text[start:end]))
        assert token.text in inside


def test_slices_chunks_and_missing_texts_are_read():
    texts = pa.chunked_array([["skip", "one two"], [None, "two"]])[1:]
    assert TokenIndex(texts).counts.toarray().tolist() == [[1, 1], [0, 0], [0, 1]]
    sliced = pa.array(["skip", "b", "a"], pa.large_string())[1:]
    assert TokenIndex(sliced).tokens.tolist() == [1, 0]


def test_absent_terms_have_id_minus_one():
    index = TokenIndex(pa.array(["b a"]))
    assert index.ids(["b", "zebra", "a"]).tolist() == [1, -1, 0]
    assert index.ids(index.vocabulary).tolist() == [0, 1]


def test_index_is_read_only_and_knows_its_size():
    index = TokenIndex(pa.array(["a b c d"] * 1000))
    with pytest.raises(ValueError, match="read-only"):
        index.tokens[0] = 1
    assert 4000 * 12 < index.nbytes < 4000 * 30


def test_threads_that_share_a_fresh_index_get_the_same_rows():
    index = TokenIndex(pa.array(["not, very special", "well-made", "special"] * 500))
    patterns = ["not ~1 special", "well made", "WORDS = 1"] * 8
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda pattern: match_rows(pattern, index).tolist(), patterns))
    assert found == [list(range(row, 1500, 3)) for row in range(3)] * 8
