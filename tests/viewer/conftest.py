import pytest

from tests.browser import chromium, serving


@pytest.fixture(scope="package")
def address():
    with serving() as found:
        yield found


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def context(browser):
    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(viewport={"width": 1280, "height": 800}, permissions=permissions) as opened:
        yield opened


@pytest.fixture
def page(context):
    problems = []
    with context.new_page() as opened:
        opened.on("pageerror", lambda error: problems.append(error))
        opened.on("request", lambda sent: "//127.0.0.1:" in sent.url or problems.append(sent.url))
        yield opened
    assert not problems
