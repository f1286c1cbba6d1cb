"""Why the Khronos layer 1.4.341 gives another verdict than the specification.

A cause applies only where judge.py and `check` agree, so none can excuse a fault of `check`.
"""

import re
from dataclasses import dataclass
from typing import Callable, Optional

from judge import Conflict, Judge, conflicts
from observe import Finding
from program import EXTERNAL, Call, Pass, Program, Submit
from timeline import Access, Link, Timeline
from vocabulary import EVERY_STAGE


@dataclass
class Case:
    """One resource of one program."""

    program: Program
    resource: str

    def __post_init__(self) -> None:
        self.timeline = Timeline(self.program.commands)
        # Where the layer names no resource, any may be meant.
        self.accesses = [
            e for e in self.timeline.accesses if e.cell.resource.startswith(self.resource)
        ]

    def submission(self, access: Access) -> int:
        earlier = self.program.commands[: self.program.commands.index(access.command)]
        return sum(isinstance(each, Submit) for each in earlier)

    def spans(self, conflict: Conflict) -> bool:
        earlier, later = conflict
        return earlier.what == "acquire" or self.submission(earlier) != self.submission(later)

    def pairs_with_first(self) -> list[Conflict]:
        """Each access, after the first one to its cell."""
        first = {each.cell: each for each in reversed(self.accesses)}
        return [Conflict(first[each.cell], each) for each in self.accesses]

    def is_safe_with(self, hazard: Conflict, change: Callable[[Link], None]) -> bool:
        timeline = Timeline(self.program.commands)
        for link in timeline.links:
            change(link)
        twins = (timeline.accesses[self.timeline.accesses.index(each)] for each in hazard)
        return Judge(timeline).is_safe(Conflict(*twins))

    def rests_on(self, is_lost: Callable[[Conflict, Link], bool]) -> bool:
        """Whether the resource would have a hazard without such links."""
        every = self.timeline.links
        try:
            for conflict in conflicts(self.timeline):
                self.timeline.links = [each for each in every if not is_lost(conflict, each)]
                if conflict.later in self.accesses and len(self.timeline.links) < len(every):
                    if not Judge(self.timeline).is_safe(conflict):
                        return True
            return False
        finally:
            self.timeline.links = every


def field(message: Finding, name: str) -> str:
    return str([*re.findall(rf"^{name} = (.*)", message.text, re.M), ""][0])


def is_in_multiview(access: Access) -> bool:
    return isinstance(access.command, Pass) and access.command.subpasses[0].view_mask != 0


def is_attachment_access(access: Access) -> bool:
    return "ATTACHMENT" in access.access


def is_event_transition(access: Access) -> bool:
    return isinstance(access.command, Call) and bool(access.command.event)


def reach_later_subpasses(link: Link) -> None:
    if link.kind == "subpass dependency":
        link.after |= -link.after


def is_at_submission(message: Finding) -> bool:
    return field(message, "message_type") == "SubmitTimeError"


def event_after_an_earlier_submission(case: Case, message: Finding) -> bool:
    """An event's first scope holds all that is earlier in submission order."""
    if is_at_submission(message) or "WaitEvents" in field(message, "command"):
        if any(is_event_transition(e.later) and case.spans(e) for e in case.pairs_with_first()):
            return True
    return is_at_submission(message) and case.rests_on(
        lambda conflict, link: link.kind == "event" and case.spans(conflict)
    )


def dependency_on_an_earlier_submission(case: Case, message: Finding) -> bool:
    """So does the first scope of a dependency from VK_SUBPASS_EXTERNAL."""
    return is_at_submission(message) and case.rests_on(
        lambda conflict, link: link.kind in ("subpass dependency", "event") and case.spans(conflict)
    )


def fence_after_an_acquire(case: Case, message: Finding) -> bool:
    """A fence's first scope holds its batch's waits for semaphores."""
    return "PRESENT_ACQUIRE" in field(message, "prior_access") and case.rests_on(
        lambda conflict, link: link.kind == "fence" and conflict.earlier.what == "acquire"
    )


def read_between_two_writes(case: Case, message: Finding) -> bool:
    """A write that is visible to a read is available, and the next write only follows the read."""
    if not is_at_submission(message) or not message.kind.endswith("WRITE-AFTER-WRITE"):
        return False
    pairs = [each for each in conflicts(case.timeline) if each.later in case.accesses]
    reads = {each.later for each in pairs if case.spans(each) and not each.later.writes()}
    return any(each.earlier in reads for each in pairs)


def attachment_of_several_views(case: Case, message: Finding) -> bool:
    """Each view is loaded, drawn and stored by itself. The layer's manual leaves multiview out."""
    is_of_a_pass = "ATTACHMENT" in field(message, "access") + field(message, "prior_access")
    return (is_of_a_pass or "pass" in field(message, "command").lower()) and any(
        is_in_multiview(each) and is_attachment_access(each) for each in case.accesses
    )


def unseen_depth_test(case: Case, message: Finding) -> bool:
    """Depth tests read, and write in GENERAL too. Such an access stands between two others."""

    def is_unseen(access: Access) -> bool:
        if access.what != "draw" or not access.access.startswith("DEPTH"):
            return False
        assert isinstance(access.command, Pass)
        subpass = access.command.subpasses[access.subpass]
        writes = any(e.writes() and e.draw is access.draw for e in case.accesses)
        return not writes or subpass.layouts[subpass.depth[0]] == "GENERAL"

    is_of_depth = "DEPTH_STENCIL" in field(message, "access") + field(message, "prior_access")
    return is_of_depth and any(map(is_unseen, case.accesses))


def transition_into_a_later_subpass(case: Case, message: Finding) -> bool:
    """One chain is enough. The layer makes a transition along each dependency into the subpass."""
    if "layout transition" not in message.text or "vkCmdNextSubpass" not in message.text:
        return False
    return any(
        len({d.first for d in e.command.dependencies if d.second == e.subpass != d.first}) > 1
        for e in case.accesses
        if isinstance(e.command, Pass) and is_attachment_access(e)
    )


def external_dependency_of_another_subpass(case: Case, message: Finding) -> bool:
    """The first and last transitions are inside those of every subpass that uses the attachment."""

    def is_of_another_subpass(conflict: Conflict, link: Link) -> bool:
        return any(
            link in change.entering + change.leaving
            and not link.after >> change.slot & 1
            and not link.before >> (change.slot - 1) & 1
            for change in conflict
            if isinstance(change.command, Pass)
        )

    return "RenderPass" in message.text and case.rests_on(is_of_another_subpass)


def another_dependency_from_the_subpass(case: Case, message: Finding) -> bool:
    """A transition follows the availability operations of all the dependencies from its subpass."""
    return "vkCmdNextSubpass" in message.text and case.rests_on(
        lambda conflict, link: link in conflict.later.entering
        and link not in conflict.later.leaving
    )


def memory_barrier_of_the_same_call(case: Case, message: Finding) -> bool:
    """vkCmdPipelineBarrier is one dependency, with the access scopes of all its barriers."""
    return field(message, "message_type") == "ImageBarrierError" and case.rests_on(
        lambda conflict, link: isinstance(conflict.later.command, Call)
        and link in conflict.later.entering
        and link.cell is None
    )


def input_read_after_a_load(case: Case, message: Finding) -> bool:
    """Work before a pass needs to synchronize only with the load operation."""
    judge = Judge(case.timeline)
    return "INPUT_ATTACHMENT" in message.text and any(
        later in case.accesses
        and later.access == "INPUT_ATTACHMENT_READ"
        and not judge.reaches(earlier, later, with_memory=True)
        for earlier, later in conflicts(case.timeline)
    )


def chain_through_a_later_subpass(case: Case, message: Finding) -> bool:
    """A chain may leave a pass from any subpass that it has reached."""

    def stays_in_the_pass(conflict: Conflict, link: Link) -> bool:
        leaves = conflict.earlier.command is not conflict.later.command
        starts_there = bool(link.before >> conflict.earlier.slot & 1) and not link.before & 1
        return leaves and link.kind == "subpass dependency" and starts_there and link.after > 0

    return case.rests_on(stays_in_the_pass)


def store_in_an_unrelated_subpass(case: Case, message: Finding) -> bool:
    """A store operation happens after every access to the attachment in its pass."""
    return "RACING" in message.kind and field(message, "message_type") == "RenderPassStoreOpError"


def two_shader_writes(case: Case, hazard: Conflict) -> bool:
    """They need a dependency like any two writes."""
    return all(each.access == "SHADER_STORAGE_WRITE" for each in hazard)


def attachment_in_two_subpasses(case: Case, hazard: Conflict) -> bool:
    """Rasterization order holds within one subpass only."""
    return all(each.access.startswith(("COLOR", "DEPTH")) for each in hazard)


def read_by_blending_or_a_depth_test(case: Case, hazard: Conflict) -> bool:
    """Both are reads, to which a write must be visible."""
    return any(
        e.what == "draw" and e.access.endswith(("COLOR_ATTACHMENT_READ", "STENCIL_ATTACHMENT_READ"))
        for e in hazard
    )


def dependency_by_region(case: Case, hazard: Conflict) -> bool:
    """It orders only the same pixel."""
    return case.is_safe_with(hazard, lambda link: setattr(link, "is_local", False))


def dependency_into_an_earlier_subpass(case: Case, hazard: Conflict) -> bool:
    """The second scopes of a subpass dependency hold its dstSubpass only."""

    return case.is_safe_with(hazard, reach_later_subpasses)


def transfers_taken_for_graphics(case: Case, hazard: Conflict) -> bool:
    """ALL_GRAPHICS names no other stage. Nor does ALL_COMMANDS in a subpass dependency."""

    def widen(link: Link) -> None:
        if "ALL_GRAPHICS" in link.source.stages:
            link.waits_for = link.flushes = EVERY_STAGE
        if "ALL_GRAPHICS" in link.target.stages:
            link.blocks = link.shows_to = EVERY_STAGE
        reach_later_subpasses(link)

    return case.is_safe_with(hazard, widen)


def chain_from_the_bottom_of_the_pipe(case: Case, hazard: Conflict) -> bool:
    """As a destination, BOTTOM_OF_PIPE names no stage, so nothing chains to it."""

    def widen(link: Link) -> None:
        if not link.blocks:
            link.blocks = EVERY_STAGE

    return case.is_safe_with(hazard, widen)


def event_set_too_early(case: Case, hazard: Conflict) -> bool:
    """The first scope ends at the set, also if the wait is in a later submission."""

    def extend(link: Link) -> None:
        if link.kind == "event":
            link.before = ~link.after

    return case.spans(hazard) and case.is_safe_with(hazard, extend)


def store_with_no_final_transition(case: Case, hazard: Conflict) -> bool:
    """The implicit dependency out of a pass exists only if there is a final transition."""
    given = hazard.earlier.command
    return (
        hazard.earlier.what == "store"
        and hazard.later.is_transition()
        and isinstance(given, Pass)
        and given is not hazard.later.command
        and (hazard.earlier.subpass, EXTERNAL)
        not in {(e.first, e.second) for e in given.dependencies}
    )


def visible_to_an_earlier_read(case: Case, hazard: Conflict) -> bool:
    """Order after one read doesn't make the write visible to a read of another stage or kind."""
    judge = Judge(case.timeline)
    return not hazard.later.writes() and any(
        earlier is hazard.earlier and judge.reaches(read, hazard.later, with_memory=False)
        for earlier, read in conflicts(case.timeline)
    )


def transition_in_an_event(case: Case, hazard: Conflict) -> bool:
    """It is a write like that of a pipeline barrier."""
    return any(map(is_event_transition, hazard))


def second_hazard_of_a_submission(case: Case, hazard: Conflict) -> bool:
    """Against earlier submissions, the layer reports one hazard for each run of commands."""
    return case.spans(hazard) and any(
        other.later.cell.resource != case.resource
        and case.spans(other)
        and case.submission(other.later) == case.submission(hazard.later)
        for other in Judge(case.timeline).hazards()
    )


def missed_attachment_of_several_views(case: Case, hazard: Conflict) -> bool:
    """Each view is loaded, drawn and stored by itself. The layer's manual leaves multiview out."""
    return any(is_in_multiview(each) and each.is_own_pixel() for each in hazard)


def implicit_entry_after_a_submission(case: Case, hazard: Conflict) -> bool:
    """The implicit dependency has no source, so its transition follows no earlier read."""
    change = hazard.later
    if not isinstance(change.command, Pass) or not change.is_transition():
        return False
    into_its_subpass = {d.first for d in change.command.dependencies if d.second == change.into}
    return case.spans(hazard) and change.subpass == EXTERNAL and EXTERNAL not in into_its_subpass


FALSE_ALARMS: dict[str, Callable[[Case, Finding], bool]] = {
    "an event after work of an earlier submission": event_after_an_earlier_submission,
    "a subpass dependency on an earlier submission": dependency_on_an_earlier_submission,
    "a fence after the wait for an acquire": fence_after_an_acquire,
    "a read between the writes of two submissions": read_between_two_writes,
    "a transition into a subpass that has several dependencies": transition_into_a_later_subpass,
    "a depth test that the layer doesn't record": unseen_depth_test,
    "an external dependency of another subpass": external_dependency_of_another_subpass,
    "another dependency from the same subpass": another_dependency_from_the_subpass,
    "a memory barrier in the transition's own call": memory_barrier_of_the_same_call,
    "an input attachment that is read after its load": input_read_after_a_load,
    "a chain through a later subpass": chain_through_a_later_subpass,
    "a store in a subpass that no dependency leads to": store_in_an_unrelated_subpass,
    "an attachment with multiview": attachment_of_several_views,
}
MISSES: dict[str, Callable[[Case, Conflict], bool]] = {
    "two writes by shaders": two_shader_writes,
    "an attachment in two subpasses or passes": attachment_in_two_subpasses,
    "a read by blending or by a depth test": read_by_blending_or_a_depth_test,
    "a dependency by region, across pixels": dependency_by_region,
    "a dependency into an earlier subpass": dependency_into_an_earlier_subpass,
    "ALL_GRAPHICS taken for all commands": transfers_taken_for_graphics,
    "a write that is visible only to an earlier read": visible_to_an_earlier_read,
    "a transition in the wait for an event": transition_in_an_event,
    "a chain from BOTTOM_OF_PIPE": chain_from_the_bottom_of_the_pipe,
    "an event that an earlier submission sets too early": event_set_too_early,
    "a store with no final transition and no dependency": store_with_no_final_transition,
    "a submission's second hazard": second_hazard_of_a_submission,
    "an attachment with multiview": missed_attachment_of_several_views,
    "an implicit dependency after an earlier submission": implicit_entry_after_a_submission,
}


def of_false_alarm(program: Program, message: Finding) -> Optional[str]:
    case = Case(program, message.resource)
    return next((name for name, applies in FALSE_ALARMS.items() if applies(case, message)), None)


def of_miss(program: Program, resource: str) -> Optional[str]:
    case = Case(program, resource)
    hazard = next(e for e in Judge(case.timeline).hazards() if e.later in case.accesses)
    return next((name for name, applies in MISSES.items() if applies(case, hazard)), None)
