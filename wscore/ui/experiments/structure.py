"""The dependency graph that the votes reveal, by the sparse plus rank-one split."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import streamlit as st

from wscore import formats
from wscore.charts.structure import AGREE, OPPOSE, structure_graph, structure_heat_map
from wscore.charts.style import color_of
from wscore.experiments.graph import drawing_order, structure_of
from wscore.project.evaluation import Evaluation
from wscore.structure.sparse_low_rank import Structure
from wscore.ui.markup import heading, show, tag
from wscore.ui.session import Session
from wscore.ui.widgets import button_row, chart, kept

EDGE_COUNTS = (10, 20, 40)
FEWEST_LFS = 20
HEIGHT = 425  # or more, where the names would otherwise overlap
PARTS = {"sparse": "Dependencies", "rank_one": "The class", "precision": "Both"}
# The least that gets full colour, so that noise stays pale. The class adds little to a cell.
FAINT = {"sparse": 0.1, "rank_one": 0.01, "precision": 0.1}

_SPLIT = (
    "Each cell is a correlation, given all other LFs. It splits into a sparse part, from "
    "dependencies, and a rank-one part, from the hidden class."
)


@dataclass
class StructureView:
    """How many edges the graph shows, and which of `PARTS` the heat map does."""

    n_edges: int = 20
    part: str = "precision"


def draw_structure(session: Session, evaluation: Evaluation) -> None:
    """The strongest edges as a graph, and the same LFs as a heat map."""
    with st.spinner("Learning the structure…"):
        structure = structure_of(evaluation)
    shown = session.state(StructureView)
    choose = partial(button_row, label_visibility="collapsed")
    left, right = st.columns(2)
    with left, st.container(horizontal=True, vertical_alignment="center", height=42, border=False):
        heading("Graph", "Two LFs are joined if the class does not explain how they vote together.")
        n_edges = EDGE_COUNTS[0]
        if len(structure.edges) > n_edges:
            n_edges = choose(
                "Edges", {n: f"Top {n}" for n in EDGE_COUNTS}, kept(session, shown, "n_edges")
            )
    with right, st.container(horizontal=True, vertical_alignment="center", height=42, border=False):
        heading("What links the votes", _SPLIT)
        part = choose("Part of the heat map", PARTS, kept(session, shown, "part"))

    edges = structure.edges[:n_edges]
    names = drawing_order(structure.names, edges, FEWEST_LFS)
    positions = [structure.names.index(name) for name in names]
    block = np.ix_(positions, positions)
    # Signed so that a positive cell means "they agree", and the two parts add up to the whole.
    matrix = getattr(structure, part)[block] * (1 if part == "rank_one" else -1)
    limit = max(np.abs(np.triu(matrix, 1)).max() * 0.6, FAINT[part])
    height = max(HEIGHT, 90 + 12 * len(names))
    with left:
        project = session.project
        colors = {name: color_of(project.lf(name).label, project.classes) for name in names}
        chart(structure_graph(colors, edges, height), "structure-graph")
    with right:
        chart(structure_heat_map(names, matrix, limit, height), "structure-heat-map")
    _draw_key(structure, len(edges), len(names))


def _draw_key(structure: Structure, n_edges: int, n_lfs: int) -> None:
    n_found = len(structure.edges)
    found = formats.counted(n_found, "dependent pair") if n_found else "no dependent pair"
    strongest = f", of which the strongest {n_edges} are drawn" if n_edges < n_found else ""
    show(
        "Two LFs ",
        tag("span", "agree", css="chip", style=f"--color:{AGREE}"),
        " or ",
        tag("span", "disagree", css="chip", style=f"--color:{OPPOSE}"),
        " more than the class explains. A dot has its LF's class colour. The votes alone show "
        f"{found}{strongest}. Shown: {n_lfs} of {len(structure.names)} LFs.",
        css="small",
    )
