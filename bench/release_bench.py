"""Times check and optimize beside another build of the tool, on traces that both can read.

python3 bench/release_bench.py OLD_TOOL NEW_TOOL TRACE...
"""

import subprocess
import sys
import tempfile
import time

RUNS = 7


def seconds(*command: str) -> float:
    """The least elapsed time of a few runs. So the shaders are in the cache."""
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        if subprocess.call(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) > 1:
            raise SystemExit(f"{' '.join(command)} failed")
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    old, new, *traces = sys.argv[1:]
    print("| Trace | Command | Old, s | New, s | Faster by |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        optimize = ["optimize", "-o", f"{folder}/out.fbs"]
        for trace in traces:
            for name, before, after in (
                ("check --hazards-only", ["check"], ["check", "--hazards-only"]),
                ("check", ["check"], ["check"]),
                ("optimize", optimize, optimize),
            ):
                then, now = seconds(old, *before, trace), seconds(new, *after, trace)
                print(f"| {trace} | `{name}` | {then:.2f} | {now:.2f} | {then / now:.1f}× |")


if __name__ == "__main__":
    main()
