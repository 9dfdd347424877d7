"""The LFs as a graph, whose edges are the chosen and the most promising dependencies."""

import math
from dataclasses import replace

import numpy as np
from markupsafe import Markup

from wscore.charts.grid_layout import ASPECT, GridLayout, grid_layout
from wscore.factors.definitions import Dependency, describe
from wscore.project.cache import stage
from wscore.project.candidates import Query, chosen_functions, dependencies_in
from wscore.project.evaluation import Evaluation
from wscore.ui.actions import action
from wscore.ui.dependencies.edits import toggle
from wscore.ui.dependencies.rows import Row, lf_chip, listed, rows_of
from wscore.ui.dependencies.view import DependencyList, sorted_evaluation
from wscore.ui.markup import caption, show, tag
from wscore.ui.session import Session

_FEWEST_PROMISING, _N_PROMISING = 4, 14
_MOST_EDGES, _MOST_NODES = 26, 26

_layout = stage(megabytes=2)(grid_layout)


def draw_graph(session: Session, evaluation: Evaluation) -> None:
    """Each edge has a handle that shows its gain and toggles it. A toggle moves nothing."""
    query = replace(session.state(DependencyList).query, order="gain", show="promising")
    edges = _edges(sorted_evaluation(session), evaluation, query)
    if not edges:
        caption("No dependency fits. Clear the search, or choose another type.")
        return
    names = list(dict.fromkeys(lf for edge in edges for lf in (edge.lf_j, edge.lf_k)))
    ends = [(names.index(edge.lf_j), names.index(edge.lf_k)) for edge in edges]
    layout, rows = _layout(len(names), ends), rows_of(evaluation, edges)
    lines = (_edge(row, layout, at, *ends[at]) for at, row in enumerate(rows))
    nodes = (
        tag("div", lf_chip(evaluation, name, session.project.classes), css="node", style=_at(place))
        for name, place in zip(names, layout.nodes, strict=True)
    )
    show(tag("div", *lines, *nodes, style=f"aspect-ratio:{ASPECT}"), css="lf-graph")
    n_hidden = len(chosen_functions(evaluation)) - sum(row.on for row in rows)
    hidden = f" {n_hidden:,} more are on: search for an LF to see its own." if n_hidden else ""
    caption(
        "Solid edges are on, and dashed ones promising. Click one to toggle it: its number is the "
        f"gain of that click.{hidden}"
    )


def _edges(earlier: Evaluation, now: Evaluation, query: Query) -> list[Dependency]:
    """As many as can be read, first those that are on and then the promising ones."""
    was_on = dependencies_in(listed(earlier, replace(query, order="value", show="on")))
    is_on = dependencies_in(listed(now, replace(query, order="value", show="on")))
    pairs, promising = {_pair(one) for one in was_on}, list[Dependency]()
    best = listed(earlier, query).head(200)
    n_gaining = int((best["gain"] > 0).sum()) if "gain" in best else 0
    for place, one in enumerate(dependencies_in(best)):
        if _pair(one) not in pairs and (place < n_gaining or len(promising) < _FEWEST_PROMISING):
            pairs.add(_pair(one))
            promising.append(one)
    promising = promising[: _N_PROMISING // (2 if len(was_on) > _N_PROMISING else 1)]
    newly_on = [one for one in is_on if one not in was_on and one not in promising]
    edges, lfs = list[Dependency](), set[str | int]()
    for one in [*newly_on, *was_on[:_N_PROMISING], *promising, *was_on[_N_PROMISING:]]:
        crowded = sum(_pair(one) == _pair(edge) for edge in edges) >= 2
        if len(edges) < _MOST_EDGES and len(lfs | _pair(one)) <= _MOST_NODES and not crowded:
            edges.append(one)
            lfs |= _pair(one)
    return edges


def _pair(dependency: Dependency) -> frozenset[str | int]:
    return frozenset([dependency.lf_j, dependency.lf_k])


def _edge(row: Row, layout: GridLayout, at: int, j: int, k: int) -> Markup:
    one, start = row.dependency, layout.nodes[k]
    across, down = layout.nodes[j] - start
    turn = f"rotate:{math.atan2(down, across):.3f}rad"
    line = tag(
        "span", css="line", style=f"{_at(start)};width:{math.hypot(across, down):.2f}%;{turn}"
    )
    arrow = "" if one.factor == "bolstering" else tag("span", css="arrow", style=turn)
    handle = tag(
        "span", arrow, row.gain_text, css=f"handle {row.quality}", style=_at(layout.handles[at])
    )
    call = toggle.call(str(one.lf_j), str(one.lf_k), one.factor, not row.on)
    tip = f"{one.factor.capitalize()}. {describe(one)} {row.forecast}"
    return action(call, line, handle, css="edge on" if row.on else "edge", tip=tip)


def _at(place: np.ndarray) -> str:
    return f"left:{place[0]:.2f}%;top:{place[1] * ASPECT:.2f}%"
