"""Builds text traces with shaders, images and draws."""

import array
import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]

STAGES = {
    "vert": "Vertex",
    "tesc": "TessellationControl",
    "tese": "TessellationEvaluation",
    "geom": "Geometry",
    "frag": "Fragment",
    "comp": "Compute",
}
BUFFER_USAGE = "TransferSrc StorageBuffer UniformBuffer UniformTexelBuffer VertexBuffer IndexBuffer"
FULL = {
    "src_stages": "AllCommands",
    "src_access": "MemoryWrite",
    "dst_stages": "AllCommands",
    "dst_access": "MemoryRead MemoryWrite",
}


def compile_glsl(
    sources: dict[str, str], target: str = "vulkan1.1", optimize: bool = False
) -> dict[str, list[int]]:
    """Both are by the stage's file extension."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for stage, source in sources.items():
            (folder / f"a.{stage}").write_text("#version 460\n" + source)
        files = [f"a.{stage}" for stage in sources]
        compiler = ["glslangValidator", "--quiet", "--target-env", target, *files]
        subprocess.run(compiler, cwd=folder, check=True)
        for file in folder.glob("*.spv") if optimize else ():
            subprocess.run(["spirv-opt", "-O", file, "-o", file], check=True)
        return {
            stage: list(array.array("I", (folder / f"{stage}.spv").read_bytes()))
            for stage in sources
        }


def aspects_of(texel_format: str) -> str:
    if not texel_format.startswith(("D", "X8D")):
        return "Color"
    return "Depth Stencil" if "S8" in texel_format else "Depth"


def extent(width: int, height: int = 1) -> Json:
    return {"width": width, "height": height, "depth": 1}


def level(aspect: str, mip: int = 0, layers: int = 1) -> Json:
    return {"aspects": aspect, "mip": mip, "first_layer": 0, "layers": layers}


class Trace:
    """One submission, in which each image is in the general layout."""

    def __init__(self) -> None:
        # With no list, a replay would also allow depths past 1, which Direct3D clamps.
        self.records: list[tuple[str, Json]] = [("TraceInfo", {"features": ["depthClamp"]})]
        self.commands: list[Json] = []
        self.outputs: list[Json] = []
        self.images: dict[int, Json] = {}
        self.queue = self.new("Queue")

    def new(self, kind: str, /, **fields: Any) -> int:
        self.records.append((kind, {"id": len(self.records), **fields}))
        return len(self.records) - 1

    def run(self, kind: str, /, **fields: Any) -> None:
        self.commands.append({"op_type": kind, "op": fields})

    def barrier(self, **fields: Any) -> None:
        self.run("Barrier", dependencies=[FULL | fields])

    def buffer(self, data: bytes) -> Json:
        """Its whole range."""
        buffer = self.new("Buffer", size=len(data), usage=BUFFER_USAGE + " IndirectBuffer")
        ranges = [{"offset": 0, "size": len(data)}]
        blob = self.new("Blob", bytes=list(data))
        self.records.append(("HostWrite", {"buffer": buffer, "ranges": ranges, "data": blob}))
        return {"buffer": buffer, "size": len(data)}

    def whole(self, image: int) -> Json:
        fields = self.images[image]
        counts = {name: fields.get(name, 1) for name in ("mips", "layers")}
        return {"aspects": aspects_of(fields["format"]), "first_mip": 0, "first_layer": 0, **counts}

    def image(self, texel_format: str, width: int, height: int, usage: str, **fields: Any) -> int:
        usage += " TransferSrc TransferDst"
        fields |= {"format": texel_format, "extent": extent(width, height), "usage": usage}
        image = self.new("Image", **fields)
        self.images[image] = fields
        self.barrier(image=image, range=self.whole(image), new_layout="General")
        return image

    def upload(self, image: int, data: bytes) -> None:
        """Each mip takes its texels a little further on."""
        fields = self.images[image]
        width, height = fields["extent"]["width"], fields["extent"]["height"]
        regions = [
            {
                "buffer_offset": 16 * mip,
                "row_length": 0,
                "image_height": 0,
                "layers": level(aspects_of(fields["format"]), mip, fields.get("layers", 1)),
                "offset": {"x": 0, "y": 0, "z": 0},
                "extent": extent(max(width >> mip, 1), max(height >> mip, 1)),
            }
            for mip in range(fields.get("mips", 1))
        ]
        buffer = self.buffer(data)["buffer"]
        self.run("CopyBufferToImage", buffer=buffer, image=image, layout="General", regions=regions)
        self.barrier()

    def view(self, image: int, **fields: Any) -> Json:
        """As a descriptor or an attachment names it."""
        fields = {"format": self.images[image]["format"], "range": self.whole(image), **fields}
        return {"view": self.new("ImageView", image=image, **fields), "layout": "General"}

    def bindings(
        self,
        code: dict[str, list[int]],
        descriptors: Sequence[tuple[int, str, Json]] = (),
        constants: bytes = bytes(4),
        special: int = 0,
    ) -> Json:
        """A descriptor has a binding and a type. Those of one binding are an array."""
        stages = " ".join(STAGES[stage] for stage in code)
        layouts: dict[int, Json] = {}
        entries = []
        for binding, kind, fields in descriptors:
            layout = layouts.setdefault(binding, {"binding": binding, "type": kind, "count": 0})
            entries.append({"binding": binding, "element": layout["count"], **fields})
            layout |= {"count": layout["count"] + 1, "stages": stages}
        group = self.new("BindGroupLayout", bindings=list(layouts.values()))
        pushed = [{"stages": stages, "offset": 0, "size": len(constants)}]
        common = {"entry": "main", "specializations": [{"constant": 0, "size": 4, "bits": special}]}
        shaders = [
            {"stage": STAGES[stage], "shader": self.new("Shader", spirv=words), **common}
            for stage, words in code.items()
        ]
        pipeline_layout = self.new("PipelineLayout", groups=[group], constants=pushed)
        return {
            "pipeline": self.new("Pipeline", layout=pipeline_layout, shaders=shaders),
            "groups": [self.new("BindGroup", layout=group, descriptors=entries)],
            "constants": list(constants),
        }

    def show_buffer(self, name: str, whole: Json) -> None:
        ranges = [{"offset": 0, "size": whole["size"]}]
        self.outputs.append({"name": name, "buffer": whole["buffer"], "ranges": ranges})

    def show_image(self, name: str, image: int) -> None:
        fields = self.images[image]
        for aspect in aspects_of(fields["format"]).split():
            layers = level(aspect, 0, fields.get("layers", 1))
            self.outputs.append({"name": f"{name}-{aspect}", "image": image, "layers": layers})

    def save(self, file: Path) -> Path:
        commands = len(self.records)
        records = [
            *self.records,
            ("CommandList", {"id": commands, "commands": self.commands}),
            ("Submission", {"queue": self.queue, "serial": 1, "lists": [commands]}),
            ("HostWait", {"work": [{"queue": self.queue, "serial": 1}]}),
            *(("Output", output) for output in self.outputs),
            ("End", {}),
        ]
        entries = [{"record_type": kind, "record": record} for kind, record in records]
        file.write_text(json.dumps({"version": 1, "records": entries}))
        return file
