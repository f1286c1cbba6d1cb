"""Where the tool is known to fall short. These are counted apart from the layer's causes."""

from typing import Optional

import causes
from judge import Conflict, Judge
from observe import Finding
from program import EXTERNAL, Program, Submit
from timeline import Timeline
from vocabulary import TESTS, names


def is_of_one_test_stage(judge: Judge, hazard: Conflict) -> bool:
    later = hazard.later
    if later.stages != TESTS:
        return False
    later.stages = names("EARLY_FRAGMENT_TESTS")
    try:
        return judge.is_safe(hazard)
    finally:
        later.stages = TESTS


def is_load_before_a_later_transition(hazard: Conflict) -> bool:
    load, change = hazard
    is_in_its_pass = load.what == "load" and load.command is change.command
    return is_in_its_pass and change.is_transition() and change.subpass != load.subpass


def is_before_a_transition_between_subpasses(hazard: Conflict) -> bool:
    earlier, change = hazard
    is_between = change.is_transition() and EXTERNAL not in (change.subpass, change.into)
    return is_between and earlier.command is not change.command


def is_transition_after_a_bottom_signal(program: Program, hazard: Conflict) -> bool:
    first, last = (program.commands.index(each.command) for each in hazard)
    return hazard.later.is_transition() and any(
        isinstance(each, Submit) and each.signal and each.stages == names("BOTTOM_OF_PIPE")
        for each in program.commands[first:last]
    )


def of_check(program: Program, resource: str) -> Optional[str]:
    """Why `check` is silent, if docs/checking.md says so of each of the resource's hazards."""
    judge = Judge(Timeline(program.commands))
    hazards = [each for each in judge.hazards() if each.later.cell.resource == resource]
    if all(is_of_one_test_stage(judge, each) for each in hazards):
        return "a depth test that is ordered in the early stage only"
    if all(map(is_load_before_a_later_transition, hazards)):
        return "a load that a later subpass's transition may overtake"
    if all(map(is_before_a_transition_between_subpasses, hazards)):
        return "earlier work that a transition between subpasses may overtake"
    if all(is_transition_after_a_bottom_signal(program, each) for each in hazards):
        return "a transition after a signal at the bottom of the pipe"
    return None


def of_optimize(program: Program, message: Finding) -> Optional[str]:
    """Why the layer has a new message for a rewrite that is no worse by the specification."""
    case = causes.Case(program, message.resource)
    if any(e.later.cell.resource == message.resource for e in Judge(case.timeline).hazards()):
        return "a hazard that the program had, and the layer had missed"
    if message.resource and causes.read_between_two_writes(case, message):
        return "a read between the writes of two submissions"
    if causes.event_after_an_earlier_submission(case, message):
        return "its false alarm on an event of an earlier submission"
    return None
