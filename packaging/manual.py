"""Prints the manual page, from the help of the program that is named."""

import re
import subprocess
import sys

ENTRY = re.compile(r"^  (\S.*?)(?: {2,}|\n {4,})(\S.*(?:\n {4,}\S.*)*)", re.MULTILINE)
ENVIRONMENT = {
    "REPRISE_DATASETS": "The folder of the built-in suites and claims",
    "REPRISE_WORKLOADS": "Folders with your own workloads, separated by colons",
    "REPRISE_CACHE": "Where kernels compiled at run time are kept",
    "NO_COLOR": "If set, nothing is printed in colour",
}


def output_of(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def roff(text: str) -> str:
    return "\\&" + " ".join(text.split()).replace("\\", "\\e").replace("-", "\\-")


def tagged(entries: list[tuple[str, str]]) -> list[str]:
    return [f".TP\n\\fB{roff(tag)}\\fR\n{roff(text)}" for tag, text in entries]


def command_section(program: str, name: str, summary: str) -> list[str]:
    text = output_of(program, name, "--help")
    usage = re.findall(rf"{name} \[OPTIONS\].*", text)[0]
    options = [entry for entry in ENTRY.findall(text) if "--help" not in entry[0]]
    return [f".SS {roff('reprise ' + usage)}", roff(summary + "."), *tagged(options)]


def main() -> None:
    program = sys.argv[1]
    text = output_of(program, "--help")
    commands = ENTRY.findall(text.lower().partition("subcommands:")[2])
    summaries = dict(ENTRY.findall(text))
    workloads = re.findall(r"^(\S+) +(.*(?:\n .*)*)", output_of(program, "list"), re.MULTILINE)
    lines = [
        f'.TH REPRISE 1 "" "{output_of(program, "--version").strip()}"',
        ".SH NAME\nreprise \\- check and time GPU algorithms against serial references",
        ".SH SYNOPSIS\n\\fBreprise\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR]...",
        ".SH DESCRIPTION",
        roff(text.partition(".")[0] + "."),
        ".SH COMMANDS",
        *(line for name, _ in commands for line in command_section(program, name, summaries[name])),
        ".SH WORKLOADS",
        *tagged(workloads),
        '.SH "EXIT STATUS"',
        roff(text.partition("Exit status:")[2]),
        ".SH ENVIRONMENT",
        *tagged(list(ENVIRONMENT.items())),
        '.SH "SEE ALSO"',
        "The whole manual is in share/doc/reprise, under the prefix of the installation.",
    ]
    print("\n".join(lines))


if __name__ == "__main__":
    main()
