"""Walks vk.xml, and asks the running layer which of the core device commands it intercepts."""

import subprocess
import sys
import tempfile
from xml.etree.ElementTree import parse

from modelled import HARMLESS


def main() -> None:
    registry_path, tool, scenarios = sys.argv[1:]
    registry = parse(registry_path).getroot()
    on_devices = {
        command.findtext("proto/name")
        for command in registry.findall("commands/command")
        if command.findtext("param/type") in ("VkDevice", "VkQueue", "VkCommandBuffer")
    }
    core = {
        command.attrib["name"]
        for version in range(4)
        for command in registry.findall(f"feature[@name='VK_VERSION_1_{version}']/require/command")
        if command.attrib["name"] in on_devices
    }
    assert len(core) > 180
    # The loader answers these with functions of its own, which then call the layer.
    core -= {"vkGetDeviceProcAddr", "vkDestroyDevice", "vkAllocateCommandBuffers"}
    core -= {"vkGetDeviceQueue", "vkGetDeviceQueue2"}
    with tempfile.TemporaryDirectory() as folder:
        command = [tool, "capture", "-o", f"{folder}/t.fbs", "--", scenarios, "intercepted"]
        # It submits no work, so the capture itself fails.
        output = subprocess.run(
            command, input="\n".join(core), text=True, stdout=subprocess.PIPE
        ).stdout
    passed_by = core - set(output.split())
    assert passed_by == core & {f"vk{name}" for name in HARMLESS}, sorted(passed_by)
    assert {name for name in passed_by if name.startswith(("vkCmd", "vkQueue"))} == {
        "vkCmdSetDeviceMask"
    }


if __name__ == "__main__":
    main()
