"""A corpus as a Parquet file, for the store and for project files."""

import json
from dataclasses import asdict
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from wscore.corpus.columns import Columns
from wscore.corpus.corpus import Corpus
from wscore.corpus.fingerprint import lasting_metadata
from wscore.corpus.opening import reading
from wscore.corpus.parquet import read_parquet
from wscore.errors import InputError

_METADATA_KEY = b"wscore.corpus"


def corpus_to_bytes(corpus: Corpus) -> bytes:
    """The corpus as a Parquet file that `corpus_from_bytes` reads back."""
    sink = pa.BufferOutputStream()
    write_corpus(corpus, sink)
    return sink.getvalue().to_pybytes()


def write_corpus(corpus: Corpus, stream: Any) -> None:
    """Write the bytes of `corpus_to_bytes` to an open file."""
    about = [asdict(corpus.columns), corpus.name, corpus.example, corpus.source]
    # Notes on reading are about one person's file, whereas equal corpora are stored once for all.
    fields = [field.with_metadata(dict(lasting_metadata(field))) for field in corpus.table.schema]
    schema = pa.schema(fields, {_METADATA_KEY: json.dumps(about)})
    table = pa.table(corpus.table.columns, schema=schema)
    try:
        pq.write_table(table, stream, compression="zstd", write_page_checksum=True)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise InputError(
            f"A column cannot be saved ({error}). Make it text, or remove it."
        ) from error


def corpus_from_bytes(data: bytes) -> Corpus:
    """The corpus that `corpus_to_bytes` wrote."""
    with reading("the saved corpus"):
        table = read_parquet(pa.BufferReader(data), "the saved corpus")
    try:
        columns, name, example, source = json.loads(table.schema.metadata[_METADATA_KEY])
        source = source and (int(source[0]), tuple(table.select(source[1]).column_names))
        columns = msgspec.convert(columns, Columns)
        return Corpus(table.replace_schema_metadata(), columns, name, example, source)
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise InputError("The saved corpus is damaged. Load the original file again.") from error
