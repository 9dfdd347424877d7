"""How much memory the host gives, and how a server shares it out."""

import ctypes
import math
import platform
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

MB = 2**20
SMALLEST_BYTES = 1024 * MB

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_CODE_BYTES = 400 * MB  # the libraries in the server and in two workers
# The most that a page holds at once, for each of these in its project.
_BYTES_A_PROBABILITY = 160
_BYTES_A_VOTE = 250
_BYTES_A_PAIR_OF_LFS = 60
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h


@dataclass(frozen=True)
class Budget:
    """The memory of a server and its workers, from which every other bound on memory follows."""

    total: int

    @property
    def usual(self) -> int:
        """Above this, the server gives up what it can make or read again."""
        return self.ceiling * 80 // 100

    @property
    def ceiling(self) -> int:
        """Above this, a job is stopped. The rest is for what is taken before that is noticed."""
        return max(self.total, SMALLEST_BYTES) * 90 // 100

    @property
    def small_job(self) -> int:
        """A worker that holds no more is never stopped, so that small jobs always end."""
        return _CODE_BYTES // 2 + self.worker_caches

    @property
    def caches(self) -> int:
        """For the server's cached results."""
        return self._spare * 22 // 100

    @property
    def worker_caches(self) -> int:
        """For each worker's cached results."""
        return min(self._spare * 3 // 100, 256 * MB)

    @property
    def upload(self) -> int:
        """The largest upload. Indexing its texts takes about twenty times as much."""
        return self.total // 100

    @property
    def probabilities(self) -> int:
        """The most rows times classes in a project."""
        return self._page // _BYTES_A_PROBABILITY

    @property
    def votes(self) -> int:
        """The most votes in a project."""
        return self._page // _BYTES_A_VOTE

    @property
    def lfs(self) -> int:
        """The most LFs in a project."""
        return math.isqrt(self._page // _BYTES_A_PAIR_OF_LFS) // 100 * 100

    def n_workers(self, n_cores: int) -> int:
        """One for each core and gigabyte, but at least two, so that a long job holds up nobody."""
        return max(2, min(n_cores, self.total // SMALLEST_BYTES, 8))

    @property
    def _page(self) -> int:
        return self._spare * 20 // 100

    @property
    def _spare(self) -> int:
        return max(self.total, SMALLEST_BYTES) - _CODE_BYTES


@cache
def host_memory() -> int:
    """The container's limit if there is one, and otherwise half of the machine's memory."""
    import psutil

    physical = psutil.virtual_memory().total
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # with no limit, the file says "max" or a huge number
            if (limit := int(Path(path).read_text(encoding="ascii"))) < physical:
                return limit
    return max(physical // 2, min(physical, 2 * SMALLEST_BYTES))


def share_freed_memory() -> None:
    """Have all later threads use one heap, which keeps what they free for the next edit.

    `return_freed_memory` can shrink that heap fully, but not the others that glibc would make.
    """
    if libc := _glibc():
        libc.mallopt(_M_ARENA_MAX, 1)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 * MB)
        libc.mallopt(_M_TRIM_THRESHOLD, 64 * MB)


def return_freed_memory() -> None:
    """Give freed pages back to the system. glibc would keep those that lie between used ones."""
    if libc := _glibc():
        libc.malloc_trim(0)


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
