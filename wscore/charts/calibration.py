"""Calibration plots: the probability that a model gave, against how often it came true."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go

from wscore.charts.style import ACCENT, diagonal, figure, plain
from wscore.downstream.metrics import Calibration


def calibration_plots(curves: Mapping[str, Calibration], height: int) -> go.Figure:
    """One small plot for each named curve, with 95% intervals. The diagonal is perfect."""
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {}
    ticks = {"range": [-0.04, 1.04], "tickvals": [0, 0.5, 1], "zeroline": False}
    for position, (name, curve) in enumerate(curves.items()):
        number = position + 1 if position else ""
        domain = [(position + 0.06) / len(curves), (position + 0.94) / len(curves)]
        layout[f"xaxis{number}"] = ticks | {
            "domain": domain,
            "title": {"text": plain(name), "standoff": 10},
        }
        traces += [trace | {"xaxis": f"x{number}"} for trace in (diagonal(0, 1), _curve(curve))]
    return figure(traces, height, yaxis=ticks | {"title": {"text": "Came true"}}, **layout)


def _curve(curve: Calibration) -> dict[str, Any]:
    # So that a bin of two rows does not look as telling as one of two thousand.
    sizes = 3 + 9 * np.sqrt(curve.n_rows / curve.n_rows.max())
    return {
        "x": curve.predicted,
        "y": curve.observed,
        "customdata": curve.n_rows,
        "error_y": {
            "array": np.maximum(curve.high - curve.observed, 0),
            "arrayminus": np.maximum(curve.observed - curve.low, 0),
            "thickness": 1,
            "color": ACCENT,
            "width": 0,
        },
        "mode": "markers",
        "marker": {"color": ACCENT, "size": sizes, "opacity": 1, "line": {"width": 0}},
        "hovertemplate": "Said %{x:.0%}, came true on %{y:.0%} of %{customdata:,} rows"
        "<extra></extra>",
    }
