"""Peak memory of a plain replay and of check --observe. Give a short and a long run of a program.

python3 bench/observe_memory_bench.py TOOL TRACE...
"""

import json
import os
import subprocess
import sys


def peak_mebibytes(*command: str) -> int:
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"{' '.join(command)} failed")
    return int(usage.ru_maxrss) >> 10


def main() -> None:
    tool, *traces = sys.argv[1:]
    print("| Trace | Commands | Replay, MiB | Observing, MiB |\n|---|---|---|---|")
    for trace in traces:
        commands = json.loads(subprocess.check_output([tool, "info", trace, "--json"]))["commands"]
        plain = peak_mebibytes(tool, "replay", trace)
        observing = peak_mebibytes(tool, "check", trace, "--observe", "--hazards-only")
        print(f"| {trace} | {commands} | {plain} | {observing} |", flush=True)


if __name__ == "__main__":
    main()
