"""The build for Windows, held against the one for Linux."""

import shutil
import subprocess
import unittest
import zipfile
from pathlib import Path

from wine import WINDOWS, Wine, windows_path
from workbench import ROOT, relay

HERE = Path(__file__).resolve().parent
PROGRAMS = WINDOWS / "tests/bin"
SCENES = sorted((ROOT / "traces").glob("*.fbs"))
ODD_NAME = "sp\u00fcr \u65e5\U0001f600.fbs"
# These replay under the Khronos layer, which Wine can't load.
VALIDATED = "ReplayProperty.*:Scenes.*:*/EveryScene.*"


def racing_line(source):
    lines = source.read_text().splitlines()
    (line,) = [number for number, text in enumerate(lines, 1) if "// races" in text]
    return f"{source.name}:{line}"


class Units(Wine):
    def test_those_that_need_no_device_pass(self):
        for name in ("platform", "format", "sync", "uses", "recorder"):
            with self.subTest(name):
                printed = self.start(PROGRAMS / f"{name}_tests.exe", f"--gtest_filter=-{VALIDATED}")
                self.assertRegex(printed, r"PASSED +\] [1-9]")


class CommandLine(Wine):
    def test_findings_and_optimized_traces_are_those_of_linux(self):
        self.assertGreaterEqual(len(SCENES), 17)
        for scene in SCENES:
            with self.subTest(scene.name):
                shutil.copy(scene, self.folder / ODD_NAME)
                for words in (["check", ODD_NAME, "--json"], ["advise", ODD_NAME, "--all"]):
                    self.assertEqual(self.windows_tool(*words), self.tool(*words))
                self.windows_tool("optimize", ODD_NAME, "--reorder", "-o", "w\u00efn.json")
                self.tool("optimize", ODD_NAME, "--reorder", "-o", "linux.json")
                theirs, ours = (self.folder / name for name in ("w\u00efn.json", "linux.json"))
                self.assertTrue(theirs.read_bytes() == ours.read_bytes())

    def test_the_other_commands_agree_too(self):
        self.write("r\u00e4ce.json", relay(barriers=0, name="z\u00e4hler"))
        for status, *words in (
            (1, "check", "r\u00e4ce.json"),
            (0, "convert", "r\u00e4ce.json", "-o", ODD_NAME),
            (0, "dump", ODD_NAME),
            (0, "info", ODD_NAME, "--json"),
            (0, "trim", ODD_NAME, "--finding", "1", "-o", "less.fbs"),
            (2, "check", "n\u00f6ne.fbs"),
        ):
            with self.subTest(words[0]):
                printed = self.windows_tool(*words, status=status)
                self.assertEqual(printed, self.tool(*words, status=status))
        self.windows_tool("optimize", "r\u00e4ce.json", "--fix", "-o", "r\u00e4ce.json")
        self.tool("check", "r\u00e4ce.json")
        self.windows_tool("report", ODD_NAME, "-o", "s\u00e9ite.html")
        self.tool("report", ODD_NAME, "-o", "linux.html")
        theirs, ours = (self.folder / name for name in ("s\u00e9ite.html", "linux.html"))
        self.assertTrue(theirs.read_bytes() == ours.read_bytes())


class Scenes(Wine):
    def test_the_suite_passes_on_both_backends(self):
        shutil.copytree(ROOT / "traces", self.folder / "sz\u00e9nen")
        for backend in ("vulkan", "d3d12"):
            with self.subTest(backend):
                printed = self.windows_tool("suite", "sz\u00e9nen", "--backend", backend)
                self.assertRegex(printed, r"1[3-7] of 17 cases passed")


class OldDriver(Wine):
    def test_a_direct3d_that_would_draw_wrongly_is_refused(self):
        scene = self.fetch(ROOT / "traces/bloom.fbs")
        self.windows_tool("replay", scene, "-o", "vulkan")
        done = self.run_in_wine(self.executable, "replay", scene, "--backend", "d3d12", "-o", "d3d")
        if done.returncode == 0:
            self.tool("diff", "vulkan", "d3d", "--tolerance", "2", "--pixels", "100")
        else:
            self.assertEqual(done.returncode, 3)
            self.assertIn(b"descriptor indexing", done.stderr)


class Recording(Wine):
    def test_the_recorder_writes_what_linux_replays(self):
        self.start(PROGRAMS / "first_trace.exe")
        self.tool("check", "first.fbs")
        self.windows_tool("replay", "first.fbs", "-o", "b\u00eflder")
        self.tool("diff", "first.fbs", "b\u00eflder")

    def test_the_c_api_finds_its_line(self):
        self.fetch(WINDOWS / "bin/barrier.dll")
        self.start(self.fetch(PROGRAMS / "c_frame.exe"), "frame.fbs")
        self.assertRegex(self.windows_tool("check", "frame.fbs", status=1), r"frame.c:\d+: error")

    def test_the_layer_records_a_race_with_its_source_line(self):
        layer = windows_path(WINDOWS / "lib/VkLayer_barrier_capture.dll")
        program = self.fetch(PROGRAMS / "vulkan_copy.exe")
        self.windows_tool("capture", "-o", ODD_NAME, "--", program, layer)
        printed = self.windows_tool("check", ODD_NAME, status=1)
        self.assertIn(racing_line(HERE / "vulkan_copy.cpp") + ": error: read-after-write", printed)
        self.windows_tool("optimize", ODD_NAME, "--fix", "-o", "fixed.fbs")
        (output,) = self.result("replay", "fixed.fbs")["outputs"]
        self.assertTrue(output["matches_capture"])


class WithOurProgram(Wine):
    def setUp(self):
        super().setUp()
        # Otherwise Wine 8 needs more descriptor sets for its root signature than lavapipe has.
        self.environment = self.environment | {"VKD3D_CONFIG": "virtual_heaps"}


class Direct3D(WithOurProgram):
    def capture(self, *words):
        program = self.fetch(PROGRAMS / "d3d12_frames.exe")
        return self.windows_tool("capture", "--api", "d3d12", "-o", ODD_NAME, "--", program, *words)

    def expect_its_own_pictures(self, trace):
        self.tool("optimize", trace, "-o", "optimized.fbs")
        for result in (self.result, self.windows_result):
            for backend in ("vulkan", "d3d12"):
                for each in (trace, "optimized.fbs"):
                    outputs = result("replay", each, "--backend", backend)["outputs"]
                    matches = [it["matches_capture"] for it in outputs if "frame" not in it["name"]]
                    self.assertEqual((len(outputs), matches), (6, [True] * 3), (backend, each))

    def test_a_program_is_unharmed_and_replays_to_its_own_pictures(self):
        sums = self.capture()
        self.assertEqual(len(set(sums.split())), 3)
        self.assertEqual(sums, self.start("d3d12_frames.exe"))
        info = self.result("info", ODD_NAME)
        self.assertEqual((info["complete"], info["frames"], info["unsupported"]), (True, 3, []))
        self.assertIn("offscreen", self.tool("dump", ODD_NAME))
        self.assertEqual(self.result("check", ODD_NAME)["hazards"], [])
        self.expect_its_own_pictures(ODD_NAME)

    def test_a_missing_transition_is_named_in_direct3ds_words(self):
        self.capture("racy")
        printed = self.windows_tool("check", ODD_NAME, status=1)
        for part in (
            racing_line(HERE / "d3d12_frames.cpp"),
            '"c\u00e4nvas"',
            "D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE",
        ):
            self.assertIn(part, printed)

    def test_beside_a_program_that_a_launcher_starts_it_is_a_d3d12_dll(self):
        shutil.copy(WINDOWS / "lib/barrier-tool/barrier_d3d12.dll", self.folder / "d3d12.dll")
        self.fetch(WINDOWS / "libexec/barrier-tool/vkd3d/libvkd3d-shader-1.dll")
        overrides = self.environment["WINEDLLOVERRIDES"] + ";d3d12=n,b"
        self.environment = self.environment | {"WINEDLLOVERRIDES": overrides}
        self.start(self.fetch(PROGRAMS / "d3d12_frames.exe"))
        self.assertEqual(self.result("info", "capture.fbs")["frames"], 3)

    def test_an_engine_wraps_its_own_device(self):
        library = windows_path(WINDOWS / "bin/barrier.dll")
        self.start(PROGRAMS / "d3d12_frames.exe", library, "wrapped.fbs")
        self.assertEqual(self.result("info", "wrapped.fbs")["frames"], 3)
        self.tool("check", "wrapped.fbs")


class Package(WithOurProgram):
    def test_the_zip_runs_from_any_folder(self):
        cpack = ["cpack", "--config", WINDOWS / "CPackConfig.cmake"]
        subprocess.run(cpack, cwd=self.folder, check=True, capture_output=True)
        (archive,) = self.folder.glob("*.zip")
        with zipfile.ZipFile(archive) as packed:
            packed.extractall(self.folder / "meine W\u00e9rkzeuge")
        (self.executable,) = self.folder.glob("meine*/*/bin/barrier-tool.exe")
        program = self.fetch(PROGRAMS / "d3d12_frames.exe")
        self.windows_tool("check", "--api", "d3d12", "--", program, "racy", status=1)
        self.windows_tool("replay", self.fetch(ROOT / "traces/bloom.fbs"), "--backend", "d3d12")
        self.assertTrue(list(self.folder.glob("meine*/*/lib/VkLayer_barrier_capture.dll")))


if __name__ == "__main__":
    unittest.main()
