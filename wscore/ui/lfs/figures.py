"""How a labeling function's statistics are explained and written."""

from markupsafe import Markup

from wscore.downstream.metrics import wilson_interval
from wscore.ui.markup import tag

COVERAGE = "The share of all rows on which it votes."
OVERLAP = "The share of all rows on which it votes and so does another labeling function."
CONFLICT = "The share of all rows on which it votes and another labeling function disagrees."
PRECISION = "How many of its votes on rows with a gold label are right, with a 95% interval."
ESTIMATE = "A 90% range for how often it is right, judging by the other votes alone."
NO_ESTIMATE = (
    "It shares too few rows with other labeling functions to tell. Label a sample to find out."
)
DECIDES = "Rows that would lose or change their label without it, if the other weights stayed."
WORTH = "How many more rows with a gold label are right with it than without it."


def share(value: float) -> str:
    """A share of the rows. One above zero is never rounded to 0.0%."""
    return "<0.1%" if 0 < value < 0.0005 else f"{value:.1%}"


def out_of(n_correct: int, n_gold: int) -> str:
    """A precision as counts, which say more than a bare 100%."""
    return f"{n_correct:,} of {n_gold:,}"


def interval(n_correct: int, n_gold: int) -> str:
    """The 95% interval of a precision."""
    return percent_range(*wilson_interval(n_correct, n_gold))


def interval_bar(n_correct: int, n_gold: int) -> Markup:
    """The 95% interval of a precision, on a track from 0 to 1."""
    return range_bar(*wilson_interval(n_correct, n_gold))


def percent_range(low: float, high: float) -> str:
    """A range of shares, such as ``61–84%``."""
    return f"{100 * low:.0f}–{high:.0%}"


def range_bar(low: float, high: float) -> Markup:
    """A range of shares, on a track from 0 to 1."""
    span = tag("span", style=f"left:{low:.1%};width:{high - low:.1%}")
    return tag("span", span, css="interval")
