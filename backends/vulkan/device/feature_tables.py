"""Writes the tables of device features, SPIR-V capabilities and result codes, from vk.xml.

It may be newer than the headers that the tables are compiled with, so values are numbers.
"""

import argparse
import re
from pathlib import Path
from xml.etree import ElementTree

CORE_STRUCTS = [f"VkPhysicalDeviceVulkan1{minor}Features" for minor in (1, 2, 3)]


def structure_types(registry: ElementTree.Element) -> dict[str, int]:
    numbers = {}
    for source in registry.findall("feature") + registry.findall("extensions/extension"):
        for entry in source.findall("require/enum[@extends='VkStructureType'][@offset]"):
            extension = int(entry.get("extnumber", source.attrib["number"]))
            numbers[entry.attrib["name"]] = (
                10**9 + (extension - 1) * 1000 + int(entry.attrib["offset"])
            )
        for entry in source.findall("require/enum[@extends='VkStructureType'][@value]"):
            numbers[entry.attrib["name"]] = int(entry.attrib["value"])
    return numbers


def feature_row(struct: ElementTree.Element, structure_type: int, extension: str) -> str:
    members = [m for m in struct.findall("member") if m.findtext("type") == "VkBool32"]
    names = " ".join(member.findtext("name", "") for member in members)
    return f'{{{structure_type}, "{extension}", "{names}"}},\n'


def usual_extensions(registry: ElementTree.Element) -> list[ElementTree.Element]:
    return [
        extension
        for extension in registry.findall("extensions/extension")
        if "vulkan" in extension.get("supported", "").split(",")
        and not {"platform", "provisional"} & set(extension.attrib)
    ]


def feature_rows(registry: ElementTree.Element) -> list[str]:
    """Vulkan 1.0's features first, then each struct that extends VkPhysicalDeviceFeatures2."""
    types = {entry.get("name", ""): entry for entry in registry.findall("types/type")}
    numbers = structure_types(registry)
    first = numbers["VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2"]
    rows = [feature_row(types["VkPhysicalDeviceFeatures"], first, "")]
    sources = [(name, "") for name in CORE_STRUCTS]
    for extension in usual_extensions(registry):
        added = extension.findall("require/type")
        sources += [(entry.attrib["name"], extension.attrib["name"]) for entry in added]
    for name, source in sources:
        struct = types.get(types[name].get("alias", name)) if name in types else None
        if struct is not None and "VkPhysicalDeviceFeatures2" in struct.get("structextends", ""):
            kind = numbers[struct.findall("member")[0].attrib["values"]]
            rows.append(feature_row(struct, kind, source))
    return rows


def plain_extension_rows(registry: ElementTree.Element) -> list[str]:
    """The extensions that act by being on, and need nothing but Vulkan 1.3 or its matrices."""
    extensions = usual_extensions(registry)
    in_core = {
        it.attrib["name"]
        for it in extensions
        if re.fullmatch("VK_VERSION_1_[123]", it.get("promotedto", ""))
    }
    rows = []
    for extension in extensions:
        name, commands = extension.attrib["name"], extension.findall("require/command")
        needs = re.findall(
            r"VK_(?!VERSION)\w+", extension.get("depends", extension.get("requires", ""))
        )
        only_asks = all(it.attrib["name"].startswith("vkGet") for it in commands)
        if (
            extension.get("type") == "device"
            and name not in in_core
            and not {"obsoletedby", "deprecatedby"} & set(extension.attrib)
            and in_core.issuperset(set(needs) - {"VK_KHR_cooperative_matrix"})
            and (only_asks or name.startswith("VK_KHR_maintenance"))
        ):
            rows.append(f'"{name}",\n')
    return rows


def spirv_extension_rows(registry: ElementTree.Element) -> list[str]:
    rows = []
    for entry in registry.findall("spirvextensions/spirvextension"):
        ways = [way.attrib["extension"] for way in entry.findall("enable[@extension]")]
        rows.append(f'{{"{entry.attrib["name"]}", "{" ".join(ways)}"}},\n')
    return rows


def capability_rows(registry: ElementTree.Element, spirv_header: str) -> list[str]:
    """The capabilities that only a feature or an extension can give, with their alternatives."""
    numbers = dict(re.findall(r"SpvCapability(\w+) = (\d+),", spirv_header))
    rows = []
    for capability in registry.findall("spirvcapabilities/spirvcapability"):
        name = capability.attrib["name"]
        ways = [way.get("feature", way.get("extension", "")) for way in capability]
        if name in numbers and all(ways):
            rows.append(f'{{{numbers[name]}, "{name}", "{" ".join(dict.fromkeys(ways))}"}},\n')
    return rows


def result_rows(registry: ElementTree.Element) -> list[str]:
    results = registry.findall("enums[@name='VkResult']/enum[@value]")
    return ['{{VkResult({value}), "{name}"}},\n'.format(**result.attrib) for result in results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path)
    parser.add_argument("spirv_header", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    registry = ElementTree.parse(args.registry).getroot()
    capabilities = capability_rows(registry, args.spirv_header.read_text())
    (args.folder / "feature_rows.inc").write_text("".join(feature_rows(registry)))
    (args.folder / "capability_rows.inc").write_text("".join(capabilities))
    (args.folder / "result_rows.inc").write_text("".join(result_rows(registry)))
    (args.folder / "plain_extension_rows.inc").write_text("".join(plain_extension_rows(registry)))
    (args.folder / "spirv_extension_rows.inc").write_text("".join(spirv_extension_rows(registry)))


if __name__ == "__main__":
    main()
