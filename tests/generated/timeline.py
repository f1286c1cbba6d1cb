"""The accesses and dependencies of a program, by the specification's chapters on synchronization
and render passes.

Part of an independent judge: it shares no code or tables with sync/.
"""

from dataclasses import dataclass, field
from itertools import takewhile
from typing import Iterator, Optional, Sequence

from program import EXTERNAL, Acquire, Await, Call, Cell, Command, Pass, Present, SetEvent
from program import Submit, Work
from vocabulary import Names, Scope, expanded, grown, names

ALL = names("ALL_COMMANDS")
ANY_ACCESS = names("MEMORY_READ MEMORY_WRITE")
COLOR_OUTPUT = names("COLOR_ATTACHMENT_OUTPUT")
ATTACHMENT_WRITES = names("COLOR_ATTACHMENT_WRITE DEPTH_STENCIL_ATTACHMENT_WRITE")
ATTACHMENT_READS = names(
    "COLOR_ATTACHMENT_READ DEPTH_STENCIL_ATTACHMENT_READ INPUT_ATTACHMENT_READ"
)


def up_to(slot: int) -> int:
    """A set of slots is an integer's bits. Each command has a slot, and so has each gap."""
    return (2 << slot) - 1


@dataclass(eq=False)
class Link:
    """An execution and memory dependency."""

    kind: str
    before: int
    after: int
    source: Scope
    target: Scope
    cell: Optional[Cell] = None
    is_local: bool = False  # by region or by view
    is_implicit: bool = False  # it serves the final transitions only

    def __post_init__(self) -> None:
        self.waits_for = grown(self.source.stages, is_source=True)
        self.blocks = grown(self.target.stages, is_source=False)
        self.flushes, self.shows_to = expanded(self.source.stages), expanded(self.target.stages)
        # A semaphore's access scopes hold all the accesses of the device, except that the two
        # ends of the pipeline stand for all commands with no access.
        if self.kind == "semaphore":
            self.flushes = grown(self.flushes, is_source=True)
            self.shows_to = grown(self.shows_to, is_source=False)


@dataclass(eq=False)
class Access:
    what: str  # a script's verb, load, store or transition
    cell: Cell
    stages: Names
    access: str
    slot: int
    command: Command  # outside any pass
    subpass: int = EXTERNAL
    draw: Optional[Work] = None
    # A transition happens after the availability operations of some links, and before the
    # visibility operations of others. In a pass, it goes from `subpass` into another.
    entering: list[Link] = field(default_factory=list)
    leaving: list[Link] = field(default_factory=list)
    into: int = EXTERNAL

    def writes(self) -> bool:
        return self.access.endswith("WRITE")

    def is_transition(self) -> bool:
        return self.what == "transition"

    def is_own_pixel(self) -> bool:
        return "ATTACHMENT" in self.access or self.is_transition()


def transition(cell: Cell, slot: int, command: Command) -> Access:
    return Access("transition", cell, names("TRANSITION"), "TRANSITION_WRITE", slot, command)


def within_graphics(scope: Scope) -> Scope:
    """In a subpass dependency, ALL_COMMANDS is equivalent to ALL_GRAPHICS."""
    stages = frozenset("ALL_GRAPHICS" if each in ALL else each for each in scope.older().stages)
    return Scope(stages, scope.older().accesses)


class Timeline:
    def __init__(self, commands: Sequence[Command]) -> None:
        self.accesses: list[Access] = []
        self.links: list[Link] = []
        self.slot = 0
        self.set_at: dict[Call, int] = {}
        self.signalled: list[tuple[int, Scope]] = []
        self.signals: dict[str, list[tuple[int, Scope]]] = {}
        for command in commands:
            self.slot += 2
            self.add(command)

    def add(self, command: Command) -> None:
        later = ~up_to(self.slot)
        if isinstance(command, Work):
            self.add_work(command, command, EXTERNAL)
        elif isinstance(command, SetEvent):
            self.set_at[command.wait] = self.slot
        elif isinstance(command, Call):
            self.add_call(command, -1)
        elif isinstance(command, Pass):
            self.add_pass(command)
        elif isinstance(command, Submit):
            if command.signal:
                # A signal also follows the queue's earlier signals.
                self.signalled.append((up_to(self.slot), Scope(command.stages, ANY_ACCESS)))
                self.signals[command.signal] = list(self.signalled)
            if command.host_waits:
                whole = Scope(ALL, ANY_ACCESS)
                self.links.append(Link("fence", up_to(self.slot), later, whole, whole))
        elif isinstance(command, Acquire):
            engine = names("ACQUIRE")
            self.signals[command.semaphore] = [(1 << self.slot, Scope(engine))]
            self.accesses.append(
                Access("acquire", command.cell, engine, "READ", self.slot, command)
            )
        elif isinstance(command, Await):
            self.add_wait(command.semaphore, later, command.stages)
        elif isinstance(command, Present):
            engine = names("PRESENT")
            self.add_wait(command.semaphore, 1 << self.slot, engine)
            self.accesses.append(
                Access("present", command.cell, engine, "READ", self.slot, command)
            )

    def add_wait(self, semaphore: str, after: int, stages: Names) -> None:
        for before, source in self.signals[semaphore]:
            self.links.append(Link("semaphore", before, after, source, Scope(stages, ANY_ACCESS)))

    def add_work(self, work: Work, command: Command, subpass: int) -> None:
        verb = str(work.words[0])
        self.accesses += [
            Access(verb, *touch, self.slot, command, subpass, work) for touch in work.touches
        ]

    def add_call(self, call: Call, reach: int) -> None:
        kind = "event" if call.event else "barrier"
        before = up_to(self.set_at[call] if call.event else self.slot - 1) & reach
        after = ~up_to(self.slot) & reach
        barriers = call.effective()
        links = [
            Link(kind, before, after, e.source, e.target, e.cell, bool(call.flags))
            for e in barriers
        ]
        self.links += links
        for each, link in zip(barriers, links):
            if each.cell and each.is_transition():
                change = transition(each.cell, self.slot, call)
                # In the first version of the API, a call is one dependency with all their scopes.
                change.entering = change.leaving = links if call.version == 1 else [link]
                self.accesses.append(change)

    def add_pass(self, given: Pass) -> None:
        starts = [self.slot + 1]
        for subpass in given.subpasses:
            starts.append(starts[-1] + 2 * len(subpass.commands) + 4)
        inside = [up_to(end - 1) & ~up_to(start - 1) for start, end in zip(starts, starts[1:])]
        links = list(self.pass_links(given, inside, up_to(self.slot - 1), ~up_to(starts[-1])))
        self.links += [link for _, _, link in links]
        for number, subpass in enumerate(given.subpasses):
            self.slot = starts[number]
            self.add_transitions(given, number, links)
            self.add_operations("load", given, number)
            for command in subpass.commands:
                self.slot += 2
                if isinstance(command, Work):
                    self.add_work(command, given, number)
                else:
                    self.add_call(command, inside[number])
            self.slot += 2
            self.add_operations("store", given, number)
        self.slot = starts[-1]
        self.add_transitions(given, EXTERNAL, links)

    @staticmethod
    def pass_links(
        given: Pass, inside: list[int], before: int, after: int
    ) -> Iterator[tuple[int, int, Link]]:
        def link(first: int, second: int, source: Scope, target: Scope, local: bool) -> Link:
            return Link(
                "subpass dependency",
                before if first == EXTERNAL else inside[first],
                after if second == EXTERNAL else inside[second],
                within_graphics(source),
                within_graphics(target),
                is_local=local,
            )

        # A dependency of a subpass on itself only permits barriers.
        explicit = [each for each in given.dependencies if each.first != each.second]
        for each in explicit:
            ends = each.first, each.second
            yield *ends, link(*ends, each.source, each.target, bool(each.flags))
        joined = {(each.first, each.second) for each in explicit}
        for number, attachment in enumerate(given.attachments):
            first, last = given.users(number)[0], given.users(number)[-1]
            changes = attachment.initial_layout != given.subpasses[first].layouts[number]
            if changes and (EXTERNAL, first) not in joined:
                target = Scope(ALL, ATTACHMENT_READS | ATTACHMENT_WRITES)
                yield EXTERNAL, first, link(EXTERNAL, first, Scope(), target, False)
            changes = attachment.final_layout != given.subpasses[last].layouts[number]
            if changes and (last, EXTERNAL) not in joined:
                source = Scope(ALL, ATTACHMENT_WRITES)
                implicit = link(last, EXTERNAL, source, Scope(), False)
                implicit.is_implicit = True
                yield last, EXTERNAL, implicit

    def add_transitions(self, given: Pass, into: int, links: list[tuple[int, int, Link]]) -> None:
        for number, attachment in enumerate(given.attachments):
            users = given.users(number)
            if into not in (*users, EXTERNAL):
                continue
            away = max((each for each in users if each < into), default=EXTERNAL)
            layouts = {each: given.subpasses[each].layouts[number] for each in users}
            if layouts.get(away, attachment.initial_layout) == layouts.get(
                into, attachment.final_layout
            ):
                continue
            # The subpasses that go on using the new layout share this transition.
            later = [each for each in users if each >= into]
            sharing = list(takewhile(lambda each: layouts[each] == layouts[into], later)) or [into]
            for cell in attachment.cells:
                change = transition(cell, self.slot, given)
                change.subpass, change.into = away, into
                for first, second, link in links:
                    if link.is_implicit and into != EXTERNAL:
                        continue
                    if first == away and (away != EXTERNAL or second in users):
                        change.entering.append(link)
                    if second in sharing and (into != EXTERNAL or first in users):
                        change.leaving.append(link)
                self.accesses.append(change)

    def add_operations(self, what: str, given: Pass, subpass: int) -> None:
        """Each view of an attachment is loaded where it is first used, and stored where last."""
        for number, attachment in enumerate(given.attachments):
            if what == "store" and attachment.store == "NONE":
                continue
            access = "READ" if what == "load" and attachment.load == "LOAD" else "WRITE"
            if attachment.is_depth:
                stages = names("EARLY_FRAGMENT_TESTS" if what == "load" else "LATE_FRAGMENT_TESTS")
                access = "DEPTH_STENCIL_ATTACHMENT_" + access
            else:
                stages, access = COLOR_OUTPUT, "COLOR_ATTACHMENT_" + access
            for cell in attachment.cells:
                users = [
                    each
                    for each in given.users(number)
                    if cell in given.subpasses[each].in_view(attachment)
                ]
                if subpass in (users[:1] if what == "load" else users[-1:]):
                    self.accesses.append(
                        Access(what, cell, stages, access, self.slot, given, subpass)
                    )
