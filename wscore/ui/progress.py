"""A progress bar for background work, which redraws itself until the page needs to."""

from collections.abc import Callable

import streamlit as st

from wscore.ui.actions import button
from wscore.ui.events import Call

POLL_SECONDS = 1.0


def follow(
    progress: Callable[[], tuple[float, str]], has_news: Callable[[], bool], cancel: Call
) -> None:
    """Show the share that is done, with a Markdown text, and rerun the page once it `has_news`."""
    is_first = True

    @st.fragment(run_every=POLL_SECONDS)
    def poll() -> None:
        nonlocal is_first
        # The first call is part of the page's own run, which must not be restarted.
        if not is_first and has_news():
            st.rerun()
        is_first = False
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.progress(*progress())
            button("Cancel", cancel)

    poll()
