"""Choosing a Hugging Face data set, and downloading it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Literal

import streamlit as st

from wscore import limits
from wscore.corpus.hub import hub_configs, load_hub
from wscore.hosting.turns import turn
from wscore.ui.actions import button, key_handlers
from wscore.ui.data.upload import Upload
from wscore.ui.events import handler
from wscore.ui.mistakes import refusals_in_place
from wscore.ui.session import Session
from wscore.ui.widgets import bound, kept, select_box, text_box


@dataclass
class HubChoice:
    """The name as typed, the one that was `found` with its configs, and the step to take next."""

    name: str = ""
    found: str = ""
    configs: dict[str, list[str]] | None = None
    config: str | None = None
    split: str = "train"
    most_rows: int = 50_000
    wanted: Literal["", "look up", "download"] = ""


def draw_hub(session: Session, upload: Upload) -> None:
    """A name, and once it is found, its configs and splits. The rows go to `upload`."""
    choice = session.state(HubChoice)
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        with key_handlers("hub-name", {"Enter": _look_up}):
            text_box(session, "Name", choice, "name", placeholder="fancyzhx/ag_news")
        button("Look up", _look_up.call())
    with st.container(), refusals_in_place():
        if choice.wanted == "look up":
            with st.spinner("Asking the hub…"):
                choice.wanted, choice.found = "", ""
                choice.configs, choice.found = hub_configs(choice.name), choice.name.strip()
                _choose_config(choice, next(iter(choice.configs), None))
        if choice.found and choice.found == choice.name.strip():
            _draw_parts(session, choice)
        if choice.wanted == "download":
            with progress_bar() as progress:
                choice.wanted = ""
                with turn(session.store.owner):
                    cap = choice.most_rows
                    table = load_hub(choice.found, choice.config, choice.split, cap, progress)
                upload.clear()
                upload.name = choice.found
                upload.keep(session, table)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int | None], None]]:
    """A bar that follows a download."""
    bar = st.progress(0.0, "Asking the hub…")

    def update(n_done: int, n_rows: int | None) -> None:
        bar.progress(n_done / n_rows if n_rows else 0.0, f"{n_done:,} rows so far")

    try:
        yield update
    finally:
        bar.empty()


def _draw_parts(session: Session, choice: HubChoice) -> None:
    if len(configs := list(choice.configs or {})) > 1:
        choose = partial(_choose_config, choice)
        select_box("Config", configs, bound(session, "hub-config", choice.config, choose))
    with st.container(horizontal=True, wrap=False):
        splits = list(dict.fromkeys([*_splits(choice), choice.split]))
        select_box("Split", splits, kept(session, choice, "split"), accept_new_options=True)
        st.number_input(
            "Most rows",
            1,
            limits.in_force.rows,
            min(choice.most_rows, limits.in_force.rows),
            step=10_000,
            help="Of a larger split, this many rows are drawn at random.",
            **kept(session, choice, "most_rows"),
        )
    button("Download", _download.call(), "primary", icon="download")


def _splits(choice: HubChoice) -> list[str]:
    return (choice.configs or {}).get(choice.config or "") or ["train", "validation", "test"]


def _choose_config(choice: HubChoice, config: str | None) -> None:
    choice.config = config
    choice.split = "train" if "train" in _splits(choice) else _splits(choice)[0]


@handler
def _look_up(session: Session, typed: str = "") -> None:
    choice = session.state(HubChoice)
    choice.name, choice.wanted = typed or choice.name, "look up"


@handler
def _download(session: Session) -> None:
    session.state(HubChoice).wanted = "download"
