"""Files and uploads as streams of bytes or text, with the limits on their size."""

from __future__ import annotations

import codecs
import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import Any

import chardet
import numpy as np
import pyarrow as pa

from wscore import limits
from wscore.errors import InputError

BLOCK = 2**16
_AS_LINE_FEED = bytes.maketrans(b"\r", b"\n")
_DETECTED_BYTES = 2**24
# Windows-1252 reads Latin-1 too. The DOS, Central European and Baltic code pages are left out,
# since English with a few accents or a £ is taken for them.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "mac-roman", "koi8-r"),
    *("cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("gb18030", "big5", "cp932", "euc-jp", "cp949"),
]
ZIP_MAGIC, OLD_EXCEL_MAGIC, PARQUET_MAGIC = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_GZIP_MAGIC = b"\x1f\x8b"


@dataclass(frozen=True)
class File:
    """Bytes that can be opened any number of times, and the name to call them by."""

    name: str
    open: Callable[[], Any]
    encoding: str = "utf-8-sig"

    @property
    def suffix(self) -> str:
        """The lower-case extension, without the dot or any ``.gz``."""
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix[1:]

    def head(self, size: int = 8) -> bytes:
        """The first bytes."""
        with self.open() as stream:
            return stream.read(size)

    def blocks(self, size: int = BLOCK) -> Iterator[bytes]:
        """All the bytes, a block at a time."""
        with self.open() as stream:
            yield from iter(partial(stream.read, size), b"")

    def check_size(self) -> None:
        """Refuse content that is past the limit. Unpacking stops there."""
        with self.open() as stream:
            is_packed, most = isinstance(stream, gzip.GzipFile), limits.in_force.unpacked_bytes
            end = stream.seek(most + 1) if is_packed else stream.seek(0, io.SEEK_END)
            limits.check_unpacked(end, self.name)

    def holds(self, marks: str) -> bool:
        """Whether the text holds these marks."""
        return any(marks.encode() in block for block in self.utf8_blocks(64 * BLOCK))

    def count_rows(self, quote: str = "") -> int:
        """The number of lines that are not blank and end outside any `quote`, without parsing."""
        n_rows, last, is_quoted = 0, b"\n", False
        for block in chain(self.utf8_blocks(16 * BLOCK), [b"\n"]):
            codes = np.frombuffer(last + block.translate(_AS_LINE_FEED, b" \t"), np.uint8)
            ends, last = (codes[:-1] != ord("\n")) & (codes[1:] == ord("\n")), bytes(codes[-1:])
            if quote and len(ends):
                quoted = np.logical_xor.accumulate(codes[1:] == ord(quote)) ^ is_quoted
                ends, is_quoted = ends & ~quoted, quoted[-1]
            n_rows += int(np.count_nonzero(ends))
        return n_rows

    def as_text(self, encoding: str | None = None) -> File:
        """The file, with the encoding that is named or else the one that is detected."""
        if not encoding:
            head = self.head(_DETECTED_BYTES)
            encoding = chardet.detect(
                head, include_encodings=_ENCODINGS, max_bytes=_DETECTED_BYTES, prefer_superset=False
            )["encoding"]
        try:
            name = codecs.lookup(encoding or "utf-8").name
            "".encode(name)  # some codecs, such as base64, are not for text
        except (LookupError, ValueError) as error:
            raise InputError(f"There is no encoding {encoding!r}. Try gbk or cp1251.") from error
        return replace(self, encoding="utf-8-sig" if name in ("ascii", "utf-8") else name)

    @property
    def encoding_note(self) -> str:
        """What the user should know about the encoding."""
        note = f"The text was read as {self.encoding}. If letters look wrong, choose its encoding."
        return "" if self.encoding.startswith("utf") else note

    def open_text(self) -> io.TextIOWrapper:
        """The text, with its line ends as they are and without a byte order mark."""
        return io.TextIOWrapper(self.open(), self.encoding, newline="")

    def lines(self) -> Iterator[str]:
        """The lines with their ends, refusing an endless one before it fills the memory."""
        with self.open_text() as stream:
            for line in iter(partial(stream.readline, limits.MAX_ROW_CHARACTERS + 1), ""):
                if len(line) > limits.MAX_ROW_CHARACTERS:
                    raise row_too_long(self.name)
                yield line

    def first_lines(self, n_lines: int) -> list[str]:
        """The first lines, or fewer of them if they are long."""
        head, size = [], 0
        for line in islice(self.lines(), n_lines):
            head.append(line)
            if (size := size + len(line)) > 2 * BLOCK and len(head) > 20:
                break
        return head

    def utf8_blocks(self, size: int, start: int = 0) -> Iterator[bytes]:
        """The text in UTF-8 from a byte on, in blocks. If it is that already, it is not checked."""
        blocks = self.blocks(size)
        if self.encoding == "utf-8-sig":
            start += 3 * (self.head(3) == codecs.BOM_UTF8)
        else:
            blocks = map(str.encode, codecs.iterdecode(blocks, self.encoding))
        for block in blocks:
            yield block[start:]
            start = max(start - len(block), 0)


def is_file(source: Any) -> bool:
    """Whether `as_file` takes this."""
    is_open = callable(getattr(source, "read", None))
    return is_open or isinstance(source, str | Path | bytes | bytearray)


def file_name(source: Any) -> str:
    """The name of a path or an open file, without its folder. Other things have none."""
    path = source if isinstance(source, str | Path) else getattr(source, "name", "")
    return Path(path).name if is_file(source) and isinstance(path, str | Path) else ""


def as_path(source: str | Path) -> Path:
    """A path with any ``~`` expanded."""
    if not (text := str(source)) or "\0" in text or "\n" in text:
        raise InputError(f"{text[:40]!r} is no path. Give a file's path, or its rows as a list.")
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's raises for an unknown user)


def as_file(source: Any, name: str | None = None) -> File:
    """A path, an open file or an upload's bytes, unpacked as it is read if it is gzipped."""
    if isinstance(source, File):
        return source
    name = name or file_name(source) or "the file"
    with reading(name):
        if isinstance(source, str | Path):
            path = as_path(source)
            if path.is_fifo() or path.is_char_device():  # a reader takes several passes
                raise InputError(f"{path} can be read only once. Save it to a file, and give that.")
            file, unpacked = File(name, partial(path.open, "rb")), partial(gzip.open, path)
            return File(name, unpacked) if file.head(2) == _GZIP_MAGIC else file
        if getattr(source, "closed", False):
            raise InputError(f"Cannot read {name}: it is closed. Give its path instead.")
        content = source.read() if hasattr(source, "read") else source
        content = content.encode() if isinstance(content, str) else bytes(content)
    advice = "Upload a sample, or give its path to `wscore run`."
    limits.check_limit(len(content), limits.MAX_UPLOAD_BYTES, f"bytes in {name}", advice)
    if content.startswith(_GZIP_MAGIC):
        return File(name, lambda: gzip.open(io.BytesIO(content)))
    return File(name, partial(io.BytesIO, content))


@contextmanager
def open_zip(file: File) -> Iterator[dict[str, File]]:
    """The files in a zip archive, by their path in it. Nothing is ever written to disk."""
    with file.open() as stream, zipfile.ZipFile(stream) as archive:
        # Python stops reading a member at its declared size, so the declaration can be trusted.
        limits.check_unpacked(sum(entry.file_size for entry in archive.infolist()), file.name)
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        # Other methods unpack a whole block at once, whatever its size.
        methods = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if any(entry.flag_bits & 1 or entry.compress_type not in methods for entry in entries):
            raise InputError(f"{file.name} has a password or a rare compression. Unpack it first.")
        yield {
            entry.filename: File(PurePosixPath(entry.filename).name, partial(archive.open, entry))
            for entry in entries
        }


def row_too_long(name: str) -> InputError:
    """The refusal of a row that is past the limit."""
    return InputError(
        f"A row of {name} is longer than the limit of {limits.MAX_ROW_CHARACTERS:,} characters. "
        "Put each text on a row of its own."
    )


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn the ways in which reading a file can fail into messages."""
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            f"{name} is not in one encoding throughout, or is no text. "
            "Save it as CSV in UTF-8, or choose its encoding."
        ) from error
    except FileNotFoundError as error:
        raise InputError(f"There is no file {str(error.filename)!r}. Check the path.") from error
    except (MemoryError, RecursionError) as error:
        raise InputError(f"{name} is too large or too deeply nested to read here.") from error
    except (
        OSError, EOFError, NotImplementedError, zlib.error, zipfile.BadZipFile, pa.ArrowException
    ) as error:  # fmt: skip
        reason = getattr(error, "strerror", None) or "it is damaged or incomplete"
        raise InputError(f"Cannot read {name}: {reason}. Check the file.") from error
