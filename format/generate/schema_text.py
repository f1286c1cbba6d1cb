"""Joins the schema's files into one C++ string, for the parser of the text form."""

import argparse
import re
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("schemas", type=Path, nargs="+")
    args = parser.parse_args()
    text = "".join(path.read_text() for path in args.schemas)
    text = re.sub(r'//.*|include ".*";', "", text)
    # MSVC takes only short literals.
    args.output.write_text("".join(f'R"schema({line}\n)schema"\n' for line in text.splitlines()))


if __name__ == "__main__":
    main()
