"""Sets the time of check beside the time that synchronization validation adds to the same work.

After ./dev test: python3 bench/validation_bench.py [TRACE...]
"""

import argparse
import os
import resource
import subprocess
import tempfile
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"
RUNS = 9


def cpu_seconds(*arguments: str | Path, layer: str = "") -> float:
    """The least of a few runs, over all threads."""
    environment = {**os.environ, "VK_INSTANCE_LAYERS": layer}
    times = []
    for _ in range(RUNS):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [BUILD / "bin/barrier-tool", *arguments]
        status = subprocess.call(command, stdout=subprocess.DEVNULL, env=environment)
        if status not in (0, 1):
            raise SystemExit(f"{arguments[0]} {arguments[1]} failed")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", nargs="*", type=Path, help="by default a generated one")
    traces = parser.parse_args().traces
    print("| Trace | Replay, s | With core validation | With both | Hazards | Of what was added |")
    print("|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        if not traces:
            traces = [Path(folder, "generated.fbs")]
            subprocess.run([BUILD / "tests/bin/long_trace", "200000", traces[0]], check=True)
        for trace in traces:
            plain = cpu_seconds("replay", trace)
            core = cpu_seconds("replay", trace, layer="VK_LAYER_KHRONOS_validation")
            both = cpu_seconds("replay", trace, "--validate")
            check = cpu_seconds("check", "--hazards-only", trace)
            share = f"{check / (both - core):.0%}" if both > core else "within noise"
            times = " | ".join(f"{seconds:.2f}" for seconds in (plain, core, both, check))
            print(f"| {trace.stem} | {times} | {share} |", flush=True)


if __name__ == "__main__":
    main()
