"""Holds the text form of each trace, and trimmed parts of it, to the trace itself."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any


def report(tool: Path, *arguments: str | Path, statuses: tuple[int, ...] = (0,)) -> Any:
    done = subprocess.run([tool, *arguments, "--json"], capture_output=True, text=True)
    assert done.returncode in statuses, f"{arguments}: {done.stderr}{done.stdout[:4000]}"
    return json.loads(done.stdout)


def output_hashes(tool: Path, trace: Path) -> list[str]:
    return [output["hash"] for output in report(tool, "replay", trace)["outputs"]]


def hazards(tool: Path, trace: Path) -> list[Any]:
    return list(report(tool, "check", trace, statuses=(0, 1))["hazards"])


def causes(tool: Path, trace: Path) -> set[tuple[str, ...]]:
    def side(party: Any) -> str:
        return f"{party['what']} {party['site']}" if party else ""

    return {(it["kind"], side(it["earlier"]), side(it["later"])) for it in hazards(tool, trace)}


def check_text_form(tool: Path, trace: Path, folder: Path) -> None:
    """Equal bytes are equal records, and so give equal outputs on any device."""
    text, through_text, direct = (folder / name for name in ("a.json", "a.fbs", "b.fbs"))
    for source, target in ((trace, text), (text, through_text), (trace, direct)):
        report(tool, "convert", source, "-o", target)
    assert through_text.read_bytes() == direct.read_bytes(), "the text form loses something"
    before, after = (report(tool, "check", it, statuses=(0, 1)) for it in (trace, through_text))
    assert before == after, "the text form changes the findings"


def check_trimming(tool: Path, trace: Path, folder: Path) -> None:
    """The later half, by frames if there are several, gives the last outputs of the whole."""
    info = report(tool, "info", trace)
    unit = "frames" if info["frames"] > 1 else "submissions"
    first, last = info[unit] // 2 + 1, info[unit]
    trimmed = folder / "trimmed.fbs"
    report(tool, "trim", trace, f"--{unit}", f"{first}-{last}", "-o", trimmed)
    assert report(tool, "info", trimmed)[unit] == last - first + 1
    whole, kept = output_hashes(tool, trace), output_hashes(tool, trimmed)
    starts = range(len(whole) - len(kept) + 1)
    assert kept and any(whole[start:][: len(kept)] == kept for start in starts), (whole, kept)
    new = causes(tool, trimmed) - causes(tool, trace)
    assert not new, f"trimming made hazards: {new}"


def check_first_finding(tool: Path, trace: Path, folder: Path) -> None:
    for hazard in hazards(tool, trace)[:1]:
        cut = folder / "finding.fbs"
        assert report(tool, "trim", trace, "--finding", "1", "-o", cut)["commands"] <= 20
        # A fix serves all runs of its site, so that of the cut may be narrower.
        story = ("kind", "resource", "part", "cause")
        assert any(all(it[key] == hazard[key] for key in story) for it in hazards(tool, cut))
        report(tool, "replay", cut)


def check_copies(tool: Path, trace: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for check in (check_text_form, check_trimming, check_first_finding):
            check(tool, trace, Path(folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("traces", type=Path, nargs="+")
    args = parser.parse_args()
    for trace in args.traces:
        print(trace.name, flush=True)
        check_copies(args.tool, trace)


if __name__ == "__main__":
    main()
