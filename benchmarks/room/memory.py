"""The memory of a server with its workers."""

import threading
from contextlib import contextmanager, suppress

import numpy as np
import psutil


@contextmanager
def sampling(port, lives, seconds=1):
    """Add to `lives` a (n_samples, 2) array of megabytes: all memory, and what is not in files.

    All memory counts each shared page once where the system can tell (Linux's PSS). It includes
    the pages of libraries and mapped files, which the system takes back when it is short.
    """
    children = psutil.Process().children()
    (server,) = (child for child in children if f"--port={port}" in child.cmdline())
    series, done = [], threading.Event()

    def sample():
        while not series or not done.wait(seconds):
            series.append(sum(map(_megabytes, [server, *server.children(recursive=True)])))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield
    finally:
        done.set()
        sampler.join()
        lives.append(np.array(series))


def _megabytes(process):
    with suppress(psutil.Error):
        used = process.memory_full_info() if psutil.LINUX else process.memory_info()
        own = used.rss - getattr(used, "shared", 0)
        return np.array([getattr(used, "pss", used.rss), own]) / 2**20
    return np.zeros(2)
