"""Holds the source tree to its design: which folder may include which, and how large one gets."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

MOST_FILES = 30

# What each folder may include, besides all that those may. "x/*" is x and every folder below it.
MAY_USE = {
    "platform": "",
    "platform/posix": "platform",
    "platform/windows": "platform",
    "format/macros": "",
    "format": "platform format/macros",
    "format/d3d12": "format",
    "format/file": "format",
    "format/text": "format/file",
    "format/validate": "format",
    "format/io": "format/text format/validate",
    "sync/rules": "format",
    "sync/shaders": "format",
    "sync/bytecode": "format",
    "sync/uses": "sync/shaders",
    "sync/cut": "sync/uses",
    "sync/dialects": "sync/rules",
    # The shuffle judges the checker, so it must not see accesses.
    "sync/shuffle": "sync/rules",
    "sync/tracker": "sync/uses sync/dialects",
    "sync/hazards": "sync/tracker format/io",
    "sync/plan": "sync/hazards",
    "sync/rewrite": "sync/plan format/io",
    "sync/advice": "sync/rewrite",
    "sync": "sync/advice",
    "sync/observe": "sync",
    # The Recorder's headers are both its interface and the vocabulary of its internals.
    "capture/recorder": "capture/recorder/internal",
    "capture/recorder/internal": "capture/recorder sync/plan sync/bytecode format/io",
    "capture/common": "format/file sync/cut",
    "capture/layer/memory": "sync/uses",
    "capture/layer/state": "capture/layer/memory capture/common",
    "capture/layer/calls": "capture/layer/state",
    "capture/layer/descriptors": "capture/layer/state",
    "capture/layer": "capture/layer/calls",
    "capture/d3d12/objects": "capture/common capture/recorder format/d3d12",
    "capture/d3d12/play": "capture/d3d12/objects",
    "capture/d3d12/hooks": "capture/d3d12/play",
    "capture/d3d12": "capture/d3d12/hooks",
    "capture/c": "capture/d3d12/hooks",
    "capture": "capture/common",
    "backends/common": "format/* sync/*",
    "backends/vulkan/device": "backends/common",
    "backends/vulkan/resources": "backends/vulkan/device",
    "backends/vulkan/pipelines": "backends/vulkan/resources",
    "backends/vulkan/commands": "backends/vulkan/pipelines",
    "backends/vulkan": "backends/vulkan/commands",
    "backends/d3d12/runtime": "backends/common",
    "backends/d3d12/translate": "backends/common",
    "backends/d3d12/barriers": "backends/d3d12/translate backends/d3d12/runtime",
    "backends/d3d12/spirv": "backends/d3d12/translate",
    "backends/d3d12/shaders": "backends/d3d12/spirv backends/d3d12/runtime",
    "backends/d3d12/rules": "",
    "backends/d3d12/device": "backends/d3d12/barriers backends/d3d12/shaders backends/d3d12/rules",
    "backends/d3d12": "backends/d3d12/device",
    "backends": "backends/vulkan backends/d3d12",
    "replay/outputs": "format/*",
    "replay/run": "replay/outputs backends",
    "replay/instrument": "sync/observe",
    "replay/observe": "replay/instrument replay/run",
    "replay/diff": "replay/run",
    "replay/trim": "replay/run sync/cut",
    "replay/suite": "replay/diff",
    "report/common": "format/*",
    "report/symbols": "report/common sync/*",
    "report/trace": "report/common",
    "report/findings": "report/common sync/*",
    "report/runs": "report/findings report/symbols replay/*",
    "report/advice": "report/findings replay/run",
    "report/html": "report/runs report/trace",
    "report/suite": "report/html",
    "cli": "report/* capture backends",
}

# Single headers that a folder may include, without the rest of theirs.
MAY_INCLUDE = {
    # The rules judge the lowering, so they see only its result.
    "backends/d3d12/rules": "backends/d3d12/barriers/execution.h backends/d3d12/barriers/text.h "
    "backends/common/backend.h",
}

TOPS = {folder.split("/")[0] for folder in MAY_USE}
MAY_CALL_THE_SYSTEM = ("platform/", "backends/d3d12/runtime/", "capture/c/barrier.h")
LIBRARY_HEADERS = re.compile(
    r"[a-z_]+|(CLI|directx|dxguids|flatbuffers|fmt|nlohmann|spirv|spirv-tools|spirv_cross)/.*"
    r"|(vulkan|wsl)/.*"
    r"|(dxgi1_4|pugixml|spng|tinyexr|volk|xxhash|zstd)\.h(pp)?"
)


@cache
def reachable(start: str) -> set[str]:
    found, open_folders = set(), [start]
    while open_folders:
        folder = open_folders.pop()
        if folder.endswith("/*"):
            open_folders += [each for each in MAY_USE if f"{each}/".startswith(folder[:-1])]
        elif folder not in found:
            found.add(folder)
            open_folders += MAY_USE[folder].split()
    return found


def include_faults(root: Path, file: Path) -> list[str]:
    folder = file.parent.as_posix()
    if folder not in MAY_USE:
        return [f"{file}: .ci/layout.py doesn't say what {folder} may use"]
    faults = []
    for bracket, header in re.findall(
        r'^\s*#\s*include (["<])(.*?)[">]', (root / file).read_text(), re.M
    ):
        if bracket == "<":
            if not LIBRARY_HEADERS.fullmatch(header) and not file.as_posix().startswith(
                MAY_CALL_THE_SYSTEM
            ):
                faults.append(
                    f"{file}: <{header}> is no known library's; system calls go into platform/"
                )
        # A header that is not in the tree is generated.
        elif (root / header).is_file() and header not in MAY_INCLUDE.get(folder, "").split():
            if (other := Path(header).parent.as_posix()) not in reachable(folder):
                faults.append(f"{file}: {folder} may not use {other}, and includes {header}")
    return faults


def layout_faults(root: Path, files: list[Path]) -> list[str]:
    """`files` are relative to the root."""
    sizes = Counter(file.parent for file in files)
    faults = [
        f"{folder}: {size} files; split it" for folder, size in sizes.items() if size > MOST_FILES
    ]
    for file in files:
        if file.suffix in (".cpp", ".h") and file.parts[0] in TOPS:
            faults += include_faults(root, file)
    return faults
