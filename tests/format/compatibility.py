"""Holds today's schema and reader to each stored version of the format.

A version's folder has its schema, a trace that uses every table of it, and that trace as text.
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

STORED = Path(__file__).parent / "stored"
Declarations = dict[str, tuple[str, list[str]]]


def declarations(schema: str) -> Declarations:
    """Each type's head, such as "enum : uint8", and its members, with single spaces."""
    text = " ".join(re.sub(r"//.*", "", schema).split())
    found = re.findall(r"(enum|struct|table|union) (\w+)([^{]*)\{([^}]*)\}", text)
    return {
        name: ((kind + head).strip(), [it.strip() for it in re.split("[;,]", body) if it.strip()])
        for kind, name, head, body in found
    }


def broken_types(old: Declarations, new: Declarations) -> list[str]:
    """flatc overlooks what is removed from the end, and renames, which the text form minds."""

    def is_kept(name: str) -> bool:
        (old_head, was), (new_head, now) = old[name], new.get(name, ("", []))
        if old_head != new_head or old_head == "struct":
            return old[name] == (new_head, now)
        is_numbered = old_head.startswith("enum") and all("=" in member for member in was)
        return set(was) <= set(now) if is_numbered else now[: len(was)] == was

    return [name for name in old if not is_kept(name)]


def conforms(flatc: Path, old: Path, new: Path, includes: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--no-warnings", "--schema", "-b", "-o", folder, "-I", str(includes)]
        return subprocess.call([flatc, "--conform", old, *options, new]) == 0


def tables_in(value: Any, name: str, schema: Declarations) -> set[str]:
    if isinstance(value, list):
        return set().union(*(tables_in(element, name, schema) for element in value))
    if name not in schema or schema[name][0] != "table":
        return set()
    types = dict(re.findall(r"(\w+): \[?(\w+)", " ".join(schema[name][1])))
    used = [
        tables_in(field, value.get(f"{key}_type", types[key]), schema)
        for key, field in value.items()
        if isinstance(field, (dict, list))
    ]
    return {name}.union(*used)


def check_that_breaks_are_found(flatc: Path, version: Path) -> None:
    schema = (version / "schema.fbs").read_text()
    renamed = schema.replace(
        "ResetEvent { event: EventId; stages:", "ResetEvent { event: EventId; s:"
    )
    assert broken_types(declarations(schema), declarations(renamed)) == ["ResetEvent"]
    with tempfile.TemporaryDirectory() as folder:
        changed = Path(folder, "changed.fbs")
        changed.write_text(schema.replace("family: uint32 = 1", "family: uint32 = 2"))
        assert not conforms(flatc, version / "schema.fbs", changed, version)


def check_trace(tool: Path, version: Path) -> int:
    """Returns the version that the tool writes."""
    schema = declarations((version / "schema.fbs").read_text())
    meant = json.loads((version / "trace.json").read_text())
    unused = {name for name in schema if schema[name][0] == "table"}
    unused -= tables_in(meant, "Chunk", schema)
    assert not unused, f"the stored trace has no {sorted(unused)}"
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "read.json")
        for trace in (version / "trace.fbs", version / "trace.json"):
            subprocess.run([tool, "convert", trace, "-o", text], check=True)
            read = json.loads(text.read_text())
            assert read["records"] == meant["records"], f"{trace} is misread"
            for command, statuses in (("dump", [0]), ("info", [0]), ("check", [0, 1])):
                status = subprocess.call([tool, command, trace], stdout=subprocess.DEVNULL)
                assert status in statuses, f"{command} {trace}"
    return int(read["version"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tool", "flatc", "schema", "enums"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    today = declarations(args.enums.read_text() + args.schema.read_text())
    check_that_breaks_are_found(args.flatc, STORED / "version-1")
    for version in sorted(STORED.iterdir()):
        stored = version / "schema.fbs"
        assert conforms(args.flatc, stored, args.schema, args.enums.parent), version.name
        broken = broken_types(declarations(stored.read_text()), today)
        assert not broken, f"changed since {version.name}, in more than additions: {broken}"
        current = check_trace(args.tool, version)
    # Enums are left out: those of Vulkan grow with vk.xml.
    last = declarations((STORED / f"version-{current}" / "schema.fbs").read_text())
    grown = [name for name, it in today.items() if "enum" not in it[0] and last.get(name) != it]
    assert not grown, f"{grown} need a new format version; see docs/trace-format.md"


if __name__ == "__main__":
    main()
