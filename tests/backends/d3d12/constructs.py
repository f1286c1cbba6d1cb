"""Single states, formats and shader constructs: each gives Vulkan's bytes, or is refused by name.

BARRIER_TOOL names the program.
"""

import os
import struct
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

from compare import CANNOT_RUN, hashes, judge, replay
from text_trace import Json, Trace, compile_glsl, extent

TOOL = os.environ["BARRIER_TOOL"]
RGBA = "R8G8B8A8Unorm"
AREA = {"x": 0, "y": 0, "width": 16, "height": 16}
VERTEX = """
layout(location = 0) flat out uint number;
void main() {
    number = uint(gl_VertexIndex) + 1u;
    vec2 at = vec2(number * uvec2(5u, 11u) % uvec2(13u, 15u)) / 8.0 - 0.8125;
    gl_Position = vec4(at, float(number % 5u) * 0.4 - 0.2, 1.0);
    gl_PointSize = SIZE;
}"""

Descriptors = Sequence[tuple[int, str, Json]]


class Constructs(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.trace = Trace()

    def texture(
        self,
        texel_format: str = RGBA,
        size: tuple[int, int] = (8, 8),
        image: Json | None = None,
        view: str = "Type2D",
        **sampler: Any,
    ) -> Descriptors:
        made = self.trace.image(texel_format, *size, "Sampled", **(image or {}))
        self.trace.upload(made, Random(1).randbytes(4096))
        state = {"sampler": self.trace.new("Sampler", **sampler)}
        return [(1, "CombinedImageSampler", self.trace.view(made, type=view) | state)]

    def dispatch(self, declared: str, code: str, descriptors: Descriptors = ()) -> None:
        """`code` sets the vec4 `value` from the number `n`, or from the coordinate `at`."""
        source = f"""{declared}
            layout(local_size_x = 64) in;
            layout(binding = 0) buffer Results {{ vec4 results[]; }};
            void main() {{
                int n = int(gl_LocalInvocationIndex);
                vec3 at = vec3(n & 7, n >> 3, n % 5) * 0.4375 - 1.53125;
                vec4 value = vec4(0.0);
                {code};
                results[n] = value;
            }}"""
        results = self.trace.buffer(bytes(1024))
        bound = [(0, "StorageBuffer", results), *descriptors]
        bindings = self.trace.bindings(compile_glsl({"comp": source}), bound)
        self.trace.run("Dispatch", bindings=bindings, groups=extent(1))
        self.trace.show_buffer(f"results{len(self.trace.outputs)}", results)

    def sample(self, kind: str, call: str, descriptors: Descriptors) -> None:
        self.dispatch(
            f"layout(binding = 1) uniform {kind} t;", f"value = vec4({call})", descriptors
        )

    def draw(
        self,
        code: str = "color = vec4(number) / 32.0",
        declared: str = "",
        more: dict[str, str] | None = None,
        call: Json | None = None,
        layers: int = 1,
        **state: Any,
    ) -> None:
        trace = self.trace
        fragment = f"""{declared}
            layout(location = 0) flat in uint number;
            layout(location = 0) out vec4 color;
            void main() {{ {code}; }}"""
        sources = {"vert": VERTEX.replace("SIZE", "1.0"), "frag": fragment, **(more or {})}
        bindings = trace.bindings(compile_glsl(sources))
        samples = state.get("samples", 1)
        shown = trace.image(RGBA, 16, 16, "ColorAttachment", layers=layers)
        color = trace.view(shown, type="Type2DArray")
        if samples > 1:
            resolved = {"resolve_view": color["view"], "resolve_layout": "General"}
            drawn = trace.image(RGBA, 16, 16, "ColorAttachment", samples=samples)
            color = trace.view(drawn) | resolved | {"resolve_mode": "Average"}
        usage = "DepthStencilAttachment"
        depth = trace.image("D32Sfloat", 16, 16, usage, samples=samples, layers=layers)
        attachments = {
            "colors": [color | {"load": "Clear"}],
            "depth": trace.view(depth, type="Type2DArray") | {"load": "Clear"},
        }
        viewport = AREA | {"min_depth": 0, "max_depth": 1}
        trace.run("BeginPass", area=AREA, layers=layers, **attachments)
        trace.run(
            "Draw",
            bindings=bindings,
            state=trace.new("RenderState", **state),
            dynamic=trace.new("DynamicState", viewports=[viewport], scissors=[AREA]),
            **(call or {"count": 12}),
        )
        trace.run("EndPass")
        trace.show_image(f"color{len(trace.outputs)}", shown)

    def outputs_on(self, backend: str) -> dict[str, str]:
        done = replay(TOOL, self.trace.save(self.folder / "trace.json"), backend)
        self.assertEqual(done.returncode, 0, done.stderr)
        return hashes(done.stdout)

    def expect_same(self) -> None:
        """No two outputs may be alike, as they would be if nothing ran."""
        expected = self.outputs_on("vulkan")
        self.assertEqual(len(set(expected.values())), len(self.trace.outputs), expected)
        self.assertEqual(self.outputs_on("d3d12"), expected)

    def expect_refusal(self, words: str) -> None:
        done = replay(TOOL, self.trace.save(self.folder / "trace.json"), "d3d12")
        self.assertEqual(done.returncode, CANNOT_RUN, done.stderr)
        self.assertIn(words, done.stderr)
        self.trace = Trace()

    def test_formats_and_samplers_that_direct3d_has_in_another_form(self) -> None:
        for descriptors in (
            self.texture("Bc1RgbUnormBlock"),
            self.texture("Bc1RgbaUnormBlock"),
            self.texture("Bc3UnormBlock", (8, 7), {"mips": 3}),
            self.texture("Bc3UnormBlock", (6, 10), {"mips": 3}),
            self.texture(address_u="MirrorClampToEdge"),
            self.texture(address_u="ClampToBorder", border="FloatOpaqueWhite"),
            self.texture(mag_filter="Linear", min_filter="Linear", reduction="Max"),
        ):
            self.sample("sampler2D", "textureLod(t, at.xy, float(n % 3))", descriptors)
        self.expect_same()

    def test_each_shape_of_image(self) -> None:
        line = self.texture(RGBA, (8, 1), {"type": "Type1D", "mips": 2}, "Type1D")
        self.sample("sampler1D", "textureLod(t, at.x, float(n >> 5))", line)
        cubes = {"layers": 12, "flags": "CubeCompatible"}
        self.sample(
            "samplerCubeArray",
            "textureLod(t, vec4(at, n & 1), 0.0) + float(textureSize(t, 0).z)",
            self.texture(image=cubes, view="CubeArray"),
        )
        self.sample(
            "sampler2DArrayShadow",
            "textureGradOffset(t, vec4(at.xy, n % 3, 0.5), vec2(0.0), vec2(0.0), ivec2(1, -2))",
            self.texture(
                "D16Unorm", (8, 8), {"layers": 3}, "Type2DArray", compare=True, compare_op="Less"
            ),
        )
        self.expect_same()

    def test_texels_fetched_in_a_loop(self) -> None:
        code = """for (int i = 0; i < n; ++i)
            value += floor(9.0 * texelFetch(t, ivec2(i & 7, i >> 3), 0))"""
        self.dispatch("layout(binding = 1) uniform sampler2D t;", code, self.texture())
        self.expect_same()

    def test_components_of_one_vector_converted_to_different_types(self) -> None:
        code = """ivec2 i = ivec2(at.xy * 9.0);
            value = vec4(i.y, uint(i.x) >> 9, i.x > 0, uint(at.z + 2.0))"""
        self.dispatch("", code)
        self.expect_same()

    def test_counts_of_bits_and_signs_keep_their_types(self) -> None:
        code = """value = vec4(-99 / (findMSB(n) + 2), -99 / (findLSB(n) + 2),
            -99 / (bitCount(n) + 1), floatBitsToUint(sign(at.x)) >> 20)"""
        self.dispatch("", code)
        self.expect_same()

    def test_the_bits_of_a_negated_float(self) -> None:
        self.dispatch("", "value.xy = vec2(floatBitsToUint(vec2(-at.x, abs(at.y))) >> 20)")
        self.expect_same()

    def test_a_long_chain_of_hashes_compiles(self) -> None:
        rounds = "h = (h ^ h >> 15) * 0x2c1b3c6du;" * 40
        self.dispatch("", f"uint h = uint(n); {rounds} value.x = n > 9 ? float(h >> 9) : at.x")
        self.expect_same()

    def test_a_switch_that_continues_its_loop(self) -> None:
        self.dispatch(
            "",
            """for (int i = 0; i < n; ++i) {
                switch (i % 4) {
                case 0: continue;
                case 1: switch (n % 3) { case 0: continue; case 1: value.x += 1.0; }
                default: if (i == 9) continue; value.y += 2.0;
                }
                value.z += value.y;
            }""",
        )
        self.expect_same()

    def test_a_long_array_of_few_different_descriptors(self) -> None:
        source = (
            "layout(binding = 1) uniform texture2D t[48]; layout(binding = 2) uniform sampler s;"
        )
        views = [self.texture(RGBA, (side, 4))[0][2] for side in range(3, 9)]
        table = [(1, "SampledImage", {**views[at * at % 7 % 6], "sampler": 0}) for at in range(48)]
        picks = "for (int i = 0; i < 48; i += 5) value += float(i) * floor(9.0 * CALL)"
        call = "textureLod(sampler2D(t[INDEX], s), at.xy, 0.0)"
        sampler = (2, "Sampler", {"sampler": views[0]["sampler"]})
        spelled = ";".join(
            f"value += {at}.0 * floor(9.0 * {call.replace('INDEX', str(at))})"
            for at in range(0, 48, 5)
        )
        self.dispatch(source, spelled, [*table, sampler])
        expected = self.outputs_on("vulkan")
        self.trace.outputs.clear()
        self.dispatch(source, picks.replace("CALL", call.replace("INDEX", "i")), [*table, sampler])
        self.assertEqual(self.outputs_on("d3d12"), expected)

    def test_the_vertex_index_of_indexed_indirect_points(self) -> None:
        indices = self.trace.buffer(struct.pack("<6H", 9, 4, 1, 7, 2, 5))
        geometry = self.trace.new("Geometry", indices=indices)
        for offset in (0, 3):
            words = self.trace.buffer(struct.pack("<5I", 5, 1, 1, offset, 0))
            call = {"indexed": True, "geometry": geometry, "indirect": {"buffer": words["buffer"]}}
            self.draw(call=call, topology="PointList")
        self.expect_same()

    def test_flat_values_from_the_last_vertex(self) -> None:
        for topology in ("LineStrip", "TriangleList", "TriangleStrip", "TriangleFan"):
            for is_last in (False, True):
                self.draw(topology=topology, provoking_vertex_last=is_last)
        self.expect_same()

    def test_multisampled_draws(self) -> None:
        self.draw(samples=4)
        self.draw(samples=4, sample_mask=5)
        self.draw(samples=4, alpha_to_coverage=True)
        self.draw(samples=4, topology="LineList")
        self.draw("color = vec4(gl_SampleID + number) / 32.0", samples=4)
        self.draw("color = vec4(1.0); gl_SampleMask[0] = int(number)", samples=4)
        self.expect_same()

    def test_a_geometry_shader_that_picks_layers(self) -> None:
        geometry = """
            layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
            layout(location = 0) flat out uint number;
            void main() {
                for (int i = 0; i < 3; ++i) {
                    gl_Position = gl_in[i].gl_Position; number = 7u;
                    gl_Layer = gl_PrimitiveIDIn % 3;
                    EmitVertex();
                }
            }"""
        self.draw("color = vec4(number + gl_Layer) / 32.0", more={"geom": geometry}, layers=3)
        self.expect_same()

    def test_generated_tessellation_shaders(self) -> None:
        self.assertEqual(judge(TOOL, range(7, 16, 8), self.folder, "tese"), [])

    def test_fragments_that_take_turns_within_a_subgroup(self) -> None:
        self.draw(
            """uint own = (number + uint(gl_FragCoord.x)) % 4u;
            for (uint turn = subgroupMin(own); turn <= subgroupMax(own); ++turn) {
                if (turn == own) color = vec4(turn + 1u) / 4.0;
            }""",
            "#extension GL_KHR_shader_subgroup_arithmetic : require\n",
        )
        self.expect_same()

    def test_what_would_differ_is_refused(self) -> None:
        self.draw(depth_clip=False, depth_test=True, depth_write=True)
        self.expect_refusal("neither clipped nor clamped")
        self.draw(more={"vert": VERTEX.replace("SIZE", "3.0")}, topology="PointList")
        self.expect_refusal("points with a size")
        self.draw("color = gl_PointCoord.xyxy", topology="PointList")
        self.expect_refusal("points with a size or with coordinates")
        self.draw("color = vec4(gl_SamplePosition, 0.0, 1.0)", samples=4)
        self.expect_refusal("built-in variable")
        self.draw(topology="LineList", line_mode="RectangularSmooth")
        self.expect_refusal("smooth lines")
        self.dispatch("", "value.x = float(double(n) / 3.0lf)")
        self.expect_refusal("64-bit numbers")
        shadow = self.texture("D16Unorm", (8, 8), {"mips": 2}, compare=True)
        self.sample("sampler2DShadow", "textureLod(t, at, 1.0)", shadow)
        self.expect_refusal("where the level matters")
        red = {"r": 0x3F800000, "g": 0, "b": 0, "a": 0}
        border = self.texture(address_u="ClampToBorder", border="FloatCustom", custom_border=red)
        self.sample("sampler2D", "textureLod(t, at.xy, 0.0)", border)
        self.expect_refusal("border colour")
        lines = self.texture(RGBA, (8, 1), {"type": "Type1D", "layers": 3}, "Type1DArray")
        self.sample("sampler1DArray", "textureLod(t, at.xz, 0.0)", lines)
        self.expect_refusal("view dimension")

    def test_images_share_memory_only_where_they_overlap(self) -> None:
        trace = self.trace
        heap = trace.new("Heap", size=8192)
        for name, offset in (("first", 0), ("beside", 4096), ("over", 0)):
            place = {"heap": heap, "heap_offset": offset, "heap_size": 4096}
            image = trace.image(RGBA, 16, 16, "ColorAttachment", **place)
            trace.upload(image, Random(name).randbytes(1024))
            trace.show_image(name, image)
        own, shared = self.outputs_on("vulkan"), self.outputs_on("d3d12")
        self.assertEqual(shared, own | {"first-Color": own["over-Color"]})


if __name__ == "__main__":
    unittest.main()
