"""Estimates against the truth, where that is known."""

from collections.abc import Mapping

import plotly.graph_objects as go

from wscore.charts.style import ACCENT, diagonal, figure, plain


def accuracy_recovery(
    true: Mapping[str, float], estimated: Mapping[str, float], height: int
) -> go.Figure:
    """A point for each LF that is named in both. On the diagonal the estimate is exact."""
    names = [name for name in true if name in estimated]
    dots = {
        "x": [true[name] for name in names],
        "y": [estimated[name] for name in names],
        "customdata": [plain(name) for name in names],
        "mode": "markers",
        "marker": {"color": ACCENT, "size": 9},
        "hovertemplate": "%{customdata}: truly %{x:.1%}, estimated %{y:.1%}<extra></extra>",
    }
    return figure(
        [diagonal(min(true.values()) - 0.03, max(true.values()) + 0.03), dots],
        height,
        xaxis={"title": {"text": "True", "standoff": 10}, "tickformat": ".0%"},
        yaxis={"title": {"text": "Estimated"}, "tickformat": ".0%"},
    )
