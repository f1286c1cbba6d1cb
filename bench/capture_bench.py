"""Measures capture and replay beside GFXReconstruct (Debian's gfxreconstruct package).

After ./dev test: PYTHONPATH=tests/programs python3 bench/capture_bench.py [PROGRAM...]
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import programs

BUILD = Path(__file__).resolve().parent.parent / "build"
TOOL = str(BUILD / "bin/barrier-tool")
STRESS = ["million-commands", "megabyte-of-gigabyte", "whole-gigabyte"]
# The gears run until they are stopped, so their times and sizes compare nothing.
DEFAULT = [name for name in programs.PROGRAMS if "gears" not in name] + STRESS[:2]
OURS = [TOOL, "capture", "-o", "trace", "--"]
THEIRS = [
    "env",
    "VK_INSTANCE_LAYERS=VK_LAYER_LUNARG_gfxreconstruct",
    "GFXRECON_CAPTURE_FILE=trace",
    "GFXRECON_CAPTURE_FILE_TIMESTAMP=false",
]


def cpu_seconds() -> float:
    """Of all finished child processes. On lavapipe all the work is theirs, the device's too."""
    return os.times().children_user + os.times().children_system


def fastest(program: programs.Program, prefix: list[str], runs: int, folder: Path) -> str:
    """The CPU seconds of the fastest run. The last run's files are left in `folder`."""
    times = []
    for _ in range(runs):
        subprocess.run(["rm", "-rf", folder], check=True)
        start = cpu_seconds()
        if programs.run(program, folder, prefix, quiet=True) != 0:
            return "fails"
        times.append(cpu_seconds() - start)
    return f"{min(times):.2f}"


def measure(name: str, runs: int, folder: Path) -> list[str]:
    if name in STRESS:
        program = programs.Program([str(BUILD / "tests/bin/layer_scenarios"), name])
    else:
        program = programs.PROGRAMS[name]()
    row = [name, fastest(program, [], runs, folder / "alone")]
    for prefix, replay in (
        (OURS, [TOOL, "replay"]),
        (THEIRS, ["gfxrecon-replay", "--wsi", "xlib"]),
    ):
        seconds = fastest(program, prefix, runs, folder / "captured")
        trace = folder / "captured/trace"
        if seconds == "fails":
            row += ["fails", "", ""]
            continue
        replayer = programs.Program([*replay, str(trace)], has_window=True)
        size = f"{os.path.getsize(trace) / 1000:.0f}"
        row += [seconds, size, fastest(replayer, [], runs, folder / "replayed")]
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=DEFAULT, metavar="PROGRAM")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    programs.use_lavapipe_without_display()
    print("| program | alone, s | ours: s | kB | replay, s | theirs: s | kB | replay, s |")
    print("|---" * 8 + "|")
    for name in args.names:
        with tempfile.TemporaryDirectory() as folder:
            print("| " + " | ".join(measure(name, args.runs, Path(folder))) + " |", flush=True)


if __name__ == "__main__":
    main()
