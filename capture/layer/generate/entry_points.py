"""Writes the layer's dispatch table, entry points and feature tables, from vk.xml."""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, parse

import modelled

DISPATCHED_BY_DEVICE = ("VkDevice", "VkQueue", "VkCommandBuffer")


@dataclass
class Command:
    name: str  # without "vk"
    original: str  # the command that it is an alias of, or itself
    result: str
    parameters: list[tuple[str, str]]  # declaration and name
    treatment: str  # recorded, replaced, harmless or unsupported

    @property
    def hook(self) -> str:
        return re.sub(r"(?<!^)(?=[A-Z])", "_", re.sub("(KHR|EXT)$", "", self.original)).lower()

    @property
    def is_in_command_buffer(self) -> bool:
        return self.name.startswith("Cmd")

    def hook_parameters(self) -> list[tuple[str, str]]:
        kept = [p for p in self.parameters if p[1] != "pAllocator"]
        return kept[1:] if self.is_in_command_buffer or kept[0][1] == "device" else kept


def is_modelled(source: Element) -> bool:
    name = source.attrib["name"].removeprefix("VK_")
    if source.tag == "feature":
        return float(source.attrib["number"]) <= 1.3
    promoted = re.fullmatch("VK_VERSION_1_[123]", source.get("promotedto", "")) is not None
    return name in modelled.EXTENSIONS or (promoted and name not in modelled.HIDDEN_PROMOTED)


def is_for_vulkan(element: Element) -> bool:
    return "vulkan" in element.get("supported", element.get("api", "vulkan")).split(",")


def required(registry: Element, kind: str) -> dict[str, bool]:
    """The commands or types that vulkan_core.h declares, and whether a modelled part has them."""
    names: dict[str, bool] = {}
    for source in registry.findall("feature") + registry.findall("extensions/extension"):
        if is_for_vulkan(source) and not {"platform", "provisional"} & set(source.attrib):
            for entry in source.findall(f"require/{kind}"):
                name = entry.attrib["name"]
                names[name] = names.get(name, False) or is_modelled(source)
    return names


def treatment(original: str, in_modelled_part: bool) -> str:
    if original in modelled.HARMLESS:
        return "harmless"
    if original in modelled.REPLACED:
        return "replaced"
    return (
        "recorded" if in_modelled_part and original not in modelled.UNSUPPORTED else "unsupported"
    )


def device_commands(registry: Element) -> list[Command]:
    entries = [entry for entry in registry.findall("commands/command") if is_for_vulkan(entry)]
    aliases = {e.attrib["name"]: e.attrib["alias"] for e in entries if "alias" in e.attrib}
    definitions = {e.findtext("proto/name", ""): e for e in entries}
    wanted = required(registry, "command")
    commands = []
    for name in sorted(wanted):
        original = aliases.get(name, name)
        definition = definitions[original]
        if definition.findtext("param/type") in DISPATCHED_BY_DEVICE:
            parameters = [
                ("".join(p.itertext()), p.findtext("name", ""))
                for p in definition.findall("param")
                if is_for_vulkan(p)
            ]
            result = definition.findtext("proto/type", "")
            how = treatment(original[2:], wanted[original])
            commands.append(Command(name[2:], original[2:], result, parameters, how))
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
    hook = f"[&](Capture& capture) {{ {call}; }}"
    record = f"record_call(owner, BARRIER_RETURN_ADDRESS(), {hook});"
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


def feature_rows(registry: Element) -> list[str]:
    """Initializers of Feature, in hiding.cpp."""
    wanted = required(registry, "type")
    rows = []
    for entry in registry.findall("types/type[@category='struct']"):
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


def write(path: Path, lines: list[str]) -> None:
    path.write_text("\n".join(["// Generated from vk.xml.", *lines, ""]))


def in_namespace(head: list[str], lines: list[str]) -> list[str]:
    return [*head, "namespace barrier::layer {", *lines, "}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    registry = parse(args.registry).getroot()
    commands = device_commands(registry)
    hooks = [hook_declaration(c) for c in commands if c.treatment in ("recorded", "replaced")]
    header = ["class Capture;", "class CommandBuffer;", "struct DeviceTable {"]
    header += [f"    PFN_vk{c.name} {c.name};" for c in commands]
    header += ["};", *dict.fromkeys(hooks)]
    head = ["#pragma once", "#include <vulkan/vulkan_core.h>"]
    write(args.folder / "hooks.h", in_namespace(head, header))
    head = ['#include "capture/layer/state/capture.h"', '#include "capture/layer/state/device.h"']
    head.append('#include "platform/stack.h"')
    write(args.folder / "entry_points.cpp", in_namespace(head, entry_points_source(commands)))
    write(args.folder / "feature_rows.inc", feature_rows(registry))
    extensions = filter(is_modelled, registry.findall("extensions/extension"))
    write(args.folder / "extension_rows.inc", [f'"{e.attrib["name"]}",' for e in extensions])


if __name__ == "__main__":
    main()
