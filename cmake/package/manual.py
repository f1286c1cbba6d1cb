"""manual.py TOOL FILE writes the man page, from the tool's own --help."""

import re
import subprocess
import sys
from pathlib import Path

ENDING = r""".SH EXIT STATUS
.TP
0
All is well.
.TP
1
A finding: a hazard, a difference, a failed case or an exceeded budget.
.TP
2
Bad usage or bad input.
.TP
3
It can't run here: no device, a missing feature or a lost device.
.PP
\fBcapture\fR exits as its program did.
.SH ENVIRONMENT
.TP
.B NO_COLOR
If set and not empty, the output has no colour.
.TP
.B TMPDIR
Where \fBsuite\fR and \fBreport\fR keep their temporary files.
.PP
The Vulkan loader's variables apply, such as \fBVK_ICD_FILENAMES\fR.
.SH SEE ALSO
The manual is in \fIshare/doc/barrier\-tool\fR, and the schema of traces in
\fIshare/barrier\-tool\fR, below the folder of the installation.
"""


def roff(text: str) -> str:
    return r"\&" + text.replace("\\", r"\e").replace("-", r"\-")


def entries(help_text: str, heading: str) -> list[tuple[str, str]]:
    """The terms under a heading, with their descriptions. After a long term, that wraps."""
    section = help_text.partition(f"\n{heading}:\n")[2].partition("\n\n")[0]
    return re.findall(r"^  (\S.*?)\s{2,}(\S.*)", section, re.M)


def example(help_text: str) -> list[str]:
    commands = help_text.partition("Example:\n")[2].strip().splitlines()
    return [".PP", "Example:", ".RS", ".EX", *(roff(it.strip()) for it in commands), ".EE", ".RE"]


def subcommand(name: str, help_text: str) -> list[str]:
    summary, usage = help_text.splitlines()[:2]
    lines = [f".SS {name}", ".B " + roff(usage.removeprefix("Usage: ")), ".PP", roff(summary + ".")]
    for term, description in entries(help_text, "Positionals") + entries(help_text, "Options"):
        if term != "-h,--help":
            lines += [".TP", ".B " + roff(term.replace(",", ", ")), roff(description)]
    return lines + example(help_text)


def main(tool: str, file: str) -> None:
    def ask(*words: str) -> str:
        return subprocess.check_output([tool, *words], text=True)

    overview = ask("--help")
    lines = [f'.TH BARRIER-TOOL 1 "" "{ask("--version").strip()}"']
    lines += [".SH NAME", r"barrier\-tool \- record, replay, check and rewrite GPU barriers"]
    lines += [".SH SYNOPSIS", r"\fBbarrier\-tool\fR \fISUBCOMMAND\fR [\fIOPTIONS\fR]"]
    lines += [".SH DESCRIPTION", roff(overview.splitlines()[0]), *example(overview)]
    lines += [".SH SUBCOMMANDS"]
    for name, _ in entries(overview, "Subcommands"):
        lines += subcommand(name, ask(name, "--help"))
    Path(file).write_text("\n".join([*lines, ENDING]))


if __name__ == "__main__":
    main(*sys.argv[1:])
