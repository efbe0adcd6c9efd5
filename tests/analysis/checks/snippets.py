"""Runs many small C programs for the price of one compilation and one recording.

A snippet is the body of a function that returns 0 if its result is right. It runs in a process of
its own, under the file name NAME.c, and has the arrays `data` and `other` of N ints.
"""
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from harness import Report, compile_program, record, source

HEAD = """
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
enum { N = 1 << 16 };
static int data[N], other[N];
"""


@dataclass
class Outcome:
    status: int
    report: Report


def compile_snippets(snippets: dict[str, str]) -> Path:
    """The program takes a snippet's name."""
    functions = [f'#line 1 "{name}.c"\nstatic int {name}(void) {{ int seen = 0;\n'
                 f"{textwrap.dedent(body)}\n}}" for name, body in snippets.items()]
    calls = [f'if (!strcmp(argv[1], "{name}")) return {name}();' for name in snippets]
    main = ["int main(int argc, char **argv) {", *calls, "abort(); }"]
    return compile_program(source("\n".join([HEAD, *functions, *main]), "snippets.c"))


def record_snippets(program: Path, names: Sequence[str],
                    options: Sequence[str] = ()) -> dict[str, Outcome]:
    """For snippets that end by themselves. Each report has only its own snippet's findings."""
    script = 'for name; do "$0" $name; echo $?; done'
    recording = record("sh", "-c", script, program, *names, options=options)
    assert recording.report["complete"]

    def own(name):
        return [finding for finding in recording.report["findings"]
                if any(Path(place["file"] or "").name == f"{name}.c" for place in finding["locations"])]

    return {name: Outcome(int(status), Report(recording.report, findings=own(name)))
            for name, status in zip(names, recording.stdout.split(), strict=True)}
