"""Captures llama.cpp on a model of random weights, and replays it before and after optimizing."""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path

from programs import capture_prefix, from_conda
from random_model import write_model
from whole_path import Tool


def path_taken(command: list[str]) -> list[str]:
    """What llama.cpp says of the device, and its kernels where the driver tells of them."""
    # llama.cpp takes a CPU device only when it is told to.
    variables = {"GGML_VK_VISIBLE_DEVICES": "0", "GGML_VK_PIPELINE_STATS": "_"} | os.environ
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return sorted(re.findall(r"uma: .*|(?<=pipeline stats for )\w+", done.stderr))


def capture(tool: Tool, command: list[str], trace: Path) -> None:
    alone = path_taken(command)
    captured = path_taken([*capture_prefix(tool.path, trace), *command])
    assert alone and captured == alone, f"alone: {alone}; captured: {captured}"
    print("alone and captured:", *alone)
    info = tool.json("info", trace)
    assert info["complete"] and not info["unsupported"], info


def row(tool: Tool, trace: Path, tokens: int) -> str:
    outputs = tool.json("replay", trace)["outputs"]
    assert len({output["hash"] for output in outputs}) >= tokens, "the logits never change"
    assert all(output["matches_capture"] for output in outputs), "llama.cpp got other results"
    calls = tool.json("info", trace)["barrier_calls"]
    hazards = len(tool.json("check", trace, statuses=(0, 1))["hazards"])
    return f"| {trace.stem} | {calls} | {hazards} | {len(outputs)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("--llama-bench", help="by default it is installed from conda-forge")
    parser.add_argument("--tokens", type=int, default=16)
    parser.add_argument("--prompt", type=int, default=0, help="tokens to read first, as matrices")
    parser.add_argument("--flash-attention", action="store_true")
    parser.add_argument("--keep", type=Path, help="a trace to write of all tokens but the first")
    parser.add_argument("--width", type=int, default=2048, help="a multiple of 64")
    parser.add_argument("--layers", type=int, default=16, help="the defaults make 1.06 GiB")
    args = parser.parse_args()
    tool = Tool(args.tool.resolve())
    llama_bench = args.llama_bench or from_conda("llama.cpp=9222", "llama-bench")
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.gguf")
        trace, optimized, reordered = (
            Path(folder, f"{name}.fbs") for name in ("captured", "optimized", "reordered")
        )
        write_model(model, args.width, args.layers)
        options = f"-p {args.prompt} -n {args.tokens} -fa {args.flash_attention:d}"
        command = [llama_bench, "-m", str(model), *f"{options} -r 1 -t 1 --no-warmup".split()]
        capture(tool, command, trace)
        if args.keep:
            late = ["--frame-end", "readbacks", "--frames", f"2-{args.tokens}"]
            path_taken([*capture_prefix(tool.path, args.keep, *late), *command])
        print(f"model: {model.stat().st_size} bytes; trace: {trace.stat().st_size} bytes")
        tool.json("optimize", trace, "-o", optimized)
        tool.json("optimize", trace, "-o", reordered, "--reorder")
        print("| trace | barrier calls | hazards | equal readbacks |\n" + "|---" * 4 + "|")
        for each in (trace, optimized, reordered):
            print(row(tool, each, args.tokens), flush=True)


if __name__ == "__main__":
    main()
