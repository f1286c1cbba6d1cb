"""Takes one real program through capture, replay, optimize and diff."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import programs


class Tool:
    def __init__(self, path: Path) -> None:
        self.path = str(path)

    def json(self, *arguments: str | Path, statuses: tuple[int, ...] = (0,)) -> Any:
        done = subprocess.run([self.path, *arguments, "--json"], capture_output=True, text=True)
        assert done.returncode in statuses, f"{arguments}: {done.stderr}{done.stdout[:4000]}"
        return json.loads(done.stdout)

    def is_whole(self, trace: Path) -> bool:
        done = subprocess.run([self.path, "info", trace, "--json"], capture_output=True)
        return done.returncode == 0 and json.loads(done.stdout)["complete"]

    def validation_messages(self, trace: Path) -> set[str]:
        report = self.json("replay", trace, "--validate", statuses=(0, 1))
        return {message["id"] for message in report["messages"]}


def without_row_padding(data: bytes, row_bytes: int, rows: int) -> bytes:
    pitch = (len(data) - row_bytes) // (rows - 1)
    return b"".join(data[row * pitch :][:row_bytes] for row in range(rows))


def check_program_is_unharmed(tool: Tool, program: programs.Program, folder: Path) -> Path:
    trace = folder / "trace.fbs"
    limit = ["--frames", "30"] if program.escape else []
    capture = programs.capture_prefix(tool.path, trace, "--hash-frames", *limit)
    assert programs.run(program, folder / "captured", capture, lambda: tool.is_whole(trace)) == 0
    if program.result:
        assert programs.run(program, folder / "alone", []) == 0
        alone, captured = ((folder / run / program.result) for run in ("alone", "captured"))
        assert alone.read_bytes() == captured.read_bytes(), "capture changed the program's result"
    info = tool.json("info", trace)
    assert info["complete"] and info["commands"] > 0 and not info["unsupported"], info
    return trace


def check_replay(tool: Tool, program: programs.Program, trace: Path) -> None:
    outputs = tool.json("replay", trace, "-o", trace.parent / "outputs")["outputs"]
    assert outputs, "the replay has no outputs"
    matches = [output["matches_capture"] for output in outputs]
    assert False not in matches, "a readback differs from what the program got"
    assert None not in matches, "an output has no hash to compare with"
    if program.planes:
        video = b"".join(
            without_row_padding(Path(output["file"]).read_bytes(), *plane)
            for output, plane in zip(outputs, program.planes * len(outputs))
        )
        assert len(set(video)) > 100, "the video is blank"
        assert video == (trace.parent / "captured" / program.result).read_bytes()
    frames = [output["hash"] for output in outputs if output["name"].startswith("frame-")]
    assert len(set(frames)) > 1 or not frames, "every frame shows the same picture"
    if program.command[0] == "vkcube":
        assert len(set(frames)) == 20, "the cube does not turn in every frame"


def check_validation_reports_a_known_hazard(tool: Tool, scenarios: Path, folder: Path) -> None:
    trace = folder / "hazard.fbs"
    capture = [tool.path, "capture", "-o", str(trace), "--", str(scenarios), "missing-barrier"]
    subprocess.run(capture, check=True)
    assert "SYNC-HAZARD-READ-AFTER-WRITE" in tool.validation_messages(trace)


def back_to_back_calls(tool: Tool, trace: Path) -> int:
    listing = subprocess.check_output([tool.path, "dump", trace], text=True)
    commands = re.findall(r"^ +(\d+) +(Barrier \((?!RenderPass))?", listing, re.MULTILINE)
    assert commands, "the listing has no commands"
    return sum(bool(a[1] and b[1]) and b[0] != "1" for a, b in zip(commands, commands[1:]))


def check_optimize(tool: Tool, trace: Path) -> None:
    optimized = trace.with_name("optimized.fbs")
    report = tool.json("optimize", trace, "-o", optimized)
    calls = [tool.json("info", path)["barrier_calls"] for path in (trace, optimized)]
    assert calls == [report["before"]["barrier_calls"], report["after"]["barrier_calls"]]
    assert calls[1] == report["lower_bound"] <= calls[0]
    before, after = (tool.json("check", path, statuses=(0, 1)) for path in (trace, optimized))
    assert not {"needless", "mergeable"} & {waste["kind"] for waste in after["waste"]}, after
    assert {h["kind"] for h in after["hazards"]} <= {h["kind"] for h in before["hazards"]}
    assert back_to_back_calls(tool, optimized) <= 2 * report["pinned"]
    assert tool.json("diff", trace, optimized)["equal"]
    new_messages = tool.validation_messages(optimized) - tool.validation_messages(trace)
    assert not new_messages, new_messages
    print(f"barrier calls: {calls[0]} before, {calls[1]} after")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("scenarios", type=Path, help="the layer's test program")
    known = programs.PROGRAMS | programs.MODERN_PROGRAMS
    parser.add_argument("program", choices=known)
    args = parser.parse_args()
    if args.program in programs.PROGRAMS:
        programs.use_lavapipe_without_display()
    tool = Tool(args.tool.resolve())
    program = known[args.program]()
    with tempfile.TemporaryDirectory() as folder:
        trace = check_program_is_unharmed(tool, program, Path(folder))
        check_replay(tool, program, trace)
        check_validation_reports_a_known_hazard(tool, args.scenarios, Path(folder))
        check_optimize(tool, trace)
        copies = Path(__file__).parent.parent / "replay/trim/copies.py"
        subprocess.run([sys.executable, "-B", copies, tool.path, trace], check=True)


if __name__ == "__main__":
    main()
