"""The ways to bring texts in: a file, a hub data set, or an example."""

import streamlit as st

from wscore.ui.data.examples import draw_examples
from wscore.ui.data.hub import draw_hub
from wscore.ui.data.review import USE
from wscore.ui.data.upload import PendingTable, draw_upload, upload_of
from wscore.ui.markup import heading
from wscore.ui.session import Session


def draw_sources(session: Session) -> PendingTable | None:
    """Draw the sources, and return the table that is waiting for the user's approval, if any."""
    heading("Your own texts")
    label = (
        "CSV, Excel, JSON, Parquet, plain text, a labeling tool's export, or a saved project. "
        "Labels are optional."
    )
    draw_upload(session, USE, label, opens_projects=True)
    with st.expander("Or a Hugging Face data set"):
        draw_hub(session, upload_of(session, USE))
    heading("Or an example")
    draw_examples(session)
    return upload_of(session, USE).pending
