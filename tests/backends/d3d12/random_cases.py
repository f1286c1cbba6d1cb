"""A seed's dispatch or draw, with random shaders, formats, samplers and fixed-function state."""

import struct
from random import Random
from typing import Any

from random_glsl import RESOURCES, Writer
from text_trace import Json, Trace, compile_glsl, extent

# The stage with the random code. The others of a draw are nearly fixed. "tese" is only on
# request, since lavapipe 26 crashes on the hull shaders.
KINDS = ("comp", "vert", "frag", "comp", "vert", "frag", "geom")
SIDE = 16
VERTICES = 16

SAMPLED_FORMATS = """R8Unorm R8Snorm R8G8Unorm R8G8Snorm R8G8B8A8Unorm R8G8B8A8Snorm R8G8B8A8Srgb
    A8B8G8R8UnormPack32 B8G8R8A8Unorm B8G8R8A8Srgb A2B10G10R10UnormPack32 R16Unorm R16Snorm
    R16G16Unorm R16G16Snorm R16G16B16A16Unorm R16G16B16A16Snorm R5G6B5UnormPack16
    A1R5G5B5UnormPack16 Bc1RgbUnormBlock Bc1RgbSrgbBlock Bc1RgbaUnormBlock
    Bc1RgbaSrgbBlock Bc2UnormBlock Bc2SrgbBlock Bc3UnormBlock Bc3SrgbBlock Bc4UnormBlock
    Bc4SnormBlock Bc5UnormBlock Bc5SnormBlock BC6HUfloatBlock Bc7UnormBlock Bc7SrgbBlock""".split()
INTEGER_FORMATS = """R8Uint R8G8Uint R8G8B8A8Uint A2B10G10R10UintPack32 R16Uint R16G16Uint
    R16G16B16A16Uint R32Uint R32G32Uint R32G32B32A32Uint""".split()
BLENDED_FORMATS = """R8Unorm R8G8B8A8Unorm R8G8B8A8Srgb B8G8R8A8Unorm A2B10G10R10UnormPack32
    R16G16Unorm R16Sfloat R16G16B16A16Sfloat R32G32Sfloat B10G11R11UfloatPack32
    R5G6B5UnormPack16""".split()
ATTRIBUTE_FORMATS = """R8Unorm R8G8Snorm R8G8B8A8Unorm B8G8R8A8Unorm A2B10G10R10UnormPack32
    A2B10G10R10SnormPack32 R16G16Snorm R16G16B16A16Unorm""".split()
DEPTH_FORMATS = "D16Unorm X8D24UnormPack32 D32Sfloat D24UnormS8Uint D32SfloatS8Uint".split()
COMPARISONS = "Never Less Equal LessOrEqual Greater NotEqual GreaterOrEqual Always".split()
ADDRESS_MODES = "Repeat MirroredRepeat ClampToEdge ClampToBorder MirrorClampToEdge".split()
BORDERS = "FloatTransparentBlack FloatOpaqueBlack FloatOpaqueWhite".split()
STENCIL_OPS = """Keep Zero Replace IncrementAndClamp DecrementAndClamp Invert IncrementAndWrap
    DecrementAndWrap""".split()
FACTORS = """Zero One SrcColor OneMinusSrcColor DstColor OneMinusDstColor SrcAlpha OneMinusSrcAlpha
    DstAlpha OneMinusDstAlpha SrcAlphaSaturate""".split()
# With what a geometry shader calls them.
TOPOLOGIES = {
    "PointList": "points",
    "LineList": "lines",
    "LineStrip": "lines",
    "TriangleList": "triangles",
    "TriangleStrip": "triangles",
    "TriangleFan": "triangles",
}

COMPUTE = """
layout(local_size_x = 4, local_size_y = 2) in;
layout(binding = 0, std430) buffer Results {
    uint sums[4]; int extremes[2]; uvec4 values[32]; Item items[32];
} results;
layout(binding = 7, r32ui) uniform uimage2D counts;
shared uint passed[8];
uint own;
WORK
void main() {
    own = gl_LocalInvocationIndex + 8u * (gl_WorkGroupID.x + gl_NumWorkGroups.x * gl_WorkGroupID.y);
    start(own + gl_GlobalInvocationID.x * 64u + gl_LocalInvocationID.y * 512u);
    work();
    passed[gl_LocalInvocationIndex] = x;
    barrier();
    results.values[own] += finish() + passed[7u - gl_LocalInvocationIndex];
}"""
COMPUTE_EFFECTS = """atomicAdd(results.sums[0], {u});atomicXor(results.sums[1], {u})
    atomicMax(results.sums[2], {u});atomicAnd(results.sums[3], {u} | 0xfff0fu)
    atomicMin(results.extremes[0], {i});atomicMax(results.extremes[1], {i})
    results.items[own] = item;results.values[own][{u} & 3u] = {u};x += results.items[own].list[1]
    y += atomicExchange(results.items[own].word, {u});x += uint(imageSize(counts).x)
    y += atomicCompSwap(results.items[own].word, y & 1u, {u})
    imageAtomicAdd(counts, {I}.xy & 3, {u})"""

VARYINGS = """
layout(location = 0) flat WAY uvec4 WAY_hash ARRAY;
layout(location = 1) SMOOTH WAY vec4 WAY_color ARRAY;
layout(location = 3, component = 1) flat WAY ivec2 WAY_pair ARRAY;
"""
VERTEX = """
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 color;
layout(location = 4) in uvec4 tag;
WORK
void main() {
    start(uint(gl_VertexIndex + 32 * gl_InstanceIndex) + mixed(tag));
    work();
    out_hash = finish();
    out_color = color;
    out_pair = ivec2(gl_VertexIndex, PARAMETER);
    gl_Position = position + vec4(0.125 * float(gl_InstanceIndex), 0.0, 0.0, 0.0);
    gl_PointSize = 1.0;
    CLIP
}"""
GEOMETRY = """
layout(PRIMITIVE, invocations = INVOCATIONS) in;
layout(MADE, max_vertices = 6) out;
WORK
void main() {
    start(mixed(in_hash[0]) + uint(gl_PrimitiveIDIn + 7 * gl_InvocationID));
    work();
    for (int n = 0; n < 4 + int(x % 3u); ++n) {
        int from = n % gl_in.length();
        out_hash = finish() + in_hash[from] + uint(n);
        out_color = in_color[from];
        out_pair = in_pair[from];
        gl_Position = gl_in[from].gl_Position + vec4(n & 1, n >> 1, 0, 0) * 0.25;
        gl_PrimitiveID = n;
        EmitVertex();
        if (n == 2 && (y & 1u) != 0u) EndPrimitive();
    }
}"""
CONTROL = """
layout(vertices = POINTS) out;
layout(location = 5) patch out uvec2 of_patch;
void main() {
    int from = gl_InvocationID % gl_PatchVerticesIn;
    out_hash[gl_InvocationID] = in_hash[from] + uint(gl_PrimitiveID);
    out_color[gl_InvocationID] = in_color[from];
    out_pair[gl_InvocationID] = in_pair[from] + gl_InvocationID;
    gl_out[gl_InvocationID].gl_Position = gl_in[from].gl_Position;
    barrier();
    if (gl_InvocationID == 1) {
        of_patch = out_hash[POINTS - 1].xy + out_hash[0].zw;
        for (int n = 0; n < 4; ++n) gl_TessLevelOuter[n] = float(1u + (in_hash[0].x >> n & 3u));
        gl_TessLevelInner[0] = 2.0;
        gl_TessLevelInner[1] = 3.0;
    }
}"""
# The order of a patch's primitives and of their vertices is open, so all have the same values.
EVALUATION = """
layout(DOMAIN) in;
layout(location = 5) patch in uvec2 of_patch;
WORK
void main() {
    start(mixed(in_hash[1]) + of_patch.y + uint(gl_PrimitiveID + gl_PatchVerticesIn));
    work();
    out_hash = finish() + uint(gl_TessLevelOuter[1]);
    out_color = in_color[2];
    out_pair = in_pair[2];
    vec2 at = gl_TessCoord.xy;
    gl_Position = vec4(gl_in[0].gl_Position.xy * 0.5 + at + 0.25 * at.yx * at.yx - 0.5, 0.5, 1.0);
}"""
FRAGMENT = """
layout(location = BLENDS) out uvec4 number;
layout(location = 1 - BLENDS) out vec4 blended;
WORK
void main() {
    start(mixed(in_hash) + uint(gl_FragCoord.x) + 16u * uint(gl_FragCoord.y));
    blended = in_color;
    FIRST
    work();
    number = finish() + in_hash + uvec4(in_pair, gl_FrontFacing, 0u);
}"""
FRAGMENT_STARTS = [
    "",
    "x += uint(gl_PrimitiveID);",
    "gl_FragDepth = float(x & 15u) / 16.0;",
    "x += bits(texture(picture, gl_FragCoord.xy / 4.0));",
    "x += bits(textureOffset(picture, gl_FragCoord.xy / 16.0, ivec2(1, -2), 1.0));",
    "x += uint(4.0 * textureOffset(shadow, vec3(gl_FragCoord.xy / 16.0, 0.5), ivec2(-1, 2)));",
    "x += uint(4.0 * textureProj(shadow, vec4(gl_FragCoord.xy / 8.0, 1.0, 2.0)));",
    "x += uint(dFdx(gl_FragCoord.x) + dFdyFine(gl_FragCoord.y * 5.0) + fwidth(gl_FragCoord.y));",
]


def substitute(text: str, **values: object) -> str:
    for name, value in values.items():
        text = text.replace(name, str(value))
    return text


class Case:
    def __init__(self, trace: Trace, seed: int, kind: str = "") -> None:
        self.trace = trace
        self.name = f"seed{seed}"
        self.random = Random(seed)
        self.kind = kind or KINDS[seed % 8 % len(KINDS)]
        self.sources: dict[str, str] = {}
        # Integers can't be blended, so such a case has no attachment for them.
        self.blends = self.kind != "frag" and self.maybe(0.3)
        if self.kind == "comp":
            self.dispatch()
        else:
            self.draw()
        trace.barrier()

    def pick(self, *options: Any) -> Any:
        return self.random.choice(options)

    def maybe(self, chance: float) -> bool:
        return self.random.random() < chance

    def noise(self, size: int) -> Json:
        return self.trace.buffer(self.random.randbytes(size))

    def work(self, stage: str, effects: str = "") -> str:
        is_random = stage == self.kind
        return Writer(self.random, effects).functions() if is_random else "void work() {}"

    def sampler(self, **fields: Any) -> int:
        modes = {f"address_{axis}": self.pick(*ADDRESS_MODES) for axis in "uv"}
        return self.trace.new("Sampler", border=self.pick(*BORDERS), **modes, **fields)

    def textures(self) -> list[tuple[int, str, Json]]:
        trace, pick = self.trace, self.pick
        size = pick(4, 6, 8, 13), pick(4, 7, 8)
        picture = trace.image(pick(*SAMPLED_FORMATS), *size, "Sampled", mips=pick(2, 3))
        numbers = trace.image(pick(*INTEGER_FORMATS), 4, 4, "Sampled", layers=2)
        shadow = trace.image("D16Unorm", 4, 4, "Sampled")
        for image in (picture, numbers, shadow):
            trace.upload(image, self.random.randbytes(896 if image == picture else 512))
        swizzle = {name: pick(*["Identity"] * 9, "Zero", "One", *"RGBA") for name in "rgba"}
        filters = {name: pick("Nearest", "Linear") for name in ("mag_filter", "min_filter")}
        samplers = [
            self.sampler(lod_bias=pick(0, 0, 1), max_lod=pick(0, 1, 9), **filters),
            trace.new("Sampler"),
            self.sampler(compare=True, compare_op=pick(*COMPARISONS)),
        ]
        views = [
            trace.view(picture, swizzle=swizzle),
            trace.view(numbers, type="Type2DArray"),
            trace.view(shadow),
        ]
        return [
            (3 + at, "CombinedImageSampler", views[at] | {"sampler": samplers[at]})
            for at in range(3)
        ]

    def bindings(self, results: Json | None = None, counts: Json | None = None) -> Json:
        texels = {"texel_format": self.pick("R8Uint", "R16G16Uint", "R32Uint")}
        descriptors = [
            *([(0, "StorageBuffer", results)] if results else []),
            (1, "StorageBuffer", self.noise(512) | {"offset": 64, "size": self.pick(384, 420)}),
            (2, "UniformBuffer", self.noise(512) | {"offset": self.pick(0, 64), "size": 448}),
            *self.textures(),
            (6, "UniformTexelBuffer", self.noise(64) | texels),
            *([(7, "StorageImage", counts)] if counts else []),
        ]
        sources = {stage: RESOURCES + source for stage, source in self.sources.items()}
        code = compile_glsl(sources, self.pick("vulkan1.0", "vulkan1.3"), self.maybe(0.3))
        return self.trace.bindings(code, descriptors, self.random.randbytes(32), self.pick(2, 3))

    def indirect(self, *words: int) -> Json:
        data = struct.pack(f"<{len(words) + 1}i", 0, *words)
        return {"buffer": self.trace.buffer(data)["buffer"], "offset": 4}

    def dispatch(self) -> None:
        trace = self.trace
        self.sources["comp"] = substitute(COMPUTE, WORK=self.work("comp", COMPUTE_EFFECTS))
        results = self.noise(2080)
        counts = trace.image("R32Uint", 4, 4, "Storage")
        size = {"indirect": self.indirect(2, 2, 1)} if self.maybe(0.2) else {"groups": extent(2, 2)}
        trace.run("Dispatch", bindings=self.bindings(results, trace.view(counts)), **size)
        trace.show_buffer(f"{self.name}-results", results)
        trace.show_image(f"{self.name}-counts", counts)

    def write_stages(self, topology: str) -> None:
        pick, sources = self.pick, self.sources
        smooth = pick("", "noperspective", "centroid")

        def varyings(way: str, array: str = "") -> str:
            return substitute(VARYINGS, WAY=way, SMOOTH=smooth, ARRAY=array)

        clips = self.kind in ("vert", "frag") and self.maybe(0.15)
        sources["vert"] = varyings("out") + substitute(
            VERTEX,
            PARAMETER=pick("gl_InstanceIndex", "gl_BaseVertex", "gl_BaseInstance", "gl_DrawID"),
            CLIP=f"gl_{pick('Clip', 'Cull')}Distance[0] = position.x + 0.25;" if clips else "",
            WORK=self.work("vert"),
        )
        if self.kind == "geom":
            made = pick("points", "line_strip", "triangle_strip", "triangle_strip")
            sources["geom"] = varyings("in", "[]") + varyings("out")
            sources["geom"] += substitute(
                GEOMETRY, PRIMITIVE=TOPOLOGIES[topology], INVOCATIONS=pick(1, 1, 2), MADE=made
            ).replace("WORK", self.work("geom"))
        elif self.kind == "tese":
            spacing = pick("equal", "fractional_even", "fractional_odd")
            domain = f"{pick('triangles', 'quads', 'isolines')}, {spacing}_spacing, "
            domain += pick("cw", "ccw", "ccw, point_mode")
            sources["tesc"] = varyings("in", "[]") + varyings("out", "[]")
            sources["tesc"] += substitute(CONTROL, POINTS=pick(3, 4))
            sources["tese"] = varyings("in", "[]") + varyings("out")
            sources["tese"] += substitute(EVALUATION, DOMAIN=domain, WORK=self.work("tese"))
        sources["frag"] = varyings("in") + substitute(
            FRAGMENT,
            BLENDS=int(self.blends),
            FIRST=pick(*FRAGMENT_STARTS),
            WORK=self.work("frag", "if ({u} == 3u) discard"),
        )

    def blend(self) -> Json:
        constant = self.pick("ConstantColor", "ConstantAlpha")
        factors = [*FACTORS, constant, f"OneMinus{constant}"]
        blend: Json = {"enabled": self.maybe(0.7), "write_mask": self.pick(15, 15, 5, 10)}
        for part in ("color", "alpha"):
            blend[f"{part}_op"] = self.pick("Add", "Subtract", "ReverseSubtract", "Min", "Max")
            blend |= {f"{side}_{part}": self.pick(*factors) for side in ("src", "dst")}
        return blend

    def stencil(self) -> Json:
        ops = {name: self.pick(*STENCIL_OPS) for name in ("fail", "pass", "depth_fail")}
        return ops | {"compare": self.pick(*COMPARISONS, *["Always"] * 6)}

    def state(self, topology: str, restarts: bool) -> int:
        pick, maybe = self.pick, self.maybe
        clamps = maybe(0.2)
        attributes = [(0, 0, "R32G32B32A32Sfloat", 0), (1, 0, pick(*ATTRIBUTE_FORMATS), 16)]
        attributes.append((4, 2, pick(*INTEGER_FORMATS), 0))
        names = ("location", "binding", "format", "offset")
        return self.trace.new(
            "RenderState",
            vertex_bindings=[
                {"binding": 0, "stride": 24},
                {"binding": 2, "stride": pick(0, 16, 32), "per_instance": True},
            ],
            vertex_attributes=[dict(zip(names, each)) for each in attributes],
            topology=topology,
            primitive_restart=restarts,
            patch_points=pick(2, 3, 4),
            tessellation_origin=pick("UpperLeft", "LowerLeft"),
            polygon_mode=pick(*["Fill"] * 9, "Line"),
            cull=pick(0, 0, 0, "Front", "Back"),
            front_face=pick("Clockwise", "CounterClockwise"),
            depth_clamp=clamps,
            depth_clip=not clamps,
            depth_negative_one_to_one=maybe(0.15),
            depth_bias=maybe(0.2),
            provoking_vertex_last=self.kind in ("vert", "frag") and not restarts and maybe(0.3),
            depth_test=maybe(0.6),
            depth_write=maybe(0.8),
            depth_compare=pick(*COMPARISONS[1:]),
            stencil_test=maybe(0.4),
            stencil_front=self.stencil(),
            stencil_back=self.stencil(),
            blends=[self.blend()] if self.blends else [],
        )

    def dynamic_state(self) -> int:
        pick = self.pick
        y, height = pick((0, SIDE), (SIDE, -SIDE), (4, 8))
        viewport = {"x": pick(0, 0, 2), "y": y, "width": SIDE, "height": height}
        values = {
            "compare_mask": pick(255, 6),
            "write_mask": pick(255, 13),
            "reference": pick(2, 5),
        }
        return self.trace.new(
            "DynamicState",
            viewports=[viewport | {"min_depth": 0, "max_depth": 1}],
            scissors=[{"x": pick(0, 3), "y": pick(0, 1), "width": pick(12, 99), "height": 14}],
            depth_bias_constant=pick(-3, 64),
            depth_bias_slope=pick(0, 1.5),
            blend_constants={"r": 0.25, "g": 0.5, "b": 1, "a": 0.75},
            stencil_front=values,
            stencil_back=values,
        )

    def geometry(self, restarts: bool) -> int:
        def vertex() -> bytes:
            w = self.pick(1, 1, 2)
            x, y = (self.random.randint(-40, 32) / 64 + 1 / 256 for _ in "xy")
            z = self.random.randint(-2, 18) / 16
            return struct.pack("<4f", x * w, y * w, z * w, w) + self.random.randbytes(8)

        code, index_type, cut = self.pick(("H", "Uint16", 0xFFFF), ("I", "Uint32", 0xFFFFFFFF))
        indices = [self.random.randrange(2, VERTICES - 3) for _ in range(VERTICES)]
        indices[7] = cut if restarts else indices[7]
        vertices = self.trace.buffer(b"".join(vertex() for _ in range(VERTICES)))
        return self.trace.new(
            "Geometry",
            vertices=[vertices, {}, self.noise(160)],
            indices=self.trace.buffer(struct.pack(f"<{VERTICES}{code}", *indices)),
            index_type=index_type,
        )

    def counts(self, indexed: bool, may_be_indirect: bool) -> Json:
        pick = self.pick
        counts = {"count": 12, "instances": pick(1, 2), "first": pick(0, 3)}
        counts |= {"vertex_offset": pick(0, 3, -2)} if indexed else {}
        counts["first_instance"] = pick(0, 2)
        if not may_be_indirect or self.maybe(0.7):
            return counts
        words = [*counts.values(), 6, *list(counts.values())[1:]]
        return {
            "indirect": self.indirect(*words) | {"count": pick(1, 2), "stride": 4 * len(counts)}
        }

    def draw(self) -> None:
        trace, pick = self.trace, self.pick
        topologies = list(TOPOLOGIES) + ["TriangleList"] * 3
        topology = "PatchList" if self.kind == "tese" else pick(*topologies)
        is_fan = topology == "TriangleFan"
        indexed = not is_fan and self.maybe(0.5)
        restarts = indexed and "Strip" in topology and self.maybe(0.5)
        self.write_stages(topology)
        bindings = self.bindings()
        images = {
            "number": trace.image("R32G32B32A32Uint", SIDE, SIDE, "ColorAttachment"),
            "blended": trace.image(pick(*BLENDED_FORMATS), SIDE, SIDE, "ColorAttachment"),
            "depth": trace.image(pick(*DEPTH_FORMATS), SIDE, SIDE, "DepthStencilAttachment"),
        }
        half, quarter = 0x3F000000, 0x3E800000
        clears = [
            (1, 2, 3, pick(4, half)),
            (half, quarter, 0, half),
            (pick(half, quarter), 3, 0, 0),
        ]
        *colors, depth = (
            trace.view(image) | {"load": "Clear", "clear": dict(zip("rgba", clear))}
            for image, clear in zip(images.values(), clears)
        )
        stencil = {"stencil": depth} if "S8" in trace.images[images["depth"]]["format"] else {}
        area = {"x": 0, "y": 0, "width": SIDE, "height": SIDE}
        trace.run("BeginPass", area=area, colors=colors[self.blends :], depth=depth, **stencil)
        trace.run(
            "Draw",
            bindings=bindings,
            state=self.state(topology, restarts),
            dynamic=self.dynamic_state(),
            geometry=self.geometry(restarts),
            indexed=indexed,
            **self.counts(indexed, not is_fan),
        )
        trace.run("EndPass")
        for name, image in images.items():
            trace.show_image(f"{self.name}-{name}", image)
