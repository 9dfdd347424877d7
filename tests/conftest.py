import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

# Scripts that tests start, which the search for doctests must not import.
collect_ignore = ["pages/entry.py", "browser/image_check.py"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """Packed files hold the time, and xdist's workers must all give a test the same name."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party test data, which is not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("the third-party test data in ../shared/data is absent")
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A data folder of the test's own."""
    monkeypatch.setenv("WSCORE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def main_module(monkeypatch):
    """Streamlit's AppTest replaces `__main__`, which a process spawned later would run again."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
