"""Writes a program as the lines that player/ reads. A list is its length and its elements."""

from typing import Iterator, Sequence

from program import Acquire, Await, Call, Command, Pass, Present, Program, SetEvent, Submit, Work
from vocabulary import ACCESS_BITS, FLAG_BITS, LAYOUTS, LOADS, STAGE_BITS, STORES, bits, names

Line = list[object]


def listed(elements: Sequence[Sequence[object]]) -> Line:
    return [len(elements), *(word for element in elements for word in element)]


def call_words(call: Call) -> Line:
    entries: list[Line] = []
    for each in call.effective():
        entry: Line = []
        for scope in (each.source, each.target):
            entry += [bits(STAGE_BITS, scope.stages), bits(ACCESS_BITS, scope.accesses)]
        layouts = (LAYOUTS[each.old_layout], LAYOUTS[each.new_layout])
        entries.append(entry + ([*each.cell, 1, *layouts] if each.cell else ["-"]))
    return [call.version, bits(FLAG_BITS, call.flags), *listed(entries)]


def pass_words(given: Pass) -> Line:
    attachments = [
        [*each.cells[0], len(each.cells), 0.5 + number / 8, LOADS[each.load], STORES[each.store]]
        + [LAYOUTS[each.initial_layout], LAYOUTS[each.final_layout]]
        for number, each in enumerate(given.attachments)
    ]
    subpasses = []
    for subpass in given.subpasses:
        words: Line = [subpass.view_mask]
        for used in (subpass.inputs, subpass.colors, subpass.depth):
            words += listed([[each, LAYOUTS[subpass.layouts[each]]] for each in used])
        unused = [[each] for each in range(len(attachments)) if each not in subpass.layouts]
        subpasses.append(words + listed(unused))
    dependencies = []
    for each in given.dependencies:
        source, target = each.source.older(), each.target.older()
        dependencies.append(
            [
                each.first,
                each.second,
                bits(STAGE_BITS, source.stages or names("TOP_OF_PIPE")),
                bits(STAGE_BITS, target.stages or names("BOTTOM_OF_PIPE")),
                bits(ACCESS_BITS, source.accesses),
                bits(ACCESS_BITS, target.accesses),
                bits(FLAG_BITS, each.flags),
            ]
        )
    return [given.version, *listed(attachments), *listed(subpasses), *listed(dependencies)]


def lines(commands: Sequence[Command]) -> Iterator[Line]:
    waits: list[Line] = []
    for each in commands:
        if isinstance(each, Work):
            yield each.words
        elif isinstance(each, Call):
            yield [*(["wait", each.event] if each.event else ["barrier"]), *call_words(each)]
        elif isinstance(each, SetEvent):
            yield ["set", each.wait.event, *call_words(each.wait)]
        elif isinstance(each, Pass):
            for number, subpass in enumerate(each.subpasses):
                yield ["next"] if number else ["begin", *pass_words(each)]
                yield from lines(subpass.commands)
            yield ["end"]
        elif isinstance(each, Await):
            waits.append([each.semaphore, bits(STAGE_BITS, each.stages)])
        elif isinstance(each, Submit):
            signals = [[each.signal, bits(STAGE_BITS, each.stages)]] if each.signal else []
            yield ["submit", each.version, *listed(waits), *listed(signals), int(each.host_waits)]
            waits = []
        elif isinstance(each, Acquire):
            yield ["acquire", each.cell.resource, each.semaphore]
        elif isinstance(each, Present):
            yield ["present", each.cell.resource, 1, each.semaphore]


def script(program: Program) -> str:
    every: list[Line] = [
        ["program", program.name],
        *program.resources,
        *lines(program.commands),
        ["idle"],
    ]
    return "".join(" ".join(map(str, line)) + "\n" for line in every)
