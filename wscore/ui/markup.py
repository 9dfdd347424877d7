"""HTML in which a user's text stays text.

Streamlit reads labels, captions and alerts as Markdown, which fetches images and makes links. So
anything that a user wrote or named goes through here. `tag` escapes whatever is not `Markup`.
"""

from collections.abc import Iterable, Mapping, Sequence

import streamlit as st
from markupsafe import Markup, escape

from wscore.charts.style import class_color
from wscore.corpus.classes import find_class


class Verbatim:
    """HTML that `st.html` takes as it is. It would search a string for indents, which is slow."""

    def __init__(self, html: str) -> None:
        self._html = html

    def _repr_html_(self) -> str:
        return self._html


def show(*parts: Markup | str, css: str = "") -> None:
    """Draw the parts, escaping any that are not `Markup`."""
    st.html(Verbatim(tag("div", *parts, css=f"ws {css}")))


def tag(
    name: str,
    *parts: Markup | str,
    css: str = "",
    tip: str = "",
    style: str = "",
    others: Mapping[str, str] | None = None,
) -> Markup:
    """An element around the parts. `tip` appears under the pointer, and `others` are attributes."""
    attributes = {**(others or {}), "class": css, "title": tip, "style": style}
    # A page has hundreds of these, and `Markup.format` is several times slower than an f-string.
    written = "".join([f' {key}="{escape(value)}"' for key, value in attributes.items() if value])
    inside = "".join([part if type(part) is Markup else escape(part) for part in parts])
    return Markup(f"<{name}{written}>{inside}</{name}>")


def join(parts: Iterable[Markup | str], separator: str = "") -> Markup:
    """The parts one after another."""
    return Markup.escape(separator).join(parts)


def note(text: Markup | str, kind: str = "info") -> None:
    """A box of the kind "info", "success", "warning" or "error"."""
    show(text, css=f"note {kind}")


def caption(*parts: Markup | str) -> None:
    """Small print."""
    show(*parts, css="muted small")


def heading(title: str, explanation: str = "") -> None:
    """A section's title, with its one-sentence explanation under the pointer."""
    show(explained(title, explanation), css="heading")


def explained(text: Markup | str, explanation: str) -> Markup:
    """A term with its explanation under the pointer."""
    return tag("span", text, css="explained" if explanation else "", tip=explanation)


def chip(text: str, label: str | None, classes: Sequence[str], tip: str = "") -> Markup:
    """A class's or an LF's name, in the colour of the class `label`."""
    return tag("span", text, css="chip", tip=tip or text, style=colored(label, classes))


def colored(label: str | None, classes: Sequence[str]) -> str:
    """The style that gives a chip, mark or bar the colour of the class `label`."""
    position = find_class(label, classes) if label else None
    return "" if position is None else f"--color:{class_color(position)}"


def table(header: Sequence[Markup | str], rows: Iterable[Sequence[Markup | str]]) -> Markup:
    """A small table whose first column is text, and whose others are numbers."""
    lines = [tag("tr", *(tag("td", cell) for cell in row)) for row in rows]
    top = tag("tr", *(tag("th", cell) for cell in header)) if header else ""
    return tag("table", top, *lines, css="numbers")
