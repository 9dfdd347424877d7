"""All label models side by side, on the same rows."""

from collections.abc import Mapping, Sequence
from functools import partial

import plotly.graph_objects as go
import streamlit as st
from markupsafe import Markup

from wscore import formats
from wscore.charts.calibration import calibration_plots
from wscore.charts.comparison import model_scores
from wscore.downstream.metrics import Calibration, LabelQuality
from wscore.experiments.comparison import Standing, compare_models, comparison_table
from wscore.project.candidates import chosen_functions
from wscore.project.evaluation import Evaluation
from wscore.project.settings import MODELS
from wscore.ui.actions import action
from wscore.ui.dependencies.verdict import draw_majority_warning
from wscore.ui.experiments.files import draw_downloads
from wscore.ui.experiments.settings import draw_settings
from wscore.ui.markup import caption, explained, heading, note, show, tag
from wscore.ui.session import Session
from wscore.ui.settings import use_model
from wscore.ui.strip import MACRO_F1, ROC_AUC
from wscore.ui.widgets import chart, page_link

ABOUT = {
    "default": "Weighs each LF by its estimated accuracy, allowing for how often it fires.",
    "paper": "The paper's factor graph as printed. It does not model how often an LF abstains.",
    "majority": "Every vote counts the same.",
    "triplet": "Solves for accuracies from how often each three LFs agree.",
    "inverse-covariance": "Solves for accuracies from the zeros of the votes' inverse covariance.",
}
_LABELED = {"Labeled": "The share of rows that get a label: they have a vote, and no tie."}
_WITH_GOLD = _LABELED | {
    "Accuracy": "How often the label is right. A tie counts as a guess between the tied classes.",
    "Macro-F1": MACRO_F1,
    "Brier": "The squared error of the probabilities, from 0 to 2. Lower is better.",
    "ROC-AUC": ROC_AUC,
}
_WITHOUT_GOLD = _LABELED | {
    "Like majority": "Of the rows that majority vote labels, the share that get the same label.",
    "Confidence": "The mean probability of the likeliest class, on rows with a vote.",
}


def draw_comparison(session: Session, evaluation: Evaluation) -> None:
    """The table and the calibration plots, with the chosen model's settings beside them."""
    with st.spinner("Fitting every model…"):
        standings = compare_models(evaluation)
    refusal = standings[session.project.settings.model].refusal
    results, settings = st.columns([8, 3])
    with results:
        _draw_table(session.project.settings.model, standings)
        _draw_scope(evaluation, standings["majority"].quality)
        with st.container():
            if not refusal:
                draw_majority_warning(evaluation)
        _draw_calibration(evaluation.classes, standings)
        draw_downloads("models", comparison_table(standings), partial(_figures, standings))
    with settings, st.container(key="model-settings"):
        draw_settings(session, evaluation, refusal)


def _draw_table(chosen: str, standings: Mapping[str, Standing]) -> None:
    titles = _WITH_GOLD if standings["majority"].quality else _WITHOUT_GOLD
    header = (tag("th", explained(*title)) for title in titles.items())
    rows = [tag("tr", tag("th", "Model"), *header, tag("th"))]
    for model, standing in standings.items():
        if standing.refusal:
            why = f"Cannot be fitted. {standing.refusal}"
            cells = [tag("td", why, css="refusal small", others={"colspan": str(len(titles))})]
        else:
            cells = [tag("td", cell) for cell in _cells(standing, standings)]
        label, unusable = "In use" if model == chosen else "Use", bool(standing.refusal)
        use = action(
            use_model.call(model), label, css="button", disabled=model == chosen or unusable
        )
        name = tag("td", explained(MODELS[model], ABOUT[model]))
        rows.append(tag("tr", name, *cells, tag("td", use), css="chosen" * (model == chosen)))
    show(tag("table", *rows, css="numbers"), css="standings")


def _draw_scope(evaluation: Evaluation, quality: LabelQuality | None) -> None:
    n_chosen = formats.counted(len(chosen_functions(evaluation)), "dependency", "dependencies")
    scope = f"With {n_chosen}, from the votes alone."
    if quality:
        low, high = quality.interval
        scope += (
            f" Labels are scored on the same {quality.n_rows:,} held-out rows with a vote, so an "
            f"accuracy is good to about ± {50 * (high - low):.1f} points. The best is in bold."
        )
    caption(scope)


def _cells(standing: Standing, standings: Mapping[str, Standing]) -> list[Markup]:
    cells = [tag("span", formats.percent(standing.labeled))]
    if standing.quality is None:
        shares = (standing.agreement, standing.confidence)
        return cells + [tag("span", formats.percent(share)) for share in shares]
    columns = zip(*(_scores(other) for other in standings.values() if other.quality), strict=True)
    writers = (formats.percent, formats.percent, formats.score, formats.score)
    for value, column, write, best in zip(
        _scores(standing), columns, writers, (max, max, min, max), strict=True
    ):
        cells.append(tag("b" if value == best(column) else "span", write(value)))
    return cells


def _scores(standing: Standing) -> tuple[float, ...]:
    quality, auc = standing.quality, standing.roc_auc
    assert quality
    return quality.accuracy, quality.macro_f1, quality.brier, auc.value if auc else float("nan")


def _curves(standings: Mapping[str, Standing]) -> dict[str, Calibration]:
    return {MODELS[name]: one.calibration for name, one in standings.items() if one.calibration}


def _figures(standings: Mapping[str, Standing]) -> dict[str, go.Figure]:
    table, curves = comparison_table(standings), _curves(standings)
    if not curves:
        return {"Label models": model_scores(table, "confidence", "Mean confidence")}
    scores = model_scores(table, "accuracy", "Held-out accuracy, with its 95% interval")
    return {"Label models": scores, "Calibration": calibration_plots(curves, 240)}


def _draw_calibration(classes: Sequence[str], standings: Mapping[str, Standing]) -> None:
    curves = _curves(standings)
    if not curves:
        note("Accuracy and calibration need gold labels. A small random sample is enough.")
        page_link("examples", "Label a sample", ":material/keyboard:", view="label")
        return
    claim = f"“{classes[1]}”" if len(classes) == 2 else "the predicted class"
    heading("Calibration", "A well-calibrated model is right on 80% of the rows where it says 80%.")
    with st.container(key="calibration-plots"):
        chart(calibration_plots(curves, 210), "calibration")
    caption(
        f"Across: the probability given to {claim}. Up: how often that was the gold label, with "
        "a 95% interval. Larger dots hold more rows. The diagonal is perfect."
    )
