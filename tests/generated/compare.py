"""Compares `check` and `optimize` with the specification and the Khronos layer, on generated Vulkan
programs that go through the capture layer. BARRIER_PROGRAMS says how many.

An independent judge: nothing in this folder shares code or tables with sync/.
"""

import argparse
import os
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Iterator

import causes
import limits
from faults import generate
from judge import Conflict, Judge
from observe import Finding, Observation, observe
from program import Call, Pass, Program
from script import script
from timeline import Timeline

BATCH = 40

# A batch must have each of these, so that the generator can't lose one unnoticed.
FEATURES = {
    "with several subpasses": r"^next",
    "with a barrier in a pass": r"^barrier . [13] ",
    "with an input attachment": r"^draw input",
    "with multiview": r"^begin . \d \w+ 0 2 ",
    "with an event": r"^wait",
    "with a swapchain": r"^present",
}


def resources(findings: list[Finding]) -> set[str]:
    return {each.resource for each in findings}


def rewrite_problems(program: Program, seen: Observation, found: set[str]) -> Iterator[str]:
    def new(after: list[Finding], before: list[Finding]) -> list[Finding]:
        return [each for each in after if each[:2] not in {old[:2] for old in before}]

    for title, after in seen.rewritten.items():
        for each in new(after.check, seen.original.check):
            yield f"{title} gains a finding of check: {each}"
        for each in new(after.layer, seen.live + seen.original.layer):
            if limit := limits.of_optimize(program, each):
                found.add(f"optimize gains a message: {limit}")
            else:
                yield f"{title} gains a finding of the layer: {each}"


def verdict_problems(
    program: Program, seen: Observation, hazards: list[Conflict], found: set[str]
) -> Iterator[str]:
    real = {each.later.cell.resource: each for each in reversed(hazards)}
    for each in seen.original.check:
        if each.resource not in real:
            yield f"check has a false alarm: {each}"
    for resource, hazard in real.items():
        if resource not in resources(seen.original.check + seen.original.doubts):
            if limit := limits.of_check(program, resource):
                found.add(f"check misses: {limit}")
            else:
                yield f"check misses {hazard}"


def layer_problems(
    program: Program, seen: Observation, hazards: list[Conflict], found: set[str]
) -> Iterator[str]:
    """Adds the causes of disagreement to `found`. Only a resource's first finding is compared."""
    real = {each.later.cell.resource: each for each in reversed(hazards)}
    messages = {each.resource: each for each in reversed(seen.live)}
    if nameless := messages.get(program.name):
        in_passes = [each for each in hazards if isinstance(each.later.command, Pass)]
        messages |= {each.later.cell.resource: nameless for each in in_passes}
        if in_passes:
            del messages[program.name]
    for resource in sorted(real.keys() | messages.keys()):
        if resource not in real:
            cause = causes.of_false_alarm(program, messages[resource])
            found.add(f"the layer alone reports: {cause}")
            if not cause:
                yield f"the layer reports, for no known cause, {messages[resource]}"
        elif resource not in resources(seen.original.check):
            if resource in resources(seen.original.doubts):
                found.add("check lists a hazard as not certain")
        elif resource not in messages:
            cause = causes.of_miss(program, resource)
            found.add(f"check alone reports: {cause}")
            if not cause:
                yield f"the layer misses, for no known cause, {real[resource]}"


def problems(program: Program, seen: Observation, tally: Counter[str]) -> Iterator[str]:
    hazards = Judge(Timeline(program.commands)).hazards()
    assert program.faults or not hazards, f"{program.name} is not right: {hazards[0]}"
    invalid = [each for each in seen.live if not each.kind.startswith("SYNC-HAZARD")]
    assert not invalid, f"{program.name} is not valid: {invalid[0]}"
    tally["programs"] += 1
    tally["right by construction" if not program.faults else "weakened"] += 1
    tally["with a hazard by the specification"] += bool(hazards)
    tally["with a hazard that --shuffle shows"] += bool(hazards) and any(
        "--shuffle" in each for each in seen.changed_outputs
    )
    text = script(program)
    tally.update(name for name, pattern in FEATURES.items() if re.search(pattern, text, re.M))
    if seen.failure:
        yield seen.failure
        return
    if not hazards:
        yield from (f"an output changes: {each}" for each in seen.changed_outputs)
    disagreements: set[str] = set()
    shortfalls: set[str] = set()
    yield from verdict_problems(program, seen, hazards, shortfalls)
    yield from rewrite_problems(program, seen, shortfalls)
    yield from layer_problems(program, seen, hazards, disagreements)
    agree = resources(seen.live) == resources(seen.original.check)
    tally["on which check and the layer name the same resources"] += agree
    tally.update(disagreements | shortfalls)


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
    assert len(seeds) < BATCH or all(tally[each] for each in FEATURES), "a feature never occurs"
    return 1 if tally["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
