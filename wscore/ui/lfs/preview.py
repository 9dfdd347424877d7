"""What the draft would do, shown while it is typed."""

from dataclasses import replace

import numpy as np
from markupsafe import Markup

from wscore import formats
from wscore.analysis.preview import Preview
from wscore.corpus.classes import class_key, find_class
from wscore.downstream.metrics import wilson_interval
from wscore.errors import InputError
from wscore.lfs.lf import LF
from wscore.lfs.pattern import PatternError, descriptions
from wscore.lfs.repeats import pattern_key
from wscore.lfs.slips import as_it_stands
from wscore.project.admission import check_written
from wscore.project.drafts import gold_counts, preview_of
from wscore.project.evaluation import Evaluation
from wscore.project.names import is_among
from wscore.ui.actions import action, rows_link
from wscore.ui.embeddings import draw_embeddings
from wscore.ui.lfs import draft as drafting
from wscore.ui.lfs import figures
from wscore.ui.lfs.class_box import draw_class_remark, vote_for
from wscore.ui.lfs.draft import Draft
from wscore.ui.lfs.editor import draw_cheat_sheet
from wscore.ui.lfs.samples import draw_samples
from wscore.ui.lfs.vote_columns import draw_confidence
from wscore.ui.markup import caption, chip, explained, join, note, show, tag
from wscore.ui.mistakes import pointed_at
from wscore.ui.session import Session

N_RIVALS = 3


def draw_preview(session: Session) -> None:
    """The draft's figures and a few of its rows; or the cheat sheet, or its mistake."""
    draft, project = drafting.current(session), session.project
    if draft.original and draft.original.column:
        caption(f"Its votes were made elsewhere, and are the column “{draft.original.column}”.")
        draw_confidence(session, draft.original)
        return
    draw_class_remark(project, draft)
    by_meaning = draft.threshold is not None or bool(descriptions(draft.rule))
    if by_meaning and not project.settings.embedding_model:
        draw_embeddings(session)
    elif by_meaning and not session.evaluation.project.settings.embedding_model:
        caption("The preview appears when the embeddings are ready.")
    elif by_meaning and not draft.rule:
        caption("Describe the texts in a few words, such as “a parcel that came late”.")
    elif not draft.rule:
        caption("Type to see what it matches. Enter adds it; ↑ and ↓ change its class.")
        draw_cheat_sheet()
    else:
        try:
            check_written(draft.rule, project.corpus)
            _draw_found(session, draft)
        except PatternError as error:
            _draw_mistake(draft.rule, error)
        except InputError as error:
            note(str(error), "warning")


def _draw_mistake(pattern: str, error: PatternError) -> None:
    offers = [
        action(drafting.rewrite.call(mended), title, css=css, tip=mended)
        for title, mended, css in (
            (f"Use {error.mended}", error.mended, "button primary"),
            ("Search for the text itself", error.mended and as_it_stands(pattern), "button"),
        )
        if mended
    ]
    note(join([pointed_at(pattern, error), tag("div", *offers, css="offers small")]), "warning")
    draw_cheat_sheet()


def _draw_found(session: Session, draft: Draft) -> None:
    """In a project with several labels a row, a draft is set beside its own tag's rules alone."""
    evaluation, pattern = session.evaluation, draft.rule
    query: dict[str, object] = {"search": pattern}
    lfs, key = session.project.lfs, pattern_key(pattern)
    if session.project.multi_label:
        lfs = tuple(lf for lf in lfs if is_among(lf.label, [draft.label]))
        if is_among(draft.label, session.project.known_classes):
            evaluation, query["tag"] = evaluation.for_tag(draft.label), draft.label
    twins = [lf for lf in lfs if lf.pattern and pattern_key(lf.pattern) == key]
    twin = min(twins, key=lambda lf: not is_among(lf.label, [draft.label]), default=None)
    own = draft.original or twin
    found = preview_of(evaluation, pattern, draft.label, own.name if own else None)
    if session.project.multi_label and "tag" not in query:
        found = replace(found, new=found.matches, conflicts=found.matches[:0], rivals=[])
    counted = query | {"vote": draft.label or None, "without": own.name if own else None}
    tiles = _tiles(found, draft, counted, twin is not None, session.project.multi_label)
    show(*tiles, css="preview-tiles")
    show(_remarks(session, evaluation, draft, found, twin), css="small remarks")
    draw_samples(session, evaluation, draft, found, query)


def _tiles(found: Preview, draft: Draft, query: dict, saved: bool, are_tags: bool) -> list[Markup]:
    def tile(name: str, tip: str, value: str, detail: Markup | str, show: str) -> Markup:
        hint = "Show the rows that it gets wrong" if show == "wrong" else "Show these rows"
        figure = tag("div", rows_link(value, hint, show=show, **query), css="figure")
        return tag(
            "div",
            tag("div", explained(name, tip), css="small"),
            figure,
            tag("div", detail, css="muted small"),
        )

    n_matches = len(found.matches)
    gain = len(found.new) / found.n_rows if saved else found.new_coverage
    tiles = [
        tile(
            "Matches",
            "Rows on which it votes.",
            f"{n_matches:,}",
            f"{figures.share(found.coverage)} of rows",
            "all",
        ),
        tile(
            "New rows",
            "Matches on which no other labeling function votes.",
            f"{len(found.new):,}",
            f"{formats.signed(100 * gain, 2)} pt coverage",
            "uncovered",
        ),
    ]
    if draft.label and not are_tags:
        among = f"{len(found.conflicts) / max(n_matches, 1):.0%} of matches"
        tip = "Matches on which another labeling function votes for another class."
        tiles.append(tile("Conflicts", tip, f"{len(found.conflicts):,}", among, "conflicting"))
    if draft.label and found.n_gold:
        counts = found.n_correct, found.n_gold
        detail = join([figures.interval(*counts), figures.interval_bar(*counts)])
        tiles.append(tile("Precision", figures.PRECISION, figures.out_of(*counts), detail, "wrong"))
    return tiles


def _remarks(
    session: Session, evaluation: Evaluation, draft: Draft, found: Preview, twin: LF | None
) -> Markup:
    project, lines = evaluation.project, []
    if twin and not draft.original:
        same = class_key(twin.label) == class_key(draft.label)
        state = "✓ Saved" if same else f"You have this pattern, voting {twin.label}"
        state += "" if twin.enabled else ", but disabled"
        lines.append([f"{state}. ", action(drafting.open_lf.call(twin.id), "Edit it", css="link")])
    if not len(found.matches) and draft.threshold is not None:
        lines.append(["No row is that near. Lower the threshold, or use other words."])
    elif not len(found.matches):
        lines.append(["No row matches. Only whole words match, unless you end one with *."])
    elif not draft.label:
        lines.append(["Type the name of the class that it votes for, in the class box."])
    elif not project.tag and (better := _better_class(evaluation, draft, found)):
        button = action(vote_for.call(better), f"Vote {better} instead", css="link")
        lines.append([f"By their gold labels, most of these rows are {better}. ", button])
    if draft.label and found.rivals:
        rivals = [
            rows_link(
                join([chip(name, project.lf(name).label, session.project.classes), f" {n:,}"]),
                show="conflicting",
                search=draft.rule,
                lf=name,
                vote=draft.label,
            )
            for name, n in found.rivals[:N_RIVALS]
        ]
        lines.append([tag("span", "Conflicts most with ", css="muted"), join(rivals, "  ")])
    return join(tag("div", *line) for line in lines)


def _better_class(evaluation: Evaluation, draft: Draft, found: Preview) -> str | None:
    """Another class, if it clearly holds most of the matches and is commoner there than overall."""
    counts = gold_counts(evaluation, found.matches)
    overall = gold_counts(evaluation, np.arange(found.n_rows))
    best = int(counts.argmax())
    lowest = wilson_interval(counts[best], counts.sum())[0]
    is_clear = lowest > max(0.5, overall[best] / max(overall.sum(), 1))
    is_other = best != find_class(draft.label, evaluation.classes)
    return evaluation.classes[best] if is_clear and is_other else None
