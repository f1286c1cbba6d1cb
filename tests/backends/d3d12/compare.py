"""Holds the d3d12 backend to the Vulkan backend, on generated shaders and states.

Integers must be equal. Colours and depths may round otherwise.

It fails if a case differs, or if 2% or more are refused and that is more than one. BARRIER_PROGRAMS
is the number of cases.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from random_cases import Case
from text_trace import Trace

sys.path.append(str(Path(__file__).resolve().parents[2] / "programs"))
import programs  # noqa: E402

BATCH = 8
CANNOT_RUN = 3


def replay(tool: str, trace: Path, backend: str, *more: str) -> subprocess.CompletedProcess[str]:
    if "VK_ICD_FILENAMES" not in os.environ:
        programs.use_lavapipe_without_display()
    command = [tool, "replay", str(trace), "--backend", backend, "--json", *more]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def hashes(report: str) -> dict[str, str]:
    return {output["name"]: output["hash"] for output in json.loads(report)["outputs"]}


def is_rounding(tool: str, output: str, folders: Iterable[str]) -> bool:
    if "blended" not in output and "Depth" not in output:
        return False
    files = [next(Path(folder).glob(f"{output}.*")) for folder in folders]
    tolerance = ["--tolerance", "1", "--float-tolerance", "1e-4" if "Depth" in output else "0.004"]
    return subprocess.run([tool, "diff", *files, *tolerance], capture_output=True).returncode == 0


def judge(tool: str, seeds: range, folder: Path, kind: str = "") -> list[tuple[str, str]]:
    """Each fault and each refusal, with its words."""
    trace = Trace()
    for seed in seeds:
        for stage, source in Case(trace, seed, kind).sources.items():
            (folder / f"{seed}.{stage}").write_text(source)
    file = trace.save(folder / f"{seeds[0]}.json")
    shown = {
        backend: f"{folder}/{seeds[0]}-{len(seeds)}-{backend}" for backend in ("vulkan", "d3d12")
    }
    vulkan, d3d12 = (replay(tool, file, backend, "-o", to) for backend, to in shown.items())
    if vulkan.returncode == 0 and d3d12.returncode == 0:
        expected, got = hashes(vulkan.stdout), hashes(d3d12.stdout)
        assert len(expected) == len(trace.outputs)
        return [
            ("differs", name)
            for name in expected
            if got.get(name) != expected[name] and not is_rounding(tool, name, shown.values())
        ]
    if len(seeds) > 1:
        return [each for seed in seeds for each in judge(tool, range(seed, seed + 1), folder, kind)]
    failed = vulkan if vulkan.returncode != 0 else d3d12
    verdict = "refused" if failed is d3d12 and failed.returncode == CANNOT_RUN else "fails"
    said = failed.stderr.strip().rpartition("\n")[2]
    return [(verdict, f"seed{seeds[0]} on {failed.args[4]}, status {failed.returncode}: {said}")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--keep", type=Path, help="a folder for the traces and the shaders")
    given = parser.parse_args()
    seeds = range(given.seed, given.seed + int(os.environ.get("BARRIER_PROGRAMS", "24")))
    verdicts = []
    for start in range(0, len(seeds), BATCH):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["XDG_CACHE_HOME"] = scratch
            folder = given.keep or Path(scratch)
            for verdict, words in judge(given.tool, seeds[start : start + BATCH], folder):
                print(f"{verdict}: {words}", flush=True)
                verdicts.append(verdict)
    refused = verdicts.count("refused")
    print(f"{len(seeds)} cases: {refused} refused, {len(verdicts) - refused} faults")
    return 0 if refused == len(verdicts) and refused < max(2, 0.02 * len(seeds)) else 1


if __name__ == "__main__":
    sys.exit(main())
