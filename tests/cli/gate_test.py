"""Under default settings nothing passes unseen, and no file of the user's is lost."""

import json
import os
import subprocess
import unittest
from typing import Any
from unittest import mock

from workbench import (
    BUILD,
    TOOL,
    Json,
    Program,
    Workbench,
    barrier,
    command,
    copy,
    fill,
    record,
    relay,
)

SCENARIOS = str(BUILD / "tests/bin/layer_scenarios")


def fills(frames: int, whole: bool = True, barriers: tuple[int, ...] = ()) -> Json:
    """`barriers` has the number of calls in each frame."""
    program = Program()
    data = program.buffer("data")
    for frame in range(frames):
        calls = [program.at(2, barrier())] * (barriers[frame] if barriers else 0)
        program.frame(program.at(1, fill(data)), *calls, shows=data)
    return program.trace(whole)


def races(*names: str) -> Json:
    program = Program()
    calls = []
    for name in names:
        source = program.buffer(name)
        calls += [program.at(5, fill(source)), program.at(9, copy(source, program.buffer("")))]
    program.frame(*calls)
    return program.trace()


def unseen_readback() -> Json:
    program = Program()
    data = program.buffer("data", host_visible=True)
    program.frame(fill(data), shows=data)
    program.records[-1]["record"]["mapped"] = True
    return program.trace()


class Gate(Workbench):
    def sarif(self, *words: str, status: int) -> Any:
        self.tool(*words, "--sarif", "out.sarif", status=status)
        return json.loads((self.folder / "out.sarif").read_text())["runs"]


class Commands(Gate):
    def test_a_trace_that_is_cut_off_fails_in_every_form(self) -> None:
        self.write("a.json", fills(2, whole=False))
        self.assertFalse(self.result("check", "a.json", status=1)["complete"])
        self.assertFalse(self.result("diff", "a.json", "a.json", status=1)["complete"])
        self.assertFalse(self.result("optimize", "a.json", "-o", "b.fbs")["complete"])
        self.tool("replay", "a.json", "--validate", status=1)
        self.tool("trim", "a.json", "--frames", "1-2", "-o", "whole.fbs")
        self.tool("check", "whole.fbs")
        self.tool("check", "a.json", "--baseline", "ok.txt", "--update-baseline", status=1)
        (run,) = self.sarif("check", "a.json", status=1)
        self.assertEqual([it["ruleId"] for it in run["results"]], ["incomplete-trace"])
        self.assertFalse(run["invocations"][0]["executionSuccessful"])

    def test_a_deadlock_fails_even_when_it_is_accepted(self) -> None:
        program = Program()
        never = program.define("Semaphore", timeline=True)
        program.records.append(
            record("Submission", queue=1, serial=1, waits=[{"semaphore": never, "value": 1}])
        )
        self.write("a.json", program.trace())
        self.assertFalse(
            self.result("check", "a.json", "--baseline", "b.txt", "--update-baseline", status=1)[
                "complete"
            ]
        )
        self.tool("diff", "a.json", "a.json", status=1)

    def test_a_readback_that_has_moved_differs_in_traces_and_in_folders(self) -> None:
        moved = fills(1)
        self.write("a.json", moved)
        moved["records"][-2]["record"]["ranges"][0]["offset"] = 32
        self.write("b.json", moved)
        for name in "ab":
            self.tool("replay", f"{name}.json", "-o", name)
        self.tool("diff", "a.json", "b.json", status=1)
        self.tool("diff", "a", "b", status=1)

    def test_replay_removes_the_last_runs_outputs_and_nothing_else(self) -> None:
        self.write("out/mine.png", b"mine")
        for frames in (3, 1):
            self.write("a.json", fills(frames))
            self.tool("replay", "a.json", "-o", "out")
        self.assertEqual(len(list(self.folder.glob("out/*.bin"))), 1)
        self.assertEqual((self.folder / "out/mine.png").read_bytes(), b"mine")

    def test_a_capture_that_fails_keeps_the_old_trace(self) -> None:
        old = self.write("t.fbs", b"old")
        self.tool("capture", "-o", "t.fbs", "--", "true", status=3)
        script = 'trap "" XFSZ; MOST_FILE_BYTES=20000 "$0" rounds'
        self.tool("capture", "-o", "t.fbs", "--", "sh", "-c", script, SCENARIOS, status=3)
        self.assertEqual(old.read_bytes(), b"old")

    def test_a_trace_gets_its_name_once_it_has_its_frames_though_the_program_runs_on(self) -> None:
        script = '"$0" rounds; until [ -e t.fbs ]; do sleep 0.05; done; "$1" info t.fbs --json'
        text = self.tool(
            "capture", "-o", "t.fbs", "--frames", "2", "--", "sh", "-c", script, SCENARIOS, TOOL
        )
        self.assertTrue(json.loads(text)["complete"])
        self.assertEqual([file.name for file in self.folder.iterdir()], ["t.fbs"])

    def test_two_captures_onto_one_name_leave_a_whole_trace(self) -> None:
        words = [TOOL, "capture", "-o", "t.fbs", "--", SCENARIOS, "rounds"]
        both = [subprocess.Popen(words, cwd=self.folder) for _ in range(2)]
        self.assertEqual([each.wait() for each in both], [0, 0])
        self.assertTrue(self.result("info", "t.fbs")["complete"])

    def test_a_baseline_accepts_no_race_on_a_similar_name(self) -> None:
        for known, new in (
            ("atlas.v2:0", "atlas.v2:1"),
            ("tex 0xdeadbeef", "tex 0x12345678"),
            ("a.c:1", "a.c:2"),
        ):
            self.write("a.json", races(known))
            self.tool("check", "a.json", "--baseline", "ok.txt", "--update-baseline")
            self.write("a.json", races(known, new))
            self.tool("check", "a.json", "--baseline", "ok.txt", status=1)

    def test_a_released_baseline_still_accepts_and_an_update_keeps_its_comment(self) -> None:
        self.write("a.json", races("atlas.v2:0"))
        rest = " | buffer fill in frame | buffer copy in frame    # later\n"
        file = self.write("ok.txt", f'read-after-write on "atlas.v2:"{rest}'.encode())
        self.assertEqual(self.result("check", "a.json", "--baseline", "ok.txt")["stale"], [])
        self.tool("check", "a.json", "--baseline", "ok.txt", "--update-baseline")
        self.assertEqual(file.read_text(), f'read-after-write on "atlas.v2:0"{rest}')

    def test_sarif_has_what_github_requires(self) -> None:
        self.write("traces/a.json", relay(barriers=0))
        (run,) = self.sarif("check", "traces/a.json", status=1)
        self.assertEqual(run["automationDetails"]["id"], "barrier-tool/traces/a.json/")
        for rule in run["tool"]["driver"]["rules"]:
            self.assertTrue(
                all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
            )
        (result,) = run["results"]
        self.assertIn("primaryLocationLineHash", result["partialFingerprints"])
        place = result["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], "traces/a.json")
        self.assertEqual(set(place["region"]), {"startLine", "startColumn", "endLine", "endColumn"})

    def test_trim_keeps_an_unsupported_call_and_no_bytes_of_an_update(self) -> None:
        trace = fills(3)
        trace["records"].insert(2, record("Unsupported", name="vkImportSomething"))
        self.write("a.json", trace)
        self.tool("trim", "a.json", "--frames", "2-3", "-o", "b.json")
        self.assertIn("vkImportSomething", (self.folder / "b.json").read_text())
        program = Program()
        data = program.buffer("data")
        update = command("UpdateBuffer", buffer=data, bytes=[77] * 64)
        program.frame(update, copy(data, program.buffer("copy")))
        self.write("a.json", program.trace())
        self.tool("trim", "a.json", "--finding", "1", "-o", "b.json")
        self.tool("check", "b.json", status=1)
        self.assertNotIn("77", (self.folder / "b.json").read_text())


class Limits(Gate):
    def test_what_would_fill_the_memory_is_refused(self) -> None:
        program = Program()
        calls = program.define(
            "CommandList", commands=[fill(program.buffer("a")), barrier()] * 4096
        )
        program.records.append(record("Submission", queue=1, serial=1, lists=[calls] * 1024))
        self.write("repeats.json", program.trace())
        program = Program()
        for _ in range(513):
            program.records.append(record("Submission", queue=program.define("Queue"), serial=1))
        self.write("queues.json", program.trace())
        for name in ("repeats.json", "queues.json"):
            self.assertIn("limit", self.tool("check", name, status=2))

    def test_no_entry_of_the_cache_lets_an_invalid_shader_pass(self) -> None:
        trace = self.scene("deferred")
        shader = max(
            (it["record"] for it in trace["records"] if it["record_type"] == "Shader"),
            key=lambda it: len(it["spirv"]),
        )
        op_no_line, op_return = 1 << 16 | 317, 1 << 16 | 253
        shader["spirv"] += [op_no_line] * 3000
        self.write("a.json", trace)
        self.tool("convert", "a.json", "-o", "a.fbs")
        with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.folder / "cache")):
            self.tool("check", "a.fbs")
            entries = list(self.folder.glob("cache/barrier-tool/valid-spirv/*"))
            self.assertTrue(entries)
            entries[0].write_bytes(b"torn")
            self.tool("check", "a.fbs")
            shader["spirv"][-1] = op_return
            self.write("a.json", trace)
            self.assertIn("SPIR-V is invalid", self.tool("check", "a.json", status=2))


class Suite(Gate):
    def cases(self, *options: str, status: int = 0) -> dict[str, Json]:
        return {
            it["name"]: it for it in self.result("suite", "s", *options, status=status)["cases"]
        }

    def test_a_case_in_a_bad_state_fails_and_is_not_dropped(self) -> None:
        text = json.dumps(fills(1))
        self.write("elsewhere/linked.json", fills(1))
        self.write("s/pointer.json", b"version https://git-lfs.github.com/spec/v1\nsize 5\n")
        self.write("s/wide.json", text.encode("utf-16"))
        self.write("s/empty.json", b"")
        self.write("s/gone.fbs.goldens/device.txt", b"")
        self.write("s/settings.json", b"{}")
        (self.folder / "s/dangling.json").symlink_to("nowhere")
        (self.folder / "s/more").symlink_to("../elsewhere")
        (self.folder / "s/loop").symlink_to(".")
        outcomes = {name: it["outcome"] for name, it in self.cases("--update", status=1).items()}
        self.assertEqual(outcomes.pop("more/linked.json"), "passed")
        bad = ["pointer.json", "wide.json", "empty.json", "gone.fbs", "dangling.json"]
        self.assertEqual(outcomes, dict.fromkeys(bad, "failed"))

    def test_an_update_deletes_only_what_it_wrote_and_nothing_for_a_cut_off_trace(self) -> None:
        self.write("s/a.json", fills(3))
        self.cases("--update")
        mine = self.write("s/a.json.goldens/mine.bin", b"mine")
        before = set(mine.parent.iterdir())
        self.write("s/a.json", fills(1, whole=False))
        self.cases("--update", status=1)
        self.assertEqual(set(mine.parent.iterdir()), before)
        self.write("s/a.json", fills(3))
        self.assertIn("missing from the replay", self.cases(status=1)["a.json"]["messages"][0])
        self.write("s/a.json", fills(1))
        self.cases("--update")
        self.assertEqual((len(list(mine.parent.glob("*.bin"))), mine.read_bytes()), (2, b"mine"))
        subprocess.run(
            [TOOL, "suite", "s"], cwd=self.folder, check=True, preexec_fn=lambda: os.close(0)
        )

    def test_what_is_not_analyzed_is_named_and_fails_when_strict(self) -> None:
        self.write("s/a.json", unseen_readback())
        case = self.cases("--update")["a.json"]
        self.assertEqual(case["unanalyzed"], 1)
        self.assertIn("not analyzed", case["messages"][0])
        self.cases("--strict", status=1)

    def test_a_budget_leaves_frames_out_and_names_its_lines(self) -> None:
        self.write("s/a.json", fills(3, barriers=(9, 2, 1)))
        self.write("s/suite.json", {"max_barrier_calls": 2, "budget_frames": [2]})
        self.cases("--update")
        self.write("s/suite.json", {"max_barrier_calls": 1, "budget_frames": [2, 3]})
        self.assertIn(
            "  frame.cpp:2: barrier (2 times)", self.cases(status=1)["a.json"]["messages"]
        )

    def test_baselines_are_written_for_each_case_or_shared_and_close_their_alerts(self) -> None:
        for name in "abc":
            self.write(f"s/{name}.json", races(name))
        self.write("s/suite.json", {"rules": [{"cases": "[ab].json", "baseline": "both.txt"}]})
        self.write("s/both.txt", b"")
        runs = self.sarif("suite", "s", "--update", status=1)
        self.assertEqual([len(run["results"]) for run in runs], [1, 1, 1])
        self.assertEqual(len({run["automationDetails"]["id"] for run in runs}), 3)
        self.cases("--update-baseline")
        self.cases("--update-baseline", "--case", "a.json")
        self.assertTrue((self.folder / "s/c.json.accepted.txt").exists())
        self.assertEqual([run["results"] for run in self.sarif("suite", "s", status=0)], [[]] * 3)

    def test_every_process_of_a_program_is_checked_and_its_traces_are_kept(self) -> None:
        def program(*scenarios: str) -> None:
            script = "; ".join(f'"$0" {name}' for name in scenarios)
            self.write(
                "s/suite.json", {"programs": {"p": {"capture": ["sh", "-c", script, SCENARIOS]}}}
            )

        program("rounds", "rounds")
        self.cases("--update")
        self.assertTrue((self.folder / "s/p.device-2.goldens").is_dir())
        program("rounds")
        self.assertIn("goldens for device 2", self.cases(status=1)["p"]["messages"][-2])
        racy = str(BUILD / "tests/bin/wrapper_plain")
        program(f"rounds; {racy}")
        messages = self.cases(status=1)["p"]["messages"]
        self.assertIn("read-after-write", messages[0])
        self.assertIn("s/.failed/p", messages[-1])
        self.tool("check", "s/.failed/p/trace-2.fbs", status=1)
        program("rounds", "rounds")
        self.assertEqual(list(self.cases()), ["p"])
        self.assertFalse((self.folder / "s/.failed").exists())


if __name__ == "__main__":
    unittest.main()
