"""The d3d12 backend through the command line, held against the Vulkan backend.

BARRIER_TOOL names the program. BARRIER_MODEL=enhanced forces that model on a runtime that has it.
"""

import array
import json
import os
import random
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
TRACES = HERE.parents[2] / "traces"
sys.path.append(str(HERE.parents[1] / "programs"))
import programs  # noqa: E402

TOOL = os.environ["BARRIER_TOOL"]
ON_D3D12 = ["--backend", "d3d12", "--barriers", os.environ.get("BARRIER_MODEL", "best")]
# Scenes that only Vulkan can run, each with what the backend must name.
# At the edge of a Julia set, 48 steps blow up any difference in rounding.
FRACTALS = ("async", "compute-present")
REFUSED = {
    "addresses": "buffer device addresses",
    "bindless": 'of "bake" does not translate',
    "meshlets": "the Task shader",
    "ray-shadows": "ray tracing",
}


def run(*arguments: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    environment = os.environ | variables
    return subprocess.run([TOOL, *arguments], capture_output=True, text=True, env=environment)


def compute_trace(shader: str, folder: Path, before: Sequence[Any] = ()) -> Path:
    """One dispatch of a shader in shaders/, on random inputs."""
    code = folder / "shader.spv"
    compiler = ["glslangValidator", "--quiet", "--target-env", "vulkan1.3", "-o", str(code)]
    subprocess.run([*compiler, str(HERE / "shaders" / f"{shader}.comp")], check=True)
    noise = list(random.Random(1).randbytes(1024))
    types = ["StorageBuffer", "StorageBuffer", "UniformBuffer", "StorageImage"]
    bindings = [
        {"binding": at, "type": kind, "count": 3 if at == 1 else 1, "stages": "Compute"}
        for at, kind in enumerate(types)
    ]
    descriptors = [
        {"binding": 0, "buffer": 2, "size": 256},
        *(
            {"binding": 1, "element": at, "buffer": 3, "offset": 16 * at, "size": 256 + 4 * at}
            for at in range(3)
        ),
        {"binding": 2, "buffer": 3, "offset": 528, "size": 256},
        {"binding": 3, "view": 6, "layout": "General"},
    ]
    values = [{"constant": at, "size": 4, "bits": bits} for at, bits in enumerate((64, 3))]
    stage = {"stage": "Compute", "shader": 7, "entry": "main", "specializations": values}
    texels = {"aspects": "Color", "first_mip": 0, "mips": 1, "first_layer": 0, "layers": 1}
    image = {"format": "R32Uint", "usage": "Storage", "initial_layout": "General"}
    dispatch = {
        "bindings": {"pipeline": 10, "groups": [11], "constants": noise[:48]},
        "groups": {"width": 1, "height": 1, "depth": 1},
    }
    constants = [{"stages": "Compute", "offset": 0, "size": 48}]
    records: list[tuple[str, Any]] = [
        ("TraceInfo", {}),
        ("Queue", {"id": 1}),
        ("Buffer", {"id": 2, "size": 256, "usage": "StorageBuffer TransferDst"}),
        ("Buffer", {"id": 3, "size": 1024, "usage": "StorageBuffer UniformBuffer"}),
        ("Blob", {"id": 4, "bytes": noise}),
        ("HostWrite", {"buffer": 3, "ranges": [{"offset": 0, "size": 1024}], "data": 4}),
        ("Image", {"id": 5, "extent": {"width": 4, "height": 6, "depth": 1}, **image}),
        ("ImageView", {"id": 6, "image": 5, "format": "R32Uint", "range": texels}),
        ("Shader", {"id": 7, "name": shader, "spirv": list(array.array("I", code.read_bytes()))}),
        ("BindGroupLayout", {"id": 8, "bindings": bindings}),
        ("PipelineLayout", {"id": 9, "groups": [8], "constants": constants}),
        ("Pipeline", {"id": 10, "layout": 9, "shaders": [stage]}),
        ("BindGroup", {"id": 11, "layout": 8, "descriptors": descriptors}),
        ("CommandList", {"id": 12, "commands": [*before, {"op_type": "Dispatch", "op": dispatch}]}),
        ("Submission", {"queue": 1, "serial": 1, "lists": [12]}),
        ("HostWait", {"work": [{"queue": 1, "serial": 1}]}),
        ("Output", {"buffer": 2, "ranges": [{"offset": 0, "size": 256}]}),
        ("End", {}),
    ]
    trace = folder / f"{shader}.json"
    entries = [{"record_type": kind, "record": record} for kind, record in records]
    trace.write_text(json.dumps({"version": 1, "records": entries}))
    return trace


class Case(unittest.TestCase):
    def setUp(self) -> None:
        if "BARRIER_MODEL" not in os.environ:
            programs.use_lavapipe_without_display()
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def succeed(self, *arguments: str | Path, **variables: str) -> str:
        done = run(*arguments, **variables)
        self.assertEqual(done.returncode, 0, done.stderr + done.stdout)
        return done.stdout

    def refuse(self, trace: Path, *parts: str, **variables: str) -> None:
        done = run("replay", trace, *ON_D3D12, **variables)
        self.assertEqual(done.returncode, 3, done.stderr)
        for part in parts:
            self.assertIn(part, done.stderr)

    def expect_like_vulkan(self, trace: Path) -> Path:
        """Obeys the rules, and gives equal buffers and nearly equal pictures."""
        outputs = self.folder / trace.stem
        self.succeed("replay", trace, *ON_D3D12, "--validate", "-o", outputs)
        pixels = "0.2" if trace.stem in FRACTALS else "0.01"
        tolerance = ["--tolerance", "1", "--float-tolerance", "1e-6", "--pixels", pixels]
        report = json.loads(self.succeed("diff", trace, outputs, *tolerance, "--json"))
        self.assertTrue(report["outputs"])
        return outputs


class Scenes(Case):
    def test_each_matches_vulkan_as_written_and_optimized(self) -> None:
        scenes = [trace for trace in sorted(TRACES.glob("*.fbs")) if trace.stem not in REFUSED]
        self.assertGreaterEqual(len(scenes), 13)
        for trace in scenes:
            with self.subTest(trace.stem):
                outputs = self.expect_like_vulkan(trace)
                optimized = self.folder / "optimized.fbs"
                self.succeed("optimize", trace, "--reorder", "-o", optimized)
                again = self.folder / f"{trace.stem}-optimized"
                self.succeed("replay", optimized, *ON_D3D12, "--validate", "-o", again)
                self.succeed("diff", outputs, again)

    def test_the_vulkan_layer_sees_no_hazard_under_the_runtime(self) -> None:
        layer = {
            "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
            "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
        }
        fill = {"op_type": "FillBuffer", "op": {"buffer": 2, "bytes": {"offset": 0, "size": 8}}}
        trace = compute_trace("layouts", self.folder, before=[fill, fill])
        self.assertIn("SYNC-HAZARD-WRITE-AFTER-WRITE", self.succeed("replay", trace, **layer))
        for each in (trace, TRACES / "deferred.fbs", TRACES / "bloom.fbs"):
            self.assertNotIn("SYNC-HAZARD", self.succeed("replay", each, *ON_D3D12, **layer))

    def test_what_cannot_run_is_named_and_still_lowered(self) -> None:
        for name, feature in REFUSED.items():
            with self.subTest(name):
                self.refuse(TRACES / f"{name}.fbs", feature)
                listing = self.succeed("dump", TRACES / f"{name}.fbs", *ON_D3D12)
                # dump translates no shader.
                self.assertIn("ExecuteCommandLists" if name == "bindless" else feature, listing)


class Programs(Case):
    def captured(self, name: str) -> Path:
        trace = self.folder / "trace.fbs"
        capture = programs.capture_prefix(TOOL, trace)
        self.assertEqual(programs.run(programs.PROGRAMS[name](), self.folder / name, capture), 0)
        return trace

    def test_vkcube_turns_alike(self) -> None:
        frames = self.expect_like_vulkan(self.captured("vkcube")).glob("frame-*.png")
        self.assertEqual(len({frame.read_bytes() for frame in frames}), 20)

    def test_ffmpegs_filters_give_the_bytes_that_ffmpeg_got(self) -> None:
        report = self.succeed("replay", self.captured("ffmpeg-filters"), *ON_D3D12, "--json")
        self.assertEqual(
            [each["matches_capture"] for each in json.loads(report)["outputs"]], [True] * 5
        )


class Shaders(Case):
    def test_each_computes_what_it_does_on_vulkan(self) -> None:
        for shader in ("arrays", "atomics", "bits", "layouts", "reals"):
            with self.subTest(shader):
                outputs = self.expect_like_vulkan(compute_trace(shader, self.folder))
                self.assertGreater(len(set(next(outputs.iterdir()).read_bytes())), 10)

    def test_one_that_does_not_translate_is_named_with_the_construct(self) -> None:
        self.refuse(
            compute_trace("subgroups", self.folder), 'shader "subgroups"', "subgroup operations"
        )

    def test_the_cache_spares_the_compiler_and_survives_damage(self) -> None:
        replay = ["replay", str(TRACES / "chains-tuned.fbs"), *ON_D3D12, "--json"]
        first = self.succeed(*replay, XDG_CACHE_HOME=str(self.folder))
        (entry,) = (self.folder / "barrier-tool" / "dxbc").iterdir()
        written = entry.stat()
        self.assertEqual(self.succeed(*replay, XDG_CACHE_HOME=str(self.folder)), first)
        self.assertEqual(entry.stat().st_mtime_ns, written.st_mtime_ns)
        entry.write_bytes(entry.read_bytes()[:-8])
        self.assertEqual(self.succeed(*replay, XDG_CACHE_HOME=str(self.folder)), first)
        self.assertEqual(entry.stat().st_size, written.st_size)


class Commands(Case):
    def test_devices_names_the_barrier_model(self) -> None:
        devices = json.loads(self.succeed("devices", "--json"))["devices"]
        self.assertIn(("d3d12", "legacy"), [(d["backend"], d["barrier_model"]) for d in devices])

    def test_what_is_missing_is_named_and_vulkan_needs_none_of_it(self) -> None:
        trace = TRACES / "chains-tuned.fbs"
        nothing = str(self.folder / "nothing")
        self.refuse(trace, "no Direct3D 12 runtime", BARRIER_D3D12_RUNTIME=nothing)
        self.refuse(trace, "no HLSL compiler", BARRIER_HLSL_COMPILER=nothing)
        for command in (["replay", str(trace)], ["devices"]):
            self.succeed(*command, BARRIER_D3D12_RUNTIME=nothing, BARRIER_HLSL_COMPILER=nothing)
        forced = run("replay", trace, "--backend", "d3d12", "--barriers", "enhanced")
        self.assertEqual(forced.returncode, 3)
        self.assertIn("lacks Enhanced Barriers", forced.stderr)

    def test_dump_marks_what_is_added(self) -> None:
        dump = ["dump", str(TRACES / "deferred.fbs"), "--backend", "d3d12", "--barriers"]
        self.assertRegex(
            self.succeed(*dump, "legacy"), r"\n\+ +transition .*: COMMON -> DEPTH_WRITE\n"
        )
        self.assertRegex(self.succeed(*dump, "enhanced"), r"\n  +texture .* / SHADER_RESOURCE\n")

    def test_time_covers_frames_and_labels(self) -> None:
        timed = ["replay", str(TRACES / "async.fbs"), *ON_D3D12, "--time", "--repeat", "2"]
        report = json.loads(self.succeed(*timed, "--json"))
        self.assertGreater(report["gpu_ms"], 0)
        self.assertIn("recolor", str(report["timing"]["labels"]))


if __name__ == "__main__":
    unittest.main()
