"""Writes the layer's dispatch table, entry points and feature tables, from vk.xml."""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import parse

import modelled
from hidden_parts import HiddenParts
from parts import DISPATCHED_BY_DEVICE, Parts, is_for_vulkan, only_asks, stem


@dataclass
class Command:
    name: str  # without "vk"
    original: str  # the command that it is an alias of, or itself
    result: str
    parameters: list[tuple[str, str]]  # declaration and name
    treatment: str  # recorded, replaced, harmless or unsupported
    searches: list[str]  # for hidden parts in its arguments

    @property
    def hook(self) -> str:
        return re.sub(r"(?<!^)(?=[A-Z])", "_", stem(self.original)).lower()

    @property
    def is_in_command_buffer(self) -> bool:
        return self.name.startswith("Cmd")

    def hook_parameters(self) -> list[tuple[str, str]]:
        kept = [p for p in self.parameters if p[1] != "pAllocator"]
        return kept[1:] if self.is_in_command_buffer or kept[0][1] == "device" else kept


def treatment(name: str, is_shown: bool) -> str:
    if name in modelled.HARMLESS:
        return "harmless"
    if name in modelled.REPLACED and is_shown:
        return "replaced"
    if name in modelled.UNSUPPORTED:
        return "unsupported"
    if is_shown and (name in modelled.TELL_OF_WORK or not only_asks(name)):
        return "recorded"
    return "harmless" if only_asks(name) or name.startswith("Destroy") else "unsupported"


def device_commands(parts: Parts, hidden: HiddenParts) -> list[Command]:
    registry = parts.registry
    entries = [entry for entry in registry.findall("commands/command") if is_for_vulkan(entry)]
    aliases = {e.attrib["name"]: e.attrib["alias"] for e in entries if "alias" in e.attrib}
    definitions = {e.findtext("proto/name", ""): e for e in entries}
    wanted = parts.required("command")
    commands = []
    for name in sorted(wanted):
        original = aliases.get(name, name)
        definition = definitions[original]
        if definition.findtext("param/type") in DISPATCHED_BY_DEVICE:
            fields = [it for it in definition.findall("param") if is_for_vulkan(it)]
            parameters = [("".join(it.itertext()), it.findtext("name", "")) for it in fields]
            result = definition.findtext("proto/type", "")
            how = treatment(stem(original), wanted[original] or wanted[name])
            searches = hidden.searches(fields) if how == "recorded" else []
            commands.append(Command(name[2:], original[2:], result, parameters, how, searches))
    return commands


def hook_declaration(command: Command) -> str:
    if command.treatment == "replaced":
        parameters = ", ".join(text for text, _ in command.parameters)
        return f"VKAPI_ATTR {command.result} VKAPI_CALL {command.hook}({parameters});"
    first = "CommandBuffer& recording" if command.is_in_command_buffer else "Capture& capture"
    parameters = ", ".join([first, *(text for text, _ in command.hook_parameters())])
    return f"void {command.hook}({parameters});"


def entry_point(command: Command) -> str:
    handle = command.parameters[0][1]
    target = "capture"
    if command.is_in_command_buffer:
        target = f"capture.commands.buffers.get({handle})"
    if command.treatment == "unsupported":
        call = f'{target}.unsupported("vk{command.name}")'
    else:
        call = f"{command.hook}({', '.join([target, *(n for _, n in command.hook_parameters())])})"
    if command.searches:
        search = f"[&]() -> const char* {{ {' '.join(command.searches)} return nullptr; }}()"
        found = f"const char* part = capture.has_hidden_extensions ? {search} : nullptr"
        call = f"if ({found}) {target}.unsupported(part); {call}"
    hook = f"[&](Capture& capture) {{ {call}; }}"
    record = f"record_call(owner, BARRIER_CALLER(), {hook});"
    forward = f"owner.next.{command.name}({', '.join(n for _, n in command.parameters)})"
    if "DebugUtils" in command.name:
        # Programs call these without their extension, and the loader lets them.
        forward = f"(owner.next.{command.name} ? {forward} : {command.result}())"
    if command.result == "VkResult":
        forward = f"owner.returned({forward})"
    if command.treatment == "unsupported" or command.name.startswith(tuple(modelled.BEFORE)):
        body = f"{record} return {forward};"
    elif command.result == "void":
        body = f"{forward}; {record}"
    else:
        body = f"const VkResult result = {forward}; if (took_effect(result)) {{ {record} }}"
        body += " return result;"
    if command.name.startswith("Queue") or command.name == "DeviceWaitIdle":
        body = body.replace(forward, f"(static_cast<void>(owner.use_queues()), {forward})")
    parameters = ", ".join(text for text, _ in command.parameters)
    return (
        f"VKAPI_ATTR {command.result} VKAPI_CALL on{command.name}({parameters}) {{\n"
        f"    Device& owner = device_of({handle});\n    {body}\n}}"
    )


def entry_points_source(commands: list[Command]) -> list[str]:
    hooked = [c for c in commands if c.treatment != "harmless"]
    lines = ["namespace {", *(entry_point(c) for c in hooked if c.treatment != "replaced"), "}"]
    lines.append("std::span<const EntryPoint> device_entry_points() {")
    lines.append("static const EntryPoint rows[] = {")
    for command in commands:
        function = command.hook if command.treatment == "replaced" else "on" + command.name
        cast = f"reinterpret_cast<PFN_vkVoidFunction>({function})"
        ours = "nullptr" if command.treatment == "harmless" else cast
        lines.append(f'{{"vk{command.name}", offsetof(DeviceTable, {command.name}), {ours}}},')
    return [*lines, "};", "return rows;", "}"]


def feature_rows(parts: Parts) -> list[str]:
    """Initializers of Feature, in hiding.cpp."""
    wanted = parts.required("type")
    rows = []
    for entry in parts.registry.findall("types/type[@category='struct']"):
        name = entry.attrib["name"]
        structure = entry.find("member[@values]")
        if name == "VkPhysicalDeviceFeatures":
            kind, holder, path = (
                "VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2",
                name + "2",
                "features.",
            )
        elif "VkPhysicalDeviceFeatures2" in entry.get("structextends", "") and name in wanted:
            assert structure is not None
            kind, holder, path = structure.attrib["values"], name, ""
        else:
            continue
        for member in entry.findall("member[type='VkBool32']"):
            field = member.findtext("name", "")
            shown = wanted.get(name, True) and not field.startswith(tuple(modelled.HIDDEN_FEATURES))
            offset = f"offsetof({holder}, {path}{field})"
            rows.append(f'{{{kind}, {offset}, "{field}", {str(shown).lower()}}},')
    return rows


def extension_rows(parts: Parts) -> list[str]:
    """Initializers of Extension, in hiding.cpp. Those without a row can be used unnoticed."""
    return [
        f'{{"{it.attrib["name"]}", {str(it.attrib["name"] in parts.shown).lower()}}},'
        for it in parts.extensions
        if it.attrib["name"] in parts.shown or parts.shows_its_use(it)
    ]


def write(path: Path, lines: list[str]) -> None:
    path.write_text("\n".join(["// Generated from vk.xml.", *lines, ""]))


def in_namespace(head: list[str], lines: list[str]) -> list[str]:
    return [*head, "namespace barrier::layer {", *lines, "}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("readable_spirv", type=Path, nargs="+", help="files that name extensions")
    args = parser.parse_args()
    names = re.findall(r'"(SPV_\w+)"', "".join(path.read_text() for path in args.readable_spirv))
    parts = Parts(parse(args.registry).getroot(), set(names))
    hidden = HiddenParts(parts)
    commands = device_commands(parts, hidden)
    hooks = [hook_declaration(c) for c in commands if c.treatment in ("recorded", "replaced")]
    header = ["class Capture;", "class CommandBuffer;", "struct DeviceTable {"]
    header += [f"    PFN_vk{c.name} {c.name};" for c in commands]
    header += ["};", *dict.fromkeys(hooks), *hidden.declarations()]
    head = ["#pragma once", "#include <vulkan/vulkan_core.h>"]
    write(args.folder / "hooks.h", in_namespace(head, header))
    head = ['#include "capture/layer/state/capture.h"', '#include "capture/layer/state/device.h"']
    head.append('#include "platform/stack.h"')
    source = hidden.definitions() + entry_points_source(commands)
    write(args.folder / "entry_points.cpp", in_namespace(head, source))
    write(args.folder / "feature_rows.inc", feature_rows(parts))
    write(args.folder / "extension_rows.inc", extension_rows(parts))
    unshown = [f'"{name}",' for name, ways in parts.spirv.items() if not ways & parts.shown]
    write(args.folder / "spirv_extension_rows.inc", unshown)


if __name__ == "__main__":
    main()
