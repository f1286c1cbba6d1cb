"""Writes the functions that find a hidden extension's structures and values in a call."""

from collections import defaultdict
from xml.etree.ElementTree import Element

from parts import Parts, is_for_vulkan

# Programs name these for all that they may ever do, and they do nothing by themselves.
IDLE_FLAGS = ("Stage", "Access", "Usage", "DynamicState", "StructureType", "ObjectType")

# Vulkan may ignore the pointers to these, so the hooks that know when ask about them.
ASKED_BY_HOOKS = """
    VkPipelineShaderStageCreateInfo VkPipelineVertexInputStateCreateInfo
    VkPipelineTessellationStateCreateInfo VkPipelineViewportStateCreateInfo
    VkPipelineRasterizationStateCreateInfo VkPipelineMultisampleStateCreateInfo
    VkPipelineDepthStencilStateCreateInfo VkPipelineColorBlendStateCreateInfo VkSubmitInfo
    VkSubmitInfo2 VkPresentInfoKHR VkSwapchainCreateInfoKHR VkBufferCreateInfo VkImageCreateInfo
    VkRayTracingPipelineCreateInfoKHR
""".split()


class HiddenParts:
    def __init__(self, parts: Parts):
        self.parts = parts
        shown = parts.required("enum")
        self.values: dict[str, dict[str, None]] = defaultdict(dict)
        for entry, _ in parts.entries("enum"):
            name, enum = entry.attrib["name"], entry.get("extends", "StructureType")
            is_idle = any(word in enum for word in IDLE_FLAGS) or "protect" in entry.attrib
            if not shown[name] and not is_idle and "alias" not in entry.attrib:
                self.values[parts.original(enum)][name] = None
        self.bodies: dict[str, list[str]] = {}
        for name in ASKED_BY_HOOKS:
            self.add_struct(name)

    def add_struct(self, name: str) -> None:
        if name not in self.bodies:
            self.bodies[name] = []
            members = [it for it in self.parts.types[name].findall("member") if is_for_vulkan(it)]
            self.bodies[name] = self.searches(members, "it.")

    def tests(self, type_name: str, value: str) -> list[str]:
        entry = self.parts.types[type_name]
        if entry.get("category") == "struct":
            self.add_struct(type_name)
            return [f"if (const char* name = hidden_part({value})) return name;"]
        if entry.get("category") == "bitmask":
            bits = self.parts.original(entry.get("requires", entry.get("bitvalues", "")))
            return [f'if ({value} & {name}) return "{name}";' for name in self.values[bits]]
        return [f'if ({value} == {name}) return "{name}";' for name in self.values[type_name]]

    def searches(self, fields: list[Element], prefix: str = "") -> list[str]:
        """Statements that return the name of the first hidden part in these fields."""
        names = [field.findtext("name", "") for field in fields]
        lines = []
        for name, field in zip(names, fields):
            text, value = "".join(field.itertext()), prefix + name
            declaration = text.removesuffix(field.findtext("comment", ""))
            type_name = self.parts.original(field.findtext("type", ""))
            count = field.get("len", "1")
            if name == "pNext":
                lines.append(f"if (const char* name = hidden_link({value})) return name;")
            elif "[" in declaration or ":" in declaration or name == "pAllocator":
                continue
            elif "*" not in declaration:
                lines += self.tests(type_name, value)
            elif (
                declaration.startswith("const")
                and declaration.count("*") == 1
                and "noautovalidity" not in field.attrib
                and "stride" not in field.attrib
                and count in ["1", *names]
                and (tests := self.tests(type_name, f"{value}[i]"))
            ):
                limit = count if count == "1" else prefix + count
                lines += [f"for (std::size_t i = 0; {value} && i < {limit}; ++i) {{", *tests, "}"]
        return lines

    def declarations(self) -> list[str]:
        return [f"const char* hidden_part(const {name}& it);" for name in self.bodies]

    def definitions(self) -> list[str]:
        lines = ["static const char* hidden_link(const void* chain) {"]
        lines.append("for (auto* it = static_cast<const VkBaseInStructure*>(chain); it;")
        lines.append("it = it->pNext) switch (it->sType) {")
        for name, shown in self.parts.required("type").items():
            if not shown and name == self.parts.original(name) and self.parts.is_input(name):
                kind = self.parts.types[name].findall("member")[0].attrib["values"]
                lines.append(f'case {kind}: return "{name}";')
        lines += ["default: break;", "}", "return nullptr;", "}"]
        for name, body in self.bodies.items():
            lines.append(f"const char* hidden_part([[maybe_unused]] const {name}& it) {{")
            lines += [*body, "return nullptr;", "}"]
        return lines
