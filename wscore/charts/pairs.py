"""Which labeling functions overlap, and which conflict."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from wscore.charts.style import ACCENT, BAD, figure, plain, tick

CELL = 24


def pair_grid(pairs: pd.DataFrame, names: Sequence[str]) -> go.Figure:
    """A square for each of the `pair_counts` of `names`, whose area is a number of rows.

    Conflicts lie below the diagonal and overlaps above it, on one scale. A point's `customdata`
    begins with the two LFs' places in `names`, then 1 for a conflict.
    """
    places = pd.Index(names)
    j, k = places.get_indexer(pairs["lf_j"]), places.get_indexer(pairs["lf_k"])
    first, second = np.minimum(j, k), np.maximum(j, k)
    overlap, conflict = (pairs[name].to_numpy() for name in ("overlap", "conflict"))

    def squares(is_conflict: bool, counts: np.ndarray, x: np.ndarray, y: np.ndarray) -> dict:
        x, y, counts = x[counts > 0].tolist(), y[counts > 0].tolist(), counts[counts > 0]
        sides = 3 + (CELL - 4) * np.sqrt(counts / overlap.max(initial=1))
        verb = "disagree" if is_conflict else "both vote"
        return {
            "type": "scatter",
            "mode": "markers",
            "name": f"Rows where they {verb}",
            "x": x,
            "y": y,
            "marker": {
                "symbol": "square",
                "size": sides.tolist(),
                "color": BAD if is_conflict else ACCENT,
                "line": {"width": 0},
            },
            "customdata": [
                [a, b, int(is_conflict), plain(names[a]), plain(names[b]), n]
                for a, b, n in zip(x, y, counts.tolist(), strict=True)
            ],
            "hovertemplate": f"“%{{customdata[3]}}” and “%{{customdata[4]}}” {verb} on "
            "%{customdata[5]:,} rows<extra></extra>",
        }

    axis = {
        "tickvals": list(range(len(names))),
        "ticktext": [tick(name, 18) for name in names],
        "zeroline": False,
        "showgrid": True,
    }
    return figure(
        [squares(True, conflict, first, second), squares(False, overlap, second, first)],
        130 + CELL * max(len(names), 6),
        showlegend=True,
        legend={"orientation": "h", "y": 1, "yanchor": "bottom", "itemsizing": "constant"},
        xaxis=axis | {"range": [-0.6, len(names) - 0.4], "tickangle": -40},
        yaxis=axis | {"range": [len(names) - 0.4, -0.6]},
    )
