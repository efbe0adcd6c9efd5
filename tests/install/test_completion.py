"""Bash completion, driven as Readline drives it."""
import re
from pathlib import Path

import pytest

from harness import DATA_FOLDER, OFFTRACE, offtrace, run

SCRIPT = """
    source "$(pkg-config --variable=completionsdir bash-completion)/../bash_completion"
    source "$1"
    complete -W 'its-own' solver
    COMP_LINE=$2 COMP_POINT=${#2} COMP_WORDS=("${@:3}") COMP_CWORD=$(($# - 3))
    PATH=$BIN:$PATH _offtrace offtrace
    printf '%s\\n' "${COMPREPLY[@]}"
"""


def complete(line):
    words = re.findall(r"[^ =]+|=", f"offtrace {line}") + [""] * line.endswith(" ")
    script = DATA_FOLDER / "bash-completion/completions/offtrace"
    return set(run("bash", "-c", SCRIPT, "bash", script, f"offtrace {line}", *words,
                   env={"BIN": OFFTRACE.parent}).stdout.split())


@pytest.mark.parametrize("line, expected", [
    ("r", {"run", "report"}),
    ("--v", {"--version"}),
    ("run --check", {"--check-data", "--check-data=exact"}),
    ("run --check-data=e", {"exact"}),
    ("run -o trace --timeout 5 --no-r", {"--no-report"}),
    ("report --format ", {"text", "json", "html"}),
    ("report --format=h", {"html"}),
    ("report tr", {"trace"}),
    ("report --suppress tr", {"trace", "trivia.txt"}),
    ("inspect tr", {"trace", "trivia.txt"}),
    ("run --timeout ", set()),
    ("run -o trace -- lttng-sessi", {"lttng-sessiond"}),
    ("exec lttng-sessi", {"lttng-sessiond"}),
    ("run --timeout=5 solver its", {"its-own"}),
])
def test_completes(line, expected):
    Path("trace").mkdir()
    Path("trivia.txt").touch()
    assert complete(line) == expected


@pytest.mark.parametrize("command, option", [("run", "--events"), ("report", "--format"),
                                             ("report", "--only")])
def test_the_values_that_it_offers_are_those_of_help(command, option):
    described = re.search(rf"^  {option}=(.*)", offtrace(command, "--help").stdout, re.M)[1]
    offered = complete(f"{command} {option} ")
    assert offered and offered <= set(re.findall(r"\w+", described))
