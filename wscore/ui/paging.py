"""Showing a long list a page at a time."""

import streamlit as st

from wscore.project.cache import digest
from wscore.ui.markup import caption

_MOST_BUTTONS = 5
_WIDTH = 280  # with none given, the widget hides buttons that there is room for


def paged(n_items: int, size: int, summary: str, identity: object) -> slice:
    """Draw a list's footer, and return the part to show. A new `identity` starts at page one."""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        caption(summary)
        n_pages = -(-n_items // size)
        if n_pages <= 1:
            return slice(size)
        key = f"page-{digest(identity)}"
        page = st.pagination(n_pages, max_visible_pages=_MOST_BUTTONS, width=_WIDTH, key=key)
    return slice((page - 1) * size, page * size)
