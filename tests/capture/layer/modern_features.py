"""Takes one of the layer's scenarios through capture, replay and optimize on lavapipe 26."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from whole_path import Tool

# The records that each scenario must leave, and how many at least.
EXPECTED = {
    "bindless": {"Dispatch": 10},
    "addresses": {"Dispatch": 1},
    "meshes": {"Draw": 3},
    "ray-queries": {"BuildStructure": 3, "CopyStructure": 1, "QueryStructures": 1},
    "ray-pipeline": {"TraceRays": 2},
    "two-views": {"Draw": 1},
}


def check_table_is_stored_by_its_changes(text: str) -> None:
    groups: list[Any] = [
        entry["record"]
        for entry in json.loads(text)["records"]
        if entry["record_type"] == "BindGroup"
    ]
    stored = sum(len(group.get("descriptors", [])) for group in groups)
    assert 50_000 < stored < 60_000, f"ten changes to 50,000 descriptors stored {stored}"


def main() -> None:
    tool, scenarios, name = Tool(Path(sys.argv[1])), sys.argv[2], sys.argv[3]
    with tempfile.TemporaryDirectory() as folder:
        trace, optimized, text = (Path(folder, file) for file in ("t.fbs", "o.fbs", "t.json"))
        subprocess.run([tool.path, "capture", "-o", trace, "--", scenarios, name], check=True)
        assert not tool.json("info", trace)["unsupported"]
        assert not tool.json("check", trace)["hazards"]
        subprocess.run([tool.path, "convert", trace, "-o", text], check=True)
        for kind, count in EXPECTED[name].items():
            assert text.read_text().count(f'"{kind}"') >= count, kind
        if name == "bindless":
            check_table_is_stored_by_its_changes(text.read_text())
        tool.json("optimize", trace, "-o", optimized)
        for path in (trace, optimized):
            outputs = tool.json("replay", path)["outputs"]
            assert outputs and all(output["matches_capture"] for output in outputs), outputs


if __name__ == "__main__":
    main()
