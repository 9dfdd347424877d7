"""Lesson 6: too much structure."""

from streamlit.delta_generator import DeltaGenerator

from wscore.charts.lessons import axis, curves, line
from wscore.charts.style import ACCENT, CONTRAST, GOOD, NEUTRAL
from wscore.formats import score
from wscore.lessons.abstention import DS, REGULARIZATION, REGULARIZATIONS, figure_one
from wscore.lessons.structure import (
    N_LFS,
    N_SAMPLES,
    N_SURPLUS,
    SIZES,
    STRENGTH,
    STRENGTHS,
    SURPLUSES,
    TRUE,
    structure_errors,
)
from wscore.ui.lessons.ahead import prepared
from wscore.ui.lessons.parts import Lesson, Step, beside_figures, figures, slide
from wscore.ui.widgets import chart


def _draw_sample_size(picture: DeltaGenerator) -> str:
    n_rows = slide("Rows", "structure-rows", SIZES, 300)
    strength = slide("Weight of the true dependencies", "strength", STRENGTHS, STRENGTH)
    n_surplus = slide("Surplus dependencies", "surplus", SURPLUSES, N_SURPLUS)
    result = prepared(structure_errors, strength, n_surplus)
    models = (
        ("Missing", 100 * result.missing, NEUTRAL, "The model has no dependencies."),
        ("Right", 100 * result.right, ACCENT, "The model has the true ones."),
        ("Surplus", 100 * result.surplus, CONTRAST, "The model has the true ones, and more."),
    )
    left, right = beside_figures(picture)
    with left:
        lines = [line(name, SIZES, errors, color) for name, errors, color, _ in models]
        x = axis("Rows", ",d", type="log", tickvals=SIZES, tickformat=",d")
        chart(curves(lines, n_rows, x, axis("Error in points", ".1f", rangemode="tozero")), "sizes")
    with right:
        place = SIZES.index(n_rows)
        figures(*((name, f"{errors[place]:.1f}", tip) for name, errors, _, tip in models))
    return result.takeaway(n_rows)


def _draw_abstention(picture: DeltaGenerator) -> str:
    d = slide("Dependencies of each type, d", "d", DS, 40)
    result = prepared(figure_one, slide("Regularization r", "r", REGULARIZATIONS, REGULARIZATION))
    lines = [
        line("Paper's model", DS, result.paper, CONTRAST),
        line("Label model", DS, result.label_model, ACCENT),
        line("With firing rates", DS, result.with_firing, GOOD, "dash"),
        line("d = 0", DS, [result.paper[0]] * len(DS), NEUTRAL, "dot"),
    ]
    left, right = beside_figures(picture)
    with left:
        x = axis("Dependencies of each type, d", "d", tickvals=DS)
        chart(
            curves(lines, d, x, axis("Classifier ROC-AUC", ".3f", tickformat=".3f")), "figure-one"
        )
    with right:
        place, tip = DS.index(d), "Held-out ROC-AUC with no dependencies, and with these."
        scores = {"Paper's model": result.paper, "With firing rates": result.with_firing}
        ends = [(name, f"{score(y[0])} → {score(y[place])}", tip) for name, y in scores.items()]
        votes = f"{result.expected_votes[place]:.0f} / {result.seen_votes:.1f}"
        figures(*ends, ("Votes expected / seen", votes, "On a review, under the paper's model."))
    return result.takeaway(d)


LESSON = Lesson(
    "structure",
    "Too much structure",
    "When does modelling dependencies hurt?",
    (
        Step(
            "Sample size",
            f"{N_LFS} simulated LFs have {len(TRUE)} true dependencies. A model that misses them "
            "is biased, however many rows it gets. A model with surplus ones can learn the truth, "
            "but has more weights to learn from the same rows.",
            _draw_sample_size,
            r"\text{error} = \text{mean of } \big|\, p_{\text{fitted}}(y \mid \lambda)"
            r" - p_{\text{true}}(y \mid \lambda) \big|",
            f"The error is in points of probability, on new rows, averaged over {N_SAMPLES} "
            "samples. Each fit maximises the likelihood of the votes, with weak priors.",
        ),
        Step(
            "Figure 1",
            "Keywords abstain on nearly every review, but the paper's model has no weight for "
            "that: without dependencies, it expects each LF to vote at least two times in three. "
            "So give each LF a firing rate β, as our label model does.",
            _draw_abstention,
            r"p(\lambda, y) \propto \exp\big(\textstyle\sum_j \theta_j \lambda_j y"
            r" + \sum \mu\, \varphi + \boxed{\textstyle\sum_j \beta_j(\lambda_j)}\,\big)",
            "This is the IMDB example, with our keywords and a linear classifier. The paper states "
            "no regularization, and the size of the fall depends on it: 0.3 was picked because, "
            "on the authors' keywords, the curve then resembles theirs.",
        ),
    ),
)
