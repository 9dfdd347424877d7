"""Changing the project's settings, from any page."""

from functools import partial

from wscore.project.differences import setting_in_words
from wscore.project.settings import MODELS, TITLES
from wscore.ui.events import handler
from wscore.ui.session import Session
from wscore.ui.widgets import Binding, bound


def change_setting(session: Session, name: str, value: object) -> bool:
    """Save one setting. False, with a message, if that was refused."""
    words = MODELS.get(str(value)) if name == "model" else setting_in_words(value)
    return session.edit(
        lambda project: project.with_settings(**{name: value}), f"{TITLES[name]}: {words}"
    )


def setting(session: Session, name: str) -> Binding:
    """Make a widget show and change one setting."""
    value = getattr(session.project.settings, name)
    return bound(session, name, value, partial(change_setting, session, name))


@handler
def use_model(session: Session, model: str) -> None:
    """Switch the project's label model."""
    change_setting(session, "model", model)
