"""Writes text traces whose shaders are given as GLSL."""

import struct
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from workbench import Json, barrier, command, record

BUFFER_USAGE = (
    "StorageBuffer UniformBuffer StorageTexelBuffer UniformTexelBuffer VertexBuffer IndexBuffer "
    "IndirectBuffer TransferSrc TransferDst ShaderDeviceAddress"
)
STAGES = {
    "comp": "Compute",
    "vert": "Vertex",
    "tesc": "TessellationControl",
    "tese": "TessellationEvaluation",
    "geom": "Geometry",
    "frag": "Fragment",
}
HEAD = """#version 460
#extension GL_EXT_buffer_reference : enable
#extension GL_EXT_buffer_reference_uvec2 : enable
#extension GL_EXT_nonuniform_qualifier : enable
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#line 1
"""


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *(value & 0xFFFFFFFF for value in values))


@cache
def compiled(stage: str, source: str, options: str) -> list[int]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, f"shader.{stage}").write_text(HEAD + source)
        done = subprocess.run(
            ["glslangValidator", "-V", *options.split(), "-o", "out.spv", f"shader.{stage}"],
            cwd=folder,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + source
        code = Path(folder, "out.spv").read_bytes()
    return list(struct.unpack(f"<{len(code) // 4}I", code))


def extent(width: int, height: int = 1, depth: int = 1) -> Json:
    return {"width": width, "height": height, "depth": depth}


def byte_range(offset: int, size: int) -> Json:
    return {"offset": offset, "size": size}


def subresources(mips: int = 1, layers: int = 1, first_mip: int = 0) -> Json:
    fields = {"first_mip": first_mip, "mips": mips, "first_layer": 0, "layers": layers}
    return {"aspects": "Color", **fields}


class Trace:
    def __init__(self, **info: Any) -> None:
        self.records = [record("TraceInfo", program="test", **info), record("Queue", id=1)]
        self.commands: list[Json] = []
        self.objects: dict[int, Json] = {1: {}}
        self.shared: dict[str, int] = {}
        self.serial = 0

    def define(self, kind: str, **fields: Any) -> int:
        number = len(self.objects) + 1
        self.objects[number] = fields
        self.records.append(record(kind, id=number, **fields))
        return number

    def share(self, kind: str, **fields: Any) -> int:
        key = repr((kind, fields))
        if key not in self.shared:
            self.shared[key] = self.define(kind, **fields)
        return self.shared[key]

    def write(self, buffer: int, data: bytes, offset: int = 0) -> None:
        blob = self.share("Blob", bytes=list(data))
        ranges = [byte_range(offset, len(data))]
        self.records.append(record("HostWrite", buffer=buffer, ranges=ranges, data=blob))

    def buffer(self, name: str, data: bytes = bytes(1024), **fields: Any) -> int:
        number = self.define("Buffer", name=name, size=len(data), usage=BUFFER_USAGE, **fields)
        self.write(number, data)
        return number

    def image(self, name: str, side: int = 16, mips: int = 1, layers: int = 1, **more: Any) -> int:
        """Cleared, and in the layout General, by commands."""
        usage = "Storage Sampled TransferDst TransferSrc ColorAttachment"
        fields = {"format": "R32Uint", "extent": extent(side, side), "usage": usage} | more
        image = self.define("Image", name=name, mips=mips, layers=layers, **fields)
        whole = subresources(mips, layers)
        self.commands += [
            barrier(image=image, range=whole, new_layout="General"),
            command("ClearImage", image=image, layout="General", ranges=[whole]),
            barrier(),
        ]
        return image

    def view(self, image: int, **fields: Any) -> int:
        given = self.objects[image]
        whole = subresources(given["mips"], given["layers"])
        kind = "Type2DArray" if given["layers"] > 1 else given.get("type", "Type2D")
        defaults = {"format": given["format"], "range": whole, "type": kind}
        return self.share("ImageView", image=image, **(defaults | fields))

    def whole(self, resource: int) -> Json:
        """The descriptor of all of a buffer or an image."""
        given = self.objects[resource]
        if "size" in given:
            return {"buffer": resource, "size": given["size"]}
        return {"view": self.view(resource), "layout": "General"}

    def bindings(
        self,
        shaders: dict[str, str],
        slots: list[tuple[str, Any]],
        options: str = "-g",
        **fields: Any,
    ) -> Json:
        """A slot is a type with a resource or a descriptor; or with a list, where None is a gap."""
        layouts, descriptors = [], []
        for binding, (kind, given) in enumerate(slots):
            elements = given if isinstance(given, list) else [given]
            layouts.append({"binding": binding, "type": kind, "count": len(elements)})
            layouts[-1]["stages"] = " ".join(STAGES[stage] for stage in shaders)
            if None in elements:
                layouts[-1]["flags"] = "PartiallyBound"
            for element, each in enumerate(elements):
                if each is not None:
                    descriptor = self.whole(each) if isinstance(each, int) else each
                    descriptors.append({"binding": binding, "element": element, **descriptor})
        layout = self.share("BindGroupLayout", bindings=layouts)
        stages = [
            {"stage": STAGES[stage], "entry": "main"}
            | {"shader": self.share("Shader", spirv=compiled(stage, source, options))}
            for stage, source in shaders.items()
        ]
        sets = self.share("PipelineLayout", groups=[layout] * fields.pop("sets", 1))
        group = self.share("BindGroup", layout=layout, descriptors=descriptors)
        pipeline = self.share("Pipeline", layout=sets, shaders=stages)
        return {"pipeline": pipeline, "groups": [group], **fields}

    def labelled(self, label: str, *commands: Json) -> None:
        self.commands += [command("BeginLabel", name=label), *commands, command("EndLabel")]

    def dispatch(
        self, label: str, source: str, slots: list[tuple[str, Any]], groups: int = 1, **fields: Any
    ) -> None:
        bindings = self.bindings({"comp": source}, slots, **fields)
        self.labelled(label, command("Dispatch", bindings=bindings, groups=extent(groups)))

    def fill(self, label: str, buffer: int, offset: int, size: int, value: int = 0) -> None:
        part = byte_range(offset, size)
        self.labelled(label, command("FillBuffer", buffer=buffer, bytes=part, value=value))

    def upload(
        self, label: str, image: int, box: tuple[int, int, int, int], mip: int = 0, layer: int = 0
    ) -> None:
        """The box is x, y, width and height."""
        region = {
            "buffer_offset": 0,
            "row_length": 0,
            "image_height": 0,
            "layers": {"aspects": "Color", "mip": mip, "first_layer": layer, "layers": 1},
            "offset": {"x": box[0], "y": box[1], "z": 0},
            "extent": extent(*box[2:]),
        }
        source = self.buffer("texels", bytes(4 * box[2] * box[3]))
        fields = {"buffer": source, "image": image, "layout": "General", "regions": [region]}
        self.labelled(label, command("CopyBufferToImage", **fields))

    def draw(self, label: str, bindings: Json, state: Json, side: int = 1, **fields: Any) -> None:
        """In a pass without attachments."""
        area = {"x": 0, "y": 0, "width": side, "height": side}
        viewport = area | {"min_depth": 0, "max_depth": 1}
        fields["dynamic"] = self.share("DynamicState", viewports=[viewport], scissors=[area])
        draw = command(
            "Draw", bindings=bindings, state=self.share("RenderState", **state), **fields
        )
        self.labelled(label, command("BeginPass", area=area), draw, command("EndPass"))

    def submit(self) -> None:
        self.serial += 1
        commands = self.define("CommandList", commands=self.commands)
        self.records.append(record("Submission", queue=1, serial=self.serial, lists=[commands]))
        self.commands = []

    def finish(self) -> Json:
        self.submit()
        return {"version": 2, "records": [*self.records, record("End")]}
