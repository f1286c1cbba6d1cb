"""Takes a batch of programs through the Khronos layer and the tool, in one process and one trace.

What is reported is attributed by the debug names, which begin with the program's.
"""

import json
import os
import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Optional

from program import Present, Program
from script import script

LAYER_SETTINGS = {
    "VK_LAYER_VALIDATE_SYNC": "1",
    "VK_LAYER_SYNCVAL_SUBMIT_TIME_VALIDATION": "1",
    "VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC": "1",
    "VK_LAYER_SYNCVAL_LOAD_OP_AFTER_STORE_OP_VALIDATION": "1",
    "VK_LAYER_SYNCVAL_MESSAGE_EXTRA_PROPERTIES": "1",
    "VK_LAYER_ENABLE_MESSAGE_LIMIT": "0",
    "VK_LAYER_MESSAGE_FORMAT_JSON": "1",
    "VK_LAYER_DEBUG_ACTION": "VK_DBG_LAYER_ACTION_LOG_MSG",
}
# Most of the time would go into optimizing shaders that run on 16 pixels.
DRIVER_SETTINGS = {"GALLIVM_PERF": "nopt", "LP_NUM_THREADS": "0"}
REWRITES: dict[str, list[str]] = {
    "optimize": [],
    "optimize --reorder": ["--reorder"],
    "optimize --fix": ["--fix"],
}


class Finding(NamedTuple):
    resource: str
    kind: str
    text: str


@dataclass
class Verdicts:
    """Those on one trace of one program."""

    layer: list[Finding] = field(default_factory=list)
    check: list[Finding] = field(default_factory=list)
    doubts: list[Finding] = field(default_factory=list)  # warnings, and what is not analyzed


@dataclass
class Observation:
    live: list[Finding] = field(default_factory=list)
    original: Verdicts = field(default_factory=Verdicts)
    rewritten: dict[str, Verdicts] = field(
        default_factory=lambda: {each: Verdicts() for each in REWRITES}
    )
    changed_outputs: list[str] = field(default_factory=list)  # the replays that had any
    failure: str = ""


class Failure(Exception):
    """Something that no single program of the batch can be blamed for yet."""


class Batch:
    def __init__(self, tool: Path, player: Path, programs: list[Program], folder: Path) -> None:
        self.tool, self.player, self.programs, self.folder = tool, player, programs, folder
        self.script = "".join(map(script, programs))
        self.seen = {each.name: Observation() for each in programs}
        self.nameless: Counter[str] = Counter()
        self.log = folder / "layer.log"

    def run(self, *words: object, statuses: tuple[int, ...] = (0,), **variables: str) -> str:
        self.log.write_text("")
        settings = LAYER_SETTINGS | DRIVER_SETTINGS | {"VK_LAYER_LOG_FILENAME": str(self.log)}
        command = [str(word) for word in words]
        done = subprocess.run(
            command,
            input=self.script,
            env=os.environ | settings | variables,
            capture_output=True,
            text=True,
        )
        if done.returncode not in statuses:
            raise Failure(f"{' '.join(command)} ends with {done.returncode}: {done.stderr[-2000:]}")
        return done.stdout

    def report(self, *words: object) -> Any:
        output = self.run(self.tool, *words, "--json", statuses=(0, 1))
        if "{" not in output:
            raise Failure(f"{words} prints no report")
        return json.loads(output[output.index("{") :])  # the layer says first where it logs

    def owner(self, finding: Finding) -> Observation:
        name = finding.resource.split("_")[0] if len(self.seen) > 1 else self.programs[0].name
        if name not in self.seen:
            raise Failure(f"no program is named in {finding}")
        return self.seen[name]

    def logged(self) -> list[Finding]:
        found = []
        for entry in re.findall(r"^\{\n.*?^\}", self.log.read_text(), re.M | re.S):
            kind = re.findall(r'"VUID" : "(.*)"', entry)[0]
            text = re.findall(r'"MainMessage" : "(.*)"', entry)[0].replace("\\n", "\n")
            # Of a pass's hazards at submission, the layer names only the command buffer.
            resource = [*re.findall(r"\bp\d+_\w+", text), *re.findall(r"\bp\d+", entry), ""][0]
            # The shaders have two outputs, whatever the subpass has.
            if kind != "Undefined-Value-ShaderOutputNotConsumed":
                found.append(Finding(resource, kind, text))
        return found

    def replay(self, title: str, trace: Path, *options: object) -> None:
        report = self.report("replay", trace, *options)
        if report["unsupported"] or report["stuck"] or not report["complete"]:
            raise Failure(f"the replay of {title} is not whole: {report}")
        expected = [
            (each.name, is_frame)
            for each in self.programs
            for is_frame in [True for c in each.commands if isinstance(c, Present)] + [False]
        ]
        frames = [name for name, is_frame in expected if is_frame]
        names = [f"frame-{number + 1:04}" for number in range(len(frames))]
        owners = dict(zip(names, frames)) | {f"{name}_result": name for name in self.seen}
        matches = {output["name"]: output["matches_capture"] for output in report["outputs"]}
        for output, owner in owners.items():
            if not matches.get(output):
                self.seen[owner].changed_outputs.append(f"{output} of {title}")

    def judge(self, trace: Path, rewrite: Optional[str]) -> None:
        def verdicts(finding: Finding) -> Verdicts:
            owner = self.owner(finding)
            return owner.rewritten[rewrite] if rewrite else owner.original

        self.replay(rewrite or "the capture", trace, "--validate")
        logged = self.logged()
        if len(self.programs) > 1:
            # A replay's command buffers have no names. Only a new message needs an owner.
            nameless = Counter(each.kind for each in logged if not each.resource)
            self.nameless = self.nameless if rewrite else nameless
            if not nameless - self.nameless:
                logged = [each for each in logged if each.resource]
        for finding in logged:
            verdicts(finding).layer.append(finding)
        report = self.report("check", trace)
        for each in report["hazards"] + report["warnings"] + report["unanalyzed"]:
            parties = [each[key]["what"] for key in ("earlier", "later", "where") if each.get(key)]
            text = f"{', then '.join(parties)}: {each.get('cause') or each['reason']}"
            for resource in [each["resource"], *each.get("also_on", [])]:
                finding = Finding(resource, each.get("kind", "not analyzed"), text)
                kept = verdicts(finding)
                (kept.check if each in report["hazards"] else kept.doubts).append(finding)

    def watch_live(self) -> None:
        self.run(self.player, VK_INSTANCE_LAYERS="VK_LAYER_KHRONOS_validation")
        for finding in self.logged():
            self.owner(finding).live.append(finding)

    def watch_tool(self) -> None:
        trace = self.folder / "captured.fbs"
        self.run(self.tool, "capture", "--hash-frames", "-o", trace, "--", self.player)
        self.judge(trace, None)
        for title, options in REWRITES.items():
            rewritten = self.folder / f"{title.split('--')[-1]}.fbs"
            self.run(self.tool, "optimize", trace, "-o", rewritten, *options)
            self.judge(rewritten, title)
        # Seeds take turns among the ways to shuffle.
        seed = int(self.programs[0].name[1:]) // len(self.programs) + 1
        self.replay(f"--shuffle {seed}", self.folder / "optimize.fbs", "--shuffle", seed)


def observe(tool: Path, player: Path, programs: list[Program], folder: Path) -> list[Observation]:
    batch = Batch(tool, player, programs, folder)
    try:
        batch.watch_live()
        batch.watch_tool()
    except Failure as failure:
        if len(programs) > 1:
            halves = programs[: len(programs) // 2], programs[len(programs) // 2 :]
            return [each for half in halves for each in observe(tool, player, half, folder)]
        batch.seen[programs[0].name].failure = str(failure)
    return list(batch.seen.values())
