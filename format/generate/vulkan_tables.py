"""Writes the schema's Vulkan enums, the table of formats and the flags' names, from vk.xml."""

import argparse
import re
from pathlib import Path
from xml.etree import ElementTree

# Our name, Vulkan's type, and the prefix that its values lose.
ENUMS = [
    ("Stage", "VkPipelineStageFlagBits2", "PIPELINE_STAGE_2"),
    ("Access", "VkAccessFlagBits2", "ACCESS_2"),
    ("Aspect", "VkImageAspectFlagBits", "IMAGE_ASPECT"),
    ("DependencyFlags", "VkDependencyFlagBits", "DEPENDENCY"),
    ("BufferUsage", "VkBufferUsageFlagBits", "BUFFER_USAGE"),
    ("ImageUsage", "VkImageUsageFlagBits", "IMAGE_USAGE"),
    ("ImageCreate", "VkImageCreateFlagBits", "IMAGE_CREATE"),
    ("ShaderStage", "VkShaderStageFlagBits", "SHADER_STAGE"),
    ("DescriptorBinding", "VkDescriptorBindingFlagBits", "DESCRIPTOR_BINDING"),
    (
        "PipelineShaderStageCreate",
        "VkPipelineShaderStageCreateFlagBits",
        "PIPELINE_SHADER_STAGE_CREATE",
    ),
    ("ColorComponent", "VkColorComponentFlagBits", "COLOR_COMPONENT"),
    ("CullMode", "VkCullModeFlagBits", "CULL_MODE"),
    ("ResolveMode", "VkResolveModeFlagBits", "RESOLVE_MODE"),
    ("QueryResult", "VkQueryResultFlagBits", "QUERY_RESULT"),
    ("QueryPipelineStatistic", "VkQueryPipelineStatisticFlagBits", "QUERY_PIPELINE_STATISTIC"),
    ("Format", "VkFormat", "FORMAT"),
    ("ImageType", "VkImageType", "IMAGE_TYPE"),
    ("ImageViewType", "VkImageViewType", "IMAGE_VIEW_TYPE"),
    ("ComponentSwizzle", "VkComponentSwizzle", "COMPONENT_SWIZZLE"),
    ("Filter", "VkFilter", "FILTER"),
    ("SamplerMipmapMode", "VkSamplerMipmapMode", "SAMPLER_MIPMAP_MODE"),
    ("SamplerAddressMode", "VkSamplerAddressMode", "SAMPLER_ADDRESS_MODE"),
    ("SamplerReductionMode", "VkSamplerReductionMode", "SAMPLER_REDUCTION_MODE"),
    ("BorderColor", "VkBorderColor", "BORDER_COLOR"),
    ("CompareOp", "VkCompareOp", "COMPARE_OP"),
    ("DescriptorType", "VkDescriptorType", "DESCRIPTOR_TYPE"),
    ("StencilOp", "VkStencilOp", "STENCIL_OP"),
    ("BlendFactor", "VkBlendFactor", "BLEND_FACTOR"),
    ("BlendOp", "VkBlendOp", "BLEND_OP"),
    ("LogicOp", "VkLogicOp", "LOGIC_OP"),
    ("PrimitiveTopology", "VkPrimitiveTopology", "PRIMITIVE_TOPOLOGY"),
    ("TessellationDomainOrigin", "VkTessellationDomainOrigin", "TESSELLATION_DOMAIN_ORIGIN"),
    ("PolygonMode", "VkPolygonMode", "POLYGON_MODE"),
    ("FrontFace", "VkFrontFace", "FRONT_FACE"),
    ("LineRasterizationMode", "VkLineRasterizationMode", "LINE_RASTERIZATION_MODE"),
    ("IndexType", "VkIndexType", "INDEX_TYPE"),
    ("QueryType", "VkQueryType", "QUERY_TYPE"),
]
VENDORS = ("KHR", "EXT")
# The text form stores names, so a value keeps its released one when vk.xml renames it.
RELEASED_NAMES = {
    "VK_PIPELINE_STAGE_2_SUBPASS_SHADER_BIT_HUAWEI": "SubpassShadingHuawei",
    "VK_FORMAT_R16G16_SFIXED5_NV": "R16G16S105Nv",
    "VK_QUERY_TYPE_VIDEO_ENCODE_FEEDBACK_KHR": "VideoEncodeBitstreamBufferRange",
}
# The formats of Vulkan 1.4, which the layer records even where the system's vk.xml is older: the
# name, the offset among those of VK_KHR_maintenance5, and each channel's bits.
LATER_FORMATS = [
    ("VK_FORMAT_A1B5G5R5_UNORM_PACK16", 0, {"A": 1, "B": 5, "G": 5, "R": 5}),
    ("VK_FORMAT_A8_UNORM", 1, {"A": 8}),
]


def add_later_formats(registry: ElementTree.Element) -> None:
    formats, block = registry.findall("formats")[0], registry.findall("feature/require")[0]
    known = {entry.attrib["name"].removesuffix("_KHR") for entry in formats}
    for name, offset, channels in LATER_FORMATS:
        if name not in known:
            value = {"name": name, "extends": "VkFormat", "extnumber": "471", "offset": str(offset)}
            ElementTree.SubElement(block, "enum", value)
            size = sum(channels.values())
            shape = {"blockSize": str(size // 8), "packed": str(size if len(channels) > 1 else 0)}
            entry = ElementTree.SubElement(formats, "format", shape, name=name)
            for channel, bits in channels.items():
                part = {"name": channel, "bits": str(bits), "numericFormat": "UNORM"}
                ElementTree.SubElement(entry, "component", part)


def short_name(name: str, prefix: str) -> str:
    """VK_ACCESS_2_SHADER_READ_BIT is ShaderRead; VK_IMAGE_TYPE_2D is Type2D."""
    if name in RELEASED_NAMES:
        return RELEASED_NAMES[name]
    words = [w for w in name.removeprefix(f"VK_{prefix}_").split("_") if w not in ("BIT", *VENDORS)]
    if words[0][0].isdigit():
        words.insert(0, prefix.split("_")[-1])
    return "".join(w if re.search(r"\d[A-Z]|^[A-Z]\d", w) else w.capitalize() for w in words)


def enum_values(registry: ElementTree.Element, type_name: str) -> dict[int, str]:
    """Vulkan's name for each value, or for each bit position of a flag type."""
    key = "bitpos" if "FlagBits" in type_name else "value"
    entries = [
        (entry, "0")
        for group in registry.findall("enums")
        if re.fullmatch(f"{type_name}(KHR|EXT)?", group.get("name", ""))
        for entry in group.findall("enum")
    ]
    for source in registry.findall("feature") + registry.findall("extensions/extension"):
        if "vulkan" in source.get("supported", source.get("api", "")).split(","):
            added = source.findall(f"require/enum[@extends='{type_name}']")
            entries += [(entry, source.get("number", "0")) for entry in added]
    values: dict[int, str] = {}
    for entry, extension in entries:
        if key in entry.attrib:
            values.setdefault(int(entry.attrib[key], 0), entry.attrib["name"])
        elif key == "value" and "offset" in entry.attrib:
            block = 10**9 + (int(entry.get("extnumber", extension)) - 1) * 1000
            values.setdefault(block + int(entry.attrib["offset"]), entry.attrib["name"])
    return dict(sorted(values.items()))


def enums_schema(registry: ElementTree.Element) -> str:
    lines = ["// Generated from vk.xml. Every value equals Vulkan's.", "namespace barrier.wire;"]
    for ours, theirs, prefix in ENUMS:
        base = "uint64" if theirs.endswith("2") else "uint32"
        flags = " (bit_flags)" if "FlagBits" in theirs else ""
        lines.append(f"enum {ours} : {base}{flags} {{")
        for value, name in enum_values(registry, theirs).items():
            lines.append(f"  {short_name(name, prefix)} = {value},  // {name}")
        lines.append("}")
    return "\n".join(lines) + "\n"


def flag_rows(registry: ElementTree.Element, type_name: str) -> str:
    """Initializers of EnumName with Vulkan's own name for each flag."""
    names = enum_values(registry, type_name)
    return "".join(f'{{1ULL << {bit}U, "{name}"}},\n' for bit, name in names.items())


def format_row(entry: ElementTree.Element) -> str:
    """An initializer of FormatInfo, in format/formats.h."""
    channels = [
        "{{'{}', {}, Numeric::{}}}".format(
            channel.attrib["name"],
            channel.attrib["bits"].replace("compressed", "0"),
            channel.attrib["numericFormat"].capitalize(),
        )
        for channel in entry.findall("component")
    ]
    planes = [
        "{{Format::{}, {}, {}}}".format(
            short_name(plane.attrib["compatible"], "FORMAT"),
            plane.attrib["widthDivisor"],
            plane.attrib["heightDivisor"],
        )
        for plane in entry.findall("plane")
    ]
    fields = [
        "Format::" + short_name(entry.attrib["name"], "FORMAT"),
        entry.attrib["blockSize"],
        "{" + entry.get("blockExtent", "1,1,1") + "}",
        entry.get("packed", "0"),
        "true" if "compressed" in entry.attrib else "false",
        "{" + ", ".join(channels) + "}",
        "{" + ", ".join(planes) + "}",
    ]
    return "{" + ", ".join(fields) + "},\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    registry = ElementTree.parse(args.registry).getroot()
    add_later_formats(registry)
    (args.folder / "vulkan_enums.fbs").write_text(enums_schema(registry))
    rows = map(format_row, registry.findall("formats/format"))
    (args.folder / "format_rows.inc").write_text("".join(rows))
    for ours, theirs, _ in ENUMS[:2]:
        (args.folder / f"{ours.lower()}_names.inc").write_text(flag_rows(registry, theirs))


if __name__ == "__main__":
    main()
