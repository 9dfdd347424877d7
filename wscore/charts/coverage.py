"""What leaving the doubtful rows blank costs in coverage, and gains in accuracy."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from wscore.charts.style import ACCENT, CONTRAST, NEUTRAL, band, figure
from wscore.downstream.metrics import CoverageCurve

_HOVER = "Least confidence %{{customdata:.2f}}: %{{x:.0%}} of rows, %{{y:.1%}} {}<extra></extra>"


def coverage_chart(curve: CoverageCurve, position: int, height: int) -> go.Figure:
    """Accuracy with its 95% band, mean confidence, and a dot on the curve's point `position`."""
    scored = ~np.isnan(curve.accuracy)
    x, measured = curve.coverage, bool(scored.any())
    line = {"x": x, "customdata": curve.min_confidence, "mode": "lines"}
    traces: list[dict[str, Any]] = [
        line
        | {
            "y": curve.expected,
            "name": "Mean confidence",
            "line": {"color": NEUTRAL, "width": 1.5, "dash": "dot"},
            "hovertemplate": _HOVER.format("mean confidence"),
        }
    ]
    if measured:
        accuracy = {
            "y": curve.accuracy,
            "name": "Right",
            "line": {"color": ACCENT, "width": 2.5},
            "hovertemplate": _HOVER.format("right"),
        }
        traces += [band(x[scored], curve.low[scored], curve.high[scored]), line | accuracy]
    y = curve.accuracy if measured else curve.expected
    chosen = {"x": x[position : position + 1], "y": y[position : position + 1], "name": "Now"}
    marker = {"mode": "markers", "marker": {"color": CONTRAST, "size": 11}, "hoverinfo": "skip"}
    lowest = float(np.nanmin([*curve.expected, *curve.accuracy]))
    return figure(
        [*traces, chosen | marker],
        height,
        showlegend=True,
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False},
        xaxis={
            "title": {"text": "Rows that keep their label", "standoff": 10},
            "range": [-0.02, 1.03],
            "tickformat": ".0%",
        },
        yaxis={"range": [max(lowest - 0.08, 0), 1.01], "tickformat": ".0%"},
    )
