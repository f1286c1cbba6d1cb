"""The lint's check of the source tree finds what it is there for."""

import sys
import tempfile
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / ".ci"))
from layout import MAY_USE, layout_faults, reachable  # noqa: E402


def faults_of(files):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            (Path(folder) / name).parent.mkdir(parents=True, exist_ok=True)
            (Path(folder) / name).write_text(text)
        return "\n".join(layout_faults(Path(folder), [Path(name) for name in files]))


class Layout(unittest.TestCase):
    def test_a_folder_may_use_only_those_below_it(self):
        low, high = "sync/rules/a.h", "sync/plan/b.h"
        self.assertEqual(faults_of({low: "#include <map>", high: f'#include "{low}"'}), "")
        faults = faults_of({low: f'#include "{high}"', high: ""})
        self.assertIn("sync/rules may not use sync/plan", faults)

    def test_system_headers_belong_to_the_platform(self):
        self.assertEqual(faults_of({"platform/posix/a.cpp": "#include <unistd.h>"}), "")
        self.assertIn("<unistd.h>", faults_of({"cli/a.cpp": "#include <unistd.h>"}))

    def test_a_new_folder_needs_a_row_and_a_large_one_a_split(self):
        self.assertIn("what sync/new may use", faults_of({"sync/new/a.h": ""}))
        self.assertIn("31 files", faults_of({f"cli/{number}.h": "" for number in range(31)}))

    def test_only_the_recorder_and_its_internals_use_each_other(self):
        mutual = {a for a in MAY_USE for b in reachable(a) if a != b and a in reachable(b)}
        self.assertEqual(mutual, {"capture/recorder", "capture/recorder/internal"})


if __name__ == "__main__":
    unittest.main()
