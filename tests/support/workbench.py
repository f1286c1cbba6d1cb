"""Runs the tool in a folder of the test's own, on small text traces."""

import itertools
import json
import os
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BARRIER_BUILD", ROOT / "build"))
TOOL = BUILD / "bin/barrier-tool"
# A library that is built with a sanitizer needs its runtime in the program that loads it.
RUNTIME = os.environ.get("BARRIER_TEST_RUNTIME")
SANITIZER_PREFIX = ["env", f"LD_PRELOAD={RUNTIME} libstdc++.so.6"] if RUNTIME else []

Json = dict[str, Any]

FULL = {
    "src_stages": "AllCommands",
    "src_access": "MemoryWrite",
    "dst_stages": "AllCommands",
    "dst_access": "MemoryRead MemoryWrite",
}
COPYABLE = "TransferSrc TransferDst"


def record(kind: str, **fields: Any) -> Json:
    return {"record_type": kind, "record": fields}


def command(kind: str, **fields: Any) -> Json:
    return {"op_type": kind, "op": fields}


def barrier(**fields: Any) -> Json:
    return command("Barrier", dependencies=[{**FULL, **fields}])


def trace_of(objects: list[Json], commands: list[Json], output: Json) -> Json:
    start = [record("TraceInfo", program="test"), record("Queue", id=1)]
    work = [
        record("CommandList", id=99, commands=commands),
        record("Submission", queue=1, serial=1, lists=[99]),
        record("HostWait", work=[{"queue": 1, "serial": 1}]),
    ]
    return {"version": 1, "records": [*start, *objects, *work, output, record("End")]}


def upload(
    texels: bytes,
    texel_format: str = "R8G8B8A8Unorm",
    aspect: str = "Color",
    name: str = "picture",
    side: int = 4,
) -> Json:
    """Copies texels into a square image, which is the output."""
    extent = {"width": side, "height": side, "depth": 1}
    layers = {"aspects": aspect, "mip": 0, "first_layer": 0, "layers": 1}
    aspects = "Depth Stencil" if "S8" in texel_format else aspect
    whole = {"aspects": aspects, "first_mip": 0, "mips": 1, "first_layer": 0, "layers": 1}
    region = {"buffer_offset": 0, "row_length": 0, "image_height": 0, "layers": layers}
    region |= {"offset": {"x": 0, "y": 0, "z": 0}, "extent": extent}
    objects = [
        record("Buffer", id=2, size=len(texels), usage=COPYABLE, host_visible=True),
        record("Image", id=3, name=name, format=texel_format, extent=extent, usage=COPYABLE),
        record("Blob", id=4, bytes=list(texels)),
        record("HostWrite", buffer=2, ranges=[{"offset": 0, "size": len(texels)}], data=4),
    ]
    commands = [
        barrier(image=3, range=whole, new_layout="TransferDst"),
        command("CopyBufferToImage", buffer=2, image=3, layout="TransferDst", regions=[region]),
    ]
    return trace_of(objects, commands, record("Output", image=3, layers=layers))


def relay(barriers: int = 1, name: str = "counts", value: int = 7, rounds: int = 1) -> Json:
    """Fills a buffer and copies it to the output, with this many barriers between the two."""
    whole = {"offset": 0, "size": 64}
    objects = [
        record("Buffer", id=2, name=name, size=64, usage=COPYABLE),
        record("Buffer", id=3, name="result", size=64, usage=COPYABLE),
    ]
    steps = [
        command("BeginLabel", name=name),
        command("FillBuffer", buffer=2, bytes=whole, value=value),
        command("EndLabel"),
        *[barrier()] * barriers,
        command(
            "CopyBuffer", src=2, dst=3, regions=[{"src_offset": 0, "dst_offset": 0, "size": 64}]
        ),
    ]
    commands = [*steps, barrier()] * (rounds - 1) + steps
    return trace_of(objects, commands, record("Output", buffer=3, ranges=[whole]))


class Program:
    """Writes a trace frame by frame. A command's call site is a line of frame.cpp."""

    def __init__(self) -> None:
        self.records = [record("TraceInfo", program="test"), record("Queue", id=1)]
        self.sites: dict[tuple[tuple[str, int], ...], int] = {}
        self.ids = itertools.count(2)
        self.serial = 0

    def define(self, kind: str, **fields: Any) -> int:
        number = next(self.ids)
        self.records.append(record(kind, id=number, **fields))
        return number

    def buffer(self, name: str, **fields: Any) -> int:
        return self.define("Buffer", name=name, size=64, usage=COPYABLE, **fields)

    def at(self, line: int, call: Json, *inner: tuple[str, int]) -> Json:
        """`inner` are the functions and lines that it goes through, the innermost first."""
        stack = (*inner, ("frame", line))
        if stack not in self.sites:
            frames = [{"function": name, "file": "frame.cpp", "line": at} for name, at in stack]
            self.sites[stack] = self.define("CallSite", frames=frames)
        return {**call, "site": self.sites[stack]}

    def frame(self, *commands: Json, shows: int = 0) -> None:
        self.serial += 1
        made = self.define("CommandList", commands=commands)
        self.records += [
            record("Submission", queue=1, serial=self.serial, lists=[made]),
            record("HostWait", work=[{"queue": 1, "serial": self.serial}]),
        ]
        if shows:
            self.records.append(record("Output", buffer=shows, ranges=[{"offset": 0, "size": 32}]))

    def trace(self, whole: bool = True) -> Json:
        return {"version": 1, "records": self.records + [record("End")] * whole}


def fill(buffer: int) -> Json:
    return command("FillBuffer", buffer=buffer, bytes={"offset": 0, "size": 64}, value=0)


def copy(source: int, target: int) -> Json:
    region = {"src_offset": 0, "dst_offset": 0, "size": 64}
    return command("CopyBuffer", src=source, dst=target, regions=[region])


def png(rows: list[bytes]) -> bytes:
    """Of 8-bit RGB."""

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", len(rows[0]) // 3, len(rows), 8, 2, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row for row in rows))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + data) + chunk(b"IEND")


class Workbench(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name: str, content: Json | bytes) -> Path:
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return file

    def tool(self, *words: str | Path, status: int = 0) -> str:
        """What it printed, or for bad input and with no device its error."""
        done = subprocess.run([TOOL, *words], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout if status < 2 else done.stderr

    def result(self, *words: str | Path, status: int = 0) -> Any:
        return json.loads(self.tool(*words, "--json", status=status))

    def scene(self, name: str) -> Any:
        """A trace of the regression suite, to edit."""
        self.tool("convert", ROOT / "traces" / f"{name}.fbs", "-o", "scene.json")
        return json.loads((self.folder / "scene.json").read_text())
