"""Programs on vkd3d, recorded at the level of Direct3D 12."""

import json
import sys
import unittest

from workbench import ROOT, TOOL, Workbench

sys.path.append(str(ROOT / "tests/programs"))
import programs  # noqa: E402

ONLY_VULKAN = ("addresses", "bindless", "meshlets", "ray-shadows")
BACKENDS = ("vulkan", "d3d12")


def calls_in(trace):
    """The barrier calls, but for the last list's, which nothing need follow."""
    lists = [it["record"] for it in trace["records"] if it["record_type"] == "CommandList"]
    for commands in (each.get("commands", []) for each in lists[:-1]):
        for at, command in enumerate(commands):
            if command["op_type"] == "Barrier" and "origin" not in command["op"]:
                yield commands, at


class Captured(Workbench):
    def setUp(self):
        super().setUp()
        programs.use_lavapipe_without_display()

    def expect_clean(self, trace):
        info = self.result("info", trace)
        self.assertTrue(info["complete"] and info["commands"])
        self.assertFalse(info["unsupported"])
        self.assertEqual(self.result("check", trace)["hazards"], [])

    def matches(self, trace, backend):
        outputs = self.result("replay", trace, "--backend", backend)["outputs"]
        return {output["matches_capture"] for output in outputs}


class Scenes(Captured):
    def capture(self, name):
        replay = ["replay", ROOT / f"traces/{name}.fbs", "--backend", "d3d12", "--json"]
        printed = self.tool("capture", "--api", "d3d12", "-o", "d3d12.fbs", "--", TOOL, *replay)
        self.assertEqual(printed, self.tool(*replay))

    def test_each_has_no_hazard_and_gives_the_scenes_outputs(self):
        names = [it.stem for it in ROOT.glob("traces/*.fbs") if it.stem not in ONLY_VULKAN]
        self.assertGreaterEqual(len(names), 13)
        for name in sorted(names):
            with self.subTest(name):
                self.capture(name)
                self.expect_clean("d3d12.fbs")
                self.tool("optimize", "d3d12.fbs", "-o", "optimized.fbs")
                for backend in BACKENDS:
                    self.assertEqual(self.matches("d3d12.fbs", backend), {True}, backend)
                    self.assertEqual(self.matches("optimized.fbs", backend), {True}, backend)

    def test_a_needed_barrier_that_is_removed_is_named_in_direct3ds_words(self):
        for name in ("particles", "shadows", "deferred", "chains-tuned"):
            self.capture(name)
            self.tool("convert", "d3d12.fbs", "-o", "whole.json")
            trace = json.loads((self.folder / "whole.json").read_text())
            named = 0
            for commands, at in calls_in(trace):
                with self.subTest(name, command=commands[at]):
                    removed = commands.pop(at)
                    self.write("less.json", trace)
                    commands.insert(at, removed)
                    printed = self.tool("check", "less.json", "--all", status=1)
                    self.assertIn("D3D12_RESOURCE_", printed)
                    self.assertNotIn("VK_", printed)
                    named += 1
            self.assertGreater(named, 1)


class Gears(Captured):
    def test_it_replays_to_its_own_pictures_also_when_optimized(self):
        options = ["--api", "d3d12", "--frames", "10", "--exit", "--hash-frames"]
        capture = programs.capture_prefix(str(TOOL), self.folder / "gears.fbs", *options)
        gears = programs.Program(["vkd3d-gears"], has_window=True)
        self.assertEqual(programs.run(gears, self.folder / "run", capture), 0)
        self.expect_clean("gears.fbs")
        self.assertEqual(self.result("info", "gears.fbs")["frames"], 10)
        self.tool("optimize", "gears.fbs", "-o", "optimized.fbs")
        for backend in BACKENDS:
            self.assertEqual(self.matches("gears.fbs", backend), {True}, backend)
            self.assertEqual(self.matches("optimized.fbs", backend), {True}, backend)
        self.tool("replay", "gears.fbs", "--validate", "-o", "frames")
        self.assertGreater(len({it.read_bytes() for it in self.folder.glob("frames/*.png")}), 1)


if __name__ == "__main__":
    unittest.main()
