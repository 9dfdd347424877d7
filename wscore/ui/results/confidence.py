"""How far the confidence can be trusted, and where to leave rows blank."""

import numpy as np
import streamlit as st

from wscore import formats
from wscore.charts.calibration import calibration_plots
from wscore.charts.coverage import coverage_chart
from wscore.project.evaluation import Evaluation
from wscore.project.results import confidence_calibration, confidence_curve, steps
from wscore.ui.markup import caption, heading
from wscore.ui.session import Session
from wscore.ui.settings import setting
from wscore.ui.widgets import chart

_HEIGHT = 250


def draw_threshold(session: Session) -> None:
    """Coverage against accuracy, above the slider for `min_confidence`."""
    evaluation, least = session.evaluation, session.project.settings.min_confidence
    heading("Leave doubtful rows blank", "The fewer rows keep a label, the more often it is right.")
    curve = confidence_curve(evaluation)
    if len(curve.coverage):
        position = int(np.searchsorted(curve.min_confidence, least - 1e-9))
        chart(coverage_chart(curve, position, _HEIGHT), "coverage")
    st.slider(
        "Least confidence",
        0.0,
        1.0,
        least,
        step=0.01,
        help="A row whose label is less likely than this is left blank, in every export.",
        **setting(session, "min_confidence"),
    )
    final = steps(evaluation)[-1]
    kept, right = formats.percent(final.labeled), final.accuracy_if_labeled
    if right is None:
        caption(f"{kept} of rows keep a label. Only gold labels can show how many are right.")
    else:
        caption(f"{kept} of rows keep a label, and {formats.percent(right)} of those are right.")


def draw_calibration(evaluation: Evaluation) -> None:
    """The calibration of a project with one label a row, or of one tag."""
    if (curve := confidence_calibration(evaluation)) is None:
        return
    heading(
        "Calibration", "Whether a label that is said to be 80% likely is right 80% of the time."
    )
    two = len(evaluation.classes) == 2
    name = f"Probability of {evaluation.classes[1]}" if two else "Confidence"
    chart(calibration_plots({name: curve}, _HEIGHT), "calibration")
    caption("Dots on the line mean that the probabilities can be trusted.")
