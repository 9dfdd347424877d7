"""How a project's labels were made, in sentences for the report and the Export page."""

from wscore.export.labels import LabelCounts
from wscore.formats import counted, listed, percent
from wscore.project.evaluation import Evaluation
from wscore.project.settings import MODELS


def method_sentences(evaluation: Evaluation) -> list[str]:
    """Every input and setting that decides the labels."""
    project, settings = evaluation.project, evaluation.project.settings
    parts = evaluation.tags if project.multi_label else [evaluation]
    lfs = counted(len(project.active_lfs), "labeling function")
    links = counted(len(project.dependencies), "dependency", "dependencies")
    method = "the label model" if settings.model == "default" else f"“{MODELS[settings.model]}”"
    sentences = [
        f"The votes of {lfs} were combined by {method}"
        + (f", with {links}." if project.dependencies and settings.model != "majority" else ".")
    ]
    if settings.refine:
        sentences.append("A second model then weighed those votes together with each text's words.")
        if settings.embeddings:
            is_used = any(part.final_fit.model.uses_embeddings for part in parts)
            outcome = "were used too" if is_used else "did not help here, and were left out"
            sentences.append(f"Embeddings from {settings.embeddings} {outcome}.")
    else:
        sentences.append("The labels come from the votes alone, and not from the rest of the text.")
    if project.multi_label:
        sentences.append("Each class is a yes or a no, so a row may have several or none.")
    elif project.default_position is not None:
        default = project.classes[project.default_position]
        most = "Most rows" if settings.refine else "Rows"
        sentences.append(f"{most} with no vote were taken to be “{default}”.")
    if settings.class_balance:
        shares = listed(f"{name} {share:g}" for name, share in settings.class_balance)
        sentences.append(f"The classes' shares were given as {shares}.")
    n_taught = int((parts[0].split.taught[evaluation.split.train] >= 0).sum())
    sentences.append(
        f"The models learned from {counted(n_taught, 'gold or own label')}, which no score uses."
        if n_taught
        else "The models saw no gold label."
    )
    if settings.min_confidence:
        sentences.append(
            f"A row whose confidence is below {percent(settings.min_confidence)} was left blank."
        )
    return sentences


def count_sentence(counts: LabelCounts) -> str:
    """Where the rows' labels come from, and why the others have none."""
    kinds = {
        "labeled by you": counts.n_own,
        "labeled with a vote": counts.n_with_vote,
        "labeled with no vote": counts.n_without_vote,
        "left blank for a tie or low confidence": counts.n_doubtful,
        "left blank because nothing speaks for any class": counts.n_no_evidence,
    }
    parts = [f"{n:,} {'is' if n == 1 else 'are'} {kind}" for kind, n in kinds.items() if n]
    untagged = f" No tag applies to {counted(counts.n_untagged, 'labeled row')}."
    sentence = f"Of {counted(sum(kinds.values()), 'row')}, {listed(parts, 'and')}."
    return sentence + untagged if counts.n_untagged else sentence


def model_notes(evaluation: Evaluation) -> list[str]:
    """What is doubtful about the label model's fit, or about each tag's."""
    if not evaluation.project.multi_label:
        return list(evaluation.model.notes_)
    tags_of: dict[str, list[str]] = {}
    for name, tag in zip(evaluation.classes, evaluation.tags, strict=True):
        for note in tag.model.notes_:
            tags_of.setdefault(note, []).append(name)
    return [f"For {listed(names, 'and')}: {note}" for note, names in tags_of.items()]
