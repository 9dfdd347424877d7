"""A labeling function (LF), as the user wrote it."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np

from wscore.corpus.cells import cell_text
from wscore.errors import InputError, true_or_false
from wscore.lfs.pattern import any_of, descriptions


@dataclass(frozen=True)
class LF:
    """A rule that votes for `label` on the rows that `pattern` matches, and abstains elsewhere.

    Attributes
    ----------
    pattern
        May be given as a list of keywords, any of which matches.
    id
        Given by the project. It survives edits.
    column
        The corpus column whose cells are the votes, if they were made elsewhere. `pattern` and
        `label` are then empty.
    numbering
        If those cells are class indices, the class that each stands for.
    renamed
        Values of that column, each with the class that it means, or "" to abstain. May be given
        as a dict.
    confidence
        The column that says how sure each of those votes is, from 0 to 1.

    Examples
    --------
    >>> LF("not worth", "negative").name
    'not worth'
    >>> LF(["win", "free prize"], "spam").pattern
    'win OR free prize'
    """

    pattern: str = ""
    label: str = ""
    name: str = ""
    enabled: bool = True
    id: str = ""
    column: str | None = None
    numbering: tuple[str, ...] = ()
    renamed: tuple[tuple[str, str], ...] = ()
    confidence: str | None = None

    def __post_init__(self) -> None:
        given: dict[str, Any] = vars(self)
        if isinstance(given["pattern"], list | tuple | set | frozenset):
            words = [_text(word, "keyword") for word in given["pattern"]]
            is_ordered = isinstance(given["pattern"], list | tuple)
            given["pattern"] = any_of(words if is_ordered else sorted(words))
        for field in ("pattern", "label", "name"):
            given[field] = _text(given[field], field)
        given["name"] = self.name or self.pattern or self.column or ""
        given["enabled"] = true_or_false(self.enabled, "`enabled`")
        if self.column is not None or self.confidence is not None:
            self._tidy_column()

    @property
    def needs_embeddings(self) -> bool:
        """Whether the pattern asks what texts are about."""
        return "ABOUT" in self.pattern and bool(descriptions(self.pattern))

    def _tidy_column(self) -> None:
        if not isinstance(self.column, str) or not isinstance(self.confidence, str | None):
            raise InputError("Give a column of votes, and any column of confidences, by name.")
        pairs = self.renamed.items() if isinstance(self.renamed, Mapping) else self.renamed
        try:
            vars(self).update(
                confidence=self.confidence or None,
                numbering=tuple(map(cell_text, self.numbering)),
                renamed=tuple((cell_text(old), cell_text(new)) for old, new in pairs),
            )
        except (TypeError, ValueError) as error:
            raise InputError(
                "`numbering` is a list of classes, and `renamed` a dict from value to class."
            ) from error


def _text(value: Any, field: str) -> str:
    """A name or a keyword, which may be given as a number."""
    if not isinstance(value, str | Number | np.generic | None):
        advice = " Add functions with wscore.with_functions." if callable(value) else ""
        raise InputError(f"An LF's {field} must be text, not {value!r:.60}.{advice}")
    return cell_text(value)
