"""New texts, with what a labeler's rules and models read of them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from wscore.corpus.cells import unique_names
from wscore.corpus.columns import find_column
from wscore.corpus.index import TokenIndex
from wscore.corpus.layout import is_text_name
from wscore.errors import InputError
from wscore.formats import quoted
from wscore.lfs.apply import apply_lfs
from wscore.lfs.columns import vote_confidence
from wscore.lfs.lf import LF
from wscore.memo import cached_property
from wscore.votes import Votes

if TYPE_CHECKING:
    from wscore.embeddings.embedder import Embedder
    from wscore.embeddings.texts import EmbeddedTexts


class NewTexts:
    """Some texts and the table that they stand in.

    The LFs named in `silent` abstain on them. The columns named in `in_percent` run from 0 to 100.
    """

    def __init__(
        self,
        texts: pa.Array,
        table: pa.Table,
        embedder: Embedder | None,
        silent: Collection[str],
        in_percent: Collection[str],
    ) -> None:
        self.index, self.silent = TokenIndex(texts), silent
        self._table, self._embedder, self._in_percent = table, embedder, in_percent

    @cached_property
    def embedded(self) -> EmbeddedTexts:
        """The texts' vectors, which are made only if a rule or a model asks for them."""
        from wscore.embeddings.texts import EmbeddedTexts

        if self._embedder is None:
            raise InputError("This labeler needs an embedding model, but does not name one.")
        return EmbeddedTexts(self._embedder, self._embedder.embed(self.index))

    @property
    def notes(self) -> list[str]:
        """A sentence on the LFs that abstain because their column is missing, if any do."""
        if not (names := self.silent):
            return []
        they = "it counts" if len(names) == 1 else "they count"
        return [f"The input lacks the column for {quoted(names, 'and')}, so {they} as abstaining."]

    def votes(self, lfs: Sequence[LF], classes: Sequence[str]) -> Votes:
        """The LFs' votes."""
        table = self._table
        if self.silent:
            (empty,) = unique_names(["no votes"], taken=table.column_names)
            table = table.append_column(empty, pa.nulls(table.num_rows))
            lfs = [LF(name=lf.name, column=empty) if lf.name in self.silent else lf for lf in lfs]
        return apply_lfs(lfs, self.index, table, classes, self._similarity)

    def confidence(self, lfs: Sequence[LF]) -> dict[int, np.ndarray]:
        """By position in `lfs`, how sure each vote is, where the table has a column that says."""
        return vote_confidence(lfs, self._table, self._in_percent)

    def _similarity(self, description: str) -> np.ndarray:
        return self.embedded.similarity(description)


def find_texts(table: pa.Table, given: object, usual: str) -> str:
    """The column of texts: the `given` one, a lone one named like "text", or the `usual` one."""
    names = table.column_names
    if name := column_name(given):
        return find_column(table, name)
    if len(names) == 1 and is_text_name(names[0]):
        return names[0]
    try:
        return find_column(table, usual)
    except InputError as error:
        raise InputError(
            f"{error} Name the text column, or say so if the first row is not a header."
        ) from error


def column_name(name: object) -> str:
    """pandas numbers the columns of a table with no header, so a number is a name too."""
    if not isinstance(name, str | int | None):
        raise InputError(f"text_column must be a column's name, not a {type(name).__name__}.")
    return "" if name is None else str(name)
