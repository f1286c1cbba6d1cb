"""Vulkan's stages, accesses and layouts, as far as the generated programs use them.

Part of an independent judge: it shares no code or tables with sync/.
"""

from typing import Iterable, NamedTuple

Names = frozenset[str]


def names(text: str = "") -> Names:
    return frozenset(text.split())


STAGE_BITS = {
    "TOP_OF_PIPE": 0x1,
    "DRAW_INDIRECT": 0x2,
    "VERTEX_INPUT": 0x4,
    "VERTEX_SHADER": 0x8,
    "FRAGMENT_SHADER": 0x80,
    "EARLY_FRAGMENT_TESTS": 0x100,
    "LATE_FRAGMENT_TESTS": 0x200,
    "COLOR_ATTACHMENT_OUTPUT": 0x400,
    "COMPUTE_SHADER": 0x800,
    "TRANSFER": 0x1000,
    "BOTTOM_OF_PIPE": 0x2000,
    "HOST": 0x4000,
    "ALL_GRAPHICS": 0x8000,
    "ALL_COMMANDS": 0x10000,
    "COPY": 1 << 32,
    "CLEAR": 1 << 35,
    "VERTEX_ATTRIBUTE_INPUT": 1 << 37,
}
ACCESS_BITS = {
    "VERTEX_ATTRIBUTE_READ": 0x4,
    "UNIFORM_READ": 0x8,
    "INPUT_ATTACHMENT_READ": 0x10,
    "SHADER_READ": 0x20,
    "SHADER_WRITE": 0x40,
    "COLOR_ATTACHMENT_READ": 0x80,
    "COLOR_ATTACHMENT_WRITE": 0x100,
    "DEPTH_STENCIL_ATTACHMENT_READ": 0x200,
    "DEPTH_STENCIL_ATTACHMENT_WRITE": 0x400,
    "TRANSFER_READ": 0x800,
    "TRANSFER_WRITE": 0x1000,
    "HOST_READ": 0x2000,
    "MEMORY_READ": 0x8000,
    "MEMORY_WRITE": 0x10000,
    "SHADER_SAMPLED_READ": 1 << 32,
    "SHADER_STORAGE_READ": 1 << 33,
    "SHADER_STORAGE_WRITE": 1 << 34,
}
LAYOUTS = {
    "UNDEFINED": 0,
    "GENERAL": 1,
    "COLOR_ATTACHMENT": 2,
    "DEPTH_ATTACHMENT": 3,
    "DEPTH_READ_ONLY": 4,
    "SHADER_READ_ONLY": 5,
    "TRANSFER_SRC": 6,
    "TRANSFER_DST": 7,
    "PRESENT": 1000001002,
}
FLAG_BITS = {"BY_REGION": 0x1, "VIEW_LOCAL": 0x2}
LOADS = {"LOAD": 0, "CLEAR": 1}
STORES = {"STORE": 0, "DONT_CARE": 1, "NONE": 1000301000}
DESCRIPTORS = {"sampled": 1, "storage image": 3, "uniform": 6, "storage": 7, "input": 10}

# What the first version of the API says instead.
OLDER_NAMES = {
    "COPY": "TRANSFER",
    "CLEAR": "TRANSFER",
    "VERTEX_ATTRIBUTE_INPUT": "VERTEX_INPUT",
    "SHADER_SAMPLED_READ": "SHADER_READ",
    "SHADER_STORAGE_READ": "SHADER_READ",
    "SHADER_STORAGE_WRITE": "SHADER_WRITE",
}

GRAPHICS = (
    "DRAW_INDIRECT VERTEX_ATTRIBUTE_INPUT VERTEX_SHADER EARLY_FRAGMENT_TESTS FRAGMENT_SHADER "
    "LATE_FRAGMENT_TESTS COLOR_ATTACHMENT_OUTPUT"
).split()
PIPELINES = [GRAPHICS, ["DRAW_INDIRECT", "COMPUTE_SHADER"]]
FRAMEBUFFER_SPACE = frozenset(GRAPHICS[3:])
# A layout transition is an operation in no stage, which only "all commands" names.
EVERY_STAGE = frozenset(GRAPHICS) | names("COMPUTE_SHADER COPY CLEAR TRANSITION")
STAGE_GROUPS = {
    "TOP_OF_PIPE": names(),
    "BOTTOM_OF_PIPE": names(),
    "VERTEX_INPUT": names("VERTEX_ATTRIBUTE_INPUT"),
    "TRANSFER": names("COPY CLEAR"),
    "ALL_GRAPHICS": frozenset(GRAPHICS),
    "ALL_COMMANDS": EVERY_STAGE,
}

SHADERS = names("VERTEX_SHADER FRAGMENT_SHADER COMPUTE_SHADER")
TESTS = names("EARLY_FRAGMENT_TESTS LATE_FRAGMENT_TESTS")
STAGES_OF_ACCESS = {
    "VERTEX_ATTRIBUTE_READ": names("VERTEX_ATTRIBUTE_INPUT"),
    "INPUT_ATTACHMENT_READ": names("FRAGMENT_SHADER"),
    "HOST_READ": names("HOST"),
    **{each: SHADERS for each in ACCESS_BITS if each.startswith(("SHADER", "UNIFORM"))},
    **{each: names("COLOR_ATTACHMENT_OUTPUT") for each in ACCESS_BITS if each.startswith("COLOR")},
    **{each: TESTS for each in ACCESS_BITS if each.startswith("DEPTH")},
    **{each: names("COPY CLEAR") for each in ACCESS_BITS if each.startswith("TRANSFER")},
    **{each: EVERY_STAGE for each in ACCESS_BITS if each.startswith("MEMORY")},
}


def bits(table: dict[str, int], members: Iterable[str]) -> int:
    return sum(table[each] for each in members)


def older(members: Names) -> Names:
    return frozenset(OLDER_NAMES.get(each, each) for each in members)


def expanded(stages: Names) -> Names:
    return names().union(*(STAGE_GROUPS.get(each, [each]) for each in stages))


def grown(stages: Names, is_source: bool) -> Names:
    """With the logically earlier stages of a source, or the later ones of a destination."""
    if ("BOTTOM_OF_PIPE" if is_source else "TOP_OF_PIPE") in stages:
        return EVERY_STAGE
    named = expanded(stages)
    return named.union(
        *(
            order[: place + 1] if is_source else order[place:]
            for order in PIPELINES
            for place, stage in enumerate(order)
            if stage in named
        )
    )


class Scope(NamedTuple):
    """One side of a dependency."""

    stages: Names = names()
    accesses: Names = names()

    def joined(self, other: "Scope") -> "Scope":
        return Scope(self.stages | other.stages, self.accesses | other.accesses)

    def older(self) -> "Scope":
        return Scope(older(self.stages), older(self.accesses))

    def in_stages(self, stages: Names) -> "Scope":
        """Keeps the accesses that those stages can make, so that the result is valid."""
        able = expanded(stages)
        return Scope(stages, frozenset(a for a in self.accesses if STAGES_OF_ACCESS[a] & able))

    def names_access(self, access: str) -> bool:
        every = "MEMORY_WRITE" if access.endswith("WRITE") else "MEMORY_READ"
        return bool({access, OLDER_NAMES.get(access), every} & self.accesses)
