"""Read-only maps of files, whose pages a process can give up at any time and read again later."""

import mmap
import threading
from typing import IO
from weakref import WeakSet

_maps: WeakSet[mmap.mmap] = WeakSet()
_lock = threading.Lock()


def map_file(stream: IO[bytes]) -> memoryview:
    """The whole content of an open file. It outlasts the stream."""
    mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    with _lock:
        _maps.add(mapped)
    return memoryview(mapped)


def drop_mapped_pages() -> None:
    """Stop holding the pages that were read. Windows has no such call."""
    with _lock:
        maps = list(_maps)
    for mapped in maps if hasattr(mmap, "MADV_DONTNEED") else ():
        mapped.madvise(mmap.MADV_DONTNEED)
