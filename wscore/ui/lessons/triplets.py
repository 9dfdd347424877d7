"""Lesson 2: accuracy without labels."""

import numpy as np
from streamlit.delta_generator import DeltaGenerator

from wscore.charts.lessons import against_truth, axis, curves, line
from wscore.charts.style import ACCENT, GOOD, band
from wscore.lessons.common import lf_names
from wscore.lessons.triplets import (
    FIRST,
    N_SAMPLES,
    SECOND,
    THIRD_ACCURACIES,
    Triplet,
    scatter_near_chance,
    solve_triplet,
)
from wscore.ui.lessons.parts import Lesson, Step, matrix, slide, slide_accuracy
from wscore.ui.markup import show
from wscore.ui.widgets import chart

_NAMES = lf_names(3)


def _draw_trick(picture: DeltaGenerator) -> str:
    accuracies = _slide_accuracies("trick", (0.85, 0.75, 0.65), 55)
    n_rows = slide("Rows", "trick-rows", (100, 300, 1000, 3000, 10_000, 30_000), 10_000)
    result = solve_triplet(accuracies, n_rows)
    _draw_solutions(picture, result, {"From agreement alone": result.estimate})
    return result.takeaway


def _draw_sign(picture: DeltaGenerator) -> str:
    result = solve_triplet(_slide_accuracies("sign", (0.85, 0.75, 0.3), 5), 30_000)
    _draw_solutions(picture, result, {"Chosen": result.estimate, "Mirror image": result.mirror})
    return result.sign_takeaway


def _draw_chance(picture: DeltaGenerator) -> str:
    third = slide("Accuracy of LF 3", "chance-third", THIRD_ACCURACIES, 0.55, ".0%")
    result = scatter_near_chance(slide("Rows", "chance-rows", (100, 300, 1000, 3000), 1000))
    low, middle, high = result.percentiles.T
    lines = [
        band(THIRD_ACCURACIES, low, high) | {"name": "Four samples in five", "showlegend": True},
        line("Truth", THIRD_ACCURACIES, np.full(len(low), FIRST), GOOD, "dot"),
        line("Median estimate", THIRD_ACCURACIES, middle, ACCENT),
    ]
    x = axis("Accuracy of LF 3", ".0%", tickformat=".0%")
    y = axis("Estimate for LF 1", ".1%", tickformat=".0%", range=[0.48, 1.02])
    with picture:
        chart(curves(lines, third, x, y), "chance")
    return result.takeaway(third)


def _slide_accuracies(key: str, defaults: tuple[float, ...], lowest: int) -> tuple[float, ...]:
    return tuple(
        slide_accuracy(f"Accuracy of {_NAMES[lf]}", f"{key}-{lf + 1}", default, lowest)
        for lf, default in enumerate(defaults)
    )


def _draw_solutions(
    picture: DeltaGenerator, result: Triplet, solutions: dict[str, np.ndarray]
) -> None:
    left, right = picture.columns([3, 5], vertical_alignment="center")
    with left:
        show(matrix("M: agreeing − differing", _NAMES, result.moments), css="grids")
    with right:
        y = axis("Accuracy", ".1%", tickformat=".0%", range=[0, 1.05])
        chart(against_truth(_NAMES, solutions, result.truth, y), "triplet")


LESSON = Lesson(
    "triplets",
    "Triplets",
    "Can accuracy be known without labels?",
    (
        Step(
            "The trick",
            "We never see who is right, but we do see who agrees. Independent LFs agree more the "
            "better they are, so three pairs pin down three accuracies.",
            _draw_trick,
            r"a_j = E[\lambda_j y] = 2p_j - 1, \qquad M_{ij} = E[\lambda_i \lambda_j] = a_i a_j,"
            r"\qquad |a_1| = \sqrt{M_{12} M_{13} / M_{23}}",
            "Slips in the notes: E[λᵢ | y] should read E[λᵢ y]. And in E[λᵢλⱼ], two wrong votes "
            "agree, so the term (1 − pᵢ)(1 − pⱼ) counts +1, not −1.",
        ),
        Step(
            "The sign",
            "A square root has two signs. LFs that are mostly right agree just as often as LFs "
            "that are mostly wrong. Our rule is to assume that they beat chance on average. Drag "
            "the average below 50% to break it.",
            _draw_sign,
            r"M_{ij} = a_i a_j = (-a_i)(-a_j), \qquad \text{so choose the signs with } "
            r"\textstyle\sum_j a_j > 0",
            "The signs of M tell which LFs are on the same side, so one bad LF is found out. Only "
            "the choice between a and −a needs the assumption.",
        ),
        Step(
            "Near chance",
            f"LF 1 is {FIRST:.0%} accurate and LF 2 is {SECOND:.0%}. The estimate for LF 1 divides "
            "by the agreement of LFs 2 and 3. As LF 3 nears a coin toss that goes to zero, and "
            "sampling noise takes over.",
            _draw_chance,
            r"a_1^2 = M_{12} M_{13} / M_{23}, \qquad M_{23} = a_2 a_3 \to 0"
            r"\;\text{ as }\; p_3 \to \tfrac12",
            f"Each accuracy of LF 3 gets {N_SAMPLES} simulated samples, with estimates capped at "
            "100%. A slip in the notes: “2aᵢ − 1 = 0” should read 2pᵢ − 1 = 0.",
        ),
    ),
)
