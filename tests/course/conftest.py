import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from playwright.sync_api import expect, sync_playwright

from tests.support import ROOT, need

BUILD_ENGLISH = [Path(sys.executable).with_name("jupyter-book"), "build", ROOT, "-W", "--keep-going", "-nq"]
expect.set_options(timeout=30_000)  # milliseconds to wait for a page, on a machine that runs other tests too


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "google-chrome", "chromium-browser"])), None)
    need(program, "Chromium or Chrome is not on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


def built(*commands):
    (ROOT / "_build").mkdir(exist_ok=True)
    with FileLock(ROOT / "_build" / ".lock"):  # another process of the tests may be building it too
        for command in commands:
            build = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
            assert build.returncode == 0, build.stdout + build.stderr
    return ROOT / "_build" / "html"


@pytest.fixture(scope="session")
def site():
    """The site that `make book` builds, brought up to date."""
    return built(BUILD_ENGLISH)


@pytest.fixture(scope="session")
def both_sites():
    """The site that `make livro` builds, brought up to date."""
    return built([sys.executable, "-m", "tools.translation", "site"], BUILD_ENGLISH)
