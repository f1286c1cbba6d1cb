"""Takes a scene through check, replay, optimize and capture, and removes each of its barriers."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SHUFFLE_SEEDS = 20


class Trial:
    def __init__(self, tool: Path, trace: Path, folder: Path) -> None:
        self.tool, self.trace, self.folder = tool, trace, folder
        self.expected = self.hashes(trace, "--validate")

    def run(self, *arguments: str | Path, statuses: tuple[int, ...] = (0,)) -> str:
        done = subprocess.run([self.tool, *arguments], capture_output=True, text=True)
        assert done.returncode in statuses, f"{arguments}: {done.stderr}{done.stdout[:4000]}"
        return done.stdout

    def hashes(self, trace: Path, *options: str) -> list[str]:
        outputs = json.loads(self.run("replay", trace, "--json", *options))["outputs"]
        assert outputs, "the replay has no outputs"
        return [output["hash"] for output in outputs]

    def findings(self, trace: Path) -> tuple[Any, Any]:
        report = json.loads(self.run("check", trace, "--json", statuses=(0, 1)))
        return report["hazards"], report["unanalyzed"]

    def without_each_barrier(self) -> Iterator[Path]:
        text = self.folder / "text.json"
        self.run("convert", self.trace, "-o", text)
        whole = json.loads(text.read_text())
        for entry in whole["records"]:
            commands = entry["record"].get("commands", [])
            for index, command in enumerate(list(commands)):
                if command["op_type"] == "Barrier" and "origin" not in command["op"]:
                    del commands[index]
                    text.write_text(json.dumps(whole))
                    commands.insert(index, command)
                    yield text


def check_the_layer_reports_a_known_hazard(trial: Trial) -> None:
    fill = {"op_type": "FillBuffer", "op": {"buffer": 2, "bytes": {"offset": 0, "size": 4}}}
    records = {
        "TraceInfo": {},
        "Queue": {"id": 1},
        "Buffer": {"id": 2, "size": 4, "usage": "TransferDst"},
        "CommandList": {"id": 3, "commands": [fill, fill]},
        "Submission": {"queue": 1, "serial": 1, "lists": [3]},
        "End": {},
    }
    entries = [{"record_type": kind, "record": record} for kind, record in records.items()]
    racy = trial.folder / "racy.json"
    racy.write_text(json.dumps({"version": 1, "records": entries}))
    assert "WRITE-AFTER-WRITE" in trial.run("replay", racy, "--validate", "--json", statuses=(1,))


def check_it_is_clean_and_needs_each_barrier(trial: Trial, shuffle: bool) -> None:
    assert trial.findings(trial.trace) == ([], []), trial.findings(trial.trace)
    removed = 0
    for broken in trial.without_each_barrier():
        removed += 1
        assert any(trial.findings(broken)), f"nothing is reported without barrier {removed}"
        if shuffle:
            runs = (trial.hashes(broken, "--shuffle", str(seed)) for seed in range(SHUFFLE_SEEDS))
            assert any(run != trial.expected for run in runs), f"barrier {removed} doesn't show"
    assert removed >= 4


def check_optimizing_keeps_the_outputs(trial: Trial) -> None:
    optimized = trial.folder / "optimized.fbs"
    assert trial.hashes(trial.trace, "--shuffle", "1") == trial.expected
    variants: list[list[str]] = [[], ["--reorder"]]
    for options in variants:
        trial.run("optimize", trial.trace, "-o", optimized, *options)
        assert trial.findings(optimized) == ([], []), trial.findings(optimized)
        assert trial.hashes(optimized, "--validate") == trial.expected
    assert trial.hashes(optimized, "--shuffle", "2") == trial.expected


def check_its_replay_survives_capture(trial: Trial) -> None:
    captured = trial.folder / "captured.fbs"
    report = trial.run("capture", "-o", captured, "--", trial.tool, "replay", trial.trace, "--json")
    assert [output["hash"] for output in json.loads(report)["outputs"]] == trial.expected
    assert not json.loads(trial.run("info", captured, "--json"))["unsupported"]
    hazards, _ = trial.findings(captured)
    assert not hazards, hazards
    assert set(trial.expected) <= set(trial.hashes(captured))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("trace", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(arguments.tool, arguments.trace, Path(folder))
        check_the_layer_reports_a_known_hazard(trial)
        check_it_is_clean_and_needs_each_barrier(trial, arguments.trace.stem == "addresses")
        check_optimizing_keeps_the_outputs(trial)
        check_its_replay_survives_capture(trial)


if __name__ == "__main__":
    main()
