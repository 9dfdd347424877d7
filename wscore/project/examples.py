"""The example projects."""

from collections.abc import Callable
from dataclasses import dataclass

from wscore.corpus.corpus import Corpus
from wscore.corpus.packaged import packaged_corpus
from wscore.errors import InputError
from wscore.lfs.files import read_lfs
from wscore.project.cache import always, stage
from wscore.project.disk_cache import corpus_key, kept_corpus
from wscore.project.project import Project
from wscore.resources import bundled


@dataclass(frozen=True)
class Example:
    """A corpus, by its slug, with a file of LFs from `data/`. One from the `hub` is downloaded."""

    name: str
    description: str
    corpus: str
    lfs: str
    hub: bool = False


EXAMPLES = {
    "imdb": Example(
        "IMDB reviews", "25,000 film reviews, with a large set of keywords.", "imdb", "imdb.csv"
    ),
    "imdb-starter": Example(
        "IMDB starter",
        "The same reviews with a handful of keywords, to build on.",
        "imdb",
        "imdb_starter.csv",
    ),
    "rotten-tomatoes": Example(
        "Rotten Tomatoes",
        "8,530 sentences by film critics. Short texts are hard to cover.",
        "rotten-tomatoes",
        "rotten_tomatoes.csv",
    ),
    "imdb-full": Example(
        "IMDB, full",
        "The paper's 25,000 training and 25,000 test reviews.",
        "imdb-full",
        "imdb.csv",
        hub=True,
    ),
    "bias-in-bios": Example(
        "Bias in Bios",
        "Short biographies: professor or teacher?",
        "bias-in-bios",
        "bias_in_bios.csv",
        hub=True,
    ),
}


@stage(megabytes=256, apart=always)
def example_corpus(slug: str) -> Corpus:
    """A packaged corpus, read once."""
    corpus = packaged_corpus(slug)
    return kept_corpus(corpus_key(corpus), lambda: corpus)


def example_project(slug: str = "imdb", progress: Callable[..., None] | None = None) -> Project:
    """One of `EXAMPLES`. `progress` follows the download of one that comes from the hub."""
    if not isinstance(slug, str) or slug not in EXAMPLES:
        raise InputError(f"There is no example {slug!r}. Choose from {', '.join(EXAMPLES)}.")
    example = EXAMPLES[slug]
    if example.hub:
        from wscore.corpus.hub import hub_corpus

        corpus = hub_corpus(example.corpus, progress)
    else:
        corpus = example_corpus(example.corpus)
    return Project(corpus, example.name).add_lfs(read_lfs(bundled("data", example.lfs)))
