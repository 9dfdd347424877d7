"""The paper's Figure 1, and the shifts and bounds that go with it. Input is a sweep's table."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from wscore.charts.style import ACCENT, CONTRAST, NEUTRAL, band, figure
from wscore.project.settings import MODELS

_COLORS = {"default": ACCENT, "paper": CONTRAST}
_SYMBOLS = {"default": "circle", "paper": "diamond"}
_SHIFTS = {
    "corrected_bound": ("Corrected bound", "solid", "lines"),
    "paper_bound": ("Paper's bound", "dash", "lines"),
    "largest_shift": ("Largest shift", "solid", "lines+markers"),
    "mean_shift": ("Mean shift", "dot", "lines"),
}
_LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "title": {"text": ""}}


def auc_curves(points: pd.DataFrame, d: Sequence[int], height: int) -> go.Figure:
    """ROC-AUC against d, with each model's baseline and a band of one SD over runs.

    Each point's `customdata` begins with its model.
    """
    traces: list[dict[str, Any]] = []
    for model, rows in points.dropna(subset="roc_auc").groupby("model"):
        color, name = _COLORS[str(model)], MODELS[str(model)]
        if rows["roc_auc_sd"].notna().any():
            traces.append(_band(rows.dropna(subset="roc_auc_sd"), color))
        for baseline in rows.loc[rows["d"] == 0, "roc_auc"]:
            line = {"color": color, "dash": "dash", "width": 1.3}
            label = f"No dependencies ({baseline:.3f})"
            level = {"x": [min(d), max(d)], "y": [baseline] * 2, "mode": "lines", "line": line}
            traces.append(level | {"name": label, "hoverinfo": "skip", "legendgroup": model})
        traces.append(
            {
                "x": rows["d"].tolist(),
                "y": rows["roc_auc"].tolist(),
                "customdata": rows[["model", "n_dependencies"]].to_numpy().tolist(),
                "name": name,
                "legendgroup": model,
                "legendrank": 1,
                "mode": "lines+markers",
                "line": {"color": color, "width": 2.5},
                "marker": {"size": 10, "symbol": _SYMBOLS[str(model)]},
                "hovertemplate": f"{name}, d = %{{x}}<br>%{{customdata[1]}} dependencies<br>"
                "ROC-AUC %{y:.4f}<extra></extra>",
            }
        )
    axis: dict[str, Any] = {"title": {"text": "Held-out ROC-AUC"}, "tickformat": ".3f"}
    if points["roc_auc"].nunique() < 2:
        axis["range"] = [0.5, 1]
    question = "Does the classifier gain or lose as d grows?" if points.empty else ""
    return _against_d(traces, d, height, axis, question)


def shift_curves(points: pd.DataFrame, d: Sequence[int], height: int) -> go.Figure:
    """The bounds and the observed shifts against d, on a log scale. A line marks 1."""
    traces = _shift_legend(points)
    for model, rows in points.groupby("model"):
        for column, (name, dash, mode) in _SHIFTS.items():
            shown = rows[rows[column] > 0]
            traces.append(
                {
                    "x": shown["d"].tolist(),
                    "y": shown[column].tolist(),
                    "customdata": [[model]] * len(shown),
                    "mode": mode,
                    "line": {"color": _COLORS[str(model)], "dash": dash, "width": 2},
                    "marker": {"size": 7, "symbol": _SYMBOLS[str(model)]},
                    "legendgroup": name,
                    "showlegend": False,
                    "hovertemplate": f"{MODELS[str(model)]}, d = %{{x}}<br>{name} %{{y:.3f}}"
                    "<extra></extra>",
                }
            )
    level = {"x": [min(d), max(d)], "y": [1, 1], "mode": "lines", "hoverinfo": "skip"}
    traces.append(level | {"showlegend": False, "line": {"color": NEUTRAL, "width": 1}})
    axis = {"title": {"text": "Change in probability"}, "type": "log", "dtick": 1}
    if not (points["largest_shift"] > 0).any():
        axis["range"] = [-2, 1]
    question = "How far do the labels move?" if points.empty else ""
    return _against_d(traces, d, height, axis | {"exponentformat": "none"}, question)


def _shift_legend(points: pd.DataFrame) -> list[dict[str, Any]]:
    """An entry for each kind of line, and for each model if no ROC-AUC chart names its colour."""
    entries: list[tuple[str, str, dict[str, object]]] = [
        (name, mode, {"color": NEUTRAL, "dash": dash})
        for column, (name, dash, mode) in _SHIFTS.items()
        if points[column].notna().any()
    ]
    if points["roc_auc"].isna().all():
        models = points["model"].unique()
        entries += [(MODELS[one], "lines", {"color": _COLORS[one], "width": 6}) for one in models]
    return [
        {"x": [None], "y": [None], "name": name, "legendgroup": name, "mode": mode, "line": line}
        for name, mode, line in entries
    ]


def _band(rows: pd.DataFrame, color: str) -> dict[str, Any]:
    d, mean, sd = rows[["d", "roc_auc", "roc_auc_sd"]].to_numpy().T
    return band(d, mean - sd, mean + sd, color)


def _against_d(
    traces: list[Any], d: Sequence[int], height: int, yaxis: dict[str, Any], question: str
) -> go.Figure:
    """`question` fills a chart that has no points yet."""
    xaxis = {
        "title": {"text": "d, the dependencies of each type"},
        "tickvals": list(d),
        "range": [min(d) - 1, max(d) + 1],
        "zeroline": False,
    }
    middle = {"xref": "paper", "yref": "paper", "x": 0.5, "y": 0.5, "showarrow": False}
    notes = [middle | {"text": question, "font": {"size": 17, "color": NEUTRAL}}] * bool(question)
    return figure(
        traces, height, showlegend=True, legend=_LEGEND, xaxis=xaxis, yaxis=yaxis, annotations=notes
    )
