"""Orders a draft's work rightly, in the many ways that programs do."""

from dataclasses import replace
from typing import Union

from dice import Dice
from judge import Conflict, conflicts
from program import EXTERNAL, Acquire, Await, Barrier, Call, Command, Dependency, Pass, Present
from program import Cell, Program, SetEvent, Submit
from timeline import ALL, ANY_ACCESS, Access, Timeline
from vocabulary import FRAMEBUFFER_SPACE, Names, Scope, expanded, names, older
from work import FRAGMENT, Draft, Step

GRAPHICS_LINKS = ["FRAGMENT_SHADER", "COLOR_ATTACHMENT_OUTPUT", "LATE_FRAGMENT_TESTS"]
LINKS = GRAPHICS_LINKS + ["COMPUTE_SHADER", "TRANSFER", "VERTEX_SHADER"]
STYLES = "narrow narrow narrow global global cautious chained event event semaphore fence".split()
CAUTIOUS = Scope(ALL, names("MEMORY_WRITE")), Scope(ALL, ANY_ACCESS)


class Speller:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.dice = draft, draft.dice
        self.step_of: dict[Command, Step] = {}
        self.latest_source: dict[Step, int] = {}
        self.acquire_stages: dict[Command, Names] = {}
        self.inner: dict[Command, Call] = {}
        self.layouts: dict[Step, dict[Cell, str]] = {}
        layouts: dict[Cell, str] = {}
        bare: list[Command] = []
        for step in draft.steps:
            self.layouts[step] = dict(layouts)
            layouts.update({each.cell: each.new_layout for each in step.barriers if each.cell})
            for given in (each for each in step.commands if isinstance(each, Pass)):
                layouts.update({c: a.final_layout for a in given.attachments for c in a.cells})
            ending = [Submit(1, c.semaphore) for c in step.commands if isinstance(c, Present)]
            commands: list[Command] = [Call(2, list(step.barriers)), *ending, *step.commands]
            self.step_of.update({command: step for command in commands})
            bare += commands
        self.passes = [each for each in bare if isinstance(each, Pass)]
        self.leaves_implicitly = {
            each
            for each in self.passes
            if all(attachment.store != "NONE" for attachment in each.attachments)
            and len({subpass.view_mask for subpass in each.subpasses}) == 1
            and self.dice.chance(20)
        }
        self.timeline = Timeline(bare)
        for conflict in conflicts(self.timeline):
            self.order(conflict)
        for each in self.passes:
            self.finish_pass(each)

    def dependency(self, given: Pass, first: int, second: int) -> Dependency:
        for each in given.dependencies:
            if (each.first, each.second) == (first, second):
                return each
        given.dependencies.append(Dependency(first, second))
        return given.dependencies[-1]

    def holder(self, change: Access) -> Union[Barrier, Dependency]:
        if isinstance(change.command, Pass):
            return self.dependency(change.command, change.subpass, change.into)
        assert isinstance(change.command, Call)
        return next(each for each in change.command.barriers if each.cell == change.cell)

    def source(self, access: Access) -> Scope:
        """What a dependency must wait for, to follow the access."""
        if access.what == "acquire":
            stages = self.dice.pick(["COLOR_ATTACHMENT_OUTPUT"] * 3 + ["TRANSFER", "ALL_GRAPHICS"])
            return Scope(self.acquire_stages.setdefault(access.command, names(stages)))
        if not access.is_transition():
            return Scope(access.stages, names(access.access if access.writes() else ""))
        if access.command in self.leaves_implicitly and access.into == EXTERNAL:
            return Scope(ALL)
        holder = self.holder(access)
        if not holder.target.stages:
            holder.target = Scope(names(self.dice.pick(GRAPHICS_LINKS)))
        return Scope(holder.target.stages)

    def order(self, conflict: Conflict) -> None:
        earlier, later = conflict
        step = self.step_of[later.command]
        if later.what == "present":
            return  # its semaphore is signalled at all commands
        target = Scope(later.stages, names(later.access if earlier.writes() else ""))
        if earlier.is_transition() and not later.is_transition():
            is_next = self.step_of[earlier.command] is step
            if isinstance(earlier.command, Pass):
                leaves = earlier.into == EXTERNAL and earlier.command not in self.leaves_implicitly
                is_next = (
                    earlier.into == later.subpass if is_next else leaves and self.dice.chance(50)
                )
            if is_next:
                holder = self.holder(earlier)
                holder.target = holder.target.joined(target)
                return
        source = self.source(earlier)
        place = earlier.into if earlier.is_transition() else earlier.subpass
        if isinstance(later.command, Pass):
            first = place if earlier.command is later.command else EXTERNAL
            self.order_in_pass(later.command, first, conflict, source, target)
        elif later.is_transition():
            holder = self.holder(later)
            holder.source = holder.source.joined(source)
            self.note_source(conflict)
        elif (
            isinstance(earlier.command, Pass)
            and earlier.command not in self.leaves_implicitly
            and place != EXTERNAL
            and self.dice.chance(50)
        ):
            self.widen(self.dependency(earlier.command, place, EXTERNAL), source, target)
        else:
            self.add_barrier(conflict, source, target)

    @staticmethod
    def widen(holder: Union[Barrier, Dependency], source: Scope, target: Scope) -> None:
        holder.source, holder.target = holder.source.joined(source), holder.target.joined(target)

    def note_source(self, conflict: Conflict) -> None:
        earlier, later = (self.step_of[each.command] for each in conflict)
        latest = max(self.latest_source.get(later, 0), self.draft.steps.index(earlier))
        self.latest_source[later] = latest

    def add_barrier(self, conflict: Conflict, source: Scope, target: Scope) -> None:
        step, cell = self.step_of[conflict.later.command], conflict.later.cell
        self.note_source(conflict)
        has_layout = cell in self.layouts[step] and cell != self.draft.screen
        covered = cell if has_layout or cell in self.draft.buffers else None
        if all(each.cell != covered for each in step.barriers):
            layout = self.layouts[step][cell] if has_layout else "UNDEFINED"
            step.barriers.append(Barrier(cell=covered, old_layout=layout, new_layout=layout))
        self.widen(next(each for each in step.barriers if each.cell == covered), source, target)

    def order_in_pass(
        self, given: Pass, first: int, conflict: Conflict, source: Scope, target: Scope
    ) -> None:
        earlier, later = conflict
        if source.stages == ALL and later.is_transition():
            self.add_barrier(conflict, source, Scope(FRAGMENT))
            source = Scope(FRAGMENT)
        if later.is_transition():
            if first != later.subpass:
                self.widen(self.dependency(given, first, later.subpass), source, Scope(FRAGMENT))
                source = Scope(FRAGMENT)
            if later.into != EXTERNAL or given not in self.leaves_implicitly:
                self.widen(self.holder(later), source, Scope())
        elif first == later.subpass:
            assert later.draw
            call = self.inner.setdefault(later.draw, Call(1 + self.dice.below(2), [Barrier()]))
            self.widen(call.barriers[0], source, target)
        elif first == EXTERNAL and self.step_of[earlier.command] is not self.step_of[given]:
            if source.stages == ALL or self.dice.chance(50):
                self.add_barrier(conflict, source, target)
            else:
                self.widen(self.dependency(given, first, later.subpass), source, target)
        else:
            self.widen(self.dependency(given, first, later.subpass), source, target)

    def finish_pass(self, given: Pass) -> None:
        dice = self.dice
        touched = [each for each in self.timeline.accesses if each.command is given]
        stores = any(each.access == "SHADER_STORAGE_WRITE" for each in touched)
        has_all_views = all(each.view_mask == 3 for each in given.subpasses)
        for each in given.dependencies:
            stages = each.source.stages | each.target.stages
            is_between = EXTERNAL not in (each.first, each.second)
            if is_between and stages <= FRAMEBUFFER_SPACE and not stores and dice.chance(60):
                each.flags = names("BY_REGION")
            if is_between and has_all_views and dice.chance(50):
                each.flags |= names("VIEW_LOCAL")
            if not each.flags and dice.chance(12):
                every = names(dice.pick(["ALL_GRAPHICS", "ALL_COMMANDS"]))
                graphics = expanded(names("ALL_GRAPHICS"))
                each.source = Scope(each.source.stages - graphics | every, names("MEMORY_WRITE"))
                each.target = Scope(each.target.stages - graphics | every, ANY_ACCESS)
        for number, subpass in enumerate(given.subpasses):
            flags = names("BY_REGION VIEW_LOCAL" if subpass.view_mask else "BY_REGION")
            for draw in list(subpass.commands):
                if call := self.inner.get(draw):
                    subpass.commands.insert(subpass.commands.index(draw), call)
                    permit = self.dependency(given, number, number)
                    self.widen(permit, call.barriers[0].source, call.barriers[0].target)
                    call.flags = permit.flags = flags

    def spell(self, style: str, barriers: list[Barrier], name: str) -> list[Command]:
        dice = self.dice
        version = 1 + dice.below(2)
        changes = [each for each in barriers if each.is_transition()]
        source, target = Scope(), Scope()
        for each in barriers:
            source, target = source.joined(each.source), target.joined(each.target)
        if style == "global":
            plain = [Barrier(source, target)] * (len(changes) < len(barriers))
            return [Call(version, changes + plain)]
        if style == "cautious":
            wide = [replace(each, source=CAUTIOUS[0], target=CAUTIOUS[1]) for each in barriers]
            groups = [[each] for each in wide] if dice.chance(50) else [wide]
            return [Call(version, group) for group in groups]
        if style == "chained":
            link = Scope(names(dice.pick(LINKS)))
            first = [replace(each, target=link) for each in barriers]
            second = [replace(each, source=link) for each in barriers]
            plain = dice.pick([first, second])
            plain[:] = [Barrier(e.source, e.target) if e.is_transition() else e for e in plain]
            return [Call(version, first), Call(1 + dice.below(2), second)]
        if style in ("semaphore", "fence"):
            stages = older(target.stages) if target.stages and dice.chance(70) else ALL
            signal = source.stages if version == 2 and source.stages and dice.chance(50) else ALL
            waited = Scope(stages if style == "semaphore" else names())
            after = [Call(version, [replace(e, source=waited) for e in changes])] * bool(changes)
            if style == "fence":
                return [Submit(version, host_waits=True), *after]
            return [Submit(version, name, signal), Await(name, stages), *after]
        return [Call(version, barriers, event=name if style == "event" else "")]

    def commands(self) -> list[Command]:
        dice, name = self.dice, self.draft.name
        # An event keeps its whole submission from being optimized, so most programs have none.
        styles = dice.pick([STYLES, ["narrow"], ["cautious"], *[dice.some(STYLES, 3)] * 3])
        blocks: list[list[Command]] = []
        for number, step in enumerate(self.draft.steps):
            block: list[Command] = [Submit(1 + dice.below(2))] * (number > 0 and dice.chance(8))
            if step.barriers:
                style = dice.pick(styles) if number else "narrow"
                block += self.spell(style, step.barriers, f"{name}_{style}{number}")
                if isinstance(wait := block[-1], Call) and wait.event:
                    blocks[self.latest_source.get(step, number - 1)].append(SetEvent(wait))
            for command in step.commands:
                if isinstance(command, Acquire):
                    wait_for_image = Await(command.semaphore, self.acquire_stages[command])
                    block += [Submit(1), command, wait_for_image]
                elif isinstance(command, Present):
                    block += [Submit(1 + dice.below(2), command.semaphore), command]
                else:
                    block.append(command)
            blocks.append(block)
        written = Scope(names("COPY"), names("TRANSFER_WRITE"))
        to_host = Call(2, [Barrier(written, Scope(names("HOST"), names("HOST_READ")))])
        return [each for block in blocks for each in block] + [to_host, Submit(1, host_waits=True)]


def right_program(name: str, dice: Dice) -> Program:
    draft = Draft(name, dice)
    return Program(name, draft.resources, Speller(draft).commands())
