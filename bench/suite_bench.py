"""Times a suite of 200 small traces on one core and on two, and the report of a long trace.

After ./dev test, on an idle machine: /usr/bin/python3 bench/suite_bench.py [suite] [report]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOL = ROOT / "build/bin/barrier-tool"
CASES = 200
COMMANDS = 100_000


def run(*words: str | Path) -> tuple[float, float]:
    """Seconds on the clock, and of CPU time in all its processes."""
    before = os.times()
    subprocess.run(words, stdout=subprocess.DEVNULL, check=True)
    after = os.times()
    return after.elapsed - before.elapsed, sum(after[2:4]) - sum(before[2:4])


def time_suite(folder: Path) -> None:
    small = (ROOT / "traces/chains-tuned.fbs").read_bytes()
    for index in range(CASES):
        (folder / f"{index}.fbs").write_bytes(small)
    run(TOOL, "suite", folder, "--update")
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))]
    print(f"| {CASES} cases on | seconds | CPU seconds | cores in use |\n|---|---|---|---|")
    for count in (1, 2):
        clock, cpu = run("taskset", "-c", ",".join(cores[:count]), TOOL, "suite", folder)
        print(f"| {count} | {clock:.1f} | {cpu:.1f} | {cpu / clock:.2f} |", flush=True)


def time_report(folder: Path) -> None:
    sys.path.append(str(ROOT / "tests/report"))
    from chromium import open_page, start_chromium

    trace, page = folder / "long.trace", folder / "long.html"
    run(ROOT / "build/tests/bin/long_trace", str(COMMANDS), trace)
    _, writing = run(TOOL, "report", trace, "-o", page)
    browser = start_chromium()
    times = []
    try:
        for _ in range(5):
            browser.get("about:blank")
            start = time.monotonic()
            open_page(browser, page)
            times.append(time.monotonic() - start)
    finally:
        browser.quit()
    print(f"\n| report of {COMMANDS:,} commands: MB | CPU seconds to write | seconds to open |")
    print("|---|---|---|")
    print(f"| {page.stat().st_size / 1e6:.1f} | {writing:.1f} | {statistics.median(times):.2f} |")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["suite", "report"]:
        with tempfile.TemporaryDirectory() as scratch:
            {"suite": time_suite, "report": time_report}[name](Path(scratch))
