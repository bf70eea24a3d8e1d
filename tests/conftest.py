"""What all tests share: outside data, Chromium, and the rule that CI skips nothing."""

import os
import shutil
from pathlib import Path

import pytest

os.environ.setdefault("MPLBACKEND", "Agg")
if "PYTEST_XDIST_WORKER" in os.environ:  # the workers already fill the cores
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def outside_data():
    """The folder of data sets whose licences keep them out of the project."""
    folder = os.environ.get("TSNB_TEST_DATA")
    if not folder:
        pytest.skip("needs data that can't be shipped: set TSNB_TEST_DATA to their folder")
    return Path(folder)


@pytest.fixture(scope="session")
def chromium():
    """A headless browser."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("TSNB_FORBID_SKIPS"):
        report.outcome = "failed"
    return report
