"""Debian's Chromium, in which a test acts as a reader. Any console message or request fails the test."""

import json
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from support import SANITIZED
from support.reader import Reader


@pytest.fixture(scope="session")
def browser():
    if SANITIZED:
        pytest.skip("the tests without a browser run the same C")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    # Chromium's sandbox does not start for root, nor in most containers.
    for argument in "--headless", "--no-sandbox", "--disable-dev-shm-usage", "--disable-gpu":
        options.add_argument(argument)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    service = Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        driver.get("about:blank")
        driver.get_log("performance")
        yield driver


@pytest.fixture
def reader(browser, tmp_path):
    reader = Reader(browser, tmp_path / "page.html")
    yield reader
    messages = browser.get_log("browser")
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = {e["params"]["request"]["url"] for e in events if e["method"] == "Network.requestWillBeSent"}
    assert (messages, requests) == ([], {reader.file.as_uri()})
