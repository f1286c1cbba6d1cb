import json
import shutil
import unittest
from typing import Any

from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys

from chromium import PageTest, open_page
from workbench import COPYABLE, ROOT, barrier, record, relay, trace_of, upload

MARKUP = "</script><b id=x>&amp;<!--"

COUNT_RED_PIXELS = """
const canvas = document.querySelector("canvas");
const {data} = canvas.getContext("2d").getImageData(0, 16, canvas.width, canvas.height);
return data.filter((red, at) => at % 4 === 0 && red > 190 && data[at + 1] < 50).length;
"""


class Page(PageTest):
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
        self.assertRegex(self.find(".change mark").text, r"\d+ .*barrier")
        self.assertRegex(" ".join(self.painted()), r"frame \d+ · \d+ barrier calls? · [\d.]+ ms")
        self.assertIn("Ranked by the GPU time", self.find(".lead").text)
        changes = json.loads(self.find("#data").get_property("textContent"))["changes"]
        saved = {it["id"]: it["gpu_ms_saved"] for it in changes}
        times = [saved[it] for it in self.texts(".change h3 + code")]
        self.assertRegex(self.find(".gain").text, r"^(\w+ [\d.e-]+ ms|time within the noise) · ")
        self.assertGreater(len(times), 0)
        self.assertEqual(times, sorted(times, reverse=True))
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

    def test_the_suites_filter_matches_the_words_on_its_badges(self) -> None:
        unknown = relay()
        unknown["records"][3]["record"]["host_visible"] = True
        unknown["records"][-2]["record"]["mapped"] = True
        self.write("suite/sound.json", relay())
        self.write("suite/unknown.json", unknown)
        self.write("suite/racy.json", relay(barriers=0))
        rules = [{"cases": "racy.json", "expect_failure": "read-after-write"}]
        self.write("suite/suite.json", {"rules": rules})
        self.tool("suite", "suite", "--update")
        self.tool("suite", "suite", "--html", "page.html")
        self.open()
        badges = self.texts("summary .badge")
        for words, name in ("failed as expected", "racy"), ("not all analyzed", "unknown"):
            self.assertIn(words, badges)
            self.find("input[type=search]").send_keys(Keys.CONTROL, "a", Keys.NULL, words)
            self.assertEqual(self.texts("summary strong"), [f"{name}.json"])
        self.find("summary").click()
        self.wait_until(lambda: self.all(".case pre"))
        self.assertIn("not analyzed", self.find(".case pre").text)

    def test_a_difference_only_in_alpha_is_named(self) -> None:
        self.write("a.json", upload(bytes(64)))
        self.report(self.write("b.json", upload(bytes(63) + b"\1")), "--expected", "a.json")
        self.assertIn("the first at 3,3, only in alpha", self.find(".difference").text)

    def test_the_band_keeps_the_layout_that_an_access_gets_wrong(self) -> None:
        trace = upload(bytes(64))
        [work] = [it["record"] for it in trace["records"] if it["record_type"] == "CommandList"]
        work["commands"][0]["op"]["dependencies"][0]["new_layout"] = "TransferSrc"
        self.report(self.write("wrong.json", trace))
        self.assertIn("TransferSrc", self.painted())
        self.assertNotIn("TransferDst", self.painted())

    def test_the_band_tells_layers_and_aspects_apart(self) -> None:
        extent = {"width": 4, "height": 4, "depth": 1}
        fields = {"format": "D32SfloatS8Uint", "extent": extent, "layers": 3, "usage": COPYABLE}
        part = {"aspects": "Depth", "first_mip": 0, "mips": 1, "first_layer": 1, "layers": 2}
        change = barrier(image=3, range=part, new_layout="General")
        trace = trace_of([record("Image", id=3, **fields)], [change], record("HostWait"))
        self.report(self.write("layers.json", trace))
        text = "Depth: layer 0 Undefined, layers 1-2 General; Stencil: Undefined"
        self.assertIn(text, self.painted())

    def test_a_trace_that_is_cut_off_does_not_look_well(self) -> None:
        trace = relay()
        self.write("whole.json", trace)
        trace["records"].pop()
        self.report(self.write("cut.json", trace), "--expected", "whole.json")
        self.assertIn("cut off", self.find(".alert").text)
        self.assertRegex(self.find(".comparison").text, r"^Incomplete.*\n.*cut\.json")
        self.assertEqual(self.all(".tiles .good"), [])

    def test_a_stuck_trace_shows_the_wait_that_nothing_signals(self) -> None:
        trace = relay()
        waits = [{"semaphore": 50, "value": 1}]
        trace["records"][-1:-1] = [
            record("Semaphore", id=50, name="never", timeline=True),
            record("Submission", queue=1, serial=2, lists=[99], waits=waits),
        ]
        self.report(self.write("stuck.json", trace))
        self.assertIn("stuck", self.find(".alert").text)
        self.assertRegex(self.find(".wait").text, r'"never" = 1.*\snothing that runs signals it')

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
