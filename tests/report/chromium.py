"""A headless browser that can reach nothing but files."""

import shutil
from pathlib import Path
from typing import Any

from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.chrome.webdriver import WebDriver


def start_chromium() -> Any:
    options: Any = Options
    chosen = options()
    # Chromium has no sandbox for root, which is who CI runs as.
    for flag in ("headless=new", "no-sandbox", "disable-gpu", "disable-dev-shm-usage"):
        chosen.add_argument("--" + flag)
    for flag in ("window-size=1280,900", "host-resolver-rules=MAP * ~NOTFOUND"):
        chosen.add_argument("--" + flag)
    driver = shutil.which("chromedriver")
    assert driver, "chromedriver is missing"
    return WebDriver(service=Service(driver), options=chosen)


def open_page(browser: Any, page: Path) -> None:
    """Returns once the page has been painted."""
    browser.get(page.as_uri())
    browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
