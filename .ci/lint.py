"""Runs the formatters' checks and the linters, on the named files or on all. See ./dev lint.

Nearly all of clang-tidy's time goes into library headers, so it gets the sources of a target as
one unit. Files whose private names clash with those of others move to a further unit.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from layout import layout_faults

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wno-missing-field-initializers", "-Werror"]


class Target(NamedTuple):
    name: str
    flags: tuple[str, ...]


def project_files() -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return [ROOT / name for name in names if (ROOT / name).is_file()]


def is_shell_script(path: Path) -> bool:
    with path.open("rb") as file:
        return re.match(rb"#!.*\b(ba)?sh\b", file.readline(80)) is not None


def sources_by_target() -> dict[Target, list[Path]]:
    targets: dict[Target, list[Path]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        # A command is: COMPILER FLAGS... -o OBJECT -c SOURCE
        _, *flags, _, output, _, source = shlex.split(entry["command"])
        name = Path(output.split(".dir/")[0]).name
        kept = tuple(flag for flag in flags if not flag.startswith(("-O", "-W")))
        sources = [source]
        if "/Unity/" in source:
            sources = re.findall(r'#include "(.*)"', Path(source).read_text())
        paths = [Path(each).resolve() for each in sources if each.endswith(".cpp")]
        targets.setdefault(Target(name, kept), []).extend(paths)
    return targets


def plan_units(files: list[Path]) -> dict[Target, list[Path]]:
    """Gives each file to one target: a source to its own, a header to one of its folder."""
    targets = sources_by_target()
    units: dict[Target, list[Path]] = {}
    for file in sorted(files, key=lambda each: each.suffix):
        owners = [target for target, sources in targets.items() if file in sources]
        if file.suffix == ".h":
            include = f'#include "{file.relative_to(ROOT)}"'
            # A header is linted wherever it is included.
            if any(include in each.read_text() for unit in units.values() for each in unit):
                continue
            owners = [t for t in targets if any(s.parent == file.parent for s in targets[t])]
        if owners:
            units.setdefault(owners[0], []).append(file)
        elif file.suffix == ".cpp":
            print(f"lint: no target builds {file}, so clang-tidy leaves it out", file=sys.stderr)
    return units


def run_tidy(target: Target, files: list[Path], *options: str) -> tuple[bool, str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{file}" // NOLINT\n' for file in files)
        unit.flush()
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", *options]
        command += [unit.name, "--", "-w", "-ferror-limit=0", *target.flags]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.returncode == 0, result.stdout or result.stderr


def tidy(target: Target, files: list[Path]) -> bool:
    if len(files) > 1:
        # With one cheap check this costs little more than parsing.
        _, output = run_tidy(target, files, "--checks=-*,bugprone-suspicious-semicolon")
        broken = re.findall(r"^(.*?):\d+:\d+: error: .*clang-diagnostic-error", output, re.M)
        if broken:
            moved = [file for file in files[1:] if str(file) in broken] or files[len(files) // 2 :]
            kept = [file for file in files if file not in moved]
            return all([tidy(target, kept), tidy(target, moved)])
    passed, output = run_tidy(target, files)
    if not passed:
        print(output, flush=True)
    return passed


def compiles_alone(target: Target, file: Path) -> bool:
    """A shared unit hides missing includes. This also holds the code to Clang's warnings."""
    command = ["ccache", "clang++", *target.flags, *WARNINGS, "-fsyntax-only", str(file)]
    return subprocess.call(command, cwd=BUILD) == 0


def check_with_clang(files: list[Path], each_alone: bool) -> bool:
    units = plan_units(files)
    if not units:
        return True
    generated = [f"cmake_object_order_depends_target_{target.name}" for target in units]
    subprocess.run(["ninja", "--quiet", "-C", BUILD, *generated], stdout=sys.stderr, check=True)
    sources = [(t, file) for t in units for file in units[t] if file.suffix == ".cpp"]
    sources = [it for it in sources if each_alone and not it[1].is_relative_to(ROOT / "tests")]
    longest_first = sorted(units, key=lambda t: -sum(file.stat().st_size for file in units[t]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        tidied = pool.map(lambda target: tidy(target, units[target]), longest_first)
        compiled = pool.map(lambda source: compiles_alone(*source), sources)
        return all([*tidied, *compiled])


def passes(command: list[str], files: list[Path]) -> bool:
    return not files or subprocess.call([*command, *map(str, files)], cwd=ROOT) == 0


def passes_eslint(files: list[Path]) -> bool:
    if not files:
        return True
    # Debian's ESLint is too old for the page's syntax.
    folder = BUILD / "eslint"
    folder.mkdir(exist_ok=True)
    for source in (ROOT / ".ci/eslint").iterdir():
        shutil.copy(source, folder)
    install = ["npm", "ci", "--silent", "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run(install, cwd=folder, check=True)
    return passes([f"{folder}/node_modules/.bin/eslint", "-c", f"{folder}/config.mjs"], files)


def keeps_layout() -> bool:
    faults = layout_faults(ROOT, [file.relative_to(ROOT) for file in project_files()])
    print(*faults, sep="\n", end="\n" if faults else "")
    return not faults


def main() -> int:
    files = [Path(name).resolve() for name in sys.argv[1:]] or project_files()
    for file in files:
        if not file.is_file() or not file.is_relative_to(ROOT):
            sys.exit(f"lint: {file} is not a file of the project")
    cpp = [file for file in files if file.suffix in (".cpp", ".h")]
    python = [file for file in files if file.suffix == ".py"]
    typed = [file for file in python if not file.is_relative_to(ROOT / "tests")]
    module = [sys.executable, "-m"]
    results = {
        "clang-format": passes(["clang-format", "--dry-run", "--Werror"], cpp),
        "shellcheck": passes(["shellcheck"], [file for file in files if is_shell_script(file)]),
        "black": passes([*module, "black", "--quiet", "--check", "--diff", "-l", "100"], python),
        "flake8": passes([*module, "flake8"], python),
        "mypy": passes([*module, "mypy", "--strict", "--no-error-summary"], typed),
        "eslint": passes_eslint([file for file in files if file.suffix == ".js"]),
        "layout": keeps_layout(),
        # For the whole tree, compiling each file alone would take CI past its time.
        "clang": check_with_clang(cpp, each_alone=len(sys.argv) > 1),
    }
    failed = [name for name, passed in results.items() if not passed]
    print(f"lint: {', '.join(failed)} failed" if failed else "lint: clean", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
