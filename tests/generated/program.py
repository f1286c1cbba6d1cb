"""A generated program: its resources, and its commands in the order of submission."""

from dataclasses import dataclass, field
from typing import NamedTuple, Optional, Union

from vocabulary import Names, Scope, names

EXTERNAL = 0xFFFFFFFF


class Cell(NamedTuple):
    """What a command touches whole: a layer of an image, or as many bytes of a buffer."""

    resource: str
    number: int


class Touch(NamedTuple):
    cell: Cell
    stages: Names
    access: str


@dataclass(eq=False)
class Work:
    """A transfer, a dispatch or a draw."""

    words: list[object]
    touches: list[Touch]


@dataclass(eq=False)
class Barrier:
    """One entry of a call. Without a cell it covers all memory."""

    source: Scope = Scope()
    target: Scope = Scope()
    cell: Optional[Cell] = None
    old_layout: str = "UNDEFINED"
    new_layout: str = "UNDEFINED"

    def is_transition(self) -> bool:
        return self.old_layout != self.new_layout


@dataclass(eq=False)
class Call:
    """A pipeline barrier or, with an event, a wait."""

    version: int
    barriers: list[Barrier]
    flags: Names = names()
    event: str = ""

    def effective(self) -> list[Barrier]:
        """In the first version of the API, all the entries share their stages."""
        if self.version == 2:
            return self.barriers
        source = names().union(*(each.source.stages for each in self.barriers))
        target = names().union(*(each.target.stages for each in self.barriers))
        return [
            Barrier(
                Scope(source or names("TOP_OF_PIPE"), each.source.accesses).older(),
                Scope(target or names("BOTTOM_OF_PIPE"), each.target.accesses).older(),
                each.cell,
                each.old_layout,
                each.new_layout,
            )
            for each in self.barriers
        ]


@dataclass(eq=False)
class SetEvent:
    wait: Call


@dataclass(eq=False)
class Attachment:
    cells: list[Cell]
    is_depth: bool
    load: str = "LOAD"
    store: str = "STORE"
    initial_layout: str = "UNDEFINED"
    final_layout: str = "UNDEFINED"


@dataclass(eq=False)
class Subpass:
    view_mask: int
    layouts: dict[int, str] = field(default_factory=dict)  # of the attachments that it uses
    inputs: list[int] = field(default_factory=list)
    colors: list[int] = field(default_factory=list)
    depth: list[int] = field(default_factory=list)
    commands: list[Union[Work, Call]] = field(default_factory=list)

    def in_view(self, attachment: Attachment) -> list[Cell]:
        return [c for c in attachment.cells if not self.view_mask or self.view_mask >> c.number & 1]


@dataclass(eq=False)
class Dependency:
    first: int
    second: int
    source: Scope = Scope()
    target: Scope = Scope()
    flags: Names = names()


@dataclass(eq=False)
class Pass:
    version: int
    attachments: list[Attachment]
    subpasses: list[Subpass]
    dependencies: list[Dependency] = field(default_factory=list)

    def users(self, attachment: int) -> list[int]:
        return [number for number, each in enumerate(self.subpasses) if attachment in each.layouts]


@dataclass(eq=False)
class Submit:
    """Ends a submission. The first version of the API signals at all commands."""

    version: int
    signal: str = ""
    stages: Names = names("ALL_COMMANDS")
    host_waits: bool = False


@dataclass(eq=False)
class Await:
    """Begins a submission with a wait for a semaphore."""

    semaphore: str
    stages: Names


@dataclass(eq=False)
class Acquire:
    cell: Cell
    semaphore: str


@dataclass(eq=False)
class Present:
    cell: Cell
    semaphore: str


Command = Union[Work, Call, SetEvent, Pass, Submit, Await, Acquire, Present]


@dataclass
class Program:
    name: str
    resources: list[list[object]]  # the script's lines that make them
    commands: list[Command]
    faults: list[str] = field(default_factory=list)
