"""What deserves a look, each with the edit that would settle it."""

import streamlit as st
from markupsafe import Markup

from wscore import formats
from wscore.analysis.notices import Notice
from wscore.project.evaluation import Evaluation
from wscore.project.project import Project
from wscore.project.rule_statistics import rule_notices
from wscore.ui.actions import action, open_page, rows_link
from wscore.ui.lfs import tabs
from wscore.ui.lfs.draft import open_lf
from wscore.ui.lfs.edits import disable
from wscore.ui.markup import note, show, tag
from wscore.ui.paging import paged
from wscore.ui.session import Session
from wscore.ui.settings import use_model

PAGE_SIZE = 10

TITLES = {
    "no_lf": "class with no LF",
    "copy": "copy",
    "wrong_class": "wrong class?",
    "at_chance": "at chance",
    "never_fires": "never fires",
}


def draw_notices(session: Session) -> None:
    """Every notice, a page at a time."""
    evaluation = session.evaluation
    notices, general = rule_notices(evaluation), _about_the_model(evaluation)
    if not notices and not general:
        note(
            "Nothing to point out. A labeling function appears here if it never fires, is no "
            "better than guessing, seems to have the wrong class, or copies another."
        )
        return
    body = st.container()
    summary = formats.counted(len(general) + len(notices), "notice")
    notices = notices[paged(len(notices), PAGE_SIZE, summary, "notices")]
    with body:
        show(*general, *(_line(session.project, notice) for notice in notices))


def draw_headline(session: Session) -> None:
    """The first notice in a line, with the way to the others."""
    evaluation = session.evaluation
    messages = [_behind_majority(evaluation), *(one.message for one in rule_notices(evaluation))]
    messages = [*filter(None, messages), *_model_notes(evaluation)]
    if messages:
        count = tag("span", formats.counted(len(messages), "notice"), css="badge warning")
        show(
            action(tabs.open_tab.call(tabs.NOTICES), count, " ", messages[0], tip=messages[0]),
            css="small headline",
        )
    else:
        show("No notices.", css="small muted headline")


def _model_notes(evaluation: Evaluation) -> list[str]:
    """What the label model says of its fit. A tag's rules vote one way, so it has little to say."""
    one_class = evaluation.project.multi_label or evaluation.project.rest_position is not None
    return [] if one_class else list(evaluation.model.notes_)


def _behind_majority(evaluation: Evaluation) -> str:
    """A sentence, if the label model is behind majority vote by more than chance."""
    if evaluation.project.multi_label:
        return ""
    ours, theirs = evaluation.vote_quality, evaluation.majority.vote_quality
    if not ours or not theirs or theirs.accuracy <= ours.interval[1]:
        return ""
    return (
        f"Majority vote is right on {formats.percent(theirs.accuracy)} of {theirs.n_rows:,} "
        f"held-out rows with a vote, and this model on only {formats.percent(ours.accuracy)}."
    )


def _about_the_model(evaluation: Evaluation) -> list[Markup]:
    comparison = open_page.call("experiments", {"view": "Compare models"})
    settings = action(comparison, "Model settings", css="button")
    lines = [_notice("model", text, settings) for text in _model_notes(evaluation)]
    if behind := _behind_majority(evaluation):
        switch = action(use_model.call("majority"), "Use majority vote", css="button")
        lines.insert(0, _notice("model", behind, switch))
    return lines


def _line(project: Project, notice: Notice) -> Markup:
    lfs, offers = [project.lf(name) for name in notice.lfs], []
    if notice.kind == "copy":
        pair = rows_link("Rows", lf_j=lfs[0].name, lf_k=lfs[1].name)
        others = [lf.id for lf in lfs[1:]]
        offers = [pair, action(disable.call(others), "Keep only the first", css="button")]
    elif lfs:
        offers = [] if notice.kind == "never_fires" else [rows_link("Rows", lf=lfs[0].name)]
        offers.append(action(open_lf.call(lfs[0].id), "Edit", css="button"))
        offers.append(action(disable.call([lfs[0].id]), "Disable", css="button"))
    return _notice(TITLES[notice.kind], notice.message, *offers)


def _notice(title: str, message: str, *offers: Markup) -> Markup:
    text = tag("div", tag("span", title, css="badge warning"), " ", message)
    return tag("div", text, tag("div", *offers, css="decision"), css="notice")
