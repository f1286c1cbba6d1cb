"""Compares `check` and `optimize` with the specification and the Khronos layer, on generated Vulkan
programs that go through the capture layer. BARRIER_PROGRAMS says how many.

An independent judge: nothing in this folder shares code or tables with sync/.
"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Iterator

import causes
from faults import generate
from judge import Conflict, Judge
from observe import Finding, Observation, observe
from program import Call, Program
from timeline import Timeline

BATCH = 40


def resources(findings: list[Finding]) -> set[str]:
    return {each.resource for each in findings}


def rewrite_problems(seen: Observation, is_right: bool) -> Iterator[str]:
    for title, after in seen.rewritten.items():
        for judge, found, known in (
            ("the layer", after.layer, seen.original.layer),
            ("check", after.check, seen.original.check),
        ):
            for each in found:
                if each[:2] not in {old[:2] for old in known}:
                    yield f"{title} gains a finding of {judge}: {each}"
    if is_right:
        yield from (f"an output changes: {each}" for each in seen.changed_outputs)


def verdict_problems(seen: Observation, hazards: list[Conflict]) -> Iterator[str]:
    real = {each.later.cell.resource: each for each in reversed(hazards)}
    for each in seen.original.check:
        if each.resource not in real:
            yield f"check has a false alarm: {each}"
    for resource, hazard in real.items():
        if resource not in resources(seen.original.check + seen.original.doubts):
            yield f"check misses {hazard}"


def problems(program: Program, seen: Observation, tally: Counter[str]) -> Iterator[str]:
    timeline = Timeline(program.commands)
    hazards = Judge(timeline).hazards()
    assert program.faults or not hazards, f"{program.name} is not right: {hazards[0]}"
    invalid = [each for each in seen.live if not each.kind.startswith("SYNC-HAZARD")]
    assert not invalid, f"{program.name} is not valid: {invalid[0]}"
    tally["programs"] += 1
    tally["right by construction" if not program.faults else "weakened"] += 1
    tally["with a hazard by the specification"] += bool(hazards)
    if seen.failure:
        yield seen.failure
        return
    yield from verdict_problems(seen, hazards)
    yield from rewrite_problems(seen, is_right=not hazards)
    by_layer, by_check = resources(seen.live), resources(seen.original.check)
    tally["check and the layer name the same resources"] += by_layer == by_check
    found = set()
    for resource in sorted(by_layer ^ by_check):
        real = [each for each in hazards if each.later.cell.resource == resource]
        messages = [each for each in seen.live if each.resource == resource]
        if bool(real) == bool(messages):
            if resource in resources(seen.original.doubts) and real:
                found.add("the layer alone: check lists it, but not as certain")
        elif cause := causes.explain(program, timeline, real, messages):
            found.add(cause)
        else:
            yield f"the layer {'reports' if messages else 'misses'}, for no known cause: " + str(
                (messages or real)[0]
            )
    tally.update(found)


def check_that_a_known_hazard_is_reported(tool: Path, player: Path, folder: Path) -> None:
    program = generate(0)
    for call in program.commands[:-2]:
        for barrier in call.barriers if isinstance(call, Call) else []:
            barrier.source, barrier.target = (
                s._replace(accesses=frozenset()) for s in (barrier.source, barrier.target)
            )
    (seen,) = observe(tool, player, [program], folder)
    assert not seen.failure, seen.failure
    assert seen.live, "the layer reports nothing on a faulty program"
    assert seen.original.layer, "the layer reports nothing on the replay of a faulty program"
    assert seen.original.check, "check reports nothing on a faulty program"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("player", type=Path)
    parser.add_argument("--seed", type=int, help="try only this program")
    parser.add_argument("--keep", type=Path, help="leave the last traces in this folder")
    args = parser.parse_args()
    count = int(os.environ.get("BARRIER_PROGRAMS", BATCH))
    seeds = range(count) if args.seed is None else range(args.seed, args.seed + 1)
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        check_that_a_known_hazard_is_reported(args.tool, args.player, Path(scratch))
        folder = args.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for start in range(0, len(seeds), BATCH):
            programs = [generate(seed) for seed in seeds[start : start + BATCH]]
            for program, seen in zip(programs, observe(args.tool, args.player, programs, folder)):
                found = list(problems(program, seen, tally))
                tally["failed"] += bool(found)
                for problem in found:
                    print(f"seed {program.name[1:]} {program.faults}: {problem}", flush=True)
    for what, number in sorted(tally.items()):
        print(f"{number:6} {what}")
    return 1 if tally["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
