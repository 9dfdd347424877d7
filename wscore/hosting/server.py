"""Starting the Streamlit server."""

import errno
import os
import socket
import sys
import tempfile
from contextlib import closing, suppress

import click
from streamlit.web import cli

from wscore.errors import InputError
from wscore.hosting.settings import DEFAULT_START, LOOPBACK, read_settings
from wscore.project.database import Database, DiskFull
from wscore.project.reserve import keep_reserve, release_reserve
from wscore.resources import bundled, home
from wscore.work.memory import share_freed_memory

DEFAULT_PORT = 8501
_BYTES_TO_OPEN = 2**18  # SQLite makes two small files beside the database, even to read it

# Flags outrank the STREAMLIT_* variables that a user may have set for other apps.
_FLAGS = [
    "--browser.gatherUsageStats=false",
    "--client.showErrorDetails=none",
    "--logger.hideWelcomeMessage=true",
    "--server.enableCORS=true",
    "--server.enableXsrfProtection=true",
]


def serve(host: str | None, port: int | None) -> None:
    """Run `app.py` as ``streamlit run`` would, once it is clear that it can start."""
    share_freed_memory()  # before any thread starts
    host, port = (host or LOOPBACK).strip("[]"), DEFAULT_PORT if port is None else port
    _check_address(host, port)
    _check_settings(host)
    address = [f"--server.address={host}", f"--server.port={port}"]
    arguments = ["run", str(bundled("app.py")), *address, *_FLAGS]
    try:
        with suppress(click.Abort):  # Ctrl+C is the usual way to stop, and no failure
            cli.main(arguments, prog_name="streamlit", standalone_mode=False)
    except click.ClickException as error:
        raise InputError(error.format_message()) from error


def _check_address(host: str, port: int) -> None:
    if port > 65535:
        raise InputError(f"There is no port {port}. Give --port a number up to 65535.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except (OSError, TypeError, ValueError) as error:
        number = getattr(error, "errno", None)
        if number in (errno.EADDRINUSE, errno.EACCES):
            problem = f"Cannot use port {port}: {os.strerror(number)}. Choose another with --port."
        else:
            problem = (
                f"{host!r} is not an address of this machine. Give --host {LOOPBACK} for "
                "yourself, or 0.0.0.0 to serve others."
            )
        raise InputError(problem) from error


def _check_settings(host: str) -> None:
    try:
        home().mkdir(parents=True, exist_ok=True, mode=0o700)
        tempfile.TemporaryFile(dir=home()).close()
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise InputError(
                f"Cannot keep projects in {home()}: {error.strerror}. Make that folder writable, "
                "or set WSCORE_HOME to another."
            ) from error
    _check_database()
    start = read_settings(host).start
    if start != DEFAULT_START:  # which needs no check, and loads while the server starts
        from wscore.hosting.first_project import load_start

        load_start(start)


def _check_database() -> None:
    """Refuse to start on a database that nobody could use. On a full disk, people must get in."""
    try:
        with closing(Database(home())) as database:
            database.check_writable()
        keep_reserve(home())
    except DiskFull:
        release_reserve(home(), _BYTES_TO_OPEN)
        print(f"Warning: the disk that holds {home()} is full.", file=sys.stderr, flush=True)
