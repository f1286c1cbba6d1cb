"""Grows a trace tenfold in one dimension at a time, and gives what that costs each command.

After ./dev build: PYTHONPATH=tests/support python3 bench/shapes_bench.py [SHAPE...]
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from workbench import COPYABLE, TOOL, Json, Program, barrier, command, copy, fill, record

SIZE = 1000
MOST_SECONDS = 20
COMMANDS = {
    "check": ["check"],
    "optimize": ["optimize", "-o", "out.fbs"],
    "optimize --reorder": ["optimize", "--reorder", "-o", "out.fbs"],
    "report": ["report", "-o", "out.html"],
    "trim --finding": ["trim", "--finding", "1", "-o", "out.fbs"],
}
SHAPES: dict[str, Callable[[Program, int], None]] = {}


def shape(make: Callable[[Program, int], None]) -> None:
    SHAPES[make.__name__.replace("_", "-")] = make


def pool(program: Program, count: int) -> int:
    return program.define("Buffer", size=128 * count, usage=COPYABLE)


def fill_at(buffer: int, index: int) -> Json:
    return command("FillBuffer", buffer=buffer, bytes={"offset": 128 * index, "size": 64})


def image(program: Program, **fields: int) -> int:
    extent = {"width": 4, "height": 4, "depth": 1}
    return program.define("Image", format="R8G8B8A8Unorm", extent=extent, usage=COPYABLE, **fields)


def layers(first: int = 0, count: int = 1) -> Json:
    return {"aspects": "Color", "first_mip": 0, "mips": 1, "first_layer": first, "layers": count}


def to_general(target: int, part: Json) -> Json:
    return barrier(image=target, range=part, new_layout="General")


def clear(target: int, part: Json) -> Json:
    return command("ClearImage", image=target, layout="General", ranges=[part])


@shape
def regions_of_a_copy(program: Program, count: int) -> None:
    source, target = pool(program, count), pool(program, count)
    regions = [{"src_offset": 128 * at, "dst_offset": 128 * at, "size": 64} for at in range(count)]
    step = command("CopyBuffer", src=source, dst=target, regions=regions)
    program.frame(step, barrier(), step)


@shape
def layers_of_an_image(program: Program, count: int) -> None:
    target = image(program, layers=count)
    parts = [layers(at) for at in range(count)]
    program.frame(*(it for part in parts for it in (to_general(target, part), clear(target, part))))


@shape
def images_in_one_heap(program: Program, count: int) -> None:
    heap = program.define("Heap", size=256 * count)
    images = [image(program, heap=heap, heap_offset=256 * at, heap_size=256) for at in range(count)]
    program.frame(
        *(it for one in images for it in (to_general(one, layers()), clear(one, layers())))
    )


@shape
def images_in_one_barrier(program: Program, count: int) -> None:
    images = [image(program) for _ in range(count)]
    entries = [to_general(one, layers())["op"]["dependencies"][0] for one in images]
    program.frame(
        command("Barrier", dependencies=entries), *(clear(one, layers()) for one in images)
    )


@shape
def ranges_under_whole_barriers(program: Program, count: int) -> None:
    buffer = pool(program, count)
    whole = program.at(1, barrier(buffer=buffer, bytes={"offset": 0, "size": 128 * count}))
    program.frame(*(it for at in range(count) for it in (fill_at(buffer, at), whole)))


@shape
def barriers_in_a_row(program: Program, count: int) -> None:
    buffer = program.buffer("data")
    program.frame(
        fill(buffer), *(program.at(at + 1, barrier()) for at in range(count)), fill(buffer)
    )


@shape
def call_sites(program: Program, count: int) -> None:
    buffer = program.buffer("data")
    steps = [program.at(at + 1, barrier() if at % 2 else fill(buffer)) for at in range(2 * count)]
    program.frame(*steps)
    program.frame(*steps)


@shape
def hazards(program: Program, count: int) -> None:
    steps = []
    for at in range(count):
        source = program.buffer(f"source {at}")
        steps += [
            program.at(2 * at + 1, fill(source)),
            program.at(2 * at + 2, copy(source, program.buffer(""))),
        ]
    program.frame(*steps)


@shape
def nested_labels(program: Program, count: int) -> None:
    buffer = program.buffer("data")
    steps = [
        (command("BeginLabel", name=f"level {at}"), fill(buffer), barrier()) for at in range(count)
    ]
    program.frame(*(it for step in steps for it in step), *[command("EndLabel")] * count)


@shape
def submissions_in_flight(program: Program, count: int) -> None:
    buffer = pool(program, count)
    for at in range(count):
        made = program.define("CommandList", commands=[fill_at(buffer, at), barrier()])
        program.records.append(record("Submission", queue=1, serial=at + 1, lists=[made]))


@shape
def queues(program: Program, count: int) -> None:
    made = program.define("CommandList", commands=[fill(program.buffer("data"))])
    timeline = program.define("Semaphore", timeline=True)
    all_queues = [program.define("Queue") for _ in range(count // 30)]
    for at in range(4 * len(all_queues)):
        program.records.append(
            record(
                "Submission",
                queue=all_queues[at % len(all_queues)],
                serial=at + 1,
                lists=[made],
                waits=[{"semaphore": timeline, "value": at}],
                signals=[{"semaphore": timeline, "value": at + 1}],
            )
        )


def cost(folder: str, words: list[str]) -> tuple[float, int]:
    """CPU seconds and peak KiB."""
    child = subprocess.Popen(
        [TOOL, *words, "trace.fbs"],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS)),
    )
    usage = os.wait4(child.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss


def costs(name: str, count: int) -> list[tuple[float, int]]:
    program = Program()
    SHAPES[name](program, count)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "trace.json").write_text(json.dumps(program.trace()))
        subprocess.run([TOOL, "convert", "trace.json", "-o", "trace.fbs"], cwd=folder, check=True)
        del program
        return [cost(folder, words) for words in COMMANDS.values()]


def main() -> None:
    print("| Shape: time and memory |", " | ".join(f"`{name}`" for name in COMMANDS), "|")
    print("|---" * (len(COMMANDS) + 1) + "|")
    for name in sys.argv[1:] or SHAPES:
        cells = [
            f"{large[0] / small[0]:.0f}× to {large[0]:.2f} s, {large[1] / small[1]:.1f}×"
            for small, large in zip(costs(name, SIZE), costs(name, 10 * SIZE))
        ]
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
