"""Changes one number of a trace at a time, and lists the commands that then crash or hang.

It reaches what libFuzzer can't: the backends and a driver. See docs/fuzzing.md.
"""

import argparse
import json
import random
import shlex
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, Iterator

TOOL = Path(__file__).resolve().parent.parent / "build/bin/barrier-tool"
# The name of a field within its type, what holds one such number, and its key there.
Place = tuple[str, Any, Any]


def numbers(holder: Any, name: str) -> Iterator[Place]:
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder[:400]):
        inner = name if isinstance(key, int) else holder.get(f"{key}_type", f"{name}.{key}")
        if isinstance(value, (dict, list)) and key != "spirv" and inner != "Blob.bytes":
            yield from numbers(value, inner)
        elif type(value) is int and key != "id":
            yield inner, holder, key


def outcome(command: list[str], folder: str, seconds: int) -> str:
    try:
        done = subprocess.run([TOOL, *command], cwd=folder, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        return "hang"
    return f"exit {done.returncode}" if 0 <= done.returncode <= 3 else "crash"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", type=Path, nargs="+")
    parser.add_argument("--run", action="append", help="such as 'replay --shuffle 1'")
    parser.add_argument("--edits", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--timeout", type=int, default=90, help="in seconds")
    parser.add_argument("--keep", type=Path, default=Path(), help="the folder for findings")
    args = parser.parse_args()
    chance, outcomes = random.Random(args.seed), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "edited.json")
        fields = defaultdict(list)
        for path in args.traces:
            subprocess.run([TOOL, "convert", path, "-o", file], check=True, capture_output=True)
            trace = json.loads(file.read_text())
            for name, holder, key in numbers(trace["records"], ""):
                fields[name].append((trace, holder, key))
        for edit in range(args.edits):
            name = chance.choice(list(fields))
            trace, holder, key = chance.choice(fields[name])
            old = holder[key]
            holder[key] = chance.choice(
                [0, old + 1, old - 1, old * 2, 2**16, 2**31 - 1, 2**32 - 1]
            )
            file.write_text(json.dumps(trace))
            for command in args.run or ["replay"]:
                result = outcome([*shlex.split(command), file.name], folder, args.timeout)
                outcomes[result] += 1
                if result in ("crash", "hang"):
                    kept = args.keep / f"{result}-{args.seed}-{edit}.json"
                    kept.write_text(file.read_text())
                    print(f"{kept}: {command}, {name} from {old} to {holder[key]}", flush=True)
            holder[key] = old
    print(dict(sorted(outcomes.items())))
    return int(outcomes["crash"] + outcomes["hang"] > 0)


if __name__ == "__main__":
    sys.exit(main())
