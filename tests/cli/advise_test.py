"""advise, and what check takes from it."""

import json
import unittest

from workbench import BUILD, ROOT, Json, Program, Workbench, barrier, copy, fill


def relay(frames_that_copy: set[int], with_barrier: bool = True) -> Json:
    """Line 2 is needed in the frames that copy. Line 4 never is."""
    program = Program()
    source, target, other = (program.buffer(name) for name in ("source", "target", "other"))
    for frame in (1, 2, 3):
        work = copy(source, target) if frame in frames_that_copy else fill(target)
        program.frame(
            program.at(1, fill(source)),
            *[program.at(2, barrier())] * with_barrier,
            program.at(3, work),
            program.at(4, barrier()),
            program.at(5, fill(other)),
            shows=target,
        )
    return program.trace()


class Advise(Workbench):
    def edits(self, *words: str) -> dict[str, str]:
        changes = self.result("advise", *words)["changes"]
        return {edit["site"]: edit["action"] for change in changes for edit in change["edits"]}

    def test_a_site_is_deleted_only_if_no_frame_of_any_trace_needs_it(self) -> None:
        self.write("idle.json", relay(set()))
        self.write("late.json", relay({3}))
        self.assertEqual(
            self.edits("idle.json"), {"frame.cpp:2": "delete", "frame.cpp:4": "delete"}
        )
        for traces in (["late.json"], ["idle.json", "late.json"]):
            self.assertEqual(
                self.edits(*traces), {"frame.cpp:2": "replace", "frame.cpp:4": "delete"}
            )
        waste = self.result("check", "late.json", "--frames", "1")["waste"]
        self.assertEqual(
            [it["where"]["site"] for it in waste if "delete" in it["fix"]], ["frame.cpp:4"]
        )

    def test_apply_makes_the_named_changes_and_no_others(self) -> None:
        self.write("a.json", relay({3}))
        deletion, narrowing = self.result("advise", "a.json")["changes"]
        self.assertEqual(deletion["barrier_calls_saved"], 3)
        self.tool("advise", "a.json", "--apply", deletion["id"], "-o", "b.fbs")
        self.assertEqual(
            [it["id"] for it in self.result("advise", "b.fbs")["changes"]], [narrowing["id"]]
        )
        self.tool("advise", "a.json", "--apply", "all", "-o", "b.fbs")
        self.assertEqual(self.edits("b.fbs"), {})
        self.tool("diff", "a.json", "b.fbs")
        self.assertIn(
            "no change has the id",
            self.tool("advise", "a.json", "--apply", "x", "-o", "c.fbs", status=2),
        )
        self.assertFalse((self.folder / "c.fbs").exists())

    def test_a_fix_comes_first_and_mends_every_run(self) -> None:
        self.write("a.json", relay({2, 3}, with_barrier=False))
        self.tool("replay", "a.json", "--validate", status=1)
        fix = self.result("advise", "a.json")["changes"][0]
        self.assertEqual((fix["mends"], fix["edits"][0]["action"]), (True, "insert-before"))
        self.tool("advise", "a.json", "--apply", fix["id"], "-o", "b.fbs")
        self.tool("check", "b.fbs")
        self.tool("replay", "b.fbs", "--validate")

    def test_one_cause_is_one_finding_at_the_caller_of_its_wrapper(self) -> None:
        program = Program()
        calls = []
        for name in ("a", "b", "c"):
            source = program.buffer(name)
            calls += [
                program.at(7, fill(source)),
                program.at(8, copy(source, program.buffer("")), ("blit", 90)),
            ]
        program.frame(*calls)
        self.write("a.json", program.trace())
        self.assertRegex(
            self.tool("check", "a.json", status=1), '^frame.cpp:90: error: .* "a" and 2 more'
        )
        (hazard,) = self.result("check", "a.json", "--wrapper", "bl*", status=1)["hazards"]
        self.assertEqual((hazard["later"]["site"], hazard["also_on"]), ("frame.cpp:8", ["b", "c"]))

    def test_the_text_stays_short_however_much_there_is(self) -> None:
        program = Program()
        for _ in range(2):
            calls = []
            for line in range(0, 400, 4):
                source, target = program.buffer("n" * 60), program.buffer("")
                steps = [fill(source), copy(source, target), barrier(), fill(source)]
                calls += [program.at(line + at + 1, step) for at, step in enumerate(steps)]
            program.frame(*calls)
        self.write("a.json", program.trace())
        for words, status in ((["check"], 1), (["advise"], 0)):
            lines = self.tool(*words, "a.json", status=status).splitlines()
            self.assertLessEqual(len(lines), 150)
            self.assertLessEqual(max(map(len, lines)), 120)
            self.assertGreater(
                len(self.tool(*words, "a.json", "--all", status=status).splitlines()), 500
            )

    def test_measure_gives_the_ceiling_first_and_ranks_by_time(self) -> None:
        self.write("a.json", relay({3}))
        self.assertRegex(
            self.tool("advise", "a.json", "--measure", "--repeat", "3"), "^The trace takes"
        )
        changes = self.result("advise", "a.json", "--measure", "--repeat", "3")["changes"]
        times = [change["gpu_ms_saved"] for change in changes]
        self.assertEqual((len(times), times), (2, sorted(times, reverse=True)))

    def test_reorder_says_what_to_move(self) -> None:
        pattern = self.result("advise", ROOT / "traces/chains-cautious.fbs", "--reorder")[
            "patterns"
        ][0]
        self.assertEqual(pattern["kind"], "reorder")
        self.assertRegex(pattern["details"][0], "^move dispatch .* before dispatch")

    def test_each_change_to_a_scene_leaves_the_layer_nothing_and_the_outputs_equal(self) -> None:
        tried = 0
        for scene in sorted((ROOT / "traces").glob("*-cautious.fbs")):
            for ids in [change["id"] for change in self.result("advise", scene)["changes"]] + [
                "all"
            ]:
                self.tool("advise", scene, "--apply", ids, "-o", "changed.fbs")
                self.tool("replay", "changed.fbs", "--validate")
                self.tool("diff", scene, "changed.fbs")
                tried += 1
        self.assertGreater(tried, 3)

    def test_check_of_a_program_keeps_no_file_and_fails_with_the_program(self) -> None:
        program = BUILD / "tests/bin/layer_scenarios"
        noisy = ["sh", "-c", 'echo noise; "$0" three-devices; exit $1', str(program)]
        for ending, status in (("0", 0), ("5", 1)):
            text = self.tool("check", "--json", "--", *noisy, ending, status=status)
            self.assertEqual(json.loads(text)["complete"], status == 0)
        self.assertIn("submitted no Vulkan work", self.tool("check", "--", "true", status=3))
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
