"""What happens when the server starts and stops. Importing this loads no numerical library."""

import asyncio
import os
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

from streamlit import config

from wscore.errors import InputError
from wscore.hosting.backup import checkpoint
from wscore.hosting.download_files import keep_removing_expired
from wscore.hosting.health import note_address
from wscore.hosting.settings import Settings, is_loopback, read_settings
from wscore.resources import use_one_blas_thread
from wscore.work.memory import return_freed_memory, share_freed_memory
from wscore.work.queue import QUEUE
from wscore.work.workers import Worker

_TRIM_SECONDS = 10


@asynccontextmanager
async def lifespan(load_pages: Callable[[], object], _app: object) -> AsyncIterator[None]:
    """Apply the settings, prepare the starting project, and say where the app is.

    When the server stops, all work is left in the database's main file.
    """
    use_one_blas_thread()
    share_freed_memory()  # for `streamlit run`. `wscore app` does it before any thread starts
    settings = read_settings()
    config.set_option("server.maxUploadSize", settings.upload_bytes // 2**20)
    if settings.shared:
        # Arrow's own allocator would keep what each visitor's thread has freed.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        # Nobody is let in, and the health check does not pass, until there is nothing to wait for.
        await asyncio.to_thread(_prepare, load_pages)
    else:
        # This goes on while the browser loads.
        threading.Thread(target=_prepare, args=(load_pages,), daemon=True).start()
    port = config.get_option("server.port")
    note_address(settings.address, port)
    print(announcement(settings, port), flush=True)
    if not settings.shared and _is_at_a_desktop_terminal():
        threading.Thread(target=webbrowser.open, args=(_url(settings, port),), daemon=True).start()
    cleaning = asyncio.gather(keep_removing_expired(), _keep_returning_memory())
    try:
        yield
    finally:
        cleaning.cancel()
        with suppress(asyncio.CancelledError):
            await cleaning
        QUEUE.use([Worker(), Worker()])  # which ends the processes
        with _warning_of_errors():
            checkpoint()


def announcement(settings: Settings, port: int) -> str:
    """The address, and who can reach it."""
    if not settings.shared:
        audience = "Only this machine can reach it."
    elif settings.join_code:
        audience = "Visitors need the join code, and each gets private projects."
    else:
        way = settings.public_url
        if not is_loopback(settings.address):
            way = f"port {port} of this machine"
        audience = (
            f"Anyone who can reach {way} can use it, with private projects of their own. "
            "Set WSCORE_JOIN_CODE to admit only those who know a code."
        )
    return f"wscore is at {_url(settings, port)}\n{audience} Press Ctrl+C to stop."


def _url(settings: Settings, port: int) -> str:
    host = "localhost" if settings.address in ("0.0.0.0", "::") else settings.address
    scheme = "https" if config.get_option("server.sslCertFile") else "http"
    return settings.public_url or f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}"


def _prepare(load_pages: Callable[[], object]) -> None:
    # A visitor's run begins with the same import, so it waits here rather than racing this thread
    # through libraries that cannot be imported by two threads at once.
    load_pages()
    from wscore.embeddings.choice import allow_only_offered_models
    from wscore.hosting import first_project, processes

    if read_settings().shared:
        allow_only_offered_models()
    processes.start(read_settings())
    first_project.prepare()
    _warn_of_faults(read_settings())
    return_freed_memory()


def _warn_of_faults(settings: Settings) -> None:
    from wscore.hosting.stores import warnings_for_host

    with _warning_of_errors():
        for warning in warnings_for_host(settings):
            _warn(warning)


@contextmanager
def _warning_of_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        _warn(str(error))


def _warn(text: str) -> None:
    print(f"Warning: {text}", file=sys.stderr, flush=True)


async def _keep_returning_memory() -> None:
    while True:
        await asyncio.sleep(_TRIM_SECONDS)
        await asyncio.to_thread(return_freed_memory)


def _is_at_a_desktop_terminal() -> bool:
    # With no display, `webbrowser` would start a text browser in the server's own terminal.
    display = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
    return bool(display) and sys.stdout.isatty() and sys.stdin.isatty()
