"""Fixtures that run the built binary and open its pages in a headless browser."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="session")
def command():
    binary = Path(os.environ.get("SENSEMBLE", "target/debug/sensemble")).resolve()
    return lambda *arguments: subprocess.run([binary, *arguments], check=True, capture_output=True)


@pytest.fixture(scope="session")
def demo(command, tmp_path_factory):
    out = tmp_path_factory.mktemp("demo")
    command("demo", "--out", out)
    return out


@pytest.fixture
def stations():
    """Three simulated sensors of one quantity, with a gap, over a month in which Europe changes its clocks."""
    random = np.random.default_rng(0)
    truth = np.sin(np.arange(720) / 9) + np.convolve(random.normal(size=720), np.ones(8) / 3, "same")
    times = pd.date_range("2025-03-10", periods=720, freq="h", unit="us", name="time")
    frame = pd.DataFrame(truth[:, None] + 0.05 * random.normal(size=(720, 3)), times, ["a", "b", "c"]).round(3)
    frame.iloc[350:360, 1] = np.nan
    return frame


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or None, args=OFFLINE)


@pytest.fixture
def open_report(browser):
    """Opens a folder's report. The test fails if the page logs an error or asks for any other file."""
    problems, pages = [], []

    def open_page(out, **settings):
        page, address = browser.new_page(**settings), (out / "report.html").as_uri()
        page.on("pageerror", problems.append)
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda request: request.url != address and problems.append(request.url))
        page.goto(address)
        page.wait_for_selector("canvas, .map")
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert problems == []
