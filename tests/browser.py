"""A running viewer, and the system's Chromium to look at it with. The benchmarks use both too."""

import re
import shutil
from contextlib import contextmanager
from subprocess import PIPE

from playwright.sync_api import sync_playwright

from tests.command_line import running

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

PATIENCE = 180_000  # ms: long, since several kernels may have to compile on a busy machine

# Playwright's own waiting polls, up to half a second late.
UNTIL_IDLE = """patience => new Promise((done, fail) => {
  const main = document.querySelector("main"), check = () => main.ariaBusy === "false" && done();
  new MutationObserver(check).observe(main, { attributes: true });
  setTimeout(fail, patience, new Error("the viewer is still busy"));
  check();
})"""


@contextmanager
def serving(*arguments):
    """The address of `fastgen view`."""
    with running("view", "--port", "0", "--no-browser", *map(str, arguments), stderr=PIPE, text=True) as server:
        said = ""
        while not (address := re.search(r"http://127\S+", said)):
            said += (line := server.stderr.readline())
            assert line, f"the viewer did not start: {said}"
        yield address[0]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


def settle(page):
    page.evaluate(UNTIL_IDLE, PATIENCE)
