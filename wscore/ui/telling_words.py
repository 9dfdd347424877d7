"""The text's part in a label, in words."""

from collections.abc import Sequence

from markupsafe import Markup

from wscore.downstream.reasons import TextReasons
from wscore.ui.markup import chip, explained, join, tag

_FAINT = 0.2  # a word with less than this share of the strongest one's weight tells nothing
_SHARE = "The text's part of the evidence for the label against the runner-up. Votes are the rest."


def text_share(reasons: TextReasons, classes: Sequence[str], palette: Sequence[str]) -> Markup:
    """How much of the evidence is the text's, and its words in the colour of the class they favour.

    `palette` is the whole project's classes, which decide the colours.
    """
    parts = [explained(f"The text gives {reasons.text_share:.0%} of the evidence.", _SHARE)]
    least = _FAINT * max((abs(weight) for _, weight in reasons.words), default=0)
    for position, sign in ((reasons.label, 1), (reasons.runner_up, -1)):
        name = classes[position]
        words = [
            chip(word, name, palette) for word, weight in reasons.words if sign * weight > least
        ]
        if words:
            parts.append(tag("div", tag("span", f"For {name}", css="muted"), *words))
    return tag("div", join(parts), css="telling-words")
