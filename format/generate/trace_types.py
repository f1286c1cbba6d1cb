"""Writes the schema's types as plain C++ values, with the lists that format/reflect.h walks.

It reads the part of the FlatBuffers schema language that our schema uses; flatc checks the rest.
"""

import argparse
import re
from dataclasses import dataclass, field
from pathlib import Path

BUILT_IN = {"bool": "bool", "float": "float", "string": "std::string"} | {
    f"{sign}int{bits}": f"std::{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)
}
DECLARATION = re.compile(r"(enum|struct|table|union) (\w+)([^{]*)\{([^}]*)\}")
FIELD = re.compile(r"(\w+): (\[?\w+\]?)(?: = ([^;]+))?;")


@dataclass
class Output:
    enums: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    members: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)


def cpp_type(name: str) -> str:
    if name.startswith("["):
        return f"std::vector<{cpp_type(name[1:-1])}>"
    return BUILT_IN.get(name, name)


def cpp_default(type_name: str, text: str) -> str:
    if text and type_name not in BUILT_IN:
        return " | ".join(f"{type_name}::{name}" for name in text.strip('"').split())
    return text + "U" if text and type_name.startswith("uint") else text


def add_enum(out: Output, name: str, head: str, body: str) -> None:
    is_flags = "bit_flags" in head
    base = cpp_type(head.split()[1])
    values = {}
    for index, (label, number) in enumerate(re.findall(r"(\w+)(?: = (\d+))?", body)):
        value = int(number or index)
        values[label] = 1 << value if is_flags else value
    listed = {"None": 0} | values if is_flags else values
    out.enums.append(f"enum class {name} : {base} {{")
    out.enums += [f"    {label} = {value}U," for label, value in listed.items()]
    out.enums.append("};")
    if name.endswith("Id"):
        out.enums.append(f"template <> inline constexpr bool is_id<{name}> = true;")
        return
    if is_flags:
        out.enums.append(f"template <> inline constexpr bool is_flags<{name}> = true;")
    signature = f"std::span<const EnumName> enum_names({name} /*any*/)"
    out.enums.append(signature + ";")
    rows = ", ".join(f'{{{value}U, "{label}"}}' for label, value in values.items())
    out.names.append(f"{signature} {{ static constexpr EnumName rows[]{{{rows}}}; return rows; }}")


def add_aggregate(out: Output, kind: str, name: str, body: str) -> None:
    fields = FIELD.findall(body)
    out.types.append(f"struct {name} {{")
    for label, type_name, default in fields:
        out.types.append(f"    {cpp_type(type_name)} {label}{{{cpp_default(type_name, default)}}};")
    out.types += [f"    bool operator==(const {name}&) const = default;", "};"]
    if fields and fields[0][0] == "id":
        out.types.append(f"template <> struct ObjectOf<{name}Id> {{ using Type = {name}; }};")
    if kind == "struct":
        # Structs are stored and hashed as their bytes, so padding would leak into both.
        size = " + ".join(f"sizeof({name}::{label})" for label, _, _ in fields)
        out.members.append(f"static_assert(sizeof({name}) == {size});")
    calls = " ".join(f'visit("{label}", &{name}::{label});' for label, _, _ in fields)
    out.members += [
        f"template <> struct Members<{name}> {{",
        f'    static constexpr std::string_view name = "{name}";',
        f"    static constexpr bool is_table = {str(kind == 'table').lower()};",
        f"    static constexpr std::size_t count = {len(fields)};",
        f"    template <class F> static void each([[maybe_unused]] F&& visit) {{ {calls} }}",
        "};",
    ]


def write_source(path: Path, includes: list[str], lines: list[str]) -> None:
    head = ["// Generated from format/trace.fbs, which documents every field."]
    head += ["#pragma once"] if path.suffix == ".h" else []
    head += [f"#include {name}" for name in includes]
    hide, restore = (f'#include "format/macros/{name}.h"' for name in ("hide", "restore"))
    path.write_text("\n".join([*head, hide, "namespace barrier {", *lines, "}", restore, ""]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("schemas", type=Path, nargs="+")
    args = parser.parse_args()
    text = re.sub(r"//.*", "", "".join(path.read_text() for path in args.schemas))
    out = Output()
    for kind, name, head, body in DECLARATION.findall(text):
        if kind == "enum":
            add_enum(out, name, head, body)
        elif kind == "union":
            out.types.append(f"using {name} = std::variant<{' '.join(body.split())}>;")
        else:
            add_aggregate(out, kind, name, body)
    enums, types = '"format/trace_enums.h"', '"format/trace_types.h"'
    write_source(args.folder / "trace_enums.h", ['"format/enums.h"'], out.enums)
    write_source(args.folder / "trace_enums.cpp", [enums], out.names)
    write_source(
        args.folder / "trace_types.h",
        ["<string>", "<variant>", "<vector>", enums],
        ["template <class Id> struct ObjectOf;", *out.types],
    )
    write_source(
        args.folder / "trace_members.h",
        [types],
        ["template <class T> struct Members {};", *out.members],
    )


if __name__ == "__main__":
    main()
