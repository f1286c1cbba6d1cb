"""Barrier calls and GPU time of traces, as written and optimized. Needs a real GPU to mean much.

python3 bench/gpu_bench.py [--tool PATH] [--repeat N] TRACE...
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

TOOL = Path(__file__).resolve().parent.parent / "build/bin/barrier-tool"


def measure(tool: Path, trace: Path, repeat: str, *options: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(tool), "optimize", str(trace), "-o", f"{folder}/optimized.fbs", *options]
        command += ["--measure", "--repeat", repeat, "--json"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode not in (0, 1):
        raise RuntimeError(result.stderr.strip())
    return json.loads(result.stdout)


def microseconds(time: Any) -> str:
    return f"{1000 * time['gpu_ms']:.1f}"


def gain(measured: Any) -> str:
    ratio = measured["before"]["gpu_ms"] / measured["after"]["gpu_ms"]
    text = f"{microseconds(measured['after'])} ({ratio:.2f}x"
    text += ", noise" if measured["within_noise"] else ""
    return text + (")" if measured["equal"] else ", OUTPUTS DIFFER)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", nargs="+", type=Path)
    parser.add_argument("--tool", type=Path, default=TOOL)
    parser.add_argument("--repeat", default="15")
    args = parser.parse_args()
    print(
        "| Trace | Calls | Optimized | Bound | Reordered | µs | Optimized | Reordered | Stripped |"
    )
    print("|---" * 9 + "|")
    for trace in args.traces:
        try:
            plain = measure(args.tool, trace, args.repeat)
            reordered = measure(args.tool, trace, args.repeat, "--reorder")
        except RuntimeError as error:
            print(f"| {trace.stem} | {error} |", flush=True)
            continue
        cells = [
            trace.stem,
            plain["before"]["barrier_calls"],
            plain["after"]["barrier_calls"],
            plain["lower_bound"],
            reordered["after"]["barrier_calls"],
            microseconds(plain["measured"]["before"]),
            gain(plain["measured"]),
            gain(reordered["measured"]),
            microseconds(plain["measured"]["stripped"]),
        ]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


if __name__ == "__main__":
    main()
