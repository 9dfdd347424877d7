"""Finding the running tab's session."""

import streamlit as st

from wscore.errors import InputError
from wscore.hosting.first_project import starting_project
from wscore.hosting.pacing import RUNS
from wscore.hosting.stores import store_of
from wscore.ui.events import dispatch
from wscore.ui.session import Message, Session, resume
from wscore.ui.waiting import wait_if_large

_KEY = "wscore-session"


def start() -> Session:
    """Make or update this tab's session. The URL names its project, so a reload finds it again."""
    if _KEY in st.session_state:
        session, shown = current(), current().project
        wait_if_large(session, as_last_drawn=True)
        dispatch(session)  # first, since the user acted on the version that this tab showed
        resume(session)
    else:
        session = st.session_state[_KEY] = _new_session()
        shown = session.project
    RUNS.wait_to_draw(shows_edit=session.project is not shown)
    if st.query_params.get("project") != session.project_id:
        st.query_params["project"] = session.project_id
    return session


def current() -> Session:
    """This tab's session, for a page."""
    return st.session_state[_KEY]


def _new_session() -> Session:
    store, wanted = store_of(st.user.get("owner")), st.query_params.get("project", "")
    if not (token := st.query_params.get("share")):
        return Session(store, starting_project, wanted)
    del st.query_params["share"]  # or else each reload would make another copy
    try:
        wanted = store.copy_shared(token)
        outcome = Message("This is your own copy. Its sender does not see your changes.", "success")
    except InputError as error:
        outcome = Message(str(error), "error")
    session = Session(store, starting_project, wanted)
    session.say(*outcome)
    return session
