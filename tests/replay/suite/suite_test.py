import os
import pty
import signal
import subprocess
import unittest
from contextlib import suppress
from typing import Any
from unittest import mock
from xml.etree import ElementTree

from workbench import BUILD, TOOL, Json, Workbench, barrier, command, record, relay, upload

# lavapipe has no such format.
UNPLAYABLE = upload(bytes(16), "Astc4x4UnormBlock")
ONE_PIXEL_OFF = upload(bytes(20) + b"\1" + bytes(43))


def shell(script: str) -> Json:
    return {"record": ["sh", "-c", script, "${TRACE}"]}


class Suite(Workbench):
    def manifest(self, **settings: Any) -> None:
        self.write("suite/suite.json", settings)

    def outcomes(self, *options: str, status: int = 0) -> dict[str, str]:
        """Each case's outcome, followed by its messages."""
        cases = self.result("suite", "suite", *options, status=status)["cases"]
        return {it["name"]: "\n".join([it["outcome"], *it["messages"]]) for it in cases}

    def test_each_fault_fails_its_own_case_and_says_why(self) -> None:
        for name in ("sound", "racy", "costly"):
            self.write(f"suite/{name}.json", relay())
        self.write("suite/pixel.json", upload(bytes(64)))
        self.outcomes("--update")
        self.write("suite/racy.json", relay(barriers=0))
        self.write("suite/costly.json", relay(barriers=2))
        self.write("suite/pixel.json", ONE_PIXEL_OFF)
        self.manifest(
            max_barrier_calls=1,
            programs={
                "crashes": shell("ulimit -c 0; echo last words; kill -SEGV $$"),
                "hangs": shell("sleep 3600"),
                "idle": shell("true"),
            },
            rules=[{"cases": "hangs", "timeout": 1}],
        )
        outcomes = self.outcomes("--junit", "results.xml", status=1)
        self.assertEqual(outcomes.pop("sound.json"), "passed")
        for name, reason in {
            "racy.json": 'failed\n.*read-after-write on "counts"',
            "costly.json": "failed\nover budget: .*2 barrier calls",
            "pixel.json": "failed\n.*1 of 16 pixels differ, the first at 1,1",
            "crashes": "crashed\n.*Segmentation fault\n  last words",
            "hangs": "timed-out\n.*limit of 1 s",
            "idle": "failed\n.*left no trace",
        }.items():
            self.assertRegex(outcomes[name], reason)
        junit = ElementTree.parse(self.folder / "results.xml").getroot()
        self.assertEqual({it.get("name") for it in junit.findall("*[failure]")}, set(outcomes))

    def test_rules_set_tolerances_and_baselines_and_the_last_one_wins(self) -> None:
        for name in ("a", "b", "c"):
            self.write(f"suite/{name}.json", upload(bytes(64)))
        racy = self.write("suite/racy.json", relay(barriers=0))
        self.outcomes("--update", status=1)
        self.tool("check", racy, "--baseline", "suite/accepted.txt", "--update-baseline")
        for name in ("a", "b", "c"):
            self.write(f"suite/{name}.json", ONE_PIXEL_OFF)
        rules = [
            {"cases": "[bc].json", "tolerance": 0},
            {"cases": "c.json", "when_backend": "vulkan", "pixels": 6.25},
            {"when_device": "no such device", "tolerance": 9},
            {"cases": "racy.json", "baseline": "accepted.txt"},
        ]
        self.manifest(tolerance=1, rules=rules)
        failed = [name for name, text in self.outcomes(status=1).items() if text != "passed"]
        self.assertEqual(failed, ["b.json"])

    def test_an_expected_failure_must_fail_and_for_its_reason(self) -> None:
        self.write("suite/case.json", relay(barriers=0))
        self.manifest(expect_failure="read-after-write")
        self.assertRegex(self.outcomes("--update")["case.json"], "^failed-as-expected")
        self.write("suite/case.json", relay(barriers=0, value=8))
        self.assertIn("doesn't expect", self.outcomes(status=1)["case.json"])
        self.write("suite/case.json", relay())
        self.assertIn("expects it to fail", self.outcomes(status=1)["case.json"])

    def test_a_case_that_cannot_run_fails_unless_it_may_be_skipped(self) -> None:
        self.write("suite/odd.json", UNPLAYABLE)
        self.write("suite/sound.json", relay())
        self.assertRegex(self.outcomes("--update", status=1)["odd.json"], "cannot-run\n.*Astc")
        self.manifest(may_skip=True)
        self.assertRegex(self.outcomes()["odd.json"], "skipped\n.*Astc")
        self.assertIn("no case", self.tool("suite", "suite", "--device", "none such", status=3))
        self.manifest(backends="d3d12")
        self.assertIn("no case", self.tool("suite", "suite", "--backend", "vulkan", status=3))

    def test_a_lost_device_is_no_reason_to_skip(self) -> None:
        layer = {"name": "VK_LAYER_TEST_failing_device", "type": "GLOBAL", "description": ""}
        layer |= {"api_version": "1.3.239", "implementation_version": "1"}
        layer["library_path"] = str(BUILD / "tests/bin/libfailing_device.so")
        self.write("layer.json", {"file_format_version": "1.1.2", "layer": layer})
        self.write("suite/case.json", relay())
        self.manifest(may_skip=True)
        chosen = {"VK_LAYER_PATH": str(self.folder), "VK_INSTANCE_LAYERS": layer["name"]}
        with mock.patch.dict(os.environ, chosen, FAILING_DEVICE="lost"):
            self.assertRegex(self.outcomes(status=1)["case.json"], "^failed\n.*DEVICE_LOST")

    def test_an_unstable_trace_is_named_and_may_have_a_tolerance(self) -> None:
        timed = upload(bytes(64))
        timed["records"].insert(2, record("QueryPool", id=5, type="Timestamp", count=1))
        [commands] = [
            it["record"]["commands"] for it in timed["records"] if "List" in it["record_type"]
        ]
        place = {"buffer": 2, "bytes": {"offset": 0, "size": 8}, "stride": 8}
        commands[:0] = [
            command("ResetQueries", pool=5, count=1),
            command("WriteTimestamp", pool=5, stage="AllCommands"),
            command("CopyQueryResults", pool=5, count=1, flags="Result64 Wait", **place),
            barrier(),
        ]
        self.write("suite/timed.json", timed)
        self.assertIn("from replay to replay", self.outcomes("--update", status=1)["timed.json"])
        self.outcomes("--pixels", "12.5")

    def test_a_device_gets_goldens_of_its_own_only_where_it_differs(self) -> None:
        self.write("suite/case.json", upload(bytes(64)))
        self.outcomes("--update")
        maker = self.write("suite/case.json.goldens/device.txt", b"Other GPU\r\ndriver 1\r\n")
        self.outcomes("--update")
        self.assertEqual(len(list(maker.parent.rglob("*.png"))), 1)
        self.write("suite/case.json", ONE_PIXEL_OFF)
        self.assertIn("from Other GPU with driver 1;", self.outcomes(status=1)["case.json"])
        self.outcomes("--update")
        self.assertEqual(len(list(maker.parent.rglob("*.png"))), 2)
        self.assertIn("Other GPU", maker.read_text())
        self.outcomes()

    def test_a_program_is_captured_afresh_by_the_layer(self) -> None:
        program = BUILD / "tests/bin/wrapper_bare"
        self.manifest(programs={"game": {"capture": ["${GAME}"], "frames": 1}})
        self.assertIn("variable GAME", self.outcomes(status=1)["game"])
        with mock.patch.dict(os.environ, GAME=str(program)):
            self.assertRegex(self.outcomes("--update", status=1)["game"], "-after-write on")

    def test_odd_names_stay_text_and_files_stay_in_their_folders(self) -> None:
        name = "../../<b>&\"'\x1b[2J\ufffe"
        self.write("first.json", upload(bytes(64), name=name))
        self.manifest(programs={name: shell('cp ../first.json "$0"')})
        self.outcomes("--update")
        self.write("first.json", upload(b"\1" * 64, name=name))
        text = self.tool("suite", "suite", "--junit", "out.xml", "-o", "maps/a/b", status=1)
        self.assertNotIn("\x1b", text)
        [case] = ElementTree.parse(self.folder / "out.xml").getroot()
        self.assertIn("../../<b>&\"'\\x1b[2J", case.attrib["name"])
        homes = {it.parent.parent for it in self.folder.rglob("*.png")}
        self.assertEqual(homes, {self.folder / "suite", self.folder / "maps/a/b"})

    def test_a_bad_manifest_is_named_with_its_cause(self) -> None:
        self.write("suite/case.json", relay())
        for text, cause in [
            (b'{"tolerence": 1}', "tolerence is unknown"),
            (b'{"rules": [{"pixels": "1"}]}', "rules[0].pixels must be a number"),
            (b'{"rules": [{"cases": "typo.fbs"}]}', 'no case matches "typo.fbs"'),
            (b'{"timeout": 1, "timeout": 2}', "timeout is given twice"),
            (b'{"programs": {"a": {"record": ["a"]}}}', "programs.a must pass ${TRACE}"),
            (b"{\n\n", "parse error at line 3"),
            (b"[" * 100_000, "it is nested too deeply"),
        ]:
            self.write("suite/suite.json", text)
            self.assertIn(f"suite.json: {cause}", self.tool("suite", "suite", status=2))
        self.write("suite/suite.json", b'\xef\xbb\xbf{\r\n// why\r\n"timeout": 9.0}\r\n')
        self.assertEqual(self.tool("suite", "suite", "--list"), "case.json\n")

    def on_terminal(self, **variables: str) -> bytes:
        ours, theirs = pty.openpty()
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
        words = [str(TOOL), "suite", str(self.folder / "suite")]
        shown = b""
        with subprocess.Popen(words, stdout=theirs, stderr=theirs, env=environment):
            os.close(theirs)
            # A terminal hands over its text in parts, and then fails once all writers are gone.
            with open(ours, "rb", buffering=0) as terminal, suppress(OSError):
                while part := terminal.read(4096):
                    shown += part
        return shown

    def test_only_a_terminal_gets_progress_and_colour(self) -> None:
        # No bar is drawn in the first half second. A slow machine only makes the case longer.
        self.manifest(programs={"slow": shell("sleep 0.6")})
        self.assertRegex(self.on_terminal(), b"(?s)\x1b\\[31mFAIL.*100% of 1 case")
        self.assertNotIn(b"\x1b[31m", self.on_terminal(NO_COLOR="1"))
        piped = subprocess.run([TOOL, "suite", self.folder / "suite"], capture_output=True)
        self.assertNotIn(b"\x1b", piped.stdout + piped.stderr)

    def test_a_killed_run_leaves_no_process_and_no_temporary_file(self) -> None:
        self.manifest(programs={"hangs": shell("exec 3>../held; sleep 3600")})
        os.mkfifo(self.folder / "held")
        temporary = self.folder / "temporary"
        temporary.mkdir()
        environment = {**os.environ, "TMPDIR": str(temporary)}
        words = [str(TOOL), "suite", str(self.folder / "suite")]
        with subprocess.Popen(words, env=environment, stdout=subprocess.PIPE) as run:
            with open(self.folder / "held") as held:
                self.assertTrue(list(temporary.iterdir()))
                run.send_signal(signal.SIGKILL)
                # This returns once the program has ended.
                held.read()
            # What removes the temporary files shares the run's output, which so ends after them.
            run.communicate()
        self.assertFalse(list(temporary.iterdir()))


if __name__ == "__main__":
    unittest.main()
