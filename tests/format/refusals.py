"""Makes one mistake at a time in the stored trace's addresses, meshes and ray tracing."""

import argparse
import array
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

STORED = Path(__file__).parent / "stored/version-1/trace.json"
MESH = """#version 460
#extension GL_EXT_mesh_shader : require
layout(triangles, max_vertices = 3, max_primitives = 1) out;
void main() { SetMeshOutputsEXT(0, 0); }
"""
WORLD = {"buffer": 33, "size": 64}
BOXES = {"primitive": "Boxes", "count": 2, "data": WORLD, "stride": 24}
MESH_STAGE = {"stage": "Mesh", "shader": 1000, "entry": "main"}

# An object's id or the first command of a type, the way to a field, its new value, and the cause.
MISTAKES: list[tuple[int | str, str, Any, str]] = [
    (33, "address", str(2**64 - 8), "its addresses reach past 64 bits"),
    (34, "storage.size", 8000, 'bytes 1024-9023 of buffer "world"'),
    (34, "storage", {}, "no buffer for its storage"),
    (34, "top_level", True, "built from one input of instances"),
    (35, "top_level", True, "an instance can't be of a top-level structure"),
    (24, "descriptors.0.structure", 6, "an object of another kind"),
    (40, "parts", [39, 39], "its parts overlap"),
    (40, "parts", [24], "a part has another layout"),
    (42, "shader_groups", [], "needs shader groups"),
    (42, "shader_groups.0.general", 1, "a group names shader 1"),
    (42, "shader_groups.0.closest_hit", 0, "no ClosestHit shader"),
    (42, "shader_groups.0.handle", [7], "not 32 bytes"),
    (43, "type", "Occlusion", "doesn't suit a pool"),
    (20, "shaders.0.stage", "Mesh", "no Mesh entry point"),
    (20, "shaders.1", MESH_STAGE, "mixes task or mesh shaders"),
    (20, "shaders.0", MESH_STAGE, "a mesh pipeline can't be indexed"),
    ("Draw", "groups", {"width": 1, "height": 1, "depth": 1}, "only a draw with a mesh pipeline"),
    ("Draw", "indirect", {"buffer": 4, "count": 2, "stride": 21}, "the stride of its arguments"),
    ("Dispatch", "indirect.count_buffer", 4, "only a draw can have a count buffer"),
    ("Dispatch", "indirect.offset", 2, "no multiple of 4"),
    ("BuildStructure", "src", 34, "needs the flag AllowUpdate"),
    ("BuildStructure", "instanced", [34], "an instance can't be of a top-level structure"),
    ("BuildStructure", "inputs.0.count", 2, "12 bytes are given for its indices"),
    ("BuildStructure", "inputs.0.count", 2**32 - 1, "past the limit"),
    ("BuildStructure", "inputs.0.vertex_count", 4, "36 bytes are given for its vertices"),
    ("BuildStructure", "inputs.0.stride", str(2**63), "past the limit"),
    ("BuildStructure", "inputs.0.vertex_format", "D32Sfloat", "a vertex can't have format"),
    ("BuildStructure", "inputs.0.transform.offset", 4, "no multiple of 16"),
    ("BuildStructure", "inputs.0", BOXES | {"stride": 28}, "no multiple of 8"),
    ("BuildStructure", "inputs.0", BOXES | {"count": 3}, "given for its boxes"),
    ("BuildStructure", "inputs.0", BOXES | {"indices": WORLD}, "only triangles have indices"),
    ("CopyStructure", "dst", 34, "copied onto itself"),
    ("QueryStructures", "first", 1, "which has 1"),
    ("TraceRays", "bindings", {"pipeline": 19}, "not a ray tracing pipeline"),
    ("TraceRays", "tables", [], "four shader tables"),
    ("TraceRays", "tables.0.records.size", 16, "the ray generation record"),
    ("TraceRays", "tables.1.records", {"size": 32}, "no buffer for a shader table"),
    ("TraceRays", "tables.1", {"records": WORLD, "stride": 8}, "a shader table's stride"),
    ("TraceRays", "indirect", {"buffer": 33, "offset": 8184}, "the arguments are in"),
]


def with_mesh_shader(folder: Path) -> str:
    source, code = folder / "empty.mesh", folder / "empty.spv"
    source.write_text(MESH)
    command = ["glslangValidator", "--quiet", "--target-env", "vulkan1.3", "-o"]
    subprocess.run([*command, code, source], check=True)
    shader = {"id": MESH_STAGE["shader"], "spirv": list(array.array("I", code.read_bytes()))}
    trace = json.loads(STORED.read_text())
    trace["records"].insert(1, {"record_type": "Shader", "record": shader})
    return json.dumps(trace)


def find(trace: Any, subject: int | str) -> Any:
    records = [entry["record"] for entry in trace["records"]]
    if isinstance(subject, int):
        return next(record for record in records if record.get("id") == subject)
    commands = [command for record in records for command in record.get("commands", [])]
    return next(command["op"] for command in commands if command["op_type"] == subject)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    tool = parser.parse_args().tool
    with tempfile.TemporaryDirectory() as folder:
        clean, file = with_mesh_shader(Path(folder)), Path(folder, "edited.json")
        file.write_text(clean)
        subprocess.run([tool, "info", file], stdout=subprocess.DEVNULL, check=True)
        for subject, way, value, cause in MISTAKES:
            trace = json.loads(clean)
            *steps, last = (int(step) if step.isdigit() else step for step in way.split("."))
            place = find(trace, subject)
            for step in steps:
                place = place[step]
            place[last] = value
            file.write_text(json.dumps(trace))
            done = subprocess.run([tool, "info", file], capture_output=True, text=True)
            assert done.returncode == 2 and cause in done.stderr, (subject, way, done.stderr)


if __name__ == "__main__":
    main()
