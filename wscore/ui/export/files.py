"""Everything else that can be taken away."""

from functools import partial
from typing import IO

import streamlit as st

from wscore import limits
from wscore.export.fitted_labeler import labeler_of
from wscore.export.labeler_file import write_labeler
from wscore.export.report import report_html
from wscore.export.tables import write_dependencies, write_matrix
from wscore.export.writers import write_table
from wscore.formats import listed
from wscore.lfs.files import lfs_table
from wscore.project.evaluation import Evaluation
from wscore.ui.downloads import download_button, download_project, file_name
from wscore.ui.markup import caption, heading
from wscore.ui.session import Session

_download = partial(download_button, in_worker=True)


def draw_files(session: Session) -> None:
    """The labeler, the project file, and the rules, dependencies, votes and report."""
    project = session.project
    heading("A labeler for new texts")
    _download("Download labeler", _write_labeler, ".labeler")
    caption(
        "It holds the rules and the fitted models, with their words but none of your texts. It "
        "opens in Python, and labels files of any size:"
    )
    command = f"wscore label {file_name(project, '.labeler')} new.csv labeled.csv"
    st.code(command, language=None, wrap_lines=True)

    heading("The project")
    download_project()
    caption("It holds the texts too, and opens in the app on any machine.")

    heading("Its parts")
    with st.container(horizontal=True):
        _download(
            "Report",
            lambda evaluation, file: file.write(report_html(evaluation).encode()),
            "-report.html",
            help="One HTML file with the method and the scores. It holds none of your texts.",
        )
        _download(
            "Labeling functions",
            lambda evaluation, file: write_table(lfs_table(evaluation.project.lfs), "csv", file),
            "-lfs.csv",
            help="A CSV file for wscore run --lfs, or for another project.",
        )
        _download(
            "Dependency table",
            write_dependencies,
            "-dependencies.csv",
            help="Every pair and type by its value v, with the weights of those that are on.",
        )
        _download(
            "Snorkel label matrix",
            write_matrix,
            "-votes.npy",
            help=f"The votes as a NumPy file, of up to {limits.in_force.cells:,} cells.",
            disabled=project.corpus.n_source_rows * len(project.active_lfs) > limits.in_force.cells,
        )
    numbered = [f"{at} is “{name}”" for at, name in enumerate(project.classes)]
    order = "" if len(numbered) <= 6 else " The labels' p_ columns are in the same order."
    caption(f"In the matrix, -1 abstains, {listed(numbered, 'and')}.{order}")


def _write_labeler(evaluation: Evaluation, file: IO[bytes]) -> None:
    write_labeler(labeler_of(evaluation), file)
