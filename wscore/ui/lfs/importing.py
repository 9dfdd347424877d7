"""Adding many labeling functions at once: a list of rules, columns of votes, or a matrix."""

from dataclasses import dataclass

from wscore.ui.actions import option
from wscore.ui.events import handler
from wscore.ui.lfs.matrix import draw_matrix
from wscore.ui.lfs.pasting import draw_pasting
from wscore.ui.lfs.vote_columns import draw_vote_columns
from wscore.ui.markup import show
from wscore.ui.session import Session

SOURCES = {
    "A list of rules": draw_pasting,
    "Columns of votes": draw_vote_columns,
    "A label matrix": draw_matrix,
}


@dataclass
class Importing:
    """The source that is showing."""

    source: str = "A list of rules"


def draw_importing(session: Session) -> None:
    """The choice of a source, and its panel."""
    chosen = session.state(Importing).source
    offers = (option(choose_source.call(name), name, name == chosen) for name in SOURCES)
    show(*offers, css="small samples")
    SOURCES[chosen](session)


@handler
def choose_source(session: Session, name: str) -> None:
    """Show one of `SOURCES`."""
    if name in SOURCES:
        session.state(Importing).source = name
