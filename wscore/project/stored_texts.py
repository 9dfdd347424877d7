"""The corpora in the database. Each is kept once, however many projects and versions use it."""

import sqlite3
from contextlib import suppress

from wscore.corpus.corpus import Corpus
from wscore.corpus.storage import corpus_from_bytes, corpus_to_bytes
from wscore.errors import InputError
from wscore.limits import PastLimit
from wscore.project.cache import stage
from wscore.project.database import Database
from wscore.project.disk_cache import corpus_key, kept_corpus
from wscore.project.examples import example_corpus


class DamagedTexts(Exception):
    """A stored corpus is missing, or fails its checksums."""


def stored_corpus(database: Database, key: str) -> Corpus:
    """The corpus with this key."""
    example = database.value("SELECT example FROM corpora WHERE key = ?", key)
    return example_corpus(example) if example else _own_corpus(database, key)


def new_parquet(database: Database, corpus: Corpus) -> bytes | None:
    """The corpus's bytes, unless a sound copy is stored. Call it outside any transaction."""
    key = corpus_key(corpus)
    is_stored = database.value("SELECT 1 FROM corpora WHERE key = ?", key)
    with suppress(DamagedTexts):
        if corpus.example or (is_stored and stored_corpus(database, key)):
            return None
    return corpus_to_bytes(corpus)


def put_corpus(db: sqlite3.Connection, corpus: Corpus, parquet: bytes | None) -> str:
    """Keep a corpus, given its `new_parquet`, and return its key."""
    key = corpus_key(corpus)
    if parquet or corpus.example:
        query = """INSERT INTO corpora VALUES (?1, ?2, ?3)
                   ON CONFLICT (key) DO UPDATE SET parquet = ?3 WHERE ?3 IS NOT NULL"""
        db.execute(query, (key, corpus.example, parquet))
    return key


def drop_unused_corpora(db: sqlite3.Connection) -> None:
    """Delete the corpora that no version uses."""
    db.execute("DELETE FROM corpora WHERE NOT EXISTS (SELECT 1 FROM versions WHERE corpus = key)")


@stage(megabytes=256)
def _own_corpus(database: Database, key: str) -> Corpus:
    def read() -> Corpus:
        parquet = database.value("SELECT parquet FROM corpora WHERE key = ?", key)
        try:
            return corpus_from_bytes(parquet or b"")
        except PastLimit:
            raise
        except InputError as error:
            raise DamagedTexts(error) from error

    return kept_corpus(key, read)
