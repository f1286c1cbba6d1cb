"""Draws up a program's work and its layout transitions, with no order between them yet."""

from dataclasses import dataclass, field
from typing import Callable, Optional

from dice import Dice
from program import Acquire, Attachment, Barrier, Cell, Command, Pass, Present, Subpass, Touch, Work
from script import listed
from vocabulary import DESCRIPTORS, LAYOUTS, TESTS, names

COPY, CLEAR = names("COPY"), names("CLEAR")
COMPUTE, FRAGMENT = names("COMPUTE_SHADER"), names("FRAGMENT_SHADER")
COLOR_OUTPUT = names("COLOR_ATTACHMENT_OUTPUT")


@dataclass(eq=False)
class Step:
    """Commands that need no order among themselves, and the barriers before them."""

    commands: list[Command] = field(default_factory=list)
    barriers: list[Barrier] = field(default_factory=list)


class Draft:
    def __init__(self, name: str, dice: Dice) -> None:
        self.name, self.dice = name, dice
        self.resources: list[list[object]] = []
        self.buffers = self.make("buffer", "data", 2, 0) + self.make("buffer", "more", 1, 0)
        self.colors = self.make("image", "color", 2, 0) + self.make("image", "second", 2, 0)
        self.depths = self.make("image", "depth", 2, 1)
        self.screen = Cell(f"{name}_screen", 0)
        self.layouts: dict[Cell, str] = {}
        self.defined: list[Cell] = []
        self.steps: list[Step] = []
        self.step = Step()
        frames = dice.pick([0, 0, 0, 0, 1, 2])
        if frames:
            self.resources.append(["swapchain", self.screen.resource])
        kinds: list[Callable[[], None]] = [self.add_pass] * 2 + [self.add_copy, self.add_dispatch]
        for frame in range(frames or 1):
            for _ in range(1 + dice.below(2 if frames else 5)):
                dice.pick(kinds)()
            if frames:
                self.add_frame(frame)
        self.add_readback()

    def make(self, kind: str, name: str, cells: int, flag: int) -> list[Cell]:
        self.resources.append([kind, f"{self.name}_{name}", cells, flag])
        return [Cell(f"{self.name}_{name}", number) for number in range(cells)]

    def finish(self, *commands: Command) -> None:
        self.step.commands += commands
        self.steps.append(self.step)
        self.step = Step()

    def value(self) -> float:
        return (1 + self.dice.below(200)) / 256

    def optimal_or_general(self, layout: str) -> str:
        return "GENERAL" if self.dice.chance(15) else layout

    def enter(self, cell: Cell, layout: str, may_discard: bool = False) -> None:
        old = self.layouts.get(cell, "UNDEFINED")
        if old != layout:
            old = "UNDEFINED" if may_discard and self.dice.chance(40) else old
            self.step.barriers.append(Barrier(cell=cell, old_layout=old, new_layout=layout))
        self.layouts[cell] = layout

    def use(self, cell: Cell, optimal: str, writes: bool = False) -> list[object]:
        """The script's words for the cell, which is then in a layout that fits."""
        if writes and cell not in self.defined:
            self.defined.append(cell)
        if cell in self.buffers:
            return [*cell, 0]
        if all(each.cell != cell for each in self.step.barriers):
            stays = self.layouts.get(cell) == optimal
            self.enter(cell, optimal if stays else self.optimal_or_general(optimal), writes)
        return [*cell, LAYOUTS[self.layouts[cell]]]

    def define(self, cell: Cell) -> Cell:
        """Gives the cell contents, in a step before the one that is being made."""
        if cell not in self.defined:
            later, self.step = self.step, Step()
            words = self.use(cell, "TRANSFER_DST", writes=True)
            if cell in self.buffers:
                words = ["fill", *words, self.dice.below(1 << 32)]
            else:
                words = ["clear", *words, self.value()]
            self.finish(Work(words, [Touch(cell, CLEAR, "TRANSFER_WRITE")]))
            self.step = later
        return cell

    def source(self, options: list[Cell]) -> Cell:
        ready = [each for each in options if each in self.defined]
        return self.define(self.dice.pick(ready if ready and self.dice.chance(85) else options))

    def copy(self, source: Cell, target: Cell) -> Work:
        words = self.use(source, "TRANSFER_SRC") + self.use(target, "TRANSFER_DST", writes=True)
        touches = [Touch(source, COPY, "TRANSFER_READ"), Touch(target, COPY, "TRANSFER_WRITE")]
        return Work(["copy", *words], touches)

    def add_copy(self, target: Optional[Cell] = None) -> None:
        source = self.source(self.buffers + self.colors + ([] if target else self.depths))
        options = self.buffers + ([] if source in self.depths else self.colors)
        target = target or self.dice.pick([c for c in options if c.resource != source.resource])
        self.finish(self.copy(source, target))

    def add_dispatch(self) -> None:
        source = self.source(self.buffers + self.colors + self.depths)
        if source in self.buffers:
            target = self.dice.pick([c for c in self.buffers + self.colors if c != source])
            shader = "scale" if target in self.buffers else "unpack"
            kind, access = "storage", "SHADER_STORAGE_READ"
        else:
            target = self.dice.pick(self.buffers)
            shader, kind, access = "pack", "sampled", "SHADER_SAMPLED_READ"
        written = "storage" if target in self.buffers else "storage image"
        bindings = [
            [DESCRIPTORS[kind], *self.use(source, "SHADER_READ_ONLY"), 1],
            [DESCRIPTORS[written], *self.use(target, "GENERAL", writes=True), 1],
        ]
        touches = [Touch(source, COMPUTE, access), Touch(target, COMPUTE, "SHADER_STORAGE_WRITE")]
        self.finish(Work(["dispatch", f"{shader}.comp", self.value(), *listed(bindings)], touches))

    def add_frame(self, frame: int) -> None:
        self.finish(Acquire(self.screen, f"{self.name}_acquired{frame}"))
        self.layouts.pop(self.screen, None)
        for _ in range(1 + self.dice.chance(30)):
            if self.dice.chance(70):
                self.add_pass(self.screen)
            else:
                self.add_copy(self.screen)
        self.enter(self.screen, "PRESENT")
        self.defined.remove(self.screen)
        self.finish(Present(self.screen, f"{self.name}_drawn{frame}"))

    def add_readback(self) -> None:
        sources = list(self.defined)
        results = self.make("buffer", "result", max(len(sources), 1), 1)
        self.buffers += results
        self.finish(*(self.copy(source, result) for source, result in zip(sources, results)))

    def add_pass(self, screen: Optional[Cell] = None) -> None:
        self.finish(PassDraft(self, screen).made)


class PassDraft:
    def __init__(self, draft: Draft, screen: Optional[Cell]) -> None:
        self.draft, self.dice, self.screen = draft, draft.dice, screen
        dice = self.dice
        masks = [0 if screen or dice.chance(65) else 3] * dice.pick([1, 2, 2, 2, 3, 3])
        if masks[0]:
            if dice.chance(35):
                masks = dice.some([3, *(dice.pick([1, 2, 3]) for _ in masks[1:])], len(masks))
            groups = dice.some([draft.colors[:2], draft.colors[2:]], 1 + dice.chance(70))
            depth = draft.depths
        else:
            groups = [[cell] for cell in dice.some(draft.colors, 1 + dice.below(3))]
            depth = [dice.pick(draft.depths)]
        groups = ([[screen]] + groups[1:] if screen else groups) + [depth] * dice.chance(50)
        attachments = [Attachment(cells, cells is depth) for cells in groups]
        self.made = Pass(1 + dice.below(2), attachments, [Subpass(mask) for mask in masks])
        for number in range(len(attachments)):
            self.assign(number)
        self.sampled: dict[Cell, list[object]] = {}
        for subpass in self.made.subpasses:
            stored = dice.pick(draft.buffers)
            for _ in range(dice.pick([1, 1, 2, 2, 3]) if subpass.inputs else 1 + dice.chance(30)):
                subpass.commands.append(self.draw(subpass, stored))
        for number in range(len(attachments)):
            self.choose_operations(number)

    def assign(self, number: int) -> None:
        """Gives the attachment a role in some of the subpasses."""
        attachment, dice = self.made.attachments[number], self.dice
        subpasses = self.made.subpasses
        certain = dice.pick(subpasses)
        is_first = True
        for subpass in subpasses:
            if subpass is not certain and dice.chance(25):
                continue
            roles = ["output"] * (6 if is_first else 2) + ["input"] * (1 if is_first else 3)
            role = dice.pick(roles + ["test" if attachment.is_depth else "both"] * 2)
            if is_first and self.screen in attachment.cells:
                role = "output"
            is_first = False
            if role in ("input", "both") and subpass.inputs:
                role = "output"
            outputs = subpass.depth if attachment.is_depth else subpass.colors
            if role != "input" and len(outputs) == 2:
                if subpass is not certain:
                    continue
                self.made.subpasses.append(subpass := Subpass(subpass.view_mask))
                subpass.colors.append(number)
                subpass.layouts[number] = "COLOR_ATTACHMENT"
                return
            subpass.inputs += [number] * (role in ("input", "both"))
            outputs += [number] * (role != "input")
            if role == "both":
                layout = "GENERAL"
            elif attachment.is_depth:
                layout = "DEPTH_ATTACHMENT" if role == "output" else "DEPTH_READ_ONLY"
            else:
                layout = "COLOR_ATTACHMENT" if role == "output" else "SHADER_READ_ONLY"
            subpass.layouts[number] = self.draft.optimal_or_general(layout)

    def binding(self, subpass: Subpass, stored: Cell) -> tuple[str, list[object], list[Touch]]:
        """A shader and its resource. Only `stored` is written in this subpass, and only once."""
        draft, dice = self.draft, self.dice
        if subpass.inputs and (not subpass.commands or dice.chance(70)):
            attachment = self.made.attachments[subpass.inputs[0]]
            layout = LAYOUTS[subpass.layouts[subpass.inputs[0]]]
            words = [DESCRIPTORS["input"], *attachment.cells[0], layout, len(attachment.cells)]
            cells = subpass.in_view(attachment)
            return "input", words, [Touch(c, FRAGMENT, "INPUT_ATTACHMENT_READ") for c in cells]
        attached = [cell for each in self.made.attachments for cell in each.cells]
        images = [cell for cell in draft.colors + draft.depths if cell not in attached]
        if images and dice.chance(35):
            cell = draft.source(images)
            if cell not in self.sampled:
                self.sampled[cell] = draft.use(cell, "SHADER_READ_ONLY")
            words = [DESCRIPTORS["sampled"], *self.sampled[cell], 1]
            return "sample", words, [Touch(cell, FRAGMENT, "SHADER_SAMPLED_READ")]
        if not subpass.view_mask and not subpass.commands and dice.chance(40):
            # A depth test may keep the shader from writing.
            cell, shader, kind = draft.define(stored), "store", "storage"
            access = "SHADER_STORAGE_WRITE"
        else:
            cell = draft.source([each for each in draft.buffers if each != stored])
            shader, kind, access = dice.pick(
                [
                    ("uniform", "uniform", "UNIFORM_READ"),
                    ("fetch", "storage", "SHADER_STORAGE_READ"),
                ]
            )
        return shader, [DESCRIPTORS[kind], *cell, 0, 1], [Touch(cell, FRAGMENT, access)]

    def draw(self, subpass: Subpass, stored: Cell) -> Work:
        draft, dice = self.draft, self.dice
        shader, binding, touches = self.binding(subpass, stored)
        vertices = []
        if dice.chance(20):
            cell = draft.source([each for each in draft.buffers if each != stored])
            vertices.append([*cell, 0])
            touches.append(Touch(cell, names("VERTEX_ATTRIBUTE_INPUT"), "VERTEX_ATTRIBUTE_READ"))
        blends = dice.chance(60)
        writes_depth = any(subpass.layouts[each] != "DEPTH_READ_ONLY" for each in subpass.depth)
        writes_depth = writes_depth and dice.chance(80)
        for numbers, stages, kind, ways in (
            (subpass.colors, COLOR_OUTPUT, "COLOR", ["READ"] * blends + ["WRITE"]),
            (subpass.depth, TESTS, "DEPTH_STENCIL", ["READ"] + ["WRITE"] * writes_depth),
        ):
            cells = [c for each in numbers for c in subpass.in_view(self.made.attachments[each])]
            touches += [Touch(c, stages, f"{kind}_ATTACHMENT_{way}") for c in cells for way in ways]
        state = [len(subpass.colors), int(blends), len(subpass.depth), int(writes_depth)]
        words = ["draw", f"{shader}.frag", draft.value(), 1, *binding, *listed(vertices), *state]
        return Work(words, touches)

    def choose_operations(self, number: int) -> None:
        draft, dice, attachment = self.draft, self.dice, self.made.attachments[number]
        users = [self.made.subpasses[each] for each in self.made.users(number)]
        first, last = users[0].layouts[number], users[-1].layouts[number]
        cells, is_screen = attachment.cells, self.screen in attachment.cells
        may_clear = number in users[0].colors + users[0].depth and first != "DEPTH_READ_ONLY"
        may_clear = may_clear and users[0].in_view(attachment) == cells
        is_defined = all(cell in draft.defined for cell in cells)
        if may_clear and dice.chance(40 if is_defined else 85):
            attachment.load = "CLEAR"
            draft.defined += [cell for cell in cells if cell not in draft.defined]
        for cell in cells:
            draft.define(cell)
        clears = attachment.load == "CLEAR"
        current = {draft.layouts.get(cell, "UNDEFINED") for cell in cells}
        if clears and dice.chance(40):
            attachment.initial_layout = "UNDEFINED"
        elif len(current) == 1 and dice.chance(55):
            attachment.initial_layout = current.pop()
        else:
            attachment.initial_layout = first
            for cell in cells:
                draft.enter(cell, first, may_discard=clears)
        others = ["PRESENT"] * 3 if is_screen else ["SHADER_READ_ONLY", "TRANSFER_SRC"]
        attachment.final_layout = dice.pick([last, last, *others])
        draft.layouts.update({cell: attachment.final_layout for cell in cells})
        is_written = clears or any(
            touch.cell in cells and touch.access.endswith("WRITE")
            for subpass in users
            for work in subpass.commands
            if isinstance(work, Work)
            for touch in work.touches
        )
        if not is_written and dice.chance(50):
            attachment.store = "NONE"
        elif number and dice.chance(15):
            attachment.store = "DONT_CARE"
            draft.defined = [cell for cell in draft.defined if cell not in cells]
