import os

import pytest
from playwright.sync_api import expect

from tests.browser import harness
from wscore.project.database import Database
from wscore.project.store import Store

expect.set_options(timeout=30_000)


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="module")
def browser():
    if not harness.chromium_path():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with harness.chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def url(browser, tmp_path_factory):
    """A cold server, with a data folder that the module's tests share."""
    with harness.server(tmp_path_factory.mktemp("home")) as url:
        yield url


@pytest.fixture
def page(browser):
    page = harness.new_page(browser)
    yield page
    assert not page.get_by_test_id("stException").count()
    page.context.close()


@pytest.fixture(scope="module")
def served(browser, tmp_path_factory):
    """A server's address, and its store."""
    home = tmp_path_factory.mktemp("home")
    with harness.server(home) as url:
        yield url, Store(Database(home))


@pytest.fixture
def start(page, served):
    """Open a project on a page, and return a function that reads its saved state."""

    def start(project, path="labeling_functions?"):
        url, store = served
        project_id = store.create(project)
        harness.visit(page, f"{url}/{path}&project={project_id}")
        page.wait_for_selector("[data-listening]", state="attached")
        return lambda: store.load(project_id, store.head(project_id).number)

    return start
