"""Sorts the versions and extensions of vk.xml into those that the layer shows and hides."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

import modelled

DISPATCHED_BY_DEVICE = ("VkDevice", "VkQueue", "VkCommandBuffer")

# A new value of these enums only tells the program something, or sets the pace of its presents.
TELLING_ENUMS = """
    VkStructureType VkResult VkObjectType VkDebugReportObjectTypeEXT VkDriverId VkPresentModeKHR
    VkSubgroupFeatureFlagBits VkComponentTypeKHR VkFormatFeatureFlagBits VkFormatFeatureFlagBits2
""".split()


def is_for_vulkan(element: Element) -> bool:
    return "vulkan" in element.get("supported", element.get("api", "vulkan")).split(",")


def stem(command: str) -> str:
    return re.sub("^vk|(KHR|EXT)$", "", command)


def only_asks(command: str) -> bool:
    return stem(command).startswith("Get") and stem(command) not in modelled.SHARE_WORK


def holds(condition: str, names: set[str]) -> bool:
    """Evaluates a `depends` attribute: + is and, a comma is or, and neither binds closer."""
    values, operators = [True], ["+"]
    for token in re.findall(r"[\w:]+|\S", condition):
        if token == "(":
            values.append(True)
            operators.append("+")
        elif token in "+,":
            operators[-1] = token
        else:
            value = values.pop() if token == ")" else token in names or "::" in token
            del operators[len(values) :]
            values[-1] = values[-1] and value if operators[-1] == "+" else values[-1] or value
    return values[0]


class Parts:
    def __init__(self, registry: Element, readable_spirv: set[str]):
        self.registry = registry
        self.types = {
            entry.get("name", entry.findtext("name", "")): entry
            for entry in registry.findall("types/type")
            if is_for_vulkan(entry)
        }
        self.versions = [it for it in registry.findall("feature") if is_for_vulkan(it)]
        self.extensions = [
            it for it in registry.findall("extensions/extension") if is_for_vulkan(it)
        ]
        self.spirv = {
            entry.attrib["name"]: {way.get("extension", way.get("version", "")) for way in entry}
            for entry in registry.findall("spirvextensions/spirvextension")
        }
        self.shown = {
            it.attrib["name"] for it in self.versions if float(it.attrib["number"]) <= 1.4
        }
        self.shown |= {it.attrib["name"] for it in self.extensions if self.is_modelled(it)}
        unreadable = [ways for name, ways in self.spirv.items() if name not in readable_spirv]
        inert = [
            it
            for it in self.extensions
            if self.is_inert(it) and not any(it.attrib["name"] in ways for ways in unreadable)
        ]
        while ready := [it for it in inert if self.has_what_it_needs(it)]:
            self.shown |= {it.attrib["name"] for it in ready}
            inert = [it for it in inert if it not in ready]

    def is_modelled(self, extension: Element) -> bool:
        name = extension.attrib["name"].removeprefix("VK_")
        return (
            extension.get("type") == "instance"
            or name in modelled.EXTENSIONS
            or (name in modelled.EXTENSIONS_WITH_1_4 and "VK_VERSION_1_4" in self.shown)
            or (
                extension.get("promotedto", "").startswith("VK_VERSION")
                and extension.get("promotedto") in self.shown
                and name not in modelled.HIDDEN_PROMOTED
            )
        )

    def is_inert(self, extension: Element) -> bool:
        """Whether it only lets the program ask, or changes what its shaders may compute."""
        name = extension.attrib["name"].removeprefix("VK_")
        return (
            self.is_declared(extension)
            and name not in modelled.ACT_UNSEEN + modelled.HIDDEN_PROMOTED
            and all(only_asks(it.attrib["name"]) for it in extension.findall("require/command"))
            and not any(
                self.is_input(it.attrib["name"]) for it in extension.findall("require/type")
            )
            and all(
                it.attrib["extends"] in TELLING_ENUMS
                for it in extension.findall("require/enum[@extends]")
            )
        )

    def has_what_it_needs(self, extension: Element) -> bool:
        older_form = extension.get("requires", "").replace(",", "+")
        return holds(extension.get("depends", older_form), self.shown)

    @staticmethod
    def is_declared(source: Element) -> bool:
        """By vulkan_core.h."""
        return not {"platform", "provisional"} & set(source.attrib)

    def original(self, type_name: str) -> str:
        alias = self.types[type_name].get("alias") if type_name in self.types else None
        return self.original(alias) if alias else type_name

    def is_input(self, type_name: str) -> bool:
        """Whether it is a structure that goes into a chain of which the driver takes orders."""
        struct = self.types.get(self.original(type_name))
        heads = struct.get("structextends", "").split(",") if struct is not None else [""]
        if struct is None or struct.get("returnedonly") == "true" or heads == [""]:
            return False
        return "VkPhysicalDeviceFeatures2" not in heads and any(
            self.types[head].get("returnedonly") != "true" for head in heads
        )

    def entries(self, kind: str) -> Iterator[tuple[Element, bool]]:
        """The commands, types or enums that vulkan_core.h declares, and whether each is shown."""
        for source in filter(self.is_declared, self.versions + self.extensions):
            for block in filter(is_for_vulkan, source.findall("require")):
                shown = source.attrib["name"] in self.shown
                shown = shown and holds(block.get("depends", ""), self.shown)
                yield from ((entry, shown) for entry in block.findall(kind) if is_for_vulkan(entry))

    def required(self, kind: str) -> dict[str, bool]:
        """By name. What has an alias that is shown counts as shown."""
        names: dict[str, bool] = {}
        for entry, shown in self.entries(kind):
            name = entry.attrib["name"]
            for each in (name, entry.get("alias", self.original(name))):
                names[each] = names.get(each, False) or shown
        return names

    def shows_its_use(self, extension: Element) -> bool:
        """Whether a program can't use a hidden extension without the layer's noticing."""
        name = extension.attrib["name"]
        has_spirv = any(name in ways for ways in self.spirv.values())
        return self.is_declared(extension) and (
            has_spirv or name.removeprefix("VK_") not in modelled.ACT_UNSEEN
        )
