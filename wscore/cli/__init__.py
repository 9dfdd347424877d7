"""The `wscore` command. Each subcommand is a module with an `execute(args)`, imported on use."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module

from wscore.cli.arguments import build_parser
from wscore.errors import InputError
from wscore.resources import use_one_blas_thread


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand. An `InputError` is printed to standard error, and the status is 2."""
    use_one_blas_thread()
    # Collecting the libraries' objects at exit would take a fifth of a short command's time.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a class's name may not fit the terminal
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args = build_parser().parse_args(argv)
        # The server has its own way to stop.
        with nullcontext() if args.command == "app" else _exit_on_signals():
            import_module(f"wscore.cli.{args.command}").execute(args)
        sys.stdout.flush()
    except InputError as error:
        print("wscore:", " ".join(str(error).splitlines()), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would flush once more on exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0


@contextmanager
def _exit_on_signals() -> Iterator[None]:
    """Make `kill` and a closed terminal unwind as Ctrl-C does, so that no part file is left."""
    stops = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    is_main = threading.current_thread() is threading.main_thread()
    # A signal that is ignored, as under nohup, stays ignored.
    stops = [stop for stop in stops if is_main and signal.getsignal(stop) == signal.SIG_DFL]
    for stop in stops:
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for stop in stops:
            signal.signal(stop, signal.SIG_DFL)
