"""Where the tool is known to fall short. These are counted apart from the layer's causes."""

from typing import Optional

import causes
from judge import Conflict, Judge
from observe import Finding
from program import Program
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


def of_check(program: Program, resource: str) -> Optional[str]:
    """Why `check` is silent, if docs/checking.md says so of each of the resource's hazards."""
    judge = Judge(Timeline(program.commands))
    hazards = [each for each in judge.hazards() if each.later.cell.resource == resource]
    if all(is_of_one_test_stage(judge, each) for each in hazards):
        return "a depth test that is ordered in the early stage only"
    if all(map(is_load_before_a_later_transition, hazards)):
        return "a load that a later subpass's transition may overtake"
    return None


def of_optimize(program: Program, message: Finding) -> Optional[str]:
    """Why the layer rejects a rewrite that is right by the specification."""
    case = causes.Case(program, message.resource)
    if message.resource and causes.read_between_two_writes(case, message):
        return "a read between the writes of two submissions"
    return None
