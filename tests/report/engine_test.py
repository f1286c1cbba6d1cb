"""The page of a labelled trace of an engine's size, used as a person would."""

import re
import unittest
from typing import Any

from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from chromium import PageTest, open_page
from engine import MATERIALS, SCRATCH_FRAME, SOURCE, TILES, Engine

FRAMES = 24

# Of the waits' colour, on the row of the canvas that is given.
COUNT_WAIT_PIXELS = """
const canvas = document.querySelector("canvas");
const {data} = canvas.getContext("2d").getImageData(0, arguments[0], canvas.width, 1);
return data.filter((red, at) => at % 4 === 0 && red === 0xb0 && data[at + 1] === 0x30).length;
"""

PASTE_TARGET = """
const area = document.body.appendChild(document.createElement("textarea"));
area.focus();
return area;
"""


class EnginePage(PageTest):
    engine = Engine(FRAMES)
    page = b""

    def setUp(self) -> None:
        super().setUp()
        self.write(SOURCE, self.engine.source())
        if not self.page:
            self.tool("report", self.write("engine.json", self.engine.trace()), "-o", "page.html")
            EnginePage.page = (self.folder / "page.html").read_bytes()
        self.resize(1280, 900)
        open_page(self.browser, self.write("page.html", self.page))

    def resize(self, width: int, height: int) -> None:
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def search(self, words: str, *keys: str) -> None:
        """Takes the first result, and then presses keys on the timeline."""
        self.find("canvas").send_keys("/")
        self.press(words, Keys.ENTER)
        if keys:
            self.find("canvas").send_keys(*keys)

    def selection(self) -> str:
        return f"{self.find('.details h2').text} · {self.find('.details .place').text}"

    def pasted(self) -> Any:
        area = self.browser.execute_script(PASTE_TARGET)
        area.send_keys(Keys.CONTROL, "v")
        return area.get_property("value")

    def test_each_change_has_one_card_and_the_greatest_saving_comes_first(self) -> None:
        changes = self.result("advise", self.write("engine.json", self.engine.trace()), "--all")
        self.find(".tiles button").click()
        cards = self.all(".change")
        self.assertEqual(len(cards), len(changes["changes"]))
        for card, change in zip(cards, changes["changes"]):
            self.assertIn(change["id"], card.text)
            edits = card.find_elements(By.CSS_SELECTOR, ".edit")
            self.assertEqual(len(edits), len(change["edits"]))
            for shown, edit in zip(edits, change["edits"]):
                code = [it.text for it in shown.find_elements(By.CSS_SELECTOR, ".code")]
                self.assertEqual("".join(code), "\n".join(edit["code"]))
        self.assertIn("Ranked by the barrier calls that each saves", self.find(".lead").text)
        tuning = [it for it in cards if not it.text.startswith("fix")]
        saved = [re.search(r"saves ([\d,]+|no) call", it.text) for it in tuning]
        counts = [int(it[1].replace(",", "").replace("no", "0")) for it in saved if it]
        self.assertEqual(counts, sorted(counts, reverse=True))
        self.assertEqual((len(counts), counts[0]), (len(tuning), FRAMES * MATERIALS))

    def test_a_change_shows_its_barriers_own_line_and_all_its_resources_and_callers(self) -> None:
        self.open_tab("Changes")
        line = "issue_barrier(just_in_case);"
        [edit] = [it for it in self.all(".edit") if self.engine.place(line) + "\n" in it.text]
        self.assertIn("delete", edit.text)
        self.assertIn(line, edit.find_element(By.CSS_SELECTOR, "mark").text)
        edit.find_elements(By.CSS_SELECTOR, ".resources button")[-1].send_keys(Keys.ENTER)
        self.assertEqual(len(set(re.findall(r"material \d+ target", edit.text))), MATERIALS)
        for caller in "draw_opaque();", "draw_glass();":
            self.assertIn(f"called from {self.engine.place(caller)} in draw_scene", edit.text)

    def test_the_keyboard_copies_a_change_and_its_code_with_and_without_tls(self) -> None:
        self.open_tab("Changes")
        self.tab_to(".change .copy")
        self.press(Keys.ENTER)
        self.wait_until(lambda: self.find(".change .copy").text == "Copied")
        code = self.find(".change .code").text
        self.assertRegex(self.pasted(), rf"(?s)^mend.*{SOURCE}:\d+: add.*vkCmdPipelineBarrier2")
        self.browser.execute_script("delete Navigator.prototype.clipboard")
        self.find(".edit .copy").send_keys(Keys.SPACE)
        self.wait_until(lambda: self.find(".edit .copy").text == "Copied")
        self.assertEqual(self.pasted(), code)

    def test_each_wait_leads_to_what_signals_it(self) -> None:
        self.search("frame 10")
        self.assertRegex(self.selection(), "^host wait.*frame 10")
        self.assertIn('"graphics" to finish submission 8', self.find(".wait").text)
        self.find(".wait button").send_keys(Keys.ENTER)
        self.assertIn("frame 8 · graphics · submission 8", self.selection())
        self.assertRegex(self.find(".details").text, r"awaited by\s+host wait · host · frame 10")
        self.assertRegex(self.find(".details").text, r'"acquired".*\ssignalled by\sacquire')
        self.press("s")
        self.assertIn("frame 8 · async compute · submission 8", self.selection())
        self.assertIn('"uploaded" = 8', self.find(".wait").text)
        self.press("s")
        self.assertIn("frame 8 · uploads · submission 8", self.selection())
        self.press("wwwws")
        self.assertIn("frame 8 · graphics · submission 8", self.selection())

    def test_waits_are_drawn_between_the_rows_of_queues_and_up_to_the_host(self) -> None:
        texts = self.browser.execute_script("return painted.texts")
        host, uploads, compute, graphics = [y for text, x, y in texts if x == 0][1:5]

        def crossings() -> list[bool]:
            rows = [uploads - 16, compute - 16, graphics - 16]
            return [self.browser.execute_script(COUNT_WAIT_PIXELS, y) > 0 for y in rows]

        self.search("frame 10")
        self.assertEqual(crossings(), [True] * 3)
        self.search("Material 7")
        self.assertEqual(crossings(), [False] * 3)

    def test_the_search_finds_passes_resources_and_frames(self) -> None:
        self.search("frame 2")
        self.assertIn("frame 2 ·", self.selection())
        self.search("material 3")
        self.assertRegex(self.selection(), '"Material 3" .* frame 2 ·')
        self.assertIn("Material 3", self.painted())
        self.press(Keys.ENTER)
        self.assertRegex(self.selection(), '"Material 3" .* frame 3 ·')
        self.press(Keys.CONTROL, "a", Keys.NULL, "shadow map")
        maps = [f"shadow map #{it}" for it in self.engine.shadows]
        options = [it for it in self.all("[role=option]") if it.text.startswith("resource")]
        self.assertEqual([it.text.split("\n")[1] for it in options], maps)
        options[2].click()
        self.assertEqual(set(re.findall(r"Cascade \d", self.find(".history").text)), {"Cascade 2"})
        self.search("no such thing")
        self.assertIn("Nothing", self.find(".results").text)

    def test_stepping_to_a_hazard_shows_its_card_and_its_command_in_a_small_window(self) -> None:
        for size in (1280, 800), (800, 800), (800, 600):
            self.resize(*size)
            self.open()
            for subject in "tile", "scratch", "tile":
                self.find("canvas").send_keys("h")
                self.assertIn(subject, self.find(".dock h3").text)
                for part in "h3", "strong.good":
                    self.assertTrue(self.is_in_sight(self.find(f".dock .hazard {part}")), size)
                x, y, _, height = self.browser.execute_script("return painted.outline")
                top = self.browser.execute_script(
                    "return arguments[0].getBoundingClientRect().top", self.find("canvas")
                )
                under = "return document.elementFromPoint(...arguments)?.tagName"
                self.assertEqual(self.browser.execute_script(under, x, top + y + height), "CANVAS")
            self.press(Keys.ESCAPE)
            self.assertFalse(self.find(".dock").is_displayed())

    def test_a_hazard_lists_all_its_resources_and_callers(self) -> None:
        card, _ = self.all(".hazard")
        card.find_elements(By.CSS_SELECTOR, ".resources button")[-1].click()
        listed = re.findall(r"tile #(\d+)", card.find_element(By.CSS_SELECTOR, ".resources").text)
        self.assertEqual(sorted(map(int, listed)), self.engine.tiles)
        self.assertIn(f"{TILES} times", card.text)
        for caller in "cull_lights();", "cull_decals();":
            self.assertEqual(card.text.count(self.engine.place(caller)), 2)

    def test_a_hazard_names_the_right_one_of_two_resources_with_one_name(self) -> None:
        self.find("canvas").send_keys("hh")
        self.assertEqual(self.find(".dock h3").text, f"scratch #{self.engine.scratch[1]}")
        self.open_tab("Resources")
        self.assertEqual(self.texts(".history td:nth-child(3)"), ["writes", "writes"])

    def test_a_hazards_caption_stays_in_its_frame(self) -> None:
        def captions() -> list[str]:
            return [it for it in self.painted() if it.startswith("write-after-write")]

        self.find("canvas").send_keys("hh")
        self.assertEqual(len(captions()), 1)
        for frame in SCRATCH_FRAME - 2, SCRATCH_FRAME + 2:
            self.search(f"frame {frame}")
            self.assertEqual(captions(), [])

    def test_the_band_shows_the_layout_of_each_mip(self) -> None:
        self.search("resource bloom")
        self.search(self.engine.place("blit(bloom, mip);"), "++++++")
        self.assertIn("mip 0 TransferSrc, mips 1-4 TransferDst", self.hover_over_band())
        self.search(self.engine.place("begin_interface();"))
        self.assertIn("mips 0-3 TransferSrc, mip 4 TransferDst", self.painted())

    def hover_over_band(self) -> Any:
        """Below the selection."""
        painted = self.browser.execute_script("return painted")
        y = next(y for text, x, y in painted["texts"] if (text, x) == ("bloom", 0))
        x, _, width, _ = painted["outline"]
        self.point_at(x + width / 2, y)
        return self.find("canvas").get_property("title")

    def test_the_tile_and_the_frames_count_the_same_calls(self) -> None:
        def calls_in(frame: int) -> list[int]:
            self.search(f"frame {frame}")
            headers = [re.match(rf"frame {frame} · (\d+) barrier", it) for it in self.painted()]
            return [int(it[1]) for it in headers if it]

        self.write("short.json", Engine(3).trace())
        self.report("short.json")
        before, after = map(sum, zip(*map(calls_in, (1, 2, 3))))
        self.assertIn(f"Barrier calls\n{before} → {after}\n", self.find(".tiles").text)
        self.report("short.json", "--frames", "2")
        self.assertIn(f"calls, whole trace\n{before} → {after}\n", self.find(".tiles").text)
        before, after = calls_in(2)
        self.assertIn(f"calls, frame 2\n{before} → {after}\n", self.find(".tiles").text)

    def test_deep_labels_are_drawn(self) -> None:
        labels = ["Scene", "Lights", "Shadows", "Sun", "Cascade 1"]
        self.search("Cascade 1")
        self.assertEqual([self.painted().count(it) for it in labels], [2] * 5)
        self.assertEqual(self.find(".details .labels").text, " › ".join(labels))

    def test_up_and_down_stay_on_the_command_even_where_it_has_moved(self) -> None:
        def state() -> tuple[str, list[str], float]:
            x = self.browser.execute_script("return painted.outline[0]")
            return self.find(".details h2").text, self.texts(".details > div"), x

        self.report(self.write("short.json", Engine(2).trace()), "--reorder")
        moved = 0
        for line in "fill(stream);", "copy(stream, mesh);", "begin_shadow();":
            for _ in range(3):
                self.search(self.engine.place(line))
                start, before = self.selection(), state()
                self.find("canvas").send_keys(Keys.DOWN)
                self.assertIn("Optimized", self.selection())
                self.assertEqual(state()[:2], before[:2])
                moved += state()[2] != before[2]
                self.press(Keys.UP)
                self.assertEqual(self.selection(), start)
        self.assertGreater(moved, 0)
        self.search(self.engine.place("issue_barrier(just_in_case);"))
        start = self.selection()
        self.find("canvas").send_keys(Keys.DOWN, Keys.UP)
        self.assertEqual(self.selection(), start)


if __name__ == "__main__":
    unittest.main()
