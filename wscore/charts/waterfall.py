"""The terms that add up to a row's log-odds."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from wscore import formats
from wscore.charts.style import NEUTRAL, color_of, figure, plain, tick
from wscore.project.reasons import Reasons


def waterfall(reasons: Reasons, classes: Sequence[str], palette: Sequence[str]) -> go.Figure:
    """Each bar starts where the one above ends, in the colour of the class that it favours.

    `palette` is the whole project's classes, which decide the colours.
    """
    colors = [color_of(name, palette) for name in classes]
    steps = np.array([term.value for term in reasons.terms])
    values, starts = np.append(steps, reasons.total), np.append(np.cumsum(steps) - steps, 0)
    names = [term.name for term in reasons.terms]
    low, high = min(0, (starts + values).min()), max(0, (starts + values).max())
    margin = 0.14 * (high - low) or 1
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values.tolist(),
        "base": starts.tolist(),
        "text": [formats.signed(value, 0 if reasons.in_votes else 2) for value in values],
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": [colors[reasons.label if v >= 0 else reasons.rival] for v in values]},
        "customdata": [*map(plain, names), "Total"],
        "hovertemplate": "%{customdata}: %{text}<extra></extra>",
    }
    label, rival = (tick(classes[position]) for position in (reasons.label, reasons.rival))
    unit = "votes" if reasons.in_votes else "log-odds"
    return figure(
        [bars],
        56 + 20 * len(values),
        bargap=0.25,
        xaxis={
            "title": {"text": f"← {rival}  ·  {unit}  ·  {label} →", "standoff": 6},
            "range": [low - margin, high + margin],
            "zeroline": True,
            "zerolinecolor": NEUTRAL,
        },
        yaxis={
            "tickvals": list(range(len(values))),
            "ticktext": [*map(tick, names), "<b>Total</b>"],
            "range": [len(values) - 0.5, -0.5],
            "showgrid": False,
            "zeroline": False,
        },
    )
