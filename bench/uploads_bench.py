"""What the uploads of a compute trace's uniforms cost, and what fresh buffers for them would gain.

python3 bench/uploads_bench.py TRACE    (on a real GPU, for a trace such as TensorFlow.js's)
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gpu_bench import TOOL, gain, measure, microseconds

Records = list[Any]


def by_id(records: Records, kind: str) -> dict[int, Any]:
    return {it["record"]["id"]: it["record"] for it in records if it["record_type"] == kind}


def is_upload(command: Any, buffers: dict[int, Any]) -> bool:
    if command["op_type"] != "CopyBuffer":
        return False
    target = buffers[command["op"]["dst"]]
    return "Uniform" in target["usage"] and command["op"]["regions"][0]["size"] == target["size"]


def without_uploads(records: Records) -> Records:
    buffers = by_id(records, "Buffer")
    for each in by_id(records, "CommandList").values():
        each["commands"] = [it for it in each.get("commands", []) if not is_upload(it, buffers)]
    return records


def with_fresh_buffers(records: Records) -> Records:
    buffers, groups = by_id(records, "Buffer"), by_id(records, "BindGroup")
    last_id: int = max(it["record"].get("id", 0) for it in records)
    result: Records = []
    latest: dict[int, int] = {}
    added = 0

    def define(kind: str, fields: Any) -> int:
        number = last_id + 1 + len(result)
        result.append({"record_type": kind, "record": fields | {"id": number}})
        return number

    def renamed(entries: Records) -> Records:
        return [
            it | {"buffer": latest[it["buffer"]]} if it.get("buffer") in latest else it
            for it in entries
        ]

    for record in (it for it in records if it["record_type"] != "Retire"):
        for command in record["record"].get("commands", []):
            op = command["op"]
            if is_upload(command, buffers):
                old = buffers[op["dst"]]
                op["dst"] = latest[old["id"]] = define(
                    "Buffer", old | {"heap": 0, "heap_offset": 0}
                )
                added += old["size"]
            elif command["op_type"] == "Barrier":
                op["dependencies"] = renamed(op["dependencies"])
            elif command["op_type"] == "Dispatch":
                op["bindings"]["groups"] = [
                    define(
                        "BindGroup",
                        groups[it] | {"descriptors": renamed(groups[it]["descriptors"])},
                    )
                    for it in op["bindings"]["groups"]
                ]
        result.append(record)
    print(f"fresh buffers take {added} bytes", file=sys.stderr)
    return result


def main() -> None:
    variants: dict[str, Callable[[Records], Records]] = {
        "as recorded": lambda records: records,
        "fresh buffers": with_fresh_buffers,
        "no uploads": without_uploads,
    }
    print("| Uniforms | Reordered calls | µs | Reordered | Stripped |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        text, trace = Path(folder, "trace.json"), Path(folder, "trace.fbs")
        for name, change in variants.items():
            subprocess.run([TOOL, "convert", sys.argv[1], "-o", text], check=True)
            whole = json.loads(text.read_text())
            text.write_text(json.dumps(whole | {"records": change(whole["records"])}))
            subprocess.run([TOOL, "convert", text, "-o", trace], check=True)
            result = measure(TOOL, trace, "11", "--reorder")
            times = result["measured"]
            cells = [microseconds(times["before"]), gain(times), microseconds(times["stripped"])]
            print(
                f"| {name} | {result['after']['barrier_calls']} | {' | '.join(cells)} |", flush=True
            )


if __name__ == "__main__":
    main()
