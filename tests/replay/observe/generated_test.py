"""Holds `check --observe` against programs whose accesses only their generator knows.

Every index, offset and address comes from a buffer. The judge works on sets of words and texels,
and shares nothing with the checker. BARRIER_PROGRAMS sets the number of programs.
"""

import json
import os
import random
import subprocess
import tempfile
import unittest
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from shader_traces import Trace, byte_range, words
from workbench import TOOL, Json, barrier

PROGRAMS = int(os.environ.get("BARRIER_PROGRAMS", "200"))
PROGRAMS_IN_A_TRACE = 200
POOLS = 3
POOL_WORDS = 160
SIDE = 8

JOB = """layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer Job { uvec2 address; uint element, first, count, step; };
"""
BUFFER_ROUTES = {
    "bound": ("layout(binding = 1) buffer Pool { TYPE at[]; } pool;", "pool.at[index]"),
    "table": ("layout(binding = 1) buffer Pool { TYPE at[]; } all[3];", "all[element].at[index]"),
    "address": (
        "layout(buffer_reference, buffer_reference_align = 4) buffer Pool { TYPE at[]; };",
        "Pool(address).at[index]",
    ),
}
BUFFER_WORK = {
    "read": "TYPE value = PLACE;",
    "write": "PLACE = TYPE(1);",
    "atomic": "atomicAdd(PLACE, 1u);",
}
IMAGE_WORK = {
    "read": "uvec4 value = imageLoad(all[element], texel);",
    "write": "imageStore(all[element], texel, uvec4(1));",
    "atomic": "imageAtomicAdd(all[element], texel, 1u);",
    "fetch": "uvec4 value = texelFetch(all[element], texel, 0);",
    "sample": f"uvec4 value = textureLod(all[element], (vec2(texel) + 0.5) / {SIDE}.0, 0.0);",
}
VERTEX = "layout(location = 0) in uint value;\nvoid main() { gl_Position = vec4(value); }"


def job_shader(declaration: str, work: str) -> str:
    return f"""{JOB}{declaration}
void main() {{
    uint index = first + gl_GlobalInvocationID.x * step;
    ivec2 texel = ivec2(index % {SIDE}u, index / {SIDE}u);
    if (gl_GlobalInvocationID.x < count) {{ {work} }}
}}"""


@dataclass
class Access:
    label: str
    resource: str
    places: set[int]
    work: str
    element: int | None = None
    # A later barrier has ordered it, and has made these of its places visible.
    is_ordered: bool = False
    visible: set[int] = field(default_factory=set)

    @property
    def writes(self) -> bool:
        return self.work in ("write", "atomic")


@dataclass
class Race:
    earlier: Access
    later: Access
    places: set[int]

    def kinds(self) -> set[str]:
        if not self.earlier.writes:
            return {"write-after-read"}
        reads = {"read-after-write"} if self.later.work != "write" else set()
        return reads | ({"write-after-write"} if self.later.writes else set())


class Program:
    def __init__(self, trace: Trace, seed: int) -> None:
        self.trace, self.seed, self.dice = trace, seed, random.Random(seed)
        # The pools lie back to back, and the second one crosses a multiple of 4 GiB.
        start = (seed + 1 << 32) - 6 * POOL_WORDS
        self.addresses = [start + 4 * POOL_WORDS * index for index in range(POOLS)]
        self.pools = [
            trace.buffer(f"{seed} pool {index}", bytes(4 * POOL_WORDS), address=address)
            for index, address in enumerate(self.addresses)
        ]
        self.images = [trace.image(f"{seed} image {index}", SIDE) for index in range(2)]
        self.accesses: list[Access] = []
        self.races: list[Race] = []
        self.touching = 0
        steps = [self.use_buffer] * 6 + [self.use_image] * 3 + [self.fill, self.draw, self.upload]
        for number in range(self.dice.randint(3, 7)):
            self.dice.choice(steps)(f"{seed}.{number}")
            if self.dice.random() < 0.2:
                self.order()
        trace.submit()

    def name(self, resource: int) -> str:
        return str(self.trace.objects[resource]["name"])

    def note(self, access: Access) -> None:
        for earlier in self.accesses:
            kinds = {earlier.work, access.work}
            if earlier.resource != access.resource or kinds == {"atomic"}:
                continue
            if earlier.writes or (access.writes and not earlier.is_ordered):
                unseen = earlier.places - earlier.visible
                if shared := unseen & access.places:
                    self.races.append(Race(earlier, access, shared))
                elif any({place - 1, place + 1} & unseen for place in access.places):
                    self.touching += 1
        self.accesses.append(access)

    def order(self) -> None:
        """A full barrier, or one that makes only a part of one pool visible."""
        pool = self.dice.choice([None, *self.pools[:2]])
        first = self.dice.randrange(POOL_WORDS // 2)
        part = range(first, self.dice.randint(first + 1, POOL_WORDS))
        ranged = {"buffer": pool, "bytes": byte_range(4 * first, 4 * len(part))} if pool else {}
        self.trace.commands.append(barrier(**ranged))
        for access in self.accesses:
            access.is_ordered = True
            if pool is None or self.name(pool) == access.resource:
                access.visible |= access.places if pool is None else set(part)

    def run_in(self, resource: int, size: int, width: int = 1) -> tuple[int, int, int]:
        """A first element, a count and a step. It often starts at or next to an earlier end."""
        ends = [max(each.places) for each in self.accesses if each.resource == self.name(resource)]
        first = self.dice.randrange(size // width)
        if ends and self.dice.random() < 0.7:
            end = self.dice.choice(ends) + self.dice.choice([0, 1, 1])
            first = min(end, size - 1) // width
        step = self.dice.choice([1, 1, 1, 2, 3])
        return first, self.dice.randint(1, min((size // width - 1 - first) // step + 1, 40)), step

    def use_buffer(self, label: str) -> None:
        route, work = self.dice.choice([*BUFFER_ROUTES]), self.dice.choice([*BUFFER_WORK])
        width = 1 if work == "atomic" else self.dice.choice([1, 2])
        index = self.dice.choice([0, 1, 1, 1, 2])
        pool = self.pools[index]
        first, count, step = self.run_in(pool, POOL_WORDS, width)
        places = {(first + i * step) * width + j for i in range(count) for j in range(width)}
        # Part of the start comes from the address, or from a dynamic offset.
        moved = {"address": self.dice.randint(0, first), "bound": first // 64 * 64, "table": 0}[
            route
        ]
        address = self.addresses[index] + 4 * width * moved
        job = words(address, address >> 32, index, first - moved, count, step)
        slots: list[tuple[str, object]] = [("StorageBuffer", self.trace.buffer("job", job))]
        offsets = [4 * width * moved] if route == "bound" else []
        if route == "bound":
            slots += [
                ("StorageBufferDynamic", {"buffer": pool, "size": 4 * POOL_WORDS - offsets[0]})
            ]
        elif route == "table":
            slots += [("StorageBuffer", self.pools)]
        declaration, place = BUFFER_ROUTES[route]
        source = job_shader(declaration, BUFFER_WORK[work].replace("PLACE", place))
        source = source.replace("TYPE", "uint" if width == 1 else "uvec2")
        self.trace.dispatch(label, source, slots, groups=5, dynamic_offsets=offsets)
        element = {"bound": 0, "table": index, "address": None}[route]
        self.note(Access(label, self.name(pool), places, work, element))

    def use_image(self, label: str) -> None:
        work, index = self.dice.choice([*IMAGE_WORK, "write"]), self.dice.choice([0, 1, 1, 1])
        first, count, step = self.run_in(self.images[index], SIDE * SIDE)
        job = self.trace.buffer("job", words(0, 0, index, first, count, step))
        table = [self.trace.whole(image) for image in self.images]
        kind, declaration = "StorageImage", "layout(binding = 1, r32ui) uniform uimage2D all[2];"
        if work in ("fetch", "sample"):
            kind, declaration = (
                "CombinedImageSampler",
                "layout(binding = 1) uniform usampler2D all[2];",
            )
            table = [each | {"sampler": self.trace.share("Sampler")} for each in table]
        source = job_shader(declaration, IMAGE_WORK[work])
        self.trace.dispatch(label, source, [("StorageBuffer", job), (kind, table)], groups=5)
        places = {first + i * step for i in range(count)}
        self.note(Access(label, self.name(self.images[index]), places, work, index))

    def fill(self, label: str) -> None:
        first, count, _ = self.run_in(self.pools[1], POOL_WORDS)
        self.trace.fill(label, self.pools[1], 4 * first, 4 * count)
        self.note(
            Access(label, self.name(self.pools[1]), set(range(first, first + count)), "write")
        )

    def upload(self, label: str) -> None:
        x, y = self.dice.randrange(SIDE), self.dice.randrange(SIDE)
        width, height = self.dice.randint(1, SIDE - x), self.dice.randint(1, min(SIDE - y, 3))
        self.trace.upload(label, self.images[1], (x, y, width, height))
        places = {(y + row) * SIDE + x + column for row in range(height) for column in range(width)}
        self.note(Access(label, self.name(self.images[1]), places, "write"))

    def draw(self, label: str) -> None:
        """A shader makes its arguments and indices, so no reader of the trace knows them."""
        first, count, step = self.run_in(self.pools[1], POOL_WORDS)
        offset = self.dice.randint(-5, first)
        vertices = [first + i * step for i in range(count)]
        data = words(count, 1, 6, offset, 0, 77, *(vertex - offset for vertex in vertices), 99)
        seed, made = (self.trace.buffer(name, bytes(len(data))) for name in ("seed", "made"))
        self.trace.write(seed, data)
        work = """layout(binding = 0) readonly buffer Seed { uint seed[]; };
            layout(binding = 1) buffer Made { uint made[]; };
            void main() { made[gl_WorkGroupID.x] = seed[gl_WorkGroupID.x]; }"""
        before = self.trace.commands
        self.trace.commands = []
        self.trace.dispatch(
            "make", work, [("StorageBuffer", seed), ("StorageBuffer", made)], len(data) // 4
        )
        self.trace.commands += [barrier(), *before]
        whole = [self.trace.whole(self.pools[1])]
        geometry = self.trace.define(
            "Geometry", vertices=whole, indices=self.trace.whole(made), index_type="Uint32"
        )
        state = {
            "vertex_bindings": [{"binding": 0, "stride": 4}],
            "vertex_attributes": [{"location": 0, "binding": 0, "format": "R32Uint", "offset": 0}],
            "topology": "LineList" if count % 2 == 0 else "LineStrip",
            "rasterizer_discard": True,
        }
        bindings = self.trace.bindings({"vert": VERTEX}, [])
        indirect = {"buffer": made, "stride": 20}
        self.trace.draw(label, bindings, state, geometry=geometry, indexed=True, indirect=indirect)
        self.note(Access(label, self.name(self.pools[1]), set(vertices), "read"))


def observed(trace: Trace) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "programs.json")
        path.write_text(json.dumps(trace.finish()))
        arguments = [TOOL, "check", path, "--observe", "--hazards-only", "--json"]
        done = subprocess.run(arguments, capture_output=True, text=True)  # type: ignore[arg-type]
    assert done.returncode in (0, 1), done.stderr
    return dict(json.loads(done.stdout))


class Generated(unittest.TestCase):
    def assert_is_real(self, hazard: Json, races: list[Race]) -> None:
        sides = (hazard["resource"], hazard["earlier"]["label"], hazard["later"]["label"])
        found = [r for r in races if (r.later.resource, r.earlier.label, r.later.label) == sides]
        self.assertTrue(found, f"a false alarm: {hazard}")
        race = found[0]
        self.assertIn(hazard["kind"], race.kinds(), hazard)
        if hazard["part"].startswith("bytes"):
            first, last = map(int, hazard["part"].split()[1].split("-"))
            self.assertLessEqual(set(range(first // 4, last // 4 + 1)), race.places, hazard)
        for side, access in (("earlier", race.earlier), ("later", race.later)):
            self.assertEqual(hazard[side].get("shader", {}).get("element"), access.element, hazard)

    def test_the_verdicts_are_those_that_the_generator_knows(self) -> None:
        tally: Counter[str] = Counter()
        for start in range(0, PROGRAMS, PROGRAMS_IN_A_TRACE):
            trace = Trace()
            seeds = range(start, min(start + PROGRAMS_IN_A_TRACE, PROGRAMS))
            programs = [Program(trace, seed) for seed in seeds]
            races = [race for program in programs for race in program.races]
            report = observed(trace)
            self.assertEqual(report["unanalyzed"], [])
            for hazard in report["hazards"]:
                self.assert_is_real(hazard, races)
            reported = {hazard["later"]["label"] for hazard in report["hazards"]}
            for race in races:
                # An atomic that has overwritten the earlier access is reported in this one's place.
                stands_in = race.later.work == "atomic" and any(
                    other.earlier is race.earlier
                    and other.later.work == "atomic"
                    and other.later.label in reported
                    for other in races
                )
                self.assertTrue(race.later.label in reported or stands_in, f"a miss: {race}")
            tally.update("racy" if program.races else "clean" for program in programs)
            tally["touching"] += sum(program.touching for program in programs)
            tally["hazards"] += len(report["hazards"])
        print(dict(tally))
        self.assertGreater(min(tally["racy"], tally["clean"], tally["touching"]), PROGRAMS // 10)


if __name__ == "__main__":
    unittest.main()
