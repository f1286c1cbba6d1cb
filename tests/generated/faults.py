"""Weakens a program's synchronization, and leaves it valid in every other way."""

from functools import partial
from typing import Callable, Union

from dice import Dice
from program import EXTERNAL, Await, Barrier, Call, Dependency, Pass, Program, SetEvent, Submit
from spelling import GRAPHICS_LINKS, LINKS, right_program
from vocabulary import FRAMEBUFFER_SPACE, Scope, names

Holder = Union[Barrier, Dependency]


def weaken_masks(holder: Holder, others: list[str], dice: Dice) -> str:
    """`others` are the stages that may take the place of the right ones."""
    side = dice.pick(["source", "target"])
    scope: Scope = getattr(holder, side)
    stages, accesses = sorted(scope.stages), sorted(scope.accesses)
    options = {
        "no access": Scope(scope.stages),
        "an access less": Scope(scope.stages, frozenset(dice.some(accesses, len(accesses) - 1))),
    }
    if others:
        options["a stage less"] = scope.in_stages(frozenset(dice.some(stages, len(stages) - 1)))
        options["another stage"] = scope.in_stages(names(dice.pick(others)))
        options["nothing"] = Scope()
    fault = dice.pick(list(options))
    setattr(holder, side, options[fault])
    return f"{fault} in the {side}"


def weaken_call(program: Program, call: Call, dice: Dice) -> str:
    kind = "a wait for an event" if call.event else "a barrier"
    sets = [c for c in program.commands if isinstance(c, SetEvent) and c.wait is call]
    if sets and dice.chance(35):
        place = program.commands.index(sets[0])
        passed = program.commands[place - 1]
        # The second version's transitions begin at the set, where the old layout must hold.
        if not isinstance(passed, Await if call.version == 1 else (Await, Pass, Call)):
            program.commands.insert(max(place - 1, 0), program.commands.pop(place))
            return "an event that is set too early"
    barrier = dice.pick(call.barriers)
    if not barrier.is_transition() and dice.chance(35):
        call.barriers.remove(barrier)
        if not call.barriers:
            program.commands = [each for each in program.commands if each not in (call, *sets)]
        return f"{kind} that is missing"
    others = LINKS + ["ALL_GRAPHICS", "TOP_OF_PIPE", "BOTTOM_OF_PIPE"]
    return f"{kind} with {weaken_masks(barrier, others, dice)}"


def weaken_dependency(given: Pass, dependency: Dependency, dice: Dice) -> str:
    stages = dependency.source.stages | dependency.target.stages
    is_between = EXTERNAL not in (dependency.first, dependency.second)
    if is_between and not dependency.flags and stages <= FRAMEBUFFER_SPACE and dice.chance(40):
        dependency.flags = names("BY_REGION")
        return "a subpass dependency by region"
    if dice.chance(35):
        given.dependencies.remove(dependency)
        return "a subpass dependency that is missing"
    others = GRAPHICS_LINKS + ["EARLY_FRAGMENT_TESTS"]
    others += [] if dependency.flags else ["ALL_GRAPHICS", "VERTEX_SHADER"]
    return f"a subpass dependency with {weaken_masks(dependency, others, dice)}"


def weaken_inner_barrier(given: Pass, call: Call, dice: Dice) -> str:
    if dice.chance(50):
        for subpass in given.subpasses:
            subpass.commands = [each for each in subpass.commands if each is not call]
        return "an inner barrier that is missing"
    return f"an inner barrier with {weaken_masks(call.barriers[0], [], dice)}"


def weaken_semaphore(end: Union[Await, Submit], dice: Dice) -> str:
    end.stages = names(dice.pick(LINKS + ["TOP_OF_PIPE", "BOTTOM_OF_PIPE"]))
    return f"a semaphore {'wait' if isinstance(end, Await) else 'signal'} at another stage"


def weaken(program: Program, dice: Dice) -> None:
    options: list[Callable[[], str]] = []
    # The last two commands hand the results to the host.
    for each in program.commands[:-2]:
        if isinstance(each, Call):
            options.append(partial(weaken_call, program, each, dice))
        elif (
            isinstance(each, Await)
            or isinstance(each, Submit)
            and each.signal
            and each.version == 2
        ):
            options += [partial(weaken_semaphore, each, dice)] * 2
        elif isinstance(each, Pass):
            between = [d for d in each.dependencies if d.first != d.second]
            options += [partial(weaken_dependency, each, d, dice) for d in between] * 2
            calls = [c for s in each.subpasses for c in s.commands if isinstance(c, Call)]
            options += [partial(weaken_inner_barrier, each, call, dice) for call in calls] * 3
    if options:
        program.faults.append(dice.pick(options)())


def generate(seed: int) -> Program:
    """Two of five programs are right by construction. The others' faults may be harmless."""
    dice = Dice(seed)
    program = right_program(f"p{seed}", dice)
    for _ in range([0, 1, 0, 1, 2][seed % 5]):
        weaken(program, dice)
    return program
