"""Writes the tables of device features, SPIR-V capabilities and result codes, from vk.xml."""

import argparse
import re
from pathlib import Path
from xml.etree import ElementTree

CORE_STRUCTS = [f"VkPhysicalDeviceVulkan1{minor}Features" for minor in (1, 2, 3)]


def feature_row(struct: ElementTree.Element, structure_type: str, extension: str) -> str:
    members = [m for m in struct.findall("member") if m.findtext("type") == "VkBool32"]
    names = " ".join(member.findtext("name", "") for member in members)
    return f'{{{structure_type}, "{extension}", "{names}"}},\n'


def feature_rows(registry: ElementTree.Element) -> list[str]:
    """Vulkan 1.0's features first, then each struct that extends VkPhysicalDeviceFeatures2."""
    types = {entry.get("name", ""): entry for entry in registry.findall("types/type")}
    first = "VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2"
    rows = [feature_row(types["VkPhysicalDeviceFeatures"], first, "")]
    sources = [(name, "") for name in CORE_STRUCTS]
    for extension in registry.findall("extensions/extension"):
        is_guarded = "platform" in extension.attrib or "provisional" in extension.attrib
        if "vulkan" in extension.get("supported", "").split(",") and not is_guarded:
            added = extension.findall("require/type")
            sources += [(entry.attrib["name"], extension.attrib["name"]) for entry in added]
    for name, source in sources:
        struct = types.get(types[name].get("alias", name)) if name in types else None
        if struct is not None and "VkPhysicalDeviceFeatures2" in struct.get("structextends", ""):
            rows.append(feature_row(struct, struct.findall("member")[0].attrib["values"], source))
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
    return ['{{{0}, "{0}"}},\n'.format(result.attrib["name"]) for result in results]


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


if __name__ == "__main__":
    main()
