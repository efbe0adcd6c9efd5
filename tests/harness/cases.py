"""A program of tests/cases, which says in its opening comment how to build and judge it.

doc/testing.md lists the settings.
"""
import re
import shlex
from pathlib import Path

from .compilers import (CLANGS, HOST, PLAIN, compile_archive, compile_library, compile_object,
                        compile_program, source)
from .product import Finding, Report

SETTINGS = {"expect", "absent", "options", "flags", "env", "library", "main", "clang", "except", "repeat"}
LIBRARY_COMPILERS = {"dlopen": compile_library, "linked": compile_library,
                     "archive": compile_archive, "object": compile_object}


class Case:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = path.read_text()
        self.settings = re.findall(r"^ \* ([a-z]+): (.*)$", self.text.partition("*/")[0], re.M)
        unknown = {name for name, _ in self.settings} - SETTINGS
        assert not unknown, f"{path}: unknown settings {unknown}"

    def words(self, setting: str) -> list[str]:
        return [word for name, value in self.settings if name == setting
                for word in shlex.split(value)]

    @property
    def expected(self) -> list[list[str]]:
        """Each [id] or [id, variable] that the faulty program must get."""
        return [value.split(maxsplit=1) for name, value in self.settings if name == "expect"]

    @property
    def env(self) -> dict[str, str]:
        return dict(word.split("=", 1) for word in self.words("env"))

    @property
    def runs(self) -> int:
        return int((self.words("repeat") or ["1"])[0])

    def compilers(self, chosen: list[int]) -> list[int]:
        """Those to build it with. `chosen` replaces the default, but not the case's own list."""
        own = [int(word) for word in self.words("clang")]
        if own:
            return [version for version in own if version in (chosen or own)]
        versions = chosen or (CLANGS if self.path.parent.name == "runtime" else (19, 22))
        return [version for version in versions if str(version) not in self.words("except")]

    def build(self, clang: int, *, fixed: bool) -> list[Path]:
        """Returns the command that runs it."""
        flags = [*self.words("flags"), *["-DFIX"] * fixed]
        # Kernel names carry their source's inode, so the library's half needs a file of its own.
        libraries = [LIBRARY_COMPILERS[kind](source(self.text, self.path.name), clang=clang,
                                             flags=[*flags, "-DLIB", f"-I{self.path.parent}"])
                     for kind in self.words("library")]
        target = PLAIN if self.words("main") == ["plain"] else HOST
        opened = self.words("library") == ["dlopen"]
        program = compile_program(self.path, *([] if opened else libraries), clang=clang,
                                  target=target, flags=flags)
        return [program, *(libraries if opened else [])]

    def lines_named(self, findings: list[Finding]) -> set[int]:
        return {place["line"] for finding in findings for top in finding["locations"]
                for place in (top, *top["stack"])
                if Path(place.get("file") or "").name == self.path.name}

    def assert_faulty(self, report: Report) -> None:
        marked = {number for number, line in enumerate(self.text.splitlines(), 1)
                  if "/* HERE */" in line}
        assert report["complete"] and report["totals"]["processes"]
        for expectation in self.expected:
            found = report.findings(*expectation)
            assert found, f"no {expectation} in {report['findings']}"
            assert marked <= self.lines_named(found)
        self.assert_none_absent(report)

    def assert_correct(self, report: Report) -> None:
        report.assert_clean()
        for expectation in self.expected:
            assert report.findings(*expectation) == []
        self.assert_none_absent(report)

    def assert_none_absent(self, report: Report) -> None:
        for id in self.words("absent"):
            assert report.findings(id) == []
