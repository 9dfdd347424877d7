"""Widgets that mirror a value, links between pages, and charts."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import DeletedFile, UploadedFile

from wscore.resources import bundled
from wscore.ui.events import value_of
from wscore.ui.session import Change, Session


class Binding(dict[str, Any]):
    """The arguments `key` and `on_change` for a widget that shows `value`."""

    def __init__(self, value: Any, key: str, on_change: Callable[[], None]) -> None:
        super().__init__(key=key, on_change=on_change)
        self.value = value


def queued(session: Session, key: str, apply: Callable[[Any], object]) -> Callable[[], None]:
    """A callback for the widget with `key`, which hands its value to `apply` in its turn.

    It is for widgets that mirror nothing, such as uploaders and charts. Others use `bound`.
    """
    return lambda: session.inbox.changes.append(Change(key, partial(apply, value_of(key))))


def bound(session: Session, name: str, value: Any, apply: Callable[[Any], object]) -> Binding:
    """Make a widget show `value`, and call `apply` with a new one.

    Pass `value` to the widget as its default too. When the value changes by other means (undo,
    say) the widget gets a new key rather than a new value, so that a browser which has not yet
    heard of the change cannot send the old value back as if it were a click.
    """
    generation, shown = session.widgets.get(name, (session.first_generation, value))
    generation += shown != value
    session.widgets[name] = (generation, value)
    key = f"{name}--{generation}"

    def on_change() -> None:
        nonlocal value
        chosen = value_of(key)
        # Streamlit forgets a replaced widget's value, and then reports its echo as a change.
        if chosen == value:
            return
        value = chosen
        if session.widgets[name][0] == generation:
            session.widgets[name] = (generation, chosen)
        session.inbox.changes.append(Change(key, partial(apply, chosen)))

    return Binding(value, key, on_change)


def kept(session: Session, state: object, field: str, name: str = "") -> Binding:
    """`bound` to a field of a page's state. `name` tells apart two states of one class."""
    value = getattr(state, field)
    return bound(session, _name_of(state, field, name), value, partial(setattr, state, field))


def select_box(label: str, options: Iterable[Any], binding: Binding, **look: Any) -> None:
    """A select box, which is empty if its value is no option. A mapping gives their titles."""
    values, titles = list(options), options if isinstance(options, Mapping) else {}
    index = values.index(binding.value) if binding.value in values else None
    st.selectbox(label, values, index, lambda one: titles.get(one, str(one)), **look, **binding)


def button_row(label: str, options: Mapping[Any, str], binding: Binding, **look: Any) -> Any:
    """Buttons with one on, whose value is returned. Their titles are Markdown."""
    st.segmented_control(
        label,
        options,
        default=binding.value if binding.value in options else None,
        required=True,
        format_func=options.__getitem__,
        **look,
        **binding,
    )
    return binding.value


def file_box(
    session: Session,
    label: str,
    name: str,
    file: UploadedFile | None,
    apply: Callable[[UploadedFile | None], object],
) -> None:
    """An uploader for a page that keeps the `file`. It is emptied when the page drops that."""

    def take(chosen: UploadedFile | DeletedFile | None) -> None:
        if not isinstance(chosen, DeletedFile):  # as when the server frees its oldest uploads
            apply(chosen)

    st.file_uploader(label, **bound(session, name, file, take))


def text_box(
    session: Session,
    label: str,
    state: object,
    field: str,
    name: str = "",
    widget: Callable[..., Any] = st.text_input,
    apply: Callable[[str], object] | None = None,
    **look: Any,
) -> str:
    """Draw a box for a text field of a page's state, and return the text. `name` is as in `kept`.

    Only the browser has the text after a restart of the server, and its user may still be typing.
    So a new session takes over the box that is there, where other widgets are replaced.
    `apply` takes each new text, if there is more to do than to set the field.
    """
    name = _name_of(state, field, name)
    if name not in session.widgets and (found := _box_in_browser(name)):
        session.widgets[name] = found
        setattr(state, field, found[1])

    def keep(text: str | None) -> None:
        (apply or partial(setattr, state, field))(text or "")

    text = getattr(state, field)
    widget(label, text, **look, **bound(session, name, text, keep))
    return text


def _name_of(state: object, field: str, name: str) -> str:
    return f"{name or type(state).__name__}-{field}"


def _box_in_browser(name: str) -> tuple[int, str] | None:
    """The generation and text of a box that an earlier session drew. Its id ends with its key."""
    context = get_script_run_ctx()
    for widget in context.session_state.get_widget_states() if context else []:
        if found := re.search(rf"-{re.escape(name)}--(\d+)$", widget.id):
            return int(found[1]), widget.string_value
    return None


def page_link(page: str, label: str, icon: str | None = None, **query: object) -> None:
    """A link to a file in `pages/`. `label` is Markdown, so it must hold none of a user's text."""
    query_params = {name: str(value) for name, value in query.items()}
    st.page_link(bundled("pages", f"{page}.py"), label=label, icon=icon, query_params=query_params)


def go_to(page: str, **query: object) -> None:
    """Switch to a file in `pages/`."""
    query_params = {name: str(value) for name, value in query.items()}
    st.switch_page(bundled("pages", f"{page}.py"), query_params=query_params)


def chart(figure: go.Figure, key: str, **options: Any) -> None:
    """Draw a figure. `options` are those of `st.plotly_chart`."""
    config = {"displayModeBar": False}
    st.plotly_chart(figure, key=key, height=figure.layout.height, config=config, **options)


def clickable_chart(
    session: Session, figure: go.Figure, key: str, on_click: Callable[[dict[str, Any]], object]
) -> None:
    """Draw a figure, and hand a point that is clicked to `on_click` in its turn."""

    def apply(event: Any) -> None:
        for point in event["selection"]["points"][:1]:
            on_click(point)

    chart(figure, key, on_select=queued(session, key, apply), selection_mode="points")
