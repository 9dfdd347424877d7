"""A row's text, with what the labeling functions matched marked in their classes' colours."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from markupsafe import Markup

from wscore.lfs.highlight import match_spans
from wscore.lfs.lf import LF
from wscore.project.cache import always, stage
from wscore.project.evaluation import Evaluation
from wscore.ui.markup import colored, join, tag

_LINE_BREAKS = re.compile(r"(?:<br\s*/?>\s*)+", re.IGNORECASE)
_BREAK = re.compile(r"(?<!<br)\s|(?<=/>)")


def voters(evaluation: Evaluation, row: int) -> list[LF]:
    """The LFs that vote on a row."""
    (rows, lfs, _), active = evaluation.votes.entries, evaluation.project.active_lfs
    return [active[lf] for lf in lfs[slice(*rows.searchsorted([row, row + 1]))]]


def highlighted(
    text: str, lfs: Iterable[LF], classes: Sequence[str], width: int | None = None
) -> Markup:
    """The text with the LFs' matches marked; given a `width`, that much around the first LF's."""
    lfs = [lf for lf in lfs if lf.pattern]
    found = _spans_of((text, *(lf.pattern for lf in lfs))) if lfs else []
    pairs = zip(lfs, found, strict=True)
    spans = [(begin, end, lf) for lf, own in pairs for begin, end in own.tolist()]
    start, stop = 0, len(text)
    if width is not None and len(text) > width:
        start = max(min(spans[0][0] - width // 3, len(text) - width), 0) if spans else 0
        start, stop = _between_words(text, start), _between_words(text, start + width)
    pieces: list[Markup | str] = ["…"] if start else []
    gap = "\n" if width is None else " "
    # Where matches overlap, the one that starts first shows: "not worth" rather than "worth".
    for begin, end, lf in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start <= begin < stop:
            mark = _LINE_BREAKS.sub(gap, text[begin:end])
            pieces.append(_LINE_BREAKS.sub(gap, text[start:begin]))
            tip = f"{lf.name} → {lf.label}"
            pieces.append(tag("mark", mark, tip=tip, style=colored(lf.label, classes)))
            start = end
    pieces += [_LINE_BREAKS.sub(gap, text[start:stop]), "…" if stop < len(text) else ""]
    return tag("span", join(pieces), css="text" if width is None else "")


@stage(megabytes=4, apart=always)
def _spans_of(search: tuple[str, ...]) -> list[np.ndarray]:
    """`match_spans` for a text and its patterns, in one tuple so that the key is their digest."""
    text, *patterns = search
    return [np.array(match_spans(pattern, text)) for pattern in patterns]


def _between_words(text: str, position: int) -> int:
    """A place at or just after `position` that cuts no word or line-break tag, if there is one."""
    found = _BREAK.search(text, position, position + 15) if position else None
    return found.start() if found else position
