import pytest

from tests.browser import PATIENCE, chromium, serving


@pytest.fixture(scope="package")
def address():
    with serving() as found:
        yield found


@pytest.fixture(scope="package")
def tab():
    """One for all tests, since a new one is slow to warm up. With it comes a list of all that went wrong in it."""
    with chromium() as browser:
        opened, problems = browser.new_page(permissions=["clipboard-read", "clipboard-write"]), []
        opened.set_default_timeout(PATIENCE)
        opened.on("pageerror", lambda error: problems.append(error))
        opened.on("request", lambda sent: "//127.0.0.1:" in sent.url or problems.append(sent.url))
        yield opened, problems


@pytest.fixture
def page(tab, address):
    opened, problems = tab
    opened.unroute_all()
    opened.goto(f"{address}icon.svg")  # so that the first visit is never a reload
    opened.set_viewport_size({"width": 1280, "height": 800})
    problems.clear()
    yield opened
    assert not problems
