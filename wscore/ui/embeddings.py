"""The panel that turns embeddings on, and the banner that shows until they are ready."""

from dataclasses import dataclass, replace

import streamlit as st

from wscore.embeddings.choice import (
    DEFAULT,
    DEFAULT_BYTES,
    EmbeddingModel,
    ModelUnavailable,
    NotDownloaded,
    is_allowed,
    is_available,
    look_up_model,
    model_folder,
    offers_any_model,
)
from wscore.errors import InputError
from wscore.formats import counted
from wscore.project.project import Project
from wscore.ui.actions import button, key_handlers
from wscore.ui.embedding_jobs import EmbeddingJob, find_job, start_job, without_embeddings
from wscore.ui.events import handler
from wscore.ui.markup import caption, heading, note, show, tag
from wscore.ui.progress import follow
from wscore.ui.session import Session
from wscore.ui.widgets import text_box

_WHAT_FOR = (
    "A small language model tells which texts mean the same in other words. It lets a few "
    "keywords reach further, and lets you search by meaning."
)
_LOOKING_UP = "Finds its size, and downloads nothing"
_PRIVATE = "It runs where wscore runs, and your texts are sent nowhere."


@dataclass
class Choosing:
    """The model on offer, with the bytes to download, and what was typed to get another."""

    typed: str = ""
    found: tuple[EmbeddingModel, int] | None = None
    turned_on: bool = False  # by this tab, so that cancelling turns it off again


def draw_waiting(session: Session) -> None:
    """Say why the project's embeddings are not in use, if they are not. It downloads nothing."""
    project, owner = session.project, session.store.owner
    model = project.settings.embedding_model
    if model is None or session.evaluation.project.settings.embedding_model:
        return
    job = find_job(owner, project.corpus, model)
    try:
        if job is None and is_available(model):
            job = start_job(owner, project.corpus, model, download=False)
    except InputError as error:
        job = EmbeddingJob(active=False, problem=str(error))
    if job and (job.active or (not job.problem and is_available(model))):
        _follow(job, _meanwhile(project))
        return
    with st.container(horizontal=True, vertical_alignment="center", key="embeddings-waiting"):
        problem = job.problem if job and job.problem else _absence(model)
        note(f"This project uses embeddings. {problem} {_meanwhile(project)}", "warning")
        if is_allowed(model.name):
            _draw_remedy(session, model)
        button("Turn off embeddings", turn_off.call())


def draw_embeddings(session: Session) -> None:
    """The project's model, or one click to get one."""
    model = session.project.settings.embedding_model
    with st.container(key="embeddings", gap="xsmall"):
        heading("Embeddings")
        if model:
            _draw_chosen(session, model)
        else:
            caption(f"{_WHAT_FOR} {_PRIVATE}")
            _draw_offer(session)


def _follow(job: EmbeddingJob, meanwhile: str) -> None:
    def progress() -> tuple[float, str]:
        return job.share, f"Embeddings: {job.step.lower()}. You can carry on. {meanwhile}"

    follow(progress, lambda: not job.active, cancel.call())


def _draw_remedy(session: Session, model: EmbeddingModel) -> None:
    """A way to get the project's own model. A download's size is always shown first."""
    found = (DEFAULT, DEFAULT_BYTES) if model == DEFAULT else session.state(Choosing).found
    if is_available(model):
        button("Read the texts", use.call(*model), "primary")
    elif found and found[0].name == model.name and found[1]:
        button(f"Download {_megabytes(found[1])}", use.call(*model), "primary", icon="download")
    elif found and found[0].name == model.name:
        button("Use the revision that is here", use.call(*found[0]), "primary")
    else:
        button("Look it up", look_up.call(model.name), tip=_LOOKING_UP)


def _draw_chosen(session: Session, model: EmbeddingModel) -> None:
    ready = session.evaluation.project.settings.embedding_model is not None
    badge = tag("span", "On" if ready else "Not ready yet", css="badge good" if ready else "badge")
    show(badge, f" {model.name} ", tag("span", f"revision {model.revision[:7]}", css="muted small"))
    final = session.evaluation.final if ready and not session.project.multi_label else None
    if final and final.labeled.any() and not final.model.uses_embeddings:
        caption(
            "The final labels leave these embeddings out, since they do not help here. "
            "The model may not suit the language of your texts."
        )
    elif ready and not session.project.settings.refine:
        caption("The final labels use the votes alone, so only searches and rules use embeddings.")
    button("Turn off", turn_off.call())


def _draw_offer(session: Session) -> None:
    choosing = session.state(Choosing)
    try:
        model, size = choosing.found = choosing.found or look_up_model()
    except InputError as error:
        note(str(error), "warning")
    else:
        size = 0 if is_available(model) else size
        label = f"Download {_megabytes(size)} and turn on" if size else "Turn on embeddings"
        button(label, use.call(*model), "primary", icon="download" if size else "")
        caption(model.name, ", for English" if model == DEFAULT else "")
    if offers_any_model():
        with st.expander("Another model or language"):
            with key_handlers("embeddings-name", {"Enter": look_up}):
                hint = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
                label = "A model's name on the Hugging Face hub, or a folder"
                text_box(session, label, choosing, "typed", placeholder=hint)
            button("Look it up", look_up.call(), tip=_LOOKING_UP)


@handler
def look_up(session: Session, typed: str | None = None) -> None:
    """Offer the model that was typed, or with nothing typed the usual one."""
    choosing = session.state(Choosing)
    choosing.found = look_up_model((choosing.typed if typed is None else typed).strip() or True)


@handler
def use(session: Session, name: str, revision: str) -> None:
    """Record the model in the project, and fetch and run it in the background."""
    model = EmbeddingModel(str(name), str(revision))
    if not is_allowed(model.name):
        raise InputError(_absence(model))
    was_off = session.project.settings.embedding_model is None
    job = start_job(session.store.owner, session.project.corpus, model, download=True)
    if session.project.settings.embedding_model != model:
        if session.edit(lambda project: _with_model(project, model), "Turn on embeddings"):
            session.state(Choosing).turned_on = was_off
        else:
            job.cancel()


@handler
def cancel(session: Session) -> None:
    """Stop the job. If it was started by turning embeddings on, take that back."""
    if _stop(session) and session.state(Choosing).turned_on:
        turn_off(session)


@handler
def turn_off(session: Session) -> None:
    """Go without embeddings, and without the rules that need them."""
    _stop(session)
    session.state(Choosing).turned_on = False
    n_rules = sum(lf.needs_embeddings for lf in session.project.active_lfs)
    if session.edit(without_embeddings, "Turn off embeddings") and n_rules:
        session.say(f"That also disabled {counted(n_rules, 'rule')} with ABOUT.")


def _stop(session: Session) -> bool:
    """Cancel the project's job. False if none was running."""
    model = session.project.settings.embedding_model
    job = find_job(session.store.owner, session.project.corpus, model) if model else None
    if job is None or not job.active:
        return False
    job.cancel()
    return True


def _with_model(project: Project, model: EmbeddingModel) -> Project:
    """`with_settings` would download the model before it returns."""
    settings = replace(project.settings, embeddings=model.name, embeddings_revision=model.revision)
    return replace(project, settings=settings)


def _meanwhile(project: Project) -> str:
    n_rules = sum(lf.needs_embeddings for lf in project.active_lfs)
    rules = f", and without {counted(n_rules, 'rule')} with ABOUT" if n_rules else ""
    return f"For now, labels and exports are made without embeddings{rules}."


def _absence(model: EmbeddingModel) -> str:
    """Why the model cannot be used, without the advice that is meant for Python."""
    try:
        model_folder(model)
    except NotDownloaded:
        return f"Its model, {model.name}, is not on this machine, or is damaged."
    except ModelUnavailable as error:
        return str(error)
    return ""


def _megabytes(n_bytes: int) -> str:
    return f"{max(n_bytes / 1e6, 1):,.0f} MB"
