import shutil

import pytest
from playwright.sync_api import sync_playwright
from report_pages import STRATEGY, Reports


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    assert chromium, "these tests need Chromium: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def reports(browser, tmp_path):
    with browser.new_context(offline=True, viewport={"width": 1280, "height": 1400}) as context:
        reports = Reports(tmp_path, context.new_page())
        (tmp_path / "cross.strategy").write_text(STRATEGY)
        reports.run("synth", "--bars", "600", "--interval", "1d", "--volatility", "1%", "-o", "bars.csv")
        yield reports
        assert not reports.faults
