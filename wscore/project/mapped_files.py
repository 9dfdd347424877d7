"""Objects that are made of arrays, in files from which they are mapped rather than read.

Processes share a mapped file's pages, and the system takes back those that nobody uses. A file
holds a checksum, a description in MessagePack, and the arrays. Reading it runs no object's code.
"""

import struct
import sys
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import IO, Any, Literal

import msgspec
import numpy as np
import pyarrow as pa
from scipy import sparse
from xxhash import xxh3_64

from wscore.work.maps import map_file

_HEAD = struct.Struct("<QQ")  # the checksum of all that follows, and the description's length
_ALIGNMENT = 64
_PLAIN = (str, int, float, bool, type(None))


def write_mapped(stream: IO[bytes], value: object, given: Mapping[str, object]) -> None:
    """Write all of `value` but the parts that are `given`, which its reader must have too."""
    writer = _Writer(given)
    description = msgspec.msgpack.encode(writer.describe(value))
    parts = [description, _padding(_HEAD.size + len(description)), *writer.buffers]
    checksum = xxh3_64()
    for part in parts:
        checksum.update(part)
    stream.writelines([_HEAD.pack(checksum.intdigest(), len(description)), *parts])


def read_mapped(path: Path, given: Mapping[str, object]) -> Any:
    """The value that `write_mapped` wrote. Raises ValueError if the file is damaged."""
    with path.open("rb") as stream:
        expected, length = _HEAD.unpack(stream.read(_HEAD.size).ljust(_HEAD.size))
        checksum = xxh3_64()
        while block := stream.read(2**22):  # not through the map, which would then hold every page
            checksum.update(block)
        if checksum.intdigest() != expected:
            raise ValueError(f"{path} is damaged.")
        data = map_file(stream)
    end = _HEAD.size + length
    description = msgspec.msgpack.decode(data[_HEAD.size : end])
    return _rebuild(description, data[end + len(_padding(end)) :], given)


def write_arrow(stream: Any, table: pa.Table) -> None:
    """Write a table as it lies in memory."""
    with pa.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table)


def read_arrow(data: memoryview) -> pa.Table:
    """The table that `write_arrow` wrote, without copying it."""
    return pa.ipc.open_stream(pa.py_buffer(data)).read_all()


class _Writer:
    """Describes a value as nested lists, each starting with its kind, and collects its arrays."""

    def __init__(self, given: Mapping[str, object]) -> None:
        self.buffers: list[Any] = []
        self._n_bytes = 0
        self._known = {_identity(part): ["given", name] for name, part in given.items()}
        self._alive: list[object] = []  # so that no address in `_known` is used again

    def describe(self, value: Any) -> Any:
        if type(value) in _PLAIN:
            return value
        if type(value) is tuple and all(type(part) is int for part in value):
            return ["numbers", value]
        if (identity := _identity(value)) not in self._known:
            self._alive.append(value)
            self._known[identity] = self._describe_new(value)
        return self._known[identity]

    def _describe_new(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            order: Literal["C", "F"] = "F" if value.flags.f_contiguous else "C"
            place = self._keep(value.ravel(order).view(np.uint8).data)
            return ["array", place, value.dtype.str, value.shape, order]
        if isinstance(value, sparse.csr_array):
            parts = self.describe((value.data, value.indices, value.indptr))
            return ["csr", parts, value.shape, bool(value.has_canonical_format)]
        if isinstance(value, pa.Array):
            return ["column", self.describe(pa.table({"": value}))]
        if isinstance(value, pa.Table):
            write_arrow(sink := pa.BufferOutputStream(), value)
            return ["table", self._keep(memoryview(sink.getvalue()))]
        if isinstance(value, dict):
            return ["dict", self.describe(list(value)), self.describe(list(value.values()))]
        if type(value) in (list, tuple):
            return [type(value).__name__, [self.describe(part) for part in value]]
        attributes = value._asdict() if hasattr(value, "_asdict") else vars(value)
        return ["object", type(value).__module__, type(value).__name__, self.describe(attributes)]

    def _keep(self, buffer: memoryview) -> tuple[int, int]:
        start, padding = self._n_bytes, _padding(buffer.nbytes)
        self.buffers += [buffer, padding]
        self._n_bytes += buffer.nbytes + len(padding)
        return start, start + buffer.nbytes


def _rebuild(description: Any, data: memoryview, given: Mapping[str, object]) -> Any:
    if not isinstance(description, list):
        return description
    match description:
        case ["numbers", numbers]:
            return tuple(numbers)
        case ["given", name]:
            return given[name]
        case ["array", [start, end], dtype, shape, order]:
            return np.frombuffer(data[start:end], dtype).reshape(shape, order=order)
        case ["csr", parts, shape, is_canonical]:
            # SciPy sorts a matrix in place, which a mapped one does not allow.
            arrays = _rebuild(parts, data, given)
            matrix = sparse.csr_array(arrays, tuple(shape), copy=not is_canonical)
            matrix.has_canonical_format = is_canonical
            return matrix
        case ["column", table]:
            column = _rebuild(table, data, given).column(0)
            return column.chunk(0) if column.num_chunks else column.combine_chunks()
        case ["table", [start, end]]:
            return read_arrow(data[start:end])
        case ["dict", keys, values]:
            return dict(
                zip(_rebuild(keys, data, given), _rebuild(values, data, given), strict=True)
            )
        case ["list" | "tuple" as kind, parts]:
            rebuilt = [_rebuild(part, data, given) for part in parts]
            return rebuilt if kind == "list" else tuple(rebuilt)
        case ["object", module, name, attributes] if module.startswith("wscore."):
            return _instance(getattr(sys.modules[module], name), _rebuild(attributes, data, given))
    raise ValueError(f"A mapped file cannot hold {description[:3]}.")


def _instance(kind: Any, attributes: dict[str, Any]) -> Any:
    if issubclass(kind, tuple):
        return tuple.__new__(kind, attributes.values())
    value = object.__new__(kind)
    vars(value).update(attributes)
    return value


def _identity(value: Any) -> Hashable:
    """Equal for two views of the same memory, which are then written once."""
    if isinstance(value, np.ndarray):
        return value.ctypes.data, value.shape, value.strides, value.dtype.str
    if isinstance(value, pa.Array):
        return tuple(part and part.address for part in value.buffers()), value.offset, len(value)
    return id(value)


def _padding(n_bytes: int) -> bytes:
    return bytes(-n_bytes % _ALIGNMENT)
