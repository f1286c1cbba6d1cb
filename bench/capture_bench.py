"""Measures capture and replay beside GFXReconstruct (Debian's gfxreconstruct package).

After ./dev test: PYTHONPATH=tests/programs python3 bench/capture_bench.py [PROGRAM...]
"""

import argparse
import math
import os
import resource
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import programs

BUILD = Path(__file__).resolve().parent.parent / "build"
TOOL = str(BUILD / "bin/barrier-tool")
STRESS = ["million-commands", "megabyte-of-gigabyte", "whole-gigabyte"]
IN_FLIGHT = ["draws-in-flight", "unmapped-results-in-flight", "mapped-results-in-flight"]
# The gears run until they are stopped, so their times and sizes compare nothing.
REAL = [name for name in programs.PROGRAMS if "gears" not in name]
LONG_RUN = "long-run"
FAILS = math.inf


@dataclass
class Contender:
    capture: list[str]
    replay: list[str]


OURS = Contender([TOOL, "capture", "-o", "trace", "--"], [TOOL, "replay"])
THEIRS = Contender(
    [
        "env",
        "VK_INSTANCE_LAYERS=VK_LAYER_LUNARG_gfxreconstruct",
        "GFXRECON_CAPTURE_FILE=trace",
        "GFXRECON_CAPTURE_FILE_TIMESTAMP=false",
    ],
    ["gfxrecon-replay", "--wsi", "xlib"],
)


def cpu_ms(program: programs.Program, prefix: list[str], folder: Path) -> float:
    """Of the program and all that it starts. On lavapipe that takes in the device's work."""
    shutil.rmtree(folder, ignore_errors=True)
    start = resource.getrusage(resource.RUSAGE_CHILDREN)
    if programs.run(program, folder, prefix, quiet=True) != 0:
        return FAILS
    end = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime)


def one_run(program: programs.Program, folder: Path) -> list[float]:
    """The time alone, and for each contender the time under capture, the size and replay's time."""
    row = [cpu_ms(program, [], folder / "alone")]
    for contender in (OURS, THEIRS):
        captured = cpu_ms(program, contender.capture, folder / "captured")
        trace = folder / "captured/trace"
        if captured == FAILS:
            row += [FAILS] * 3
            continue
        # Only theirs needs a display, but the display's own time is then in both.
        replayer = programs.Program([*contender.replay, str(trace)], has_window=True)
        row += [captured, trace.stat().st_size / 1000, cpu_ms(replayer, [], folder / "replayed")]
    return row


def scenario(name: str) -> programs.Program:
    return programs.Program([str(BUILD / "tests/bin/layer_scenarios"), name])


def measure(name: str, runs: int, folder: Path) -> list[float]:
    """The least of each figure. The contenders take turns, so other load hits both alike."""
    program = programs.PROGRAMS[name]() if name in REAL else scenario(name)
    return [min(column) for column in zip(*(one_run(program, folder) for _ in range(runs)))]


def print_totals(title: str, rows: dict[str, list[float]]) -> None:
    for figure, column in (("time added by capture", 1), ("size", 2), ("time of replay", 3)):
        left_out = [name for name, row in rows.items() if row[column + 3] == FAILS]
        kept = [row for name, row in rows.items() if name not in left_out]
        alone = sum(row[0] for row in kept) if column == 1 else 0
        ours, theirs = (sum(row[at] for row in kept) - alone for at in (column, column + 3))
        print(f"{title}, {figure}: {ours:.0f} against {theirs:.0f}; left out: {left_out}")


def long_run(folder: Path) -> None:
    cube = programs.Program("vkcube --c 72000 --width 32 --height 32".split(), has_window=True)
    capture = [TOOL, "capture", "-o", "trace", "--no-contents", "--"]
    assert cpu_ms(cube, capture, folder / "captured") != FAILS
    trace = folder / "captured/trace"
    # vkcube has a hazard, so `check` exits 1.
    check = programs.Program(["sh", "-c", '"$0" check "$1"; [ $? -le 1 ]', TOOL, str(trace)])
    spent = cpu_ms(check, [], folder / "checked")
    print(f"72,000 frames of vkcube: {trace.stat().st_size / 1000:.0f} kB, check {spent:.0f} ms")


def print_added(name: str, runs: list[list[float]]) -> None:
    alone, we, they = (min(column) for column in zip(*runs))
    print(f"{name}: {alone:.0f} ms alone; ours adds {we - alone:.0f}, theirs {they - alone:.0f}")


def late_start(runs: int, folder: Path) -> None:
    """Frames 500 to 503, in windows so small that the device's work hides little."""
    # Threads that wake each other would vary by more than a layer adds.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    environment = programs.ZINK | {"LP_NUM_THREADS": "0"}
    glmark = "glmark2 -s 32x32 -b {}:nframes=504:duration=100"
    waiting = {
        "vkcube": "vkcube --c 504 --width 32 --height 32",
        "zink-glmark, ideas": glmark.format("ideas:speed=0.001"),
        "zink-glmark, desktop": glmark.format("desktop"),
    }
    ours = [TOOL, "capture", "-o", "trace", "--frames", "500-503", "--"]
    theirs = [*THEIRS.capture, "GFXRECON_CAPTURE_FRAMES=500-503"]
    prefixes: list[list[str]] = [[], ours, theirs]

    def traced_ms(program: programs.Program, prefix: list[str]) -> float:
        spent = cpu_ms(program, prefix, folder / "run")
        return spent if not prefix or any((folder / "run").glob("trace*")) else FAILS

    for name, command in waiting.items():
        program = programs.Program(command.split(), environment, has_window=True)
        print_added(name, [[traced_ms(program, each) for each in prefixes] for _ in range(runs)])


def on_the_gpu(runs: int, folder: Path) -> None:
    """By the clock, since the host and the device may work at once, or wait for each other."""

    def clock_ms(name: str, prefix: list[str]) -> float:
        shutil.rmtree(folder / "run", ignore_errors=True)
        start = time.perf_counter()
        status = programs.run(scenario(name), folder / "run", prefix, quiet=True)
        return 1000 * (time.perf_counter() - start) if status == 0 else FAILS

    prefixes: list[list[str]] = [[], OURS.capture, THEIRS.capture]
    for name in ["forty-submissions", STRESS[0], *IN_FLIGHT]:
        print_added(name, [[clock_ms(name, each) for each in prefixes] for _ in range(runs)])
    prefixes[1] = [*OURS.capture[:-1], "--keep-overlap", "--"]
    rows = [[clock_ms(IN_FLIGHT[-1], each) for each in prefixes] for _ in range(runs)]
    print_added(f"{IN_FLIGHT[-1]}, with --keep-overlap", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choices = f"of {', '.join([*REAL, *STRESS, *IN_FLIGHT, LONG_RUN])}"
    parser.add_argument("names", nargs="*", default=REAL + STRESS[:2], help=choices)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--late", action="store_true", help="measure a late start instead")
    parser.add_argument("--gpu", action="store_true", help="measure on the first device instead")
    args = parser.parse_args()
    if not args.gpu:
        programs.use_lavapipe_without_display()
    if args.late or args.gpu:
        with tempfile.TemporaryDirectory() as folder:
            (on_the_gpu if args.gpu else late_start)(args.runs, Path(folder))
        return
    print("| program | alone, ms | ours: ms | kB | replay, ms | theirs: ms | kB | replay, ms |")
    print("|---" * 8 + "|")
    rows = {}
    for name in args.names:
        with tempfile.TemporaryDirectory() as folder:
            if name == LONG_RUN:
                long_run(Path(folder))
                continue
            rows[name] = measure(name, args.runs, Path(folder))
        cells = ["fails" if value == FAILS else f"{value:.0f}" for value in rows[name]]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print_totals("real programs", {name: rows[name] for name in rows if name in REAL})
    print_totals("all programs", rows)


if __name__ == "__main__":
    main()
