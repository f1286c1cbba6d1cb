"""Finds a program's hazards by the specification, with no regard for speed.

Part of an independent judge: it shares no code or tables with sync/.
"""

from collections import defaultdict
from typing import Iterable, Iterator, NamedTuple

from program import Cell, Pass
from timeline import Access, Link, Timeline


class Conflict(NamedTuple):
    earlier: Access
    later: Access

    def kind(self) -> str:
        return "-after-".join("write" if each.writes() else "read" for each in self[::-1])

    def __str__(self) -> str:
        earlier, later = (f"{each.what} {each.access} (slot {each.slot})" for each in self)
        return f"{self.later.cell.resource}[{self.later.cell.number}]: {earlier}, then {later}"


def is_ordered_by_the_pass(earlier: Access, later: Access) -> bool:
    if not isinstance(later.command, Pass) or earlier.command is not later.command:
        return False
    if earlier.is_transition() or later.is_transition():
        return False
    if earlier.what == "load" or later.what == "store" or earlier.draw is later.draw:
        return True
    in_raster_order = all(each.access.startswith(("COLOR", "DEPTH")) for each in (earlier, later))
    return in_raster_order and earlier.subpass == later.subpass


def conflicts(timeline: Timeline) -> Iterator[Conflict]:
    """The pairs that need a dependency. Reads between two writes stand in for the first."""
    written: dict[Cell, list[Access]] = defaultdict(list)
    read: dict[Cell, list[Access]] = defaultdict(list)
    for access in timeline.accesses:
        cell = access.cell
        if access.what == "acquire":
            written[cell], read[cell] = [], []
        rivals = written[cell]
        if access.writes():
            others = [each for each in read[cell] if not each.draw or each.draw is not access.draw]
            rivals = others or rivals
            written[cell], read[cell] = [access], []
        else:
            read[cell].append(access)
        for rival in rivals:
            if not is_ordered_by_the_pass(rival, access):
                yield Conflict(rival, access)


class Judge:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline

    def chained_to(self, first: Link) -> list[Link]:
        return [
            second
            for second in self.timeline.links
            if first.after & second.before and first.blocks & second.waits_for
        ]

    def hazards(self) -> list[Conflict]:
        return [each for each in conflicts(self.timeline) if not self.is_safe(each)]

    def is_safe(self, conflict: Conflict) -> bool:
        earlier, later = conflict
        if earlier.is_transition() and later.is_transition():
            return True  # they run in submission order
        if self.reaches(earlier, later, with_memory=earlier.writes()):
            return True
        # Work before a pass needs to synchronize only with the attachment's load operation.
        if "ATTACHMENT" not in later.access:
            return False
        accesses = self.timeline.accesses
        return any(
            self.reaches(earlier, load, with_memory=earlier.writes())
            for load in accesses[accesses.index(earlier) + 1 :]
            if (load.what, load.cell, load.command) == ("load", later.cell, later.command)
        )

    def chains(self, starts: Iterable[Link], within_pixel: bool) -> set[Link]:
        """The links that chains from these reach. Across pixels, one link must be global."""
        seen: set[tuple[Link, bool]] = set()
        open_ends = [(each, not each.is_local) for each in starts]
        while open_ends:
            if (end := open_ends.pop()) not in seen:
                seen.add(end)
                open_ends += [
                    (each, end[1] or not each.is_local) for each in self.chained_to(end[0])
                ]
        return {link for link, is_global in seen if is_global or within_pixel}

    def first_links(self, access: Access, stage: str, with_memory: bool) -> list[Link]:
        found = [
            link
            for link in self.timeline.links
            if link.before >> access.slot & 1 and stage in link.waits_for
        ]
        if access.is_transition():
            return found + [
                e for e in self.timeline.links if e in access.leaving
            ]  # its writes are available at once
        return [
            link
            for link in found
            if not with_memory
            or stage in link.flushes
            and link.source.names_access(access.access)
            and link.cell in (None, access.cell)
        ]

    @staticmethod
    def is_last_link(link: Link, access: Access, stage: str, with_memory: bool) -> bool:
        follows = bool(link.after >> access.slot & 1) and stage in link.blocks
        if access.is_transition():
            return follows or link in access.entering  # available writes are visible to it
        return follows and (
            not with_memory
            or stage in link.shows_to
            and link.target.names_access(access.access)
            and link.cell in (None, access.cell)
        )

    def reaches(self, earlier: Access, later: Access, with_memory: bool) -> bool:
        within_pixel = earlier.is_own_pixel() and later.is_own_pixel()
        for source in earlier.stages:
            reached = self.chains(self.first_links(earlier, source, with_memory), within_pixel)
            for target in later.stages:
                if not any(self.is_last_link(each, later, target, with_memory) for each in reached):
                    return False
        return True
