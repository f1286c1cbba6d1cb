"""Shows that time follows a trace's length, and that memory doesn't.

After ./dev test: python3 bench/scale_bench.py [--commands N] [SUBCOMMAND...]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

BUILD = Path(__file__).resolve().parent.parent / "build"


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def measure(subcommand: str, trace: Path) -> Cost:
    """CPU time of all threads and peak resident memory, by GNU time (Debian's time package).

    A child of this script would count Python's memory as its own peak.
    """
    report = trace.with_suffix(".cost")
    output = ["-o", str(trace.with_suffix(".out"))] if subcommand == "optimize" else []
    command = [str(BUILD / "bin/barrier-tool"), subcommand, str(trace), *output]
    timed = ["time", "-f", "%U %S %M", "-o", str(report), *command]
    subprocess.run(timed, stdout=subprocess.DEVNULL, check=True)
    user, system, kibibytes = map(float, report.read_text().split())
    return Cost(user + system, kibibytes / 1024)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subcommands", nargs="*", default=["info", "check", "optimize", "replay"])
    parser.add_argument("--commands", type=int, default=1_000_000, help="in the shorter trace")
    args = parser.parse_args()
    print(f"| | {args.commands:,} commands: s | MiB | 10 times as many: s | MiB | time | memory |")
    print("|---" * 7 + "|")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        traces = [Path(folder, "short.fbs"), Path(folder, "long.fbs")]
        for trace, commands in zip(traces, (args.commands, 10 * args.commands)):
            subprocess.run([BUILD / "tests/bin/long_trace", str(commands), trace], check=True)
        for subcommand in args.subcommands:
            short, long = (measure(subcommand, trace) for trace in traces)
            time, memory = long.seconds / short.seconds, long.mebibytes / short.mebibytes
            costs = " | ".join(f"{it.seconds:.2f} | {it.mebibytes:.0f}" for it in (short, long))
            print(f"| `{subcommand}` | {costs} | {time:.1f}x | {memory:.2f}x |", flush=True)
            missed |= time > 12 or memory > 1.5 or (subcommand == "check" and long.mebibytes > 256)
    if missed:
        print("missed: at most 12x the time, 1.5x the memory, and 256 MiB for check")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
