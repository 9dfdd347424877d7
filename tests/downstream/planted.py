"""Made-up corpora in which each class has words of its own."""

import numpy as np
import pyarrow as pa

from wscore.corpus.index import TokenIndex
from wscore.downstream.features import Features
from wscore.downstream.final import final_labels, fit_final
from wscore.downstream.space import TextSpace
from wscore.votes import Votes


def index_of(texts):
    return TokenIndex(pa.array(texts, pa.large_string()))


def planted_texts(n_rows, balance=(0.5, 0.5), seed=0):
    """Texts and their classes. `c1w7` is the seventh cue of class 1; some cues mislead."""
    rng = np.random.default_rng(seed)
    gold = rng.choice(len(balance), n_rows, p=balance)
    sources = np.where(
        rng.random((n_rows, 4)) < 0.85,
        gold[:, None],
        rng.choice(len(balance), (n_rows, 4), p=balance),
    )
    cues, fillers = rng.integers(0, 20, (n_rows, 4)), rng.integers(0, 100, (n_rows, 8))
    texts = []
    for row in range(n_rows):
        words = [f"c{c}w{w}" for c, w in zip(sources[row], cues[row], strict=True)]
        texts.append(" ".join(rng.permutation(words + [f"f{w}" for w in fillers[row]])))
    return texts, gold


def keyword_votes(texts, keywords, n_classes=2):
    """Votes of whole-word LFs, given as {word: class}."""
    rows = [set(text.split()) for text in texts]
    L = [[label if word in row else -1 for word, label in keywords.items()] for row in rows]
    return Votes.from_snorkel(L, n_classes, list(keywords))


def soft_vote(votes):
    odds = np.exp(2 * votes.tally())
    return odds / odds.sum(axis=1, keepdims=True)


def first_cues(n_classes=2, n_each=2, classes=None):
    """A few of each class's cues, as `keyword_votes` takes them."""
    return {f"c{c}w{w}": c for c in classes or range(n_classes) for w in range(n_each)}


def space_of(texts, n_train=None, embeddings=None):
    index = index_of(texts)
    features = Features(index, np.arange(len(texts) if n_train is None else n_train))
    return TextSpace(features, index, embeddings)


def fitted(texts, votes, n_train=None, embeddings=None, **given):
    return fit_and_label(space_of(texts, n_train, embeddings), votes, soft_vote(votes), **given)


def accuracy(fit, gold, rows=slice(None)):
    return (fit.left_out_proba.argmax(axis=1) == gold)[rows].mean()


def fit_and_label(space, votes, posterior, *args, confidence=None, **given):
    fit = fit_final(space, votes, posterior, *args, confidence=confidence, **given)
    return final_labels(fit, space, votes, posterior, confidence)
