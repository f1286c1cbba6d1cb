"""What `check --observe` says of each way in which a shader reaches memory."""

import os
import unittest
from typing import Any
from unittest import mock

from shader_traces import BUFFER_USAGE, Trace, byte_range, extent, subresources, words
from workbench import Json, Workbench, barrier, command, record

POOL = "layout(binding = 0) buffer Pool { uint at[]; };\n"
JOB = "layout(binding = 1) readonly buffer Job { uint job; };\n"
STORE = POOL + JOB + "void main() { at[job] = 1u; }"
LOAD = POOL + JOB + "void main() { uint value = at[job]; }"
POINT = "void main() { gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 1; }"
SCREEN = """layout(location = 0) out vec2 uv;
void main() {
    uv = 2 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(2 * uv - 1, 0, 1);
}"""


class Bench(Workbench):
    def setUp(self) -> None:
        super().setUp()
        self.start()

    def start(self, **info: Any) -> None:
        self.trace = Trace(**info)
        self.pool = self.trace.buffer("pool", address=0x10000)

    def run_on(self, label: str, source: str, job: int, first: Any = None, **fields: Any) -> None:
        first = first or ("StorageBuffer", self.pool)
        slots = [first, ("StorageBuffer", self.trace.buffer("job", words(job)))]
        self.trace.dispatch(label, source, slots, **fields)

    def observe(self, status: int) -> Json:
        self.file = self.write("trace.json", self.trace.finish())
        return dict(self.result("check", self.file, "--observe", status=status))

    def only(self, status: int, kind: str = "hazards") -> Json:
        report = self.observe(status)
        self.assertEqual(len(report[kind]), 1, report)
        return dict(report[kind][0])

    def racing(self) -> set[str]:
        """The labels of the earlier sides of the hazards. Nothing may be left open."""
        report = self.observe(1)
        self.assertEqual(report["unanalyzed"], [])
        return {hazard["earlier"]["label"] for hazard in report["hazards"]}

    def fill_each_word(self, count: int) -> None:
        for word in range(count):
            self.trace.fill(str(word), self.pool, 4 * word, 4)

    def words_read(self) -> set[int]:
        return {int(label) for label in self.racing()}


class Buffers(Bench):
    def test_neighbours_in_a_pool_are_a_warning_and_plain_check_points_here(self) -> None:
        self.run_on("first", STORE, 3)
        self.run_on("second", LOAD, 4)
        warning = self.only(0, "warnings")
        self.assertEqual(warning["kind"], "read-after-write")
        self.assertIn("not seen to touch the same data", warning["cause"])
        self.assertIn("--observe", self.tool("check", self.file, status=1))
        self.assertNotIn("--observe", self.tool("check", self.file, "--observe"))
        self.tool("check", self.file, "--observe", "--strict", status=1)

    def test_a_hazard_has_its_bytes_its_lines_and_a_proved_fix(self) -> None:
        for options in ("-g", "-gVS", "-g --target-env vulkan1.3"):
            with self.subTest(options):
                self.start()
                self.run_on("first", STORE, 3, options=options)
                self.run_on("second", "\n" + LOAD, 3, options=options)
                hazard = self.only(1)
                self.assertEqual(hazard["part"], "bytes 12-15")
                self.assertFalse(hazard["rests_on_binding"])
                place = {"file": "shader.comp", "set": 0, "binding": 0, "element": 0}
                self.assertEqual(hazard["earlier"]["shader"], place | {"line": 3})
                self.assertEqual(hazard["later"]["shader"], place | {"line": 4})
                self.assertTrue(hazard["fix_is_proved"])
        text = self.tool("check", self.file, "--observe", status=1)
        self.assertIn("through set 0, binding 0, element 0, at shader.comp:4", text)

    def test_a_load_leaves_out_padding_and_follows_the_layout_of_matrices(self) -> None:
        cases = [
            ("struct S { uint a; uvec2 b; };", "S at[];", "S v = at[job];", {4, 6, 7}),
            ("", "uvec3 at[];", "uvec3 v = at[job];", {4, 5, 6}),
            ("", "mat3 at;", "vec3 v = at[job];", {4, 5, 6}),
            ("", "layout(row_major) mat3 at;", "vec3 v = at[job];", {1, 5, 9}),
            ("", "layout(row_major) mat3x2 at;", "mat3x2 v = at;", {0, 1, 2, 4, 5, 6}),
            ("", "uint pad; uint at[3][3];", "uint v = at[job][job + 1];", {6}),
            ("", "uint at[];", "if (job == 0) { uint v = at[2]; } uint w = at[9];", {9}),
            ("", "uint at[];", "uint v = at[int16_t(job) + int16_t(4)];", {5}),
        ]
        for types, members, code, expected in cases:
            with self.subTest(members + code):
                self.start()
                self.fill_each_word(12)
                block = f"layout(binding = 0) buffer Pool {{ {members} }};"
                self.run_on("load", f"{types}{block}{JOB}void main() {{ {code} }}", 1)
                self.assertEqual(self.words_read(), expected)

    def test_two_bytes_of_one_word_do_not_race(self) -> None:
        source = STORE.replace("uint at", "uint8_t at").replace("1u", "uint8_t(1)")
        for label, byte in (("first", 5), ("second", 6), ("third", 6)):
            self.run_on(label, source, byte)
        hazard = self.only(1)
        self.assertEqual((hazard["earlier"]["label"], hazard["part"]), ("second", "byte 6"))

    def test_the_vulkan_memory_model_is_no_obstacle(self) -> None:
        pragma = (
            "#extension GL_KHR_memory_scope_semantics : enable\n#pragma use_vulkan_memory_model\n"
        )
        self.fill_each_word(3)
        self.run_on("load", pragma + LOAD, 1, options="--target-env vulkan1.2")
        self.assertEqual(self.words_read(), {1})

    def test_a_texel_buffer_counts_in_its_format(self) -> None:
        self.fill_each_word(12)
        view = {"buffer": self.pool, "offset": 16, "size": 64, "texel_format": "R32G32Uint"}
        source = "layout(binding = 0) uniform usamplerBuffer texels;" + JOB
        source += "void main() { uvec4 v = texelFetch(texels, int(job)); }"
        self.run_on("fetch", source, 2, ("UniformTexelBuffer", view))
        self.assertEqual(self.words_read(), {8, 9})

    def test_the_host_may_write_the_part_of_a_ring_that_no_shader_reads(self) -> None:
        source = "layout(binding = 0) uniform Ring { uvec4 at[64]; };" + JOB
        for offset, status in ((32, 0), (28, 1)):
            self.start()
            self.run_on(
                "read",
                source + "void main() { uvec4 v = at[job]; }",
                1,
                ("UniformBuffer", self.pool),
            )
            self.trace.submit()
            self.trace.write(self.pool, words(1), offset)
            self.assertEqual(len(self.observe(status)["hazards"]), status)

    def test_order_after_a_read_also_serves_the_bytes_that_it_left_out(self) -> None:
        stages = {"src_stages": "ComputeShader", "dst_stages": "ComputeShader"}
        for is_ordered in (True, False):
            self.start()
            self.run_on("racer", STORE, 9)
            self.run_on("first", STORE, 3)
            self.trace.commands.append(barrier(**stages, dst_access="ShaderStorageRead"))
            self.run_on("reader", LOAD, 4)
            if is_ordered:
                self.trace.commands.append(command("Barrier", dependencies=[stages]))
            self.run_on("second", STORE, 3)
            self.observe(0 if is_ordered else 1)

    def test_every_stage_of_a_draw_is_observed(self) -> None:
        def read(word: int) -> str:
            return f"{POOL}{JOB}void read() {{ uint v = at[job + {word}]; }}\n"

        levels = "gl_TessLevelOuter = float[4](1, 1, 1, 1);"
        corner = "gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 1;"
        shaders = {
            "vert": read(0) + "void main() { read(); }",
            "tesc": read(2) + f"layout(vertices = 1) out; void main() {{ read(); {levels} }}",
            "tese": read(4) + "layout(isolines) in; void main() { read(); }",
            "geom": read(6) + "layout(lines) in; layout(points, max_vertices = 1) out;"
            f"void main() {{ read(); {corner} EmitVertex(); }}",
            "frag": read(8)
            + "void main() { read(); uint v = at[11]; if (job == 1) { discard; } v = at[0]; }",
        }
        self.fill_each_word(12)
        slots = [
            ("StorageBuffer", self.pool),
            ("StorageBuffer", self.trace.buffer("job", words(1))),
        ]
        state = {"topology": "PatchList", "patch_points": 1}
        self.trace.draw("draw", self.trace.bindings(shaders, slots), state, count=1)
        self.assertEqual(self.words_read(), {1, 3, 5, 7, 9, 11})

    def test_a_count_buffer_says_which_arguments_are_read(self) -> None:
        count = self.trace.buffer("count", words(2))
        self.fill_each_word(16)
        indirect = {"buffer": self.pool, "count": 3, "stride": 20, "count_buffer": count}
        bindings = self.trace.bindings({"vert": POINT}, [])
        self.trace.draw("draw", bindings, {"rasterizer_discard": True}, indirect=indirect)
        self.assertEqual(self.words_read(), {0, 1, 2, 3, 5, 6, 7, 8})

    def test_many_accesses_in_calls_and_loops_are_all_noted(self) -> None:
        source = (
            POOL
            + JOB
            + """void pair(uint i) { uint v = at[i]; v = at[i + 2]; }
            void main() {
                pair(job);
                for (uint i = 0; i < 3 * job; ++i) {
                    for (uint j = 0; j < 2 * job; ++j) { pair(8 + 8 * i + j); }
                    if (i == job) { pair(34); continue; }
                    uint v = at[14 + 8 * i];
                }
                if (job == 1) { pair(40); return; }
                pair(45);
            }"""
        )
        self.fill_each_word(48)
        self.run_on("load", source, 1)
        in_loops = {8 + 8 * i + j for i in range(3) for j in range(4)} | {14, 30, 34, 36}
        self.assertEqual(self.words_read(), {1, 3, 40, 42} | in_loops)

    def test_no_mark_is_lost_where_neighbouring_invocations_collide_in_the_table(self) -> None:
        """A lost mark of the write would make the read of that word one of undefined contents."""
        self.pool = self.trace.define("Buffer", name="pool", size=512 << 14, usage=BUFFER_USAGE)
        source = POOL + JOB + "layout(local_size_x = 64) in;"
        source += "void main() { uint i = gl_GlobalInvocationID.x * 128; WORK; }"
        self.run_on("racer", STORE, 1)
        self.run_on("write", source.replace("WORK", "at[i] = 1u"), 0, groups=256)
        self.trace.commands.append(barrier())
        self.run_on("read", source.replace("WORK", "uint v = at[i]"), 0, groups=256)
        self.run_on("other", STORE, 2)
        kinds = {each["kind"] for each in self.observe(0)["warnings"]}
        self.assertEqual(kinds, {"write-after-write", "write-after-read"})

    def test_a_long_loop_is_followed_to_its_end(self) -> None:
        self.pool = self.trace.buffer("pool", bytes(4 * 20000))
        self.trace.fill("last", self.pool, 4 * 19999, 4)
        loop = "void main() { for (uint i = 0; i < job; ++i) { uint v = at[i]; } }"
        self.run_on("loop", POOL + JOB + loop, 20000)
        self.assertEqual(self.racing(), {"last"})

    def test_a_loop_that_the_device_cuts_short_does_not_clear_a_race(self) -> None:
        self.fill_each_word(2)
        loop = "void main() { for (uint i = 0; i <= job; ++i) { uint v = at[i / job]; } }"
        self.run_on("loop", POOL + JOB + loop, 70000)
        self.assertEqual(
            {each["earlier"]["label"] for each in self.observe(1)["hazards"]}, {"0", "1"}
        )

    def test_waste_is_that_of_plain_check(self) -> None:
        self.run_on("first", STORE, 3)
        self.trace.commands.append(barrier())
        self.run_on("second", LOAD, 4)
        self.run_on("third", STORE, 5)
        waste = self.observe(0)["waste"]
        self.assertEqual(waste, self.result("check", self.file, status=1)["waste"])
        self.assertNotIn("needless", [each["kind"] for each in waste])


class Strays(Bench):
    def test_an_access_outside_the_bound_range_is_a_hazard(self) -> None:
        fixed = POOL + JOB + "void main() { if (job == 4) { at[4] = 1u; } }"
        for source in (STORE, LOAD, fixed):
            for job in (3, 4):
                self.start()
                self.run_on(
                    "edge", source, job, ("StorageBuffer", {"buffer": self.pool, "size": 16})
                )
                hazards = self.observe(job - 3)["hazards"]
            self.assertEqual(
                [(h["kind"], h["resource"]) for h in hazards], [("out-of-bounds", "pool")]
            )
            self.assertIn("bytes 16-19 of a bound range of 16", hazards[0]["cause"])
            self.assertEqual(hazards[0]["later"]["shader"]["line"], 3)

    def test_with_robust_access_it_is_a_warning(self) -> None:
        self.start(features=["robustBufferAccess"])
        self.run_on("far", LOAD, -1)
        self.assertEqual(self.only(0, "warnings")["kind"], "out-of-bounds")

    def test_an_address_must_lie_in_a_buffer(self) -> None:
        source = "layout(buffer_reference) buffer Word { uint at; };" + JOB
        source += "void main() { Word(uvec2(job, 0)).at = 1u; }"
        for address, resource in ((0x10400, "pool"), (0, "")):
            self.start()
            self.run_on("inside", source, 0x103F0)
            self.run_on("outside", source, address)
            hazard = self.only(1)
            found = (hazard["kind"], hazard["later"]["label"], hazard["resource"])
            self.assertEqual(found, ("out-of-bounds", "outside", resource))

    def test_an_index_must_lie_in_its_array(self) -> None:
        source = POOL.replace("};", "} all[2];") + JOB + "void main() { all[job].at[0] = 1u; }"
        self.run_on("far", source, 1000, ("StorageBuffer", [self.pool, self.pool]))
        hazard = self.only(1)
        self.assertEqual(hazard["kind"], "invalid-descriptor")
        self.assertEqual(hazard["later"]["shader"]["element"], 1000)

    def test_an_index_must_reach_an_image_in_its_layout(self) -> None:
        source = "layout(binding = 0) uniform usampler2D all[2];" + JOB
        source += "void main() { uvec4 v = texelFetch(all[job], ivec2(0), 0); }"
        for job in (0, 1):
            self.start()
            sampler = {"sampler": self.trace.share("Sampler")}
            table = [self.trace.whole(self.trace.image(name)) | sampler for name in ("good", "bad")]
            table[1]["layout"] = "ShaderReadOnly"
            self.run_on("fetch", source, job, ("CombinedImageSampler", table))
            hazards = self.observe(job)["hazards"]
        self.assertEqual(
            [(h["kind"], h["resource"]) for h in hazards], [("layout-mismatch", "bad")]
        )
        self.assertEqual(hazards[0]["later"]["shader"]["element"], 1)


class Tables(Bench):
    """These need descriptor indexing, so they run only when they are named."""

    def test_an_index_must_reach_a_descriptor(self) -> None:
        source = "layout(binding = 0) uniform usampler2D all[];" + JOB
        source += "void main() { uvec4 v = textureLod(all[nonuniformEXT(INDEX)], vec2(0), 0); }"
        for index, job, is_bound, status in (
            ("job", 1, 1, 0),
            ("job", 2, 1, 1),
            ("2", 2, 1, 1),
            ("job", 1, 0, 1),
        ):
            with self.subTest((index, job, is_bound)):
                self.start()
                image = self.trace.whole(self.trace.image("image"))
                bound = image | {"sampler": self.trace.share("Sampler")} if is_bound else None
                table = ("CombinedImageSampler", [None, bound, None, bound])
                self.run_on("sample", source.replace("INDEX", index), job, table)
                found = [
                    (h["kind"], h["later"]["shader"]["element"])
                    for h in self.observe(status)["hazards"]
                ]
                self.assertEqual(found, [("invalid-descriptor", job)] * status)


class Images(Bench):
    def sampled(self, image: int, **sampler: Any) -> tuple[str, Json]:
        descriptor = self.trace.whole(image) | {"sampler": self.trace.share("Sampler", **sampler)}
        return "CombinedImageSampler", descriptor

    def upload_each_mip(self) -> int:
        image = self.trace.image("chain", mips=4, format="R8G8B8A8Unorm")
        for mip in range(4):
            self.trace.upload(str(mip), image, (0, 0, 16 >> mip, 16 >> mip), mip)
        return image

    def test_a_sample_reads_the_mip_that_its_sampler_allows(self) -> None:
        source = "layout(binding = 0) uniform sampler2D chain;" + JOB
        source += "vec4 look(sampler2D given) { return textureLod(given, vec2(0.3), float(job)); }"
        source += "void main() { look(chain); }"
        cases: list[tuple[int, Json, int]] = [
            (2, {"mipmap_mode": "Linear"}, 2),
            (3, {"max_lod": 1}, 1),
            (9, {}, 3),
        ]
        for job, sampler, mip in cases:
            self.start()
            self.run_on("sample", source, job, self.sampled(self.upload_each_mip(), **sampler))
            self.assertEqual(self.racing(), {str(mip)})

    def test_a_fragment_shader_reads_the_mip_that_the_device_chooses(self) -> None:
        source = """layout(binding = 0) uniform texture2D chain;
            layout(binding = 1) uniform sampler nearest;
            layout(location = 0) in vec2 uv;
            void main() { vec4 v = texture(sampler2D(chain, nearest), uv); }"""
        sampler = {"sampler": self.trace.share("Sampler")}
        slots = [("SampledImage", self.upload_each_mip()), ("Sampler", sampler)]
        self.trace.draw(
            "draw", self.trace.bindings({"vert": SCREEN, "frag": source}, slots), {}, 4, count=3
        )
        self.assertEqual(self.racing(), {"2"})

    def test_a_sample_outside_the_image_goes_by_the_address_mode(self) -> None:
        source = "layout(binding = 0) uniform sampler2DArray atlas;" + JOB
        source += "void main() { vec4 v = textureLod(atlas, vec3(1.3, 0.5, job), 0); }"
        for mode, column in (("Repeat", 4), ("ClampToEdge", 15)):
            self.start()
            image = self.trace.image("atlas", layers=2, format="R8G8B8A8Unorm")
            self.trace.upload("other layer", image, (0, 0, 16, 16))
            for x in range(16):
                self.trace.upload(str(x), image, (x, 0, 1, 16), layer=1)
            self.run_on("sample", source, 1, self.sampled(image, address_u=mode))
            self.assertEqual(self.racing(), {str(column)})

    def test_the_border_of_a_filter_is_left_open_and_no_hazard(self) -> None:
        source = "layout(binding = 0) uniform sampler2D atlas;" + JOB
        source += "void main() { vec4 v = textureLod(atlas, vec2(4.5 / 16), 0); }"
        for column, open_count in ((5, 1), (6, 0)):
            self.start()
            image = self.trace.image("atlas", format="R8G8B8A8Unorm")
            self.trace.upload("tile", image, (column, 0, 1, 16))
            self.run_on("sample", source, 0, self.sampled(image, mag_filter="Linear"))
            self.assertEqual(len(self.observe(0)["unanalyzed"]), open_count)

    def test_a_volume_is_told_apart_by_its_slices(self) -> None:
        image = self.trace.image("volume", type="Type3D", extent=extent(4, 4, 4))
        source = "layout(binding = 0, r32ui) uniform uimage3D volume;" + JOB
        source += "void main() { imageStore(volume, ivec3(gl_WorkGroupID.x, 1, job), uvec4(1)); }"
        for label, depth in (("first", 1), ("second", 2), ("third", 2)):
            self.run_on(label, source, depth, ("StorageImage", image), groups=4)
        self.assertEqual(self.racing(), {"second"})

    def test_a_cube_map_keeps_its_verdict_and_says_what_that_rests_on(self) -> None:
        image = self.trace.image("sky", layers=6, flags="CubeCompatible")
        self.trace.upload("face", image, (0, 0, 16, 16))
        view = self.trace.view(image, type="Cube", range=subresources(layers=6))
        kind, descriptor = self.sampled(image)
        source = "layout(binding = 0) uniform usamplerCube sky;" + JOB
        source += "void main() { uvec4 v = textureLod(sky, vec3(job, 0, 0), 0); }"
        self.run_on("sample", source, 1, (kind, descriptor | {"view": view}))
        self.assertTrue(self.only(1)["rests_on_binding"])


class Runs(Bench):
    def test_a_shader_that_cannot_be_observed_is_named_and_keeps_its_verdict(self) -> None:
        self.run_on("first", STORE, 3)
        self.run_on("crowded", LOAD, 4, sets=8)
        report = self.observe(1)
        self.assertTrue(report["hazards"][0]["rests_on_binding"])
        self.assertEqual([each["where"]["label"] for each in report["unanalyzed"]], ["crowded"])
        self.assertIn("no descriptor set free", report["unanalyzed"][0]["reason"])

    def test_work_that_waits_for_the_host_sees_what_that_writes(self) -> None:
        event = self.trace.define("Event")
        job = self.trace.buffer("late job", words(0))
        host = {"src_stages": "Host", "src_access": "HostWrite"}
        wait = {"dependencies": [host | {"dst_stages": "AllCommands", "dst_access": "MemoryRead"}]}
        self.trace.commands.append(command("WaitEvent", events=[event], barrier=wait))
        self.fill_each_word(3)
        self.trace.dispatch("load", LOAD, [("StorageBuffer", self.pool), ("StorageBuffer", job)])
        self.trace.submit()
        self.trace.write(job, words(2))
        self.trace.records.append(record("HostSetEvent", event=event, set=True))
        self.assertEqual(self.words_read(), {2})

    def test_an_address_leads_to_the_buffer_that_has_it_now(self) -> None:
        self.run_on("old", STORE, 0)
        self.trace.submit()
        self.trace.records.append(record("Retire", objects=[self.pool]))
        self.pool = self.trace.buffer("heir", words(2, 0, 0), address=0x10000)
        self.trace.fill("2", self.pool, 8, 4)
        source = "layout(buffer_reference) buffer Words { uint at[]; };" + JOB
        source += "void main() { Words all = Words(uvec2(job, 0)); uint v = all.at[all.at[0]]; }"
        self.run_on("load", source, 0x10000)
        self.assertEqual(self.words_read(), {2})

    def test_it_needs_a_device_and_contents_and_plain_check_needs_neither(self) -> None:
        self.run_on("alone", STORE, 3)
        self.observe(0)
        with mock.patch.dict(os.environ, VK_ICD_FILENAMES="none", VK_DRIVER_FILES="none"):
            self.tool("check", self.file, "--observe", status=3)
            self.tool("check", self.file)
        self.tool("check", self.file, "--observe", "--device", "no such device", status=3)
        self.start(contents=False)
        self.write("trace.json", self.trace.finish())
        self.assertIn("contents", self.tool("check", self.file, "--observe", status=2))

    def test_the_suite_observes_what_rests_on_a_binding_or_is_left_open(self) -> None:
        table = POOL.replace("};", "} all[2];") + JOB + "void main() { all[job].at[0] = 1u; }"
        for name, status in (("neighbours", 0), ("table", 1)):
            self.start()
            for job in (0, 1):
                if name == "table":
                    self.run_on(str(job), table, job, ("StorageBuffer", [self.pool, self.pool]))
                else:
                    self.run_on(str(job), STORE, job)
            self.trace.submit()
            self.trace.records.append(record("HostWait", work=[{"queue": 1, "serial": 1}]))
            self.trace.records.append(record("Output", buffer=self.pool, ranges=[byte_range(0, 8)]))
            (self.folder / name).mkdir()
            self.tool(
                "convert", self.write("trace.json", self.trace.finish()), "-o", f"{name}/case.fbs"
            )
            self.tool("check", f"{name}/case.fbs", status=1 - status)
            self.assertEqual(
                "error: write-after-write" in self.tool("suite", name, "--update", status=status),
                bool(status),
            )


if __name__ == "__main__":
    unittest.main(defaultTest=["Buffers", "Strays", "Images", "Runs"])
