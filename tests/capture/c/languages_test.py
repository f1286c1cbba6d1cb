"""A program in each language records a frame, whose missing barrier is found at its own line."""

import os
import subprocess
import unittest
from pathlib import Path

from workbench import BUILD, ROOT, SANITIZER_PREFIX, Workbench

HERE = Path(__file__).resolve().parent


class Language(Workbench):
    def start(self, *words):
        environment = os.environ | {"LD_LIBRARY_PATH": str(BUILD / "lib")}
        subprocess.run(words, cwd=self.folder, env=environment, check=True)

    def expect_found_and_mended(self, source, *command):
        lines = (HERE / source).read_text().splitlines()
        (line,) = [number for number, text in enumerate(lines, 1) if " races" in text]
        self.start(*command, "sch\u00f6n gebrochen.fbs")
        printed = self.tool("check", "sch\u00f6n gebrochen.fbs", status=1)
        self.assertIn(f'{source}:{line}: error: write-after-write on "canvas"', printed)
        self.assertEqual(printed.count("error:"), 1)
        self.start(*command, "whole.fbs", "whole")
        self.tool("check", "whole.fbs")
        self.tool("replay", "whole.fbs", "--validate", "-o", "out")
        (picture,) = (self.folder / "out").glob("*.png")
        self.assertGreater(len(set(picture.read_bytes())), 30)


class C(Language):
    def test(self):
        self.expect_found_and_mended("frame.c", BUILD / "tests/bin/c_frame")


class CSharp(Language):
    def test(self):
        shader = HERE.parent / "recorder/shaders/paint.comp"
        self.start("glslangValidator", "--quiet", "-V", shader, "-o", "paint.spv")
        sources = [HERE / "Frame.cs", ROOT / "capture/c/Barrier.cs"]
        self.start("mcs", "-warnaserror", "-nowarn:649", "-out:Frame.exe", *sources)
        self.expect_found_and_mended("Frame.cs", *SANITIZER_PREFIX, "mono", "Frame.exe")


if __name__ == "__main__":
    unittest.main()
