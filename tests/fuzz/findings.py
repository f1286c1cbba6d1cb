"""Takes what the fuzzers found through each mode of optimize, which must add no hazard."""

import sys
import tempfile
from pathlib import Path

from copies import hazards, report


def main() -> None:
    tool = Path(sys.argv[1])
    traces = sorted((Path(__file__).parent / "findings").iterdir())
    assert traces
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "optimized.fbs")
        for trace in traces:
            before = {hazard["kind"] for hazard in hazards(tool, trace)}
            for mode in ("", "--fix", "--reorder"):
                report(tool, "optimize", trace, "-o", result, *mode.split())
                assert {hazard["kind"] for hazard in hazards(tool, result)} <= before, (trace, mode)


if __name__ == "__main__":
    main()
