"""A running viewer, and the system's Chromium to look at it with. The benchmarks use both too."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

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
    command = [sys.executable, "-m", "fastgen", "view", "--port", "0", "--no-browser", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            said = ""
            while not (address := re.search(r"http://127\S+", said)):
                said += (line := server.stderr.readline())
                assert line, f"the viewer did not start: {said}"
            yield address[0]
        finally:
            server.kill()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


def settle(page):
    page.evaluate(UNTIL_IDLE, PATIENCE)
