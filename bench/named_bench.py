"""GPU time of the reordered chains with global barriers, and with the same ones naming buffers.

python3 bench/named_bench.py [TOOL]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


def name_buffers(trace: Any) -> None:
    def records(kind: str) -> list[Any]:
        return [each["record"] for each in trace["records"] if each["record_type"] == kind]

    chains = [each for each in records("Buffer") if each["name"].startswith("chain")]
    for commands in records("CommandList"):
        for command in commands["commands"]:
            if command["op_type"] == "Barrier":
                command["op"]["dependencies"] = [
                    each | {"buffer": chain["id"], "bytes": {"offset": 0, "size": chain["size"]}}
                    for each in command["op"]["dependencies"]
                    for chain in chains
                ]


def main() -> None:
    tool = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build/bin/barrier-tool"

    def run(*arguments: str | Path) -> Any:
        return json.loads(subprocess.check_output([tool, *arguments, "--json"]))

    with tempfile.TemporaryDirectory() as folder:
        binary, plain, named = (
            Path(folder, name) for name in ("r.fbs", "global.json", "named.json")
        )
        run("optimize", ROOT / "traces/chains-cautious.fbs", "--reorder", "-o", binary)
        run("convert", binary, "-o", plain)
        trace = json.loads(plain.read_text())
        name_buffers(trace)
        named.write_text(json.dumps(trace))
        run("check", named)
        for each in (plain, named):
            time = run("replay", each, "--time", "--repeat", "21")["gpu_ms"]
            print(f"{each.stem}: {1000 * time:.1f} µs", flush=True)


if __name__ == "__main__":
    main()
