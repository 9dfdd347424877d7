"""A project's versions with their scores, to compare with the present one or to restore."""

import time
from dataclasses import replace

import streamlit as st
from markupsafe import Markup

from wscore import formats
from wscore.downstream.auc import auc_change
from wscore.errors import InputError
from wscore.project.differences import differences
from wscore.project.evaluation import Evaluation
from wscore.project.store import Version
from wscore.project.versions import KEPT_VERSIONS
from wscore.ui.actions import button
from wscore.ui.embedding_jobs import usable
from wscore.ui.events import handler
from wscore.ui.markup import explained, heading, show, tag
from wscore.ui.paging import paged
from wscore.ui.session import Session
from wscore.ui.strip import ACCURACY, COVERAGE, MACRO_F1, ROC_AUC, change_badge

PAGE_SIZE = 8


def draw_history(session: Session) -> None:
    """One page of versions, newest first. Scores are worked out afresh, so none can be stale."""
    heading("History", f"Every edit is saved as a version. The last {KEPT_VERSIONS:,} are kept.")
    versions = session.store.history(session.project_id)
    body = st.container(gap=None, key="history")
    shown = paged(
        len(versions), PAGE_SIZE, formats.counted(len(versions), "version"), session.project_id
    )
    with body, st.spinner("Scoring earlier versions…"):
        show(
            tag("span", "Edit"),
            explained("Coverage", COVERAGE),
            explained("Accuracy", ACCURACY),
            explained("Macro-F1", MACRO_F1)
            if session.project.multi_label
            else explained("ROC-AUC", ROC_AUC),
            css="version titles muted small",
        )
        for version in versions[shown]:
            _draw_version(session, version)


def _draw_version(session: Session, version: Version) -> None:
    try:
        then = Evaluation(session.store.load(session.project_id, version.number))
    except InputError as error:
        show(f"{version.description}: {error}", css="muted small")
        return
    current = version.number == session.head.number
    when = f"Version {version.number} · {formats.ago(time.time() - version.saved)}"
    title = tag("b" if current else "span", version.description, tip=version.description)
    about = tag("div", f"{when}{' · current' if current else ''}", css="muted small")
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall"):
        scores = (tag("span", score) for score in _scores(then, session.project.multi_label))
        show(tag("div", title, about), *scores, css="version")
        key = f"{session.project_id}-{version.number}"
        panel = st.popover("Compare", disabled=current, key=f"compare-{key}", on_change="rerun")
        if panel.open:
            with panel:
                show(_comparison(then, Evaluation(session.project)), css="comparison")
        button("Restore", restore.call(session.project_id, version.number), disabled=current)


@handler
def restore(session: Session, project_id: str, number: int) -> None:
    """Save an earlier version as the newest. The name stays, since the user knows it by that."""
    if project_id == session.project_id:
        then = session.store.load(project_id, number)
        session.edit(lambda now: replace(then, name=now.name), f"Restore version {number}")


def _is_ready(evaluation: Evaluation) -> bool:
    """False while the version's texts are not embedded, which the page must not wait for."""
    return usable(evaluation.project) is evaluation.project


def _scores(evaluation: Evaluation, with_f1: bool) -> list[str]:
    """Tags have no single ROC-AUC, so a project with tags shows macro-F1 in its place."""
    if not _is_ready(evaluation):
        return [formats.MISSING] * 3
    try:
        quality, auc = evaluation.quality, evaluation.roc_auc
    except InputError:
        quality = auc = None
    accuracy, f1 = (quality.accuracy, quality.macro_f1) if quality else (None, None)
    last = formats.percent(f1) if with_f1 else formats.score(auc.value if auc else None)
    return [formats.percent(evaluation.coverage), formats.percent(accuracy), last]


def _comparison(then: Evaluation, now: Evaluation) -> Markup:
    lines: list[Markup | str] = list(differences(then.project, now.project)) or ["Nothing differs."]
    try:
        comparable = _is_ready(then) and _is_ready(now) and then.split_key == now.split_key
        if comparable and then.roc_auc and now.roc_auc:
            badge = change_badge(auc_change(then.roc_auc, now.roc_auc))
            lines.append(Markup("ROC-AUC {}").format(badge))
    except InputError as error:
        lines.append(str(error))
    return tag("b", "Since that version") + tag("ul", *(tag("li", line) for line in lines))
