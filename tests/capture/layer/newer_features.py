"""Takes a scenario of scenarios/newer.cpp, and its racy twin, through the tool.

Usage: newer_features.py TOOL SCENARIOS NAME [--real-gpu]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from whole_path import Tool

# What the twin's hazard must name: the access that only this feature makes, where there is one.
ACCESSES = {
    "feedback": "TransformFeedbackWrite",
    "feedback-counter": "TransformFeedbackCounterRead",
    "condition": "ConditionalRenderingRead",
    "libraries": "ColorAttachmentWrite",
    "shader-objects": "ColorAttachmentWrite",
    "local-read": "InputAttachmentRead",
    "maintenance": "ShaderStorage",
    "conversion": "ShaderSampledRead",
    "matrix": "ShaderStorageWrite",
    "sync-file": "TransferRead",
    "descriptor-buffer": "DescriptorBufferRead",
    "mutable": "ShaderSampledRead",
    "host-copy": "HostRead",
    # lavapipe has no shading rates, so this one is run by hand, on a device that has.
    "shading-rate": "FragmentShadingRateAttachmentRead",
}


def main() -> None:
    tool, scenarios, name = Tool(Path(sys.argv[1])), sys.argv[2], sys.argv[3]
    # A real GPU may lose the race, and the scenario then says that its result is wrong.
    may_lose_race = sys.argv[4:] == ["--real-gpu"]
    with tempfile.TemporaryDirectory() as folder:
        trace, optimized = Path(folder, "t.fbs"), Path(folder, "o.fbs")

        def capture(*options: str, **variables: str) -> None:
            command = [tool.path, "capture", "-o", str(trace), *options, "--", scenarios, name]
            status = subprocess.call(command, env=os.environ | variables)
            assert status == 0 or (status == 1 and may_lose_race and "RACY" in variables), status

        if name == "hidden-command":
            capture("--no-hide")
            assert "vkCmdSetSampleLocationsEXT" in str(tool.json("info", trace)["unsupported"])
            return
        if name == "signal-from-outside":
            capture()
            assert "signalled outside" in str(tool.json("info", trace)["unsupported"])
            assert not tool.json("check", trace)["hazards"]
            outputs = tool.json("replay", trace, statuses=(1,))["outputs"]
            assert outputs and all(output["matches_capture"] for output in outputs), outputs
            return
        capture(RACY="1")
        hazards = tool.json("check", trace, "--hazards-only", statuses=(1,))["hazards"]
        assert hazards and all(ACCESSES[name] in str(hazard) for hazard in hazards), hazards

        if name == "matrix":
            observed = tool.json("check", trace, "--hazards-only", "--observe", statuses=(1,))
            assert observed["hazards"] and "cooperative matrix" in str(observed["unanalyzed"])

        capture()
        assert not tool.json("info", trace)["unsupported"]
        tool.json("optimize", trace, "-o", optimized)
        for path in (trace, optimized):
            found = tool.json("check", path, "--hazards-only")
            assert not found["hazards"] and not found["unanalyzed"], found
            replayed = tool.json("replay", path, "--validate")
            outputs = replayed["outputs"]
            assert outputs and all(output["matches_capture"] for output in outputs), outputs
            assert not replayed["messages"], replayed["messages"]


if __name__ == "__main__":
    main()
