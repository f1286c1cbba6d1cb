"""A headless browser that can reach nothing but files, and the tests' ways to use it."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from workbench import Workbench

# Keeps what the last painting of a canvas wrote, and the boxes that it outlined.
WATCH_CANVAS = """
const painter = CanvasRenderingContext2D.prototype;
const watch = (name, note) => {
  const original = painter[name];
  painter[name] = function(...values) { note(...values); return original.apply(this, values); };
};
watch("scale", () => { window.painted = {texts: [], outline: null}; });
watch("fillText", (text, x, y) => painted.texts.push([String(text), x, y]));
watch("strokeRect", (...box) => { painted.outline = box; });
"""

IS_IN_SIGHT = """
const [element] = arguments;
const {left, top, width, height} = element.getClientRects()[0];
return top >= 0 && top + height <= innerHeight &&
  element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
"""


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
    browser: Any = WebDriver(service=Service(driver), options=chosen)
    browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": WATCH_CANVAS})
    return browser


def await_painting(browser: Any) -> None:
    """Events of scrolling and resizing come only with the next painting."""
    browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")


def open_page(browser: Any, page: Path) -> None:
    """Returns once the page has been painted."""
    browser.get(page.as_uri())
    await_painting(browser)


class PageTest(Workbench):
    browser: Any

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = start_chromium()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self) -> None:
        # A script's error shows here, and so does an attempt to load anything.
        log = self.browser.get_log("browser")
        self.assertEqual([it for it in log if it["level"] == "SEVERE"], [])

    def open(self) -> None:
        open_page(self.browser, self.folder / "page.html")

    def report(self, *words: Any) -> None:
        self.tool("report", *words, "-o", "page.html")
        self.open()

    def find(self, selector: str) -> Any:
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector: str) -> Any:
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def press(self, *keys: str) -> None:
        self.browser.switch_to.active_element.send_keys(*keys)
        await_painting(self.browser)

    def tab_to(self, selector: str) -> None:
        for _ in range(60):
            if self.browser.switch_to.active_element == self.find(selector):
                return
            self.press(Keys.TAB)
        self.fail(f"the Tab key doesn't reach {selector}")

    def texts(self, selector: str) -> list[str]:
        return [it.text for it in self.all(selector)]

    def open_tab(self, title: str) -> None:
        [tab] = [it for it in self.all("[role=tab]") if it.text.startswith(title)]
        tab.send_keys(Keys.ENTER)
        await_painting(self.browser)

    def painted(self) -> list[str]:
        return [text for text, _, _ in self.browser.execute_script("return painted.texts")]

    def is_in_sight(self, element: Any) -> bool:
        return bool(self.browser.execute_script(IS_IN_SIGHT, element))

    def wait_until(self, holds: Callable[[], bool]) -> None:
        WebDriverWait(self.browser, 60, 0.05).until(lambda _: holds())

    def point_at(self, x: float, y: float) -> None:
        """From the corner of the canvas, once that is at the top of the window."""
        corner = "arguments[0].scrollIntoView(); return arguments[0].getBoundingClientRect()"
        box = self.browser.execute_script(corner, self.find("canvas"))
        move = {"type": "mouseMoved", "x": box["left"] + x, "y": box["top"] + y}
        self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", move)
