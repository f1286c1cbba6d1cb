"""A labelled trace of an engine's size, with three queues, and the source file that it names.

It has a needless barrier in each material's pass and one in each frame, and two hazards.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from workbench import COPYABLE, FULL, Json, command, record

SOURCE = "engine/renderer.cpp"
MATERIALS = 40
TILES = 20
TILE_FRAME = 3
SCRATCH_FRAME = 4
IN_FLIGHT = 3
BLOOM_MIPS = 5
SIDE = 32
WHOLE = {"offset": 0, "size": 64}


def mips(first: int = 0, count: int = 1) -> Json:
    return {"aspects": "Color", "first_mip": first, "mips": count, "first_layer": 0, "layers": 1}


DRAWN = {"range": mips(), "old_layout": "ColorAttachment", "new_layout": "ColorAttachment"}


class Engine:
    def __init__(self, frames: int) -> None:
        self.records = [record("TraceInfo", program="engine")]
        self.lines: list[str] = []
        self.sites: dict[tuple[int, ...], int] = {}
        self.callers: list[Json] = []
        self.commands: list[Json] = []
        self.last_id = 0
        self.graphics = self.add("Queue", name="graphics")
        self.compute = self.add("Queue", name="async compute", kind="Compute", family=2)
        self.transfer = self.add("Queue", name="uploads", kind="Transfer", family=3)
        self.uploaded = self.add("Semaphore", name="uploaded", timeline=True)
        self.simulated = self.add("Semaphore", name="simulated", timeline=True)
        ring = range(IN_FLIGHT)
        self.acquired = [self.add("Semaphore", name="acquired") for _ in ring]
        self.rendered = [self.add("Semaphore", name="rendered") for _ in ring]
        self.screens = [self.image("screen", presentable=True) for _ in ring]
        self.streams = [[self.buffer(f"stream {it}") for it in "abc"] for _ in ring]
        self.meshes = [[self.buffer(f"mesh {it}") for it in "abc"] for _ in ring]
        self.particles = [self.buffer("particles") for _ in ring]
        self.shadows = [self.image("shadow map") for _ in range(4)]
        self.targets = [self.image(f"material {it} target") for it in range(MATERIALS)]
        self.bloom = self.image("bloom", mips=BLOOM_MIPS)
        self.tiles = [self.buffer("tile") for _ in range(TILES)]
        self.culled = [self.buffer("culled") for _ in range(TILES)]
        self.scratch = [self.buffer("scratch") for _ in range(2)]
        for number in range(1, frames + 1):
            with self.call("main", "draw_frame();"):
                self.frame(number)
        self.records.append(record("End"))

    def trace(self) -> Json:
        return {"version": 2, "records": self.records}

    def source(self) -> bytes:
        return "".join(f"    {line}\n" for line in self.lines).encode()

    def place(self, line: str) -> str:
        return f"{SOURCE}:{self.lines.index(line) + 1}"

    def add(self, kind_of_record: str, **fields: Any) -> int:
        self.last_id += 1
        entry = {"record_type": kind_of_record, "record": {"id": self.last_id, **fields}}
        self.records.append(entry)
        return self.last_id

    def buffer(self, name: str) -> int:
        return self.add("Buffer", name=name, size=64, usage=COPYABLE, concurrent=True)

    def image(self, name: str, **fields: Any) -> int:
        """Its view has the next id."""
        extent = {"width": SIDE, "height": SIDE, "depth": 1}
        fields |= {"format": "R8G8B8A8Unorm", "usage": COPYABLE + " ColorAttachment"}
        image = self.add("Image", name=name, extent=extent, **fields)
        self.add("ImageView", image=image, format=fields["format"], range=mips())
        return image

    @contextmanager
    def call(self, function: str, line: str) -> Iterator[None]:
        if line not in self.lines:
            self.lines.append(line)
        self.callers.append(
            {"function": function, "file": SOURCE, "line": self.lines.index(line) + 1}
        )
        yield
        self.callers.pop()

    @contextmanager
    def label(self, name: str) -> Iterator[None]:
        self.commands.append(command("BeginLabel", name=name))
        yield
        self.commands.append(command("EndLabel"))

    def do(self, function: str, line: str, kind: str, **fields: Any) -> None:
        with self.call(function, line):
            key = tuple(it["line"] for it in self.callers)
            if key not in self.sites:
                self.sites[key] = self.add("CallSite", frames=self.callers[::-1])
        self.commands.append({**command(kind, **fields), "site": self.sites[key]})

    def barrier(self, function: str, line: str, **fields: Any) -> None:
        with self.call(function, line):
            entries = [{**FULL, **fields}]
            self.do("issue_barrier", "vkCmdPipelineBarrier2(...);", "Barrier", dependencies=entries)

    def transition(self, function: str, line: str, image: int, layouts: str, **part: int) -> None:
        old, new = layouts.split()
        self.barrier(
            function, line, image=image, range=mips(**part), old_layout=old, new_layout=new
        )

    def fill(self, function: str, line: str, buffer: int) -> None:
        self.do(function, line, "FillBuffer", buffer=buffer, bytes=WHOLE)

    def copy(self, function: str, line: str, src: int, dst: int) -> None:
        regions = [{"src_offset": 0, "dst_offset": 0, "size": 64}]
        self.do(function, line, "CopyBuffer", src=src, dst=dst, regions=regions)

    def render(self, function: str, image: int, draws: int) -> None:
        area = {"x": 0, "y": 0, "width": SIDE, "height": SIDE}
        color = {"view": image + 1, "layout": "ColorAttachment", "load": "Clear"}
        clear = {"aspects": "Color", "color_index": 0, "value": dict.fromkeys("rgba", 0)}
        rects = [{"rect": area, "first_layer": 0, "layers": 1}]
        line = f"issue_barrier({function}_target, ATTACHMENT);"
        self.transition(function, line, image, "Undefined ColorAttachment")
        self.do(function, f"begin_{function}();", "BeginPass", area=area, colors=[color])
        for _ in range(draws):
            line = f"draw_{function}();"
            self.do(function, line, "ClearAttachments", attachments=[clear], rects=rects)
        self.do(function, f"end_{function}();", "EndPass")

    def submit(self, queue: int, serial: int, waits: list[Json], signal: Json) -> None:
        lists = [self.add("CommandList", commands=self.commands)]
        self.commands = []
        fields = {"queue": queue, "serial": serial, "lists": lists}
        self.records.append(record("Submission", waits=waits, signals=[signal], **fields))

    def frame(self, number: int) -> None:
        slot = number % IN_FLIGHT
        if number > 2:
            done = [{"queue": self.graphics, "serial": number - 2}]
            self.records.append(record("HostWait", work=done))
        uploaded = {"semaphore": self.uploaded, "value": number}
        simulated = {"semaphore": self.simulated, "value": number}
        self.upload(slot)
        self.submit(self.transfer, number, [], uploaded)
        self.simulate(slot)
        self.submit(self.compute, number, [uploaded], simulated)
        screen, acquired = self.screens[slot], self.acquired[slot]
        self.records.append(record("Acquire", image=screen, semaphore=acquired))
        self.barrier("draw_frame", "issue_barrier(after_last_frame);")
        with self.label("Scene"):
            self.draw_scene(number)
        with self.label("Bloom"):
            self.draw_bloom()
        with self.label("Interface"):
            self.render("interface", screen, 10)
            line = "issue_barrier(screen, PRESENT);"
            self.transition("draw_frame", line, screen, "ColorAttachment Present")
        waits = [simulated, {"semaphore": acquired}]
        self.submit(self.graphics, number, waits, {"semaphore": self.rendered[slot]})
        self.records.append(
            record("Present", queue=self.graphics, image=screen, waits=[self.rendered[slot]])
        )

    def upload(self, slot: int) -> None:
        """Three chains, which --reorder interleaves."""
        for name, stream, mesh in zip("abc", self.streams[slot], self.meshes[slot]):
            with self.label(f"Stream {name}"):
                self.fill("upload", "fill(stream);", stream)
                self.barrier("upload", "issue_barrier(stream);")
                self.copy("upload", "copy(stream, mesh);", stream, mesh)

    def simulate(self, slot: int) -> None:
        """Its wait for an event is no barrier call."""
        event = self.add("Event", name="cleared")
        barrier = {"dependencies": [FULL]}
        particles = self.particles[slot]
        with self.label("Particles"):
            self.fill("simulate", "fill(particles);", particles)
            fields = {"event": event, "stages": "AllCommands", "barrier": barrier}
            self.do("simulate", "set(cleared);", "SetEvent", **fields)
            self.do("simulate", "wait(cleared);", "WaitEvent", events=[event], barrier=barrier)
            self.copy("simulate", "copy(mesh, particles);", self.meshes[slot][0], particles)

    def draw_scene(self, number: int) -> None:
        with self.label("Lights"), self.label("Shadows"), self.label("Sun"):
            for cascade, image in enumerate(self.shadows):
                with self.label(f"Cascade {cascade}"):
                    self.render("shadow", image, 30)
        self.barrier("draw_scene", "issue_barrier(after_shadows);")
        for material, image in enumerate(self.targets):
            kind = "opaque" if material < MATERIALS // 2 else "glass"
            with self.label(f"Material {material}"), self.call("draw_scene", f"draw_{kind}();"):
                self.render("material", image, 16)
                self.barrier("material", "issue_barrier(just_in_case);", image=image, **DRAWN)
        if number == TILE_FRAME:
            for index, (tile, culled) in enumerate(zip(self.tiles, self.culled)):
                with self.call("draw_scene", f"cull_{'lights' if index % 2 else 'decals'}();"):
                    self.fill("cull", "fill(tile);", tile)
                    self.copy("cull", "copy(tile, culled);", tile, culled)
        if number == SCRATCH_FRAME:
            self.fill("draw_scene", "fill(scratch[0]);", self.scratch[0])
            self.barrier("draw_scene", "issue_barrier(scratch[0]);")
            self.fill("draw_scene", "fill(scratch[1]);", self.scratch[1])
            self.copy("draw_scene", "copy(scratch[0], scratch[1]);", *self.scratch)

    def draw_bloom(self) -> None:
        image, function = self.bloom, "draw_bloom"
        line = "issue_barrier(bloom, TRANSFER_DST);"
        self.transition(function, line, image, "Undefined TransferDst", count=BLOOM_MIPS)
        fields = {"image": image, "layout": "TransferDst", "ranges": [mips()]}
        self.do(function, "clear(bloom);", "ClearImage", **fields)
        for mip in range(1, BLOOM_MIPS):
            line = "issue_barrier(bloom, mip - 1, TRANSFER_SRC);"
            self.transition(function, line, image, "TransferDst TransferSrc", first=mip - 1)
            region = {}
            for side, level in ("src", mip - 1), ("dst", mip):
                layers = {"aspects": "Color", "mip": level, "first_layer": 0, "layers": 1}
                region[f"{side}_layers"] = layers
                region[f"{side}_from"] = {"x": 0, "y": 0, "z": 0}
                region[f"{side}_to"] = {"x": SIDE >> level, "y": SIDE >> level, "z": 1}
            fields = {"src_layout": "TransferSrc", "dst_layout": "TransferDst", "regions": [region]}
            self.do(function, "blit(bloom, mip);", "BlitImage", src=image, dst=image, **fields)
