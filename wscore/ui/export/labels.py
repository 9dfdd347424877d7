"""The labeled rows: their download, their counts, how they were made, and a preview."""

from dataclasses import dataclass

import streamlit as st

from wscore import formats
from wscore.downstream.metrics import LabelQuality
from wscore.export.label_columns import renaming_notes
from wscore.export.labels import LabelCounts, label_counts, labels_table
from wscore.export.methods import count_sentence, method_sentences
from wscore.project.evaluation import Evaluation
from wscore.project.insights import uncovered_quality
from wscore.project.project import Project
from wscore.ui.actions import action, button, exported_rows, open_page, rows_link
from wscore.ui.events import handler
from wscore.ui.export.downloading import draw_download
from wscore.ui.export.preview import draw_labeled_rows
from wscore.ui.markup import caption, heading, join, note, show
from wscore.ui.session import Session
from wscore.ui.settings import setting
from wscore.ui.tables import class_counts
from wscore.ui.widgets import page_link


@dataclass
class FinalScore:
    """The version whose kept-back rows the user asked to score."""

    project: Project | None = None


def draw_labels(session: Session) -> None:
    """The left-hand side of the page."""
    evaluation, corpus = session.evaluation, session.project.corpus
    heading("Labels")
    if not evaluation.votes.covered.any() and not session.project.own_labels:
        note("There are no labels yet, since no labeling function votes on these texts.")
        page_link("labeling_functions", "Write labeling functions", ":material/edit:")
        return
    table, counts = labels_table(evaluation), label_counts(evaluation)
    draw_download(session, "Download labels", table, labels_table, "-labels")
    blank, among = f"{counts.n_blank:,}", exported_rows(corpus)
    show(
        class_counts(evaluation.classes, counts.by_class, evaluation.classes, "label", among),
        f"{counts.n_untagged:,} with no tag, " if evaluation.project.multi_label else "",
        rows_link(blank, show="blank", among=among) if counts.n_blank else blank,
        " left blank" if evaluation.project.multi_label else " with no label",
    )
    _draw_advice(evaluation, counts)
    source, hidden = corpus.source_table, evaluation.split.final
    draw_labeled_rows(
        table, source, corpus.columns.text, 317, hidden=hidden, numbers=corpus.row_numbers
    )
    for text in renaming_notes(source, table):
        caption(text)
    caption(
        "The file has every row in its order, with its own columns. “predicted” is the label that "
        "is counted above"
        + (", in which yours overrule the model's. " if counts.n_own else ". ")
        + "“final_label” is the one to use: your own label, else the file's gold label, else the "
        "prediction."
    )
    _draw_method(session, counts)


def _draw_advice(evaluation: Evaluation, counts: LabelCounts) -> None:
    """What would label the rows with no vote, or how right their labels are."""
    if not evaluation.project.settings.refine:
        if counts.n_no_evidence:
            count = formats.counted(counts.n_no_evidence, "row")
            rows = rows_link(count, show="uncovered", among="blank")
            advice = " with no vote, write more labeling functions or turn on “Use the text too”."
            note(join(["To label the ", rows, advice]))
    elif counts.n_without_vote and not evaluation.project.multi_label:
        has_default = evaluation.project.default_position is not None
        source = "The text and the default class label" if has_default else "The text alone labels"
        lead = f"{source} {formats.counted(counts.n_without_vote, 'row')} with "
        check = "Label a sample under Examples to learn how often that is right."
        if quality := uncovered_quality(evaluation):
            check = f"That is right on {_accuracy(quality)} of {quality.n_rows:,} held-out rows."
        link = rows_link("no vote", show="uncovered", among=exported_rows(evaluation.corpus))
        caption(lead, link, f". {check}")


def _draw_method(session: Session, counts: LabelCounts) -> None:
    refine = session.project.settings.refine
    heading("How they were made")
    show(" ".join([count_sentence(counts), *method_sentences(session.evaluation)]))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.toggle(
            "Use the text too",
            refine,
            help="Weighs each text's words together with its votes, so that rows with no vote get "
            "a label too.",
            **setting(session, "refine"),
        )
        show(action(open_page.call("results", {}), "More settings, under Results", css="link"))


def draw_final_score(session: Session) -> None:
    """The score on rows that no number on screen has used, if any were kept back."""
    n_rows = len(session.evaluation.split.final)
    if not n_rows:
        return
    heading("Final score")
    caption(
        f"Tuning against a score makes it too high, so {n_rows:,} held-out rows have been kept "
        "out of every number so far. Score them once, when you are done."
    )
    if session.state(FinalScore).project is not session.evaluation.project:
        button("Score the kept-back rows", score_final_rows.call())
        return
    quality, auc = session.evaluation.final_scores()
    if not quality:
        note("A score needs a labeling function that votes.")
        return
    f1 = formats.percent(quality.macro_f1)
    scores = f"The labels are right on {_accuracy(quality)} of them, with a macro-F1 of {f1}."
    if auc:
        low, high = map(formats.score, auc.interval)
        scores += f" ROC-AUC {formats.score(auc.value)} (95%: {low} to {high})."
    note(scores, "success")


@handler
def score_final_rows(session: Session) -> None:
    """Show the final score of this version, and of no later one."""
    session.state(FinalScore).project = session.evaluation.project


def _accuracy(quality: LabelQuality) -> str:
    low, high = (f"{end:.0%}" for end in quality.interval)
    return f"{formats.percent(quality.accuracy)} ({low} to {high})"
