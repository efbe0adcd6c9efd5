"""Reads and runs the programs of scenarios that programs/scenario.h describes."""
import functools
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

from harness import RUNTIME_FOLDER, Report, compile_program, make, record

PROGRAMS = Path(__file__).parent / "programs"
SCENARIO = re.compile(r"^((?:/\*(?:(?!\*/).)*\*/\n)?)SCENARIO\((\w+)\).*?^}", re.M | re.S)
FINDING = r': (\w+) (\S+) (\S+) "(.*)"'
RUN_EACH = 'p=$1 twin=$2; shift 2; for name; do "$p" $name $twin; echo $name $?; done'

Finding = dict[str, Any]


@dataclass(frozen=True)
class Build:
    file: str
    clang: int
    optimisation: str
    like_gpu: bool = False  # Run it on opaque_device.c.

    def __str__(self) -> str:
        return f"clang{self.clang}{self.optimisation}{'-gpu' * self.like_gpu}"

    def compile(self) -> Path:
        return compile_program(PROGRAMS / self.file, clang=self.clang,
                               flags=[self.optimisation, "-rdynamic", f"-I{PROGRAMS}"])


@dataclass(frozen=True)
class Scenario:
    build: Build
    name: str
    lines: range
    marked: set[int]
    expected: list[tuple[str, str, str, str]]  # Severity, id, variable, words.
    quiet: list[str]  # Ids that it does not get on the host device, even as notes.

    def lines_named(self, finding: Finding) -> set[int]:
        return {place["line"] for top in finding["locations"] for place in (top, *top["stack"])
                if Path(place.get("file") or "").name == self.build.file}

    def findings_in(self, report: Report) -> list[Finding]:
        return [finding for finding in report["findings"]
                if self.lines_named(finding) & set(self.lines)]


def _read_scenario(build: Build, match: re.Match[str]) -> Optional[Scenario]:
    comment, name = match[1], match[2]
    if build.like_gpu and "on a GPU: unseen" in comment:
        return None
    first = match.string.count("\n", 0, match.start()) + 1
    lines = dict(enumerate(match[0].splitlines(), first))
    on_gpu = re.findall("on a GPU" + FINDING, comment) if build.like_gpu else []
    return Scenario(build, name, range(first, max(lines) + 1),
                    {number for number, line in lines.items() if "/* HERE */" in line},
                    on_gpu or re.findall("expect" + FINDING, comment),
                    [] if build.like_gpu else re.findall(r"quiet: (\S+)", comment))


def scenarios_of(build: Build) -> list[Scenario]:
    matches = SCENARIO.finditer((PROGRAMS / build.file).read_text())
    return [scenario for match in matches if (scenario := _read_scenario(build, match))]


def _opaque_device() -> dict[str, Path]:
    folder = Path.cwd() / "plugins"
    folder.mkdir()
    shutil.copy(make("tests/check/opaque.la").parent / ".libs/opaque.so", folder)
    return {"OFFTRACE_PLUGIN_PATH": folder, "OPAQUE_INNER": RUNTIME_FOLDER / "plugins/host.so"}


@functools.cache
def run_scenarios(build: Build, fixed: bool) -> tuple[Report, dict[str, str]]:
    """One recording of them all, each in a process of its own: the report, and their statuses."""
    names = [scenario.name for scenario in scenarios_of(build) if fixed or scenario.expected]
    recording = record("sh", "-c", RUN_EACH, "sh", build.compile(), "fixed" if fixed else "",
                       *names, options=["--check-data"],
                       env=_opaque_device() if build.like_gpu else {})
    return recording.report, dict(line.split() for line in recording.stdout.splitlines())
