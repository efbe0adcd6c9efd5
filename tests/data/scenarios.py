"""Reads and runs the programs of scenarios that programs/scenario.h describes."""
import functools
import re
from dataclasses import dataclass
from pathlib import Path

from harness import compile_program, record

PROGRAMS = Path(__file__).parent / "programs"
SCENARIO = re.compile(r"^((?:/\*(?:(?!\*/).)*\*/\n)?)SCENARIO\((\w+)\).*?^}", re.M | re.S)
EXPECTATION = re.compile(r'expect: (\w+) (\S+) (\S+) "(.*)"')
RUN_EACH = 'p=$1 twin=$2; shift 2; for name; do "$p" $name $twin; echo $name $?; done'


@dataclass(frozen=True)
class Scenario:
    path: Path
    name: str
    lines: range
    marked: frozenset
    expected: tuple  # Of (severity, id, variable, words).

    def lines_named(self, finding):
        return {place["line"] for place in finding["locations"]
                if Path(place.get("file") or "").name == self.path.name}

    def findings_in(self, report):
        return [finding for finding in report["findings"]
                if self.lines_named(finding) & set(self.lines)]


@functools.cache
def scenarios_of(path):
    text = path.read_text()
    found = []
    for match in SCENARIO.finditer(text):
        first = text.count("\n", 0, match.start()) + 1
        lines = dict(enumerate(match[0].splitlines(), first))
        marked = frozenset(number for number, line in lines.items() if "/* HERE */" in line)
        found.append(Scenario(path, match[2], range(first, max(lines) + 1), marked,
                              tuple(EXPECTATION.findall(match[1]))))
    return found


def compile_scenarios(path, clang=19, flags=(), **options):
    return compile_program(path, clang=clang, flags=[*flags, "-rdynamic", f"-I{PROGRAMS}"],
                           **options)


@functools.cache
def run_scenarios(path, clang, flags, fixed):
    """One recording of them all, each in a process of its own: the report, and their statuses."""
    names = [scenario.name for scenario in scenarios_of(path) if fixed or scenario.expected]
    recording = record("sh", "-c", RUN_EACH, "sh", compile_scenarios(path, clang, flags),
                       "fixed" if fixed else "", *names, options=["--check-data"])
    return recording.report, dict(line.split() for line in recording.stdout.splitlines())
