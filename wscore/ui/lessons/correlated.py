"""Lesson 3: correlated labeling functions."""

import numpy as np
from streamlit.delta_generator import DeltaGenerator

from wscore.charts.lessons import axis, curves, line, triangle
from wscore.charts.style import ACCENT, CONTRAST, NEUTRAL
from wscore.formats import percent
from wscore.lessons.common import lf_names
from wscore.lessons.correlated import COPIES, GRAPHS, LINKS, complete, count_copies, three_gaussians
from wscore.ui.lessons.parts import Lesson, Step, beside_figures, choose, figures, matrix, slide
from wscore.ui.markup import show, table, tag
from wscore.ui.widgets import chart


def _draw_copies(picture: DeltaGenerator) -> str:
    n_copies = slide("Copies of the fourth LF", "copies", COPIES, 6)
    result = count_copies(slide("Its accuracy", "copied", (0.55, 0.6, 0.65, 0.7), 0.65, ".0%"))
    lines = [
        line("Every copy counts", COPIES, result.every_copy, CONTRAST),
        line("Label model", COPIES, result.label_model, ACCENT),
        line("Counted once", COPIES, np.full(len(COPIES), result.once), NEUTRAL, "dot"),
    ]
    left, right = beside_figures(picture)
    with left:
        y = axis("Rows labeled right", ".1%", tickformat=".0%", range=[0.5, 0.9])
        chart(curves(lines, n_copies, axis("Copies", "d", dtick=1), y), "copies")
    with right:
        place = COPIES.index(n_copies)
        figures(
            ("Counted once", percent(result.once), "The copies share one true weight."),
            ("Every copy counts", percent(result.every_copy[place]), "Each has the true weight."),
            ("Label model", percent(result.label_model[place]), "It sees only the votes."),
        )
    return result.takeaway(n_copies)


def _draw_gaussians(picture: DeltaGenerator) -> str:
    link = slide("Direct effect c of x₂ on x₃", "link", LINKS, 0.0, ".2f")
    hidden = choose("The common cause x₁ is", "cause", ("Seen", "Hidden"), "Seen") == "Hidden"
    result = three_gaussians(link, hidden)
    left, right = picture.columns([2, 5], vertical_alignment="center")
    with left:
        chart(triangle(("x₁", "x₂", "x₃"), bool(link), hidden), "graph")
    with right:
        covariance = matrix("Covariance Σ", result.names, result.covariance)
        show(covariance, matrix("Its inverse Σ⁻¹", result.names, result.precision), css="grids")
    return result.takeaway


def _draw_completion(picture: DeltaGenerator) -> str:
    strengths = (0.0, 0.5, 1.0, 1.5)
    strength = slide("Dependency between LFs 1 and 2", "tie", strengths, 1.0, ".1f")
    n_rows = slide("Rows", "completion-rows", (1000, 3000, 10_000, 30_000), 30_000)
    result = complete(strength, choose("The graph is", "graph", GRAPHS, "Known"), n_rows)
    numbers = [str(lf + 1) for lf in range(len(result.truth))]
    accuracies = [
        ["True accuracy", *map(percent, result.truth)],
        ["Estimate from z", *map(percent, result.estimate)],
    ]
    with picture:
        show(
            matrix("Σ⁻¹, from the votes", numbers, result.precision),
            tag("b", "+"),
            matrix("zzᵀ, from the hidden class", numbers, result.rank_one),
            tag("b", "="),
            matrix("Should be 0 off the graph", numbers, result.precision + result.rank_one),
            css="grids tight",
        )
        show(table(["", *lf_names(len(numbers))], accuracies))
    return result.takeaway


LESSON = Lesson(
    "correlated",
    "Correlated LFs",
    "What if LFs err together?",
    (
        Step(
            "Double counting",
            "Three good LFs vote beside a weaker one, which someone has pasted in several times. "
            "Adding up weights assumes that every vote is fresh evidence, so a copy gets heard "
            "again and again.",
            _draw_copies,
            r"\text{log-odds} = w_1\lambda_1 + w_2\lambda_2 + w_3\lambda_3"
            r" + (w_4\lambda_4 + w_4\lambda_4 + \dots + w_4\lambda_4)",
            "Draw an edge between LFs that depend on each other given the class. A slip in the "
            "notes: E[λᵢλⱼ | y] = E[λᵢ | y] E[λⱼ | y] holds for pairs that are not edges.",
        ),
        Step(
            "Three Gaussians",
            "x₂ and x₃ are noisy copies of x₁, as two LFs are of the class. Everything is "
            "correlated, so the covariance cannot tell a direct link from a common cause. Its "
            "inverse can.",
            _draw_gaussians,
            r"x_2 = x_1 + \varepsilon_2, \quad x_3 = x_1 + c\,x_2 + \varepsilon_3, \qquad "
            r"p(x) \propto \exp\!\big({-\tfrac12} x^\top \Sigma^{-1} x\big)",
            "A zero in Σ⁻¹ leaves no term with both variables, so the density factors. Slips in "
            "the notes: E[x₁x₂] is 1, not 0, and the Gaussian's exponent lacks its −½.",
        ),
        Step(
            "Rank-one completion",
            "Hiding the class fills in the zeros, but only by a rank-one pattern zzᵀ. Find the z "
            "that restores a zero on every missing edge, and the accuracies follow from it.",
            _draw_completion,
            r"z_i z_j = -(\Sigma^{-1})_{ij} \quad \Rightarrow "
            r"\log z_i^2 + \log z_j^2 = \log (\Sigma^{-1})_{ij}^2, \qquad "
            r"a = \Sigma z \big/ \sqrt{1 + z^\top \Sigma z}",
            "Σ is the votes' covariance, and a = 2p − 1 for even classes. A slip in the notes: z "
            "lacks a square root, and should be Σ⁻¹a / √(1 − aᵀΣ⁻¹a). “Learned” finds the graph "
            "by splitting Σ⁻¹ into sparse and rank-one parts.",
        ),
    ),
)
