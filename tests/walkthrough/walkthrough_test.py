"""Does to the renderer's source what the tool prints, as docs/walkthrough.md does."""

import re
import shutil
import subprocess
import unittest
from pathlib import Path

from workbench import BUILD, SANITIZER_PREFIX, Workbench

HERE = Path(__file__).parent
PROGRAM = [*SANITIZER_PREFIX, "./a.out"]


def with_edits(source: str, advice: str) -> str:
    """`advice` is the text of `advise --all`, which has whole calls."""
    lines = source.split("\n")
    changes = advice.split("\nLeft alone")[0].split("\nPatterns")[0]
    for number, words, rest in re.findall(
        r"^  \S+:(\d+) in \S+: (.*)\n((?:    .*\n)*)", changes, re.M
    ):
        code = rest[rest.find("    const ") :]
        lines[int(number) - 1] = "" if words.startswith("delete") else "{\n" + code + "}"
    return "\n".join(lines)


class Walkthrough(Workbench):
    def build_and_record(self, source: str) -> str:
        """What the program printed."""
        self.write("renderer.cpp", source.encode())
        shaders = BUILD / "generated/shaders/walkthrough_renderer"
        words = ["c++", "-g", "-std=c++20", f"-I{shaders}", "renderer.cpp", "-lvulkan"]
        subprocess.run(words, cwd=self.folder, check=True)
        return self.tool("capture", "-o", "sparks.fbs", "--", *PROGRAM)

    def test_the_printed_text_is_enough(self) -> None:
        shutil.copy(HERE / "gpu.h", self.folder)
        source = (HERE / "renderer.cpp").read_text()
        pictures = self.build_and_record(source)
        found = self.tool("check", "--hazards-only", "--", *PROGRAM, status=1)
        self.assertRegex(found, r'^\S+:\d+: error: read-after-write on "glow" \(8 times')
        self.assertIn("SYNC-HAZARD", self.tool("replay", "sparks.fbs", "--validate", status=1))
        best = self.result("optimize", "sparks.fbs", "--fix", "-o", "best.fbs")["after"]

        source = with_edits(source, self.tool("advise", "sparks.fbs", "--all"))
        self.assertEqual(self.build_and_record(source), pictures)
        self.tool("check", "sparks.fbs", "--strict")
        self.tool("replay", "sparks.fbs", "--validate")
        self.assertLessEqual(
            self.result("advise", "sparks.fbs")["barrier_calls"], best["barrier_calls"] + 8
        )


if __name__ == "__main__":
    unittest.main()
