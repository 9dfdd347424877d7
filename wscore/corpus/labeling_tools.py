"""The gold labels in the exports of Label Studio, Prodigy, doccano, Argilla, spaCy and fastText.

A table keeps its columns and gains `label`, or one column for each question if there are several.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from wscore.corpus.cells import TEXT, as_text, cell_text, is_text, unique_names
from wscore.corpus.label_lists import label_parts
from wscore.corpus.parts import reading_notes, with_notes

Answers = list[list[Any]]
"""For each row, what each annotator chose: a label, or a list of them."""

_FASTTEXT_LABEL = r"(?:^|\s)\s*__label__(\S+)"
_SAMPLE_ROWS = 200
_UNFINISHED = ("discarded", "draft", "Discarded")


def with_tool_labels(table: pa.Table) -> pa.Table:
    """The table with the labels that its annotators chose, if a labeling tool wrote it."""
    if column := fasttext_column(table):
        return split_fasttext(table, column)
    for tool, read in _TOOLS.items():
        try:
            questions = read(table) if "label_as_exported" not in table.column_names else {}
        except (AttributeError, LookupError, TypeError, ValueError):  # a column only shares a name
            continue
        if questions:
            return _with_answers(table, questions, tool)
    return table


def fasttext_column(table: pa.Table) -> str | None:
    """The column whose cells hold fastText's ``__label__name``, if there is one."""
    for field in (field for field in table.schema if is_text(field.type)):
        cells = as_text(table[field.name][:_SAMPLE_ROWS])
        if pc.match_substring_regex(cells, _FASTTEXT_LABEL).true_count > len(cells) / 10:
            return field.name
    return None


def split_fasttext(table: pa.Table, name: str) -> pa.Table:
    """Move fastText's labels out of a column, so that no model can read its answer in the text."""
    cells = as_text(table[name])
    labels = pc.replace_substring_regex(cells, r"(?s)(?:^|.*?\s)__label__(\S+)|.+", r"\1|")
    labels = pc.utf8_rtrim(labels, "|")
    texts = pc.utf8_trim_whitespace(pc.replace_substring_regex(cells, _FASTTEXT_LABEL, ""))
    texts = pc.replace_substring_regex(texts, r"^, +", "")
    notes = [*reading_notes(table), "fastText's __label__ marks were read as gold labels."]
    if table.num_columns > 1 and not pc.max(pc.binary_length(texts[:_SAMPLE_ROWS])).as_py():
        table = table.drop_columns(name)
    else:
        table = table.set_column(table.schema.get_field_index(name), name, texts)
    return with_notes(_with_column(table, "label", labels), notes)


def _label_studio(table: pa.Table) -> dict[str, Answers]:
    """Choices that were not skipped. An annotation marked as ground truth overrules the others."""

    def answers(annotations: list[Any]) -> Iterator[tuple[str, Any]]:
        done = [one for one in annotations if not one.get("was_cancelled")]
        for annotation in [one for one in done if one.get("ground_truth")] or done:
            for result in annotation["result"] or []:
                value = result.get("value") or {}
                paths = value.get("taxonomy") or []
                chosen = value.get("choices") or [path[-1] for path in paths] or value.get("rating")
                if chosen and "start" not in value:  # a choice about a span is not about the text
                    yield result.get("from_name", "label"), chosen

    name = "annotations" if "annotations" in table.column_names else "completions"
    return _by_question(map(answers, _lists(table, name)))


def _prodigy(table: pa.Table) -> dict[str, Answers]:
    """The label, or the options, of rows whose answer is "accept"."""
    verdicts = as_text(table["answer"])
    if not set(verdicts.unique().to_pylist()) - {""} <= {"accept", "reject", "ignore"}:
        return {}
    labels = as_text(table["label"]).to_pylist() if "label" in table.column_names else None
    options = as_text(table["accept"]).to_pylist() if "accept" in table.column_names else None
    chosen = [
        [label_parts(options[row], "|") if options and options[row] else labels and labels[row]]
        if verdict == "accept"
        else []
        for row, verdict in enumerate(verdicts.to_pylist())
    ]
    return {"label": chosen} if (labels or options) and any(verdicts.to_pylist()) else {}


def _doccano(table: pa.Table) -> dict[str, Answers]:
    """Version 1.0 gives each label by number, with its user. Later versions need no help."""

    def answers(annotations: list[Any]) -> list[tuple[str, Any]]:
        by_user: dict[Any, list[Any]] = {}
        for one in (one for one in annotations if "start_offset" not in one):
            by_user.setdefault(one["user"], []).append(one["label"])
        return [("label", labels) for labels in by_user.values()]

    return _by_question(map(answers, _lists(table, "annotations")))


def _argilla(table: pa.Table) -> dict[str, Answers]:
    """Responses that were submitted, in each of the shapes that versions 1 and 2 write."""
    names, questions = table.column_names, {}
    if {"annotation", "annotation_agent"} <= set(names):
        states = table["status"].to_pylist() if "status" in names else [None] * len(table)
        pairs = zip(table["annotation"].to_pylist(), states, strict=True)
        return {"label": [[] if state in _UNFINISHED else [value] for value, state in pairs]}
    for name in names:
        if name.endswith(".responses"):
            values = _lists(table, name)
            states = _lists(table, f"{name}.status") if f"{name}.status" in names else values
            questions[name.removesuffix(".responses")] = [
                [value for value, state in zip(*row, strict=True) if state not in _UNFINISHED]
                for row in zip(values, states, strict=True)
            ]
        elif _holds_responses(table[name]):
            question = name.removeprefix("responses.")
            questions |= _by_question(_submitted(row, question) for row in _lists(table, name))
    return questions


def _holds_responses(column: pa.ChunkedArray) -> bool:
    if not (is_text(column.type) or pa.types.is_nested(column.type)):
        return False
    first = as_text(column.drop_null()[:_SAMPLE_ROWS])
    return pc.match_substring_regex(first, r'^\[\{.*"user_id"').true_count > 0


def _submitted(responses: list[Any], question: str) -> Iterator[tuple[str, Any]]:
    """Each answer with its question. A response answers several under "values", or else one."""
    for response in responses:
        if response.get("status") not in _UNFINISHED:
            answers = response.get("values", {question: response})
            yield from ((name, answer["value"]) for name, answer in answers.items())


def _spacy(table: pa.Table) -> dict[str, Answers]:
    """The categories in `cats` that score 1."""
    names = [name for name in table.column_names if name.startswith("cats.")]
    rows = table.select(names).to_pylist() if names else []
    chosen = [[name[5:] for name, score in row.items() if score == 1] for row in rows]
    known = [any(score is not None for score in row.values()) for row in rows]
    pairs = zip(chosen, known, strict=True)
    return {"label": [[labels] * is_known for labels, is_known in pairs]} if any(chosen) else {}


_TOOLS: dict[str, Callable[[pa.Table], dict[str, Answers]]] = {
    "Label Studio": _label_studio,
    "Prodigy": _prodigy,
    "doccano": _doccano,
    "Argilla": _argilla,
    "spaCy": _spacy,
}


def _lists(table: pa.Table, name: str) -> list[list[Any]]:
    """A column of lists, whether it holds them as such or as JSON."""
    return [json.loads(cell or "[]") for cell in as_text(table[name]).to_pylist()]


def _by_question(rows: Iterable[Iterable[tuple[str, Any]]]) -> dict[str, Answers]:
    pairs = list(map(list, rows))
    names = dict.fromkeys(question for row in pairs for question, _ in row)
    return {name: [[value for key, value in row if key == name] for row in pairs] for name in names}


def _with_answers(table: pa.Table, questions: dict[str, Answers], tool: str) -> pa.Table:
    notes = [*reading_notes(table), f"The labels were read from {tool}'s annotations."]
    if any(one.name in ("data", "fields") and pa.types.is_struct(one.type) for one in table.schema):
        table = table.flatten()
    for question, answers in questions.items():
        agreed = list(map(_majority, answers))
        if any(labels and len(labels) > 1 for labels in agreed):
            column = pa.array(agreed, pa.list_(TEXT))
        else:
            column = pa.array([labels[0] if labels else None for labels in agreed], TEXT)
        table = _with_column(table, question if len(questions) > 1 else "label", column)
        pairs = zip(answers, agreed, strict=True)
        if n_ties := sum(len(given) > 1 and labels is None for given, labels in pairs):
            notes.append(f"Rows left without a label because annotators disagree: {n_ties:,}.")
    return with_notes(table, notes)


def _majority(answers: list[Any]) -> list[str] | None:
    """The labels that more annotators chose than any others; None on a tie."""
    lists = (one if isinstance(one, list) else [one] for one in answers if one is not None)
    ranked = Counter(tuple(sorted(map(cell_text, one))) for one in lists).most_common(2)
    is_tie = len(ranked) == 2 and ranked[0][1] == ranked[1][1]
    return list(ranked[0][0]) if ranked and not is_tie else None


def _with_column(table: pa.Table, name: str, column: pa.Array) -> pa.Table:
    """Add a column. One that has its name is kept as ``NAME_as_exported``."""
    if name in table.column_names:
        (kept,) = unique_names([f"{name}_as_exported"], taken=table.column_names)
        table = table.rename_columns({name: kept})
    return table.append_column(name, column)
