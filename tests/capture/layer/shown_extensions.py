"""Holds what the layer derives from vk.xml against extensions that were read by hand."""

import sys
from xml.etree.ElementTree import parse

from parts import Parts, holds

SHOWN = "AMD_shader_ballot AMD_shader_info EXT_depth_clamp_zero_one NV_shader_sm_builtins"
HIDDEN = {
    "EXT_sample_locations": "commands",
    "EXT_image_view_min_lod": "a structure in a chain",
    "EXT_filter_cubic": "a value of an enum",
    "KHR_external_fence_fd": "work that others wait for",
    "EXT_fragment_shader_interlock": "an order that the model lacks",
    "KHR_video_decode_h264": "all of these",
    "AMD_gcn_shader": "SPIR-V that can't be read",
}


def main() -> None:
    assert holds("a+(b,c)", {"a", "c"}) and holds("(a+b),c", {"c"}) and holds("", set())
    assert not holds("a+(b,c)", {"b", "c"}) and not holds("(a+b),c", {"a"})
    readable = {"SPV_AMD_shader_ballot", "SPV_NV_shader_sm_builtins"}
    shown = Parts(
        parse(sys.argv[1]).getroot(), readable | {"SPV_EXT_fragment_shader_interlock"}
    ).shown
    for name in SHOWN.split():
        assert f"VK_{name}" in shown, name
    for name, cause in HIDDEN.items():
        assert f"VK_{name}" not in shown, f"{name} brings {cause}"


if __name__ == "__main__":
    main()
