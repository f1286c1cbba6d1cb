import shutil
import unittest
from typing import Any

from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from chromium import open_page, start_chromium
from workbench import ROOT, Workbench, relay, upload

MARKUP = "</script><b id=x>&amp;<!--"

COUNT_RED_PIXELS = """
const canvas = document.querySelector("canvas");
const {data} = canvas.getContext("2d").getImageData(0, 16, canvas.width, canvas.height);
return data.filter((red, at) => at % 4 === 0 && red > 190 && data[at + 1] < 50).length;
"""


class Page(Workbench):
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

    def tab_to(self, selector: str) -> None:
        for _ in range(30):
            if self.browser.switch_to.active_element == self.find(selector):
                return
            self.press(Keys.TAB)
        self.fail(f"the Tab key doesn't reach {selector}")

    def test_a_hazard_is_drawn_and_the_keyboard_reaches_both_its_commands(self) -> None:
        self.report(self.write("sound.json", relay()))
        self.assertEqual(self.browser.execute_script(COUNT_RED_PIXELS), 0)
        self.report(self.write("racy.json", relay(barriers=0)), "--fix")
        self.assertGreater(self.browser.execute_script(COUNT_RED_PIXELS), 100)
        self.assertRegex(self.find(".hazard").text, r"read-after-write\s+counts")
        self.tab_to("canvas")
        self.press("h")
        self.assertIn("copy", self.find(".details h2").text)
        self.press(Keys.LEFT)
        self.assertIn("fill", self.find(".details h2").text)
        self.press(Keys.DOWN, "b")
        self.assertRegex(self.find(".details").text, r"^barrier\s+Optimized")

    def test_the_pointer_names_and_selects_what_is_under_it(self) -> None:
        self.report(self.write("sound.json", relay()))
        # Of the four steps, the copy is the second.
        canvas = self.find("canvas")
        pointer: Any = ActionChains
        above = 85 - canvas.size["height"] // 2
        pointer(self.browser).move_to_element_with_offset(canvas, -60, above).click().perform()
        self.assertIn("copy", canvas.get_property("title"))
        self.assertIn("copy", self.find(".details h2").text)

    def test_a_scene_shows_its_totals_advice_history_and_times(self) -> None:
        # Source lines are quoted only from below the working directory.
        shutil.copytree(ROOT / "traces/scenes", self.folder / "traces/scenes")
        scene = ROOT / "traces/chains-cautious.fbs"
        after = self.result("optimize", scene, "--reorder", "-o", "tuned.fbs")["after"]
        self.report(scene, "--reorder", "--time")
        self.assertIn(f"128 → {after['barrier_calls']}", self.find(".tiles").text)
        self.assertRegex(self.find(".tiles").text, r"GPU time\s+[\d.]+ ms → [\d.]+ ms")
        self.assertRegex(self.find(".advice mark").text, r"\d+ .*(barrier|dispatch)")
        self.report(ROOT / "traces/bloom.fbs")
        self.tab_to("[role=tab]")
        self.press(Keys.LEFT)
        self.tab_to("select")
        self.press("bloom")
        self.assertRegex(self.find(".history").text, r"transition.*Undefined → ")
        self.assertRegex(self.find(".history").text, r'dispatch "upsample" reads mip 4')

    def test_a_long_trace_makes_few_elements_and_keeps_its_last_command(self) -> None:
        self.report(self.write("long.json", relay(rounds=3000)))
        self.assertLess(len(self.all("*")), 1000)
        self.find("canvas").send_keys(Keys.END, Keys.LEFT, Keys.LEFT)
        self.assertIn("command 17999", self.find(".details").text)

    def test_a_suite_shows_failures_first_with_pictures_that_zoom_together(self) -> None:
        self.write("suite/a sound.json", relay())
        self.write("suite/pixel.json", upload(bytes(4 * 64 * 64), side=64))
        self.tool("suite", "suite", "--update")
        self.write("suite/pixel.json", upload(bytes(4 * 64 * 64 - 4) + b"\1\0\0\0", side=64))
        self.tool("suite", "suite", "--html", "page.html", status=1)
        self.open()
        names = [it.text for it in self.all("summary strong")]
        self.assertEqual(names, ["pixel.json", "a sound.json"])
        self.assertEqual({it.get_property("naturalWidth") for it in self.all(".pane img")}, {64})
        self.tab_to(".difference button")
        self.press(Keys.ENTER)
        [left] = {pane.get_property("scrollLeft") for pane in self.all(".pane")}
        self.assertGreater(left, 0)
        before = self.find(".divider").location["x"]
        self.press(Keys.TAB)
        self.press(Keys.END)
        self.assertGreater(self.find(".divider").location["x"], before + 50)
        self.find("input[type=search]").send_keys("passed")
        self.assertEqual([it.text for it in self.all("summary strong")], ["a sound.json"])

    def test_names_like_markup_stay_text(self) -> None:
        trace = self.write("suite/<b id=x>.json", relay(barriers=0, name=MARKUP))
        self.tool("suite", "suite", "--html", "page.html", status=1)
        self.tool("report", trace, "-o", "trace.html")
        for page in ("page.html", "trace.html"):
            open_page(self.browser, self.folder / page)
            self.assertEqual(self.find(".hazard h3").text, MARKUP)
            self.assertIn("<b id=x>.json", self.find("main").text)
            self.assertEqual(self.all("#x"), [])


if __name__ == "__main__":
    unittest.main()
