"""Questions for the user, where the data does not settle how its labels should be read."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from wscore.corpus.cells import distinct_cells
from wscore.corpus.classes import class_key
from wscore.corpus.columns import possible_labels
from wscore.corpus.gold import may_be_untagged
from wscore.formats import quoted

if TYPE_CHECKING:
    from wscore.corpus.corpus import Corpus

_MAY_MEAN_UNKNOWN = frozenset(
    {"na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n", "?", "-", ".", "tbd", "todo"}
    | {"unknown", "unlabeled", "unlabelled", "missing"}
)


class GuessWarning(UserWarning):
    """The data can be read in two ways, and `load_corpus` was not told which."""


@dataclass(frozen=True)
class Question:
    """Whether the gold `values` mean "unknown", or the column in `values` is the "label" one.

    Among tags, "empty" asks whether an empty cell is unknown or has no tag. It is answered as
    "unknown" is, and its one value is the empty string.
    """

    kind: Literal["unknown", "empty", "label"]
    values: tuple[str, ...]
    text: str


def open_questions(corpus: "Corpus", label_stated: bool = False) -> list[Question]:
    """What to ask about a corpus. `label_stated` is whether the user chose its label column."""
    columns = corpus.columns
    if not columns.label:
        names = [] if label_stated else possible_labels(corpus.table, columns)
        names = [name for name in names if name == "final_label"] or names
        text = f"The column {quoted(names)} may hold gold labels. It was not read as such."
        return [Question("label", tuple(names), text)] if len(names) == 1 else []
    # Python writes a missing value as "None", whereas "none" is usually a class.
    values = tuple(
        name
        for name in corpus.classes
        if (class_key(name) in _MAY_MEAN_UNKNOWN or name == "None") and name not in columns.order
    )
    if columns.unknown is not None:
        return []
    text = f"The gold label {quoted(values, 'or')} may be a class, or may mean unknown."
    questions = [Question("unknown", values, text)] if values else []
    if corpus.multi_label and may_be_untagged(distinct_cells(corpus.table[columns.label])[0]):
        text = f"An empty cell of {quoted([columns.label])} may have no tag, or may be unlabeled."
        questions.append(Question("empty", ("",), text))
    return questions
