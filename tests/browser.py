"""A running viewer, and the system's Chromium to look at it with. The benchmarks use both too."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

# Playwright's own waiting polls, up to half a second late. The limit is long since a kernel may have to compile.
UNTIL_IDLE = """new Promise((done, fail) => {
  const main = document.querySelector("main"), check = () => main.ariaBusy === "false" && done();
  new MutationObserver(check).observe(main, { attributes: true });
  setTimeout(fail, 120_000, new Error("the viewer is still busy"));
  check();
})"""


@contextmanager
def serving(*arguments):
    """The address of `fastgen view`."""
    command = [sys.executable, "-m", "fastgen", "view", "--port", "0", "--no-browser", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(found[0] for line in server.stderr if (found := re.search(r"http://127\S+", line)))
        finally:
            server.kill()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


def settle(page):
    page.evaluate(UNTIL_IDLE)
