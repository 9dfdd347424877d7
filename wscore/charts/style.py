"""What all charts share: colours that work in both themes, and a plain layout."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from wscore.corpus.classes import find_class

ACCENT = "#7a6ae0"
CONTRAST = "#d9577f"
NEUTRAL = "#8b909a"
GOOD = "#12a37f"
BAD = "#e0452f"

# Okabe and Ito's colour-blind-safe palette, with mid-tones that read on white and on black.
_CLASS_COLORS = (
    "#e07b1a", "#2a8fd4", "#12a37f", "#cc79a7", "#b8a410",
    "#d1452f", "#56b4e9", "#8c6d4f", "#7f8fa6", "#9bbb59",
)  # fmt: skip


def class_color(position: int) -> str:
    """The colour of a class, by its position among the project's classes."""
    return _CLASS_COLORS[position % len(_CLASS_COLORS)]


def color_of(name: str | None, classes: Sequence[str]) -> str:
    """The colour of the class with this name, or grey if there is none."""
    position = find_class(name, classes) if name else None
    return NEUTRAL if position is None else class_color(position)


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, color: str = ACCENT) -> dict[str, Any]:
    """A trace that shades the area between two curves."""
    return {
        "x": np.concatenate([x, np.flip(x)]).tolist(),
        "y": np.concatenate([high, np.flip(low)]).tolist(),
        "mode": "none",
        "fill": "toself",
        "fillcolor": color,
        "opacity": 0.2,
        "hoverinfo": "skip",
        "showlegend": False,
    }


def diagonal(low: float, high: float) -> dict[str, Any]:
    """A trace for the dotted line on which x equals y."""
    line = {"color": NEUTRAL, "width": 1, "dash": "dot"}
    return {"x": [low, high], "y": [low, high], "mode": "lines", "line": line, "hoverinfo": "skip"}


def plain(text: str) -> str:
    """A user's text for a tick, legend or `customdata`, where Plotly would read HTML."""
    return html.escape(text, quote=False)


def tick(text: str, width: int = 32) -> str:
    """A user's text, `plain` and short enough for an axis."""
    return plain(text if len(text) <= width else f"{text[: width - 1]}…")


def figure(traces: Sequence[Any], height: int, **layout: Any) -> go.Figure:
    """A figure with tight margins. It has no template: that is most of the cost of building one."""
    defaults = {
        "template": {},
        "height": height,
        "margin": {"l": 0, "r": 8, "t": 8, "b": 0},
        "showlegend": False,
        "dragmode": False,
    }
    return go.Figure(list(traces), defaults | layout)
