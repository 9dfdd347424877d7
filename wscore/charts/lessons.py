"""The lessons' figures, in type that is large enough for a projector."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from wscore.charts.style import ACCENT, GOOD, NEUTRAL, figure

HEIGHT = 320

_FONT = {"size": 16}


def line(name: str, x: ArrayLike, y: ArrayLike, color: str, dash: str = "solid") -> dict[str, Any]:
    """One curve for `curves`."""
    style = {"color": color, "width": 4, "dash": dash}
    return {"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y, "line": style}


def curves(
    lines: Sequence[dict[str, Any]], at: float, x: dict[str, Any], y: dict[str, Any]
) -> go.Figure:
    """Curves, with a dot on each where x is `at`. `x` and `y` come from `axis`."""
    marked = [trace for trace in lines if trace["mode"] == "lines"]
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": [at] * len(marked),
        "y": [trace["y"][list(trace["x"]).index(at)] for trace in marked],
        "marker": {"size": 15, "color": [trace["line"]["color"] for trace in marked]},
        "showlegend": False,
        "cliponaxis": False,
    }
    return _figure([*lines, dots], xaxis=x, yaxis=y)


def against_truth(
    names: Sequence[str], estimates: Mapping[str, np.ndarray], truth: np.ndarray, y: dict[str, Any]
) -> go.Figure:
    """For each LF, a bar for each of one or two estimates, and a diamond at the truth."""
    bars = [
        {
            "type": "bar",
            "name": name,
            "x": names,
            "y": values,
            "marker": {"color": color},
            "texttemplate": f"%{{y:{y['hoverformat']}}}",
            "textposition": "auto",
            "insidetextanchor": "start",
            "textangle": 0,
            "textfont": _FONT,
        }
        for (name, values), color in zip(estimates.items(), (ACCENT, NEUTRAL), strict=False)
    ]
    marker = {
        "symbol": "diamond",
        "size": 16,
        "color": GOOD,
        "line": {"width": 2, "color": "#fff"},
    }
    marks = {"type": "scatter", "mode": "markers", "name": "Truth", "x": names, "y": truth}
    return _figure([*bars, marks | {"marker": marker}], xaxis=axis(""), yaxis=y)


def triangle(names: Sequence[str], closed: bool, hidden: bool) -> go.Figure:
    """A graph with edges from the first node, which may be `hidden`, to the other two.

    If it is `closed`, those two are joined as well.
    """
    x, y = np.array([[0, -1, 1], [1, 0, 0]])
    path = [1, 0, 2, 1] if closed else [1, 0, 2]
    nodes = {
        "type": "scatter",
        "mode": "markers+text",
        "x": x,
        "y": y,
        "text": names,
        "textfont": {"size": 24, "color": "#fff"},
        "marker": {
            "size": 58,
            "opacity": 1,
            "color": [NEUTRAL if hidden else ACCENT, ACCENT, ACCENT],
        },
    }
    return figure(
        [line("", x[path], y[path], NEUTRAL), nodes],
        HEIGHT,
        hovermode=False,
        xaxis={"visible": False, "range": [-1.6, 1.6]},
        yaxis={"visible": False, "range": [-0.5, 1.5]},
    )


def axis(title: str, digits: str = ".2f", **settings: Any) -> dict[str, Any]:
    """An axis whose values are written in the d3 format `digits`."""
    text = {
        "title": {"text": title, "font": _FONT, "standoff": 14},
        "tickfont": _FONT,
        "tickangle": 0,
    }
    return text | {"hoverformat": digits, "fixedrange": True} | settings


def _figure(traces: Sequence[dict[str, Any]], **layout: Any) -> go.Figure:
    legend = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "font": _FONT}
    legend |= {"itemclick": False, "itemdoubleclick": False, "traceorder": "normal"}
    margin = {"l": 70, "r": 28, "t": 34, "b": 0}
    return figure(traces, HEIGHT, showlegend=True, legend=legend, margin=margin, **layout)
