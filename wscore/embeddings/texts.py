"""Some texts' vectors, and searching them by meaning."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from xxhash import xxh3_128

from wscore.corpus.cells import digest_texts
from wscore.corpus.index import TokenIndex
from wscore.embeddings.disk import read_array, write_array
from wscore.embeddings.embedder import Embedder
from wscore.embeddings.progress import Progress, silent
from wscore.embeddings.vectors import RECIPE, unit_rows
from wscore.resources import home


@dataclass(frozen=True, eq=False)
class EmbeddedTexts:
    """Texts' vectors, as `Embedder.embed` gives them, with the embedder that made them."""

    embedder: Embedder
    vectors: np.ndarray

    def similarity(self, description: str) -> np.ndarray:
        """(n_rows,) each text's cosine with the description: near 0 if unrelated, at most 1."""
        query = self.embedder.embed_texts([description])[0]
        # Rounded, since a sum's last digit depends on how many rows are multiplied at once.
        return np.round(np.einsum("ij,j->i", self.vectors, query), 4)

    def likeness(self, rows: Sequence[int] | np.ndarray) -> np.ndarray:
        """(n_rows,) each text's cosine with the mean of some of the texts."""
        return self.vectors @ unit_rows(self.vectors[rows].sum(axis=0, keepdims=True))[0]

    @property
    def nbytes(self) -> int:
        """Memory held."""
        return self.vectors.nbytes


def embed_and_keep(
    embedder: Embedder, index: TokenIndex, progress: Progress = silent
) -> EmbeddedTexts:
    """The texts' vectors from the disk, where they are put if they have to be computed."""
    path = home() / vectors_file(embedder, index)
    vectors = read_array(path)
    if vectors is None:
        vectors = embedder.embed(index, progress)
        write_array(path, vectors.astype(np.float16))
    return EmbeddedTexts(embedder, vectors.astype(np.float32, copy=False))


def vectors_file(embedder: Embedder, index: TokenIndex) -> Path:
    """A path in the data folder. It follows from the texts alone, whatever their other columns."""
    digest = xxh3_128(repr((embedder, RECIPE)).encode())
    digest_texts(digest, index.texts)
    return Path("embeddings", f"{digest.hexdigest()}.npz")
