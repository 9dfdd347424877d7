"""The one route from a user's click, key press or entry to the code that acts on it.

A click or key press is a call of a `Handler`. The browser numbers these calls and repeats them
until the server confirms them. A changed widget leaves a `Change` in the session. At the start of
each run, before anything is drawn, `dispatch` carries out both kinds once each, in the order in
which the user made them.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, Concatenate, Generic, NewType, ParamSpec

import streamlit as st

from wscore.ui.session import Session

P = ParamSpec("P")
Call = NewType("Call", str)
"""A handler's name and arguments, as JSON."""

_KEY = "actions"
_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_JSON = json.JSONEncoder(default=lambda number: number.item())
_HANDLERS: dict[str, Callable[..., object]] = {}


class Handler(Generic[P]):
    """A function that the browser may call. It takes the session, then values that JSON holds."""

    def __init__(self, run: Callable[Concatenate[Session, P], object]) -> None:
        self.name = f"{run.__module__.removeprefix('wscore.ui.')}.{run.__name__}"
        self._run = run

    def __call__(self, session: Session, /, *args: P.args, **kwargs: P.kwargs) -> None:
        """Run it now."""
        self._run(session, *args, **kwargs)

    def call(self, *args: P.args, **kwargs: P.kwargs) -> Call:
        """What a button sends, to run it with these arguments."""
        if kwargs:
            raise TypeError(f"Give the arguments of {self.name} by position.")
        return Call(_JSON.encode([self.name, *args]))


def handler(run: Callable[Concatenate[Session, P], object]) -> Handler[P]:
    """Let the browser call a module's function. An `InputError` from it becomes a message."""
    made = Handler(run)
    _HANDLERS[made.name] = run
    return made


@handler
def catch_up(session: Session) -> None:
    """Do nothing. Its confirmation tells the browser that all that came before has been done."""


def dispatch(session: Session) -> None:
    """Carry out what the user has done since the last run."""
    inbox = session.inbox
    for item in _pending():
        if inbox.done is None or item["serial"] <= inbox.done:
            continue
        _apply_changes(session, item.get("after"))
        inbox.done, n_messages = item["serial"], len(session.messages)
        name, *arguments = item["call"]
        if run := _HANDLERS.get(name):
            with session.reporting():
                run(session, *arguments)
        if any(message.kind == "error" for message in session.messages[n_messages:]):
            inbox.refused = item["serial"]
    _apply_changes(session)


def listen(session: Session) -> None:
    """Draw the unseen component that sends the calls, and tell it which have been carried out."""
    inbox = session.inbox
    st.components.v2.component(_KEY, js=_SCRIPT)(
        key=_KEY,
        data={"done": inbox.done or 0, "refused": inbox.refused},
        on_pending_change=lambda: None,
    )
    if inbox.done is None:
        # After a restart the browser still holds its last calls, which the old server carried out.
        inbox.done = max((item["serial"] for item in _pending()), default=0)


def value_of(key: str) -> Any:
    """A widget's value. Unlike ``st.session_state[key]``, this never yields to a newer run."""
    return st.session_state.to_dict().get(key)


def _pending() -> list[dict[str, Any]]:
    return (value_of(_KEY) or {}).get("pending") or []


def _apply_changes(session: Session, touched: list[str] | None = None) -> None:
    """Apply the waiting changes: all, or those of the widgets with these CSS classes."""
    changes = session.inbox.changes
    for change in list(changes):
        due = touched is None or f"st-key-{re.sub(r'[^a-zA-Z0-9_-]', '-', change.key)}" in touched
        if due and change in changes:  # opening another project drops the rest
            changes.remove(change)
            with session.reporting():
                change.apply()
