"""Lets ELF files that were linked against a newer glibc load under this system's.

Usage: older_glibc.py FILE...

A program must have the C library of its graphics driver, so a newer one can't be brought along.
Each function of a version that the system lacks is bound by its plain name instead. One that is
really missing still fails when the file is loaded.
"""

import os
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

SYMBOLS, VERSIONS_NEEDED, SYMBOL_VERSIONS = 11, 0x6FFFFFFE, 0x6FFFFFFF
SYMBOL_BYTES = 24
ANY_VERSION = 1
# C23's strtol and sscanf differ from the older ones only in taking binary numbers.
C23_PREFIX = b"__isoc23_"


class Section(NamedTuple):
    kind: int
    offset: int
    size: int
    link: int
    entries: int


def sections_of(elf: bytearray) -> list[Section]:
    first, step, count = struct.unpack_from("<Q10xHH", elf, 0x28)
    return [
        Section(*struct.unpack_from("<4xI16xQQII", elf, first + step * at)) for at in range(count)
    ]


def needed_versions(elf: bytearray, needs: Section) -> Iterator[list[int]]:
    """For each library, the offsets of its entries."""
    library = needs.offset
    for _ in range(needs.entries):
        count, first, following = struct.unpack_from("<2xH4xII", elf, library)
        entries = [library + first]
        while len(entries) < count:
            entries.append(entries[-1] + struct.unpack_from("<12xI", elf, entries[-1])[0])
        yield entries
        library += following


def is_too_new(version: str) -> bool:
    own = (os.confstr("CS_GNU_LIBC_VERSION") or "").removeprefix("glibc ")
    wanted = version.removeprefix("GLIBC_")
    return wanted[0].isdigit() and [*map(int, wanted.split("."))] > [*map(int, own.split("."))]


def relax(elf: bytearray) -> None:
    sections = sections_of(elf)
    by_kind = {section.kind: section for section in sections}
    symbols = by_kind[SYMBOLS]
    names = sections[symbols.link].offset

    def version_at(entry: int) -> str:
        start = names + struct.unpack_from("<8xI", elf, entry)[0]
        return elf[start : elf.index(0, start)].decode()

    too_new = set()
    for entries in needed_versions(elf, by_kind[VERSIONS_NEEDED]):
        met = [entry for entry in entries if not is_too_new(version_at(entry))]
        for entry in set(entries) - set(met):
            too_new.add(struct.unpack_from("<6xH", elf, entry)[0])
            # It takes the hash and the name of a version that is there.
            for field in (0, 8):
                elf[entry + field : entry + field + 4] = elf[met[0] + field : met[0] + field + 4]
    for index in range(symbols.size // SYMBOL_BYTES):
        version = by_kind[SYMBOL_VERSIONS].offset + 2 * index
        if struct.unpack_from("<H", elf, version)[0] in too_new:
            struct.pack_into("<H", elf, version, ANY_VERSION)
            symbol = symbols.offset + SYMBOL_BYTES * index
            (name,) = struct.unpack_from("<I", elf, symbol)
            if elf.startswith(C23_PREFIX, names + name):
                struct.pack_into("<I", elf, symbol, name + len(C23_PREFIX))


def main() -> None:
    for file in map(Path, sys.argv[1:]):
        elf = bytearray(file.read_bytes())
        if not elf.startswith(b"\x7fELF\x02\x01"):
            sys.exit(f"{file} is no 64-bit little-endian ELF file")
        relax(elf)
        file.write_bytes(elf)


if __name__ == "__main__":
    main()
