"""How good the final labels are, beside the settings that make them."""

import streamlit as st

from wscore.errors import InputError
from wscore.ui import state
from wscore.ui.markup import note
from wscore.ui.results.confidence import draw_calibration, draw_threshold
from wscore.ui.results.confusion import draw_confusion, is_narrow
from wscore.ui.results.scores import draw_class_scores, draw_steps
from wscore.ui.results.settings import draw_settings
from wscore.ui.tags import pick_tag
from wscore.ui.widgets import page_link

session = state.current()
evaluation = session.evaluation
results, settings = st.columns([7, 2.6], gap="medium")

with results:
    if mismatch := session.project.gold_mismatch:
        note(mismatch, "warning")
    fitted = False
    try:
        fitted = bool(session.project.known_classes and evaluation.labeled.any())
    except InputError as error:
        note(str(error), "error")
    else:
        if not fitted:
            note("There are no labels yet, since no labeling function votes on these texts.")
            page_link("labeling_functions", "Write labeling functions", ":material/edit:")
    if fitted:
        if evaluation.quality is None:
            note("To see how right these labels are, label a random sample or attach a test file.")
            with st.container(horizontal=True):
                page_link("examples", "Label a sample", ":material/checklist:", view="label")
                page_link("data", "Attach a test file", ":material/attach_file:")
        draw_steps(evaluation)
        draw_class_scores(evaluation)
        if evaluation.quality is None:
            draw_threshold(session)
        else:
            one_problem = pick_tag(session)
            if is_narrow(one_problem):
                confusion, calibration = st.columns(2, gap="medium")
                threshold = st.container()
            else:
                confusion = st.container()
                calibration, threshold = st.columns(2, gap="medium")
            with confusion:
                draw_confusion(one_problem, session.project.classes)
            with calibration:
                draw_calibration(one_problem)
            with threshold:
                draw_threshold(session)

with settings, st.container(key="label-settings"):
    draw_settings(session, fitted)
