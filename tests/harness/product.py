"""Runs the staged product, and checks which runtime served a program.

Keywords that a function does not name go to process.run: status, env, cwd, input, timeout.
"""
import functools
import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional, Sequence

from .build import BABELTRACE_PLUGINS, OFFTRACE, RUNTIME_FOLDER, SANITIZER_LIBRARY, llvm_folder
from .process import Changes, Result, run

Finding = dict[str, Any]
# Two threads' bindings can share a line of the loader's log.
BINDING = re.compile(
    r"\] to ([^[\n]+) \[\d+\]: normal symbol `(?:__tgt_register_lib|omp_target_alloc)'")

# In a sanitizer build only the product is instrumented: not the program, and not libomp. LTTng
# starts its threads again in a forked child, which TSan must be told to allow.
SANITIZED = {"LD_PRELOAD": SANITIZER_LIBRARY,
             "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0",
             "TSAN_OPTIONS": "ignore_noninstrumented_modules=1:die_after_fork=0",
             } if SANITIZER_LIBRARY else {}


class Report(dict):
    """The JSON report."""

    def findings(self, id: Optional[str] = None, variable: str = "") -> list[Finding]:
        return [finding for finding in self["findings"] if id in (None, finding["id"])
                and variable in (finding.get("variable") or "")]

    def finding(self, id: str, variable: str = "") -> Finding:
        """The only such finding."""
        found = self.findings(id, variable)
        assert len(found) == 1, f"{len(found)} of {id} {variable} in {self['findings']}"
        return found[0]

    def alarms(self) -> list[Finding]:
        """The errors and warnings."""
        return [finding for finding in self["findings"] if finding["severity"] != "note"]

    def assert_on_device(self) -> None:
        totals = self["totals"]
        assert totals["processes"], "the program never reached this runtime"
        assert totals["launches"] or totals["mappings"], "nothing ran on a device"
        assert not self.findings("host-fallback")

    def assert_clean(self) -> None:
        self.assert_on_device()
        assert self["complete"]
        assert self.alarms() == []


@dataclass
class Recording(Result):
    trace: Path

    @functools.cached_property
    def report(self) -> Report:
        return read_report(self.trace)


def offtrace(*arguments: object, env: Changes = None, **options: Any) -> Result:
    return run(OFFTRACE, *arguments, env={**SANITIZED, **(env or {})}, **options)


def babeltrace(*arguments: object, **options: Any) -> Result:
    """Stock babeltrace2, with the staged plugin in reach."""
    return run("babeltrace2", f"--plugin-path={BABELTRACE_PLUGINS}", *arguments, **options)


def read_report(trace: Path, *arguments: object, timeout: float = 900) -> Report:
    result = offtrace("report", "--format", "json", *arguments, trace, timeout=timeout)
    return Report(json.loads(result.stdout))


def record(*command: object, options: Sequence[object] = (), on_device: bool = True,
           **run_options: Any) -> Recording:
    """`offtrace run --no-report OPTIONS -- COMMAND`, into a new folder under the current one."""
    trace = Path(tempfile.mkdtemp(prefix="recording-", dir=Path.cwd()), "trace")
    result = offtrace("run", "--no-report", "-o", trace, *options, "--", *command, **run_options)
    recording = Recording(**vars(result), trace=trace)
    if on_device:
        recording.report.assert_on_device()
    return recording


def _run_on_device(runtime_folder: Path, command: Sequence[object], env: Changes,
                   options: dict[str, Any]) -> Result:
    """Mandatory offloading rules out the host, and the loader's log tells whose runtime it was."""
    with tempfile.TemporaryDirectory() as logs:
        proof = {"OMP_TARGET_OFFLOAD": "mandatory", "LD_DEBUG": "bindings",
                 "LD_DEBUG_OUTPUT": f"{logs}/loader"}
        result = run(*command, env={**proof, **(env or {})}, **options)
        used = {Path(library).resolve().parent for log in Path(logs).iterdir()
                for library in BINDING.findall(log.read_text(errors="replace"))}
    assert used == {runtime_folder.resolve()}, f"the wrong runtime, or none, served {result}"
    return result


def run_exec(*command: object, on_device: bool = True, env: Changes = None,
             **options: Any) -> Result:
    """`offtrace exec -- COMMAND`."""
    command = (OFFTRACE, "exec", "--", *command)
    env = {**SANITIZED, **(env or {})}
    if on_device:
        return _run_on_device(RUNTIME_FOLDER, command, env, options)
    return run(*command, env=env, **options)


def run_on_llvm(*command: object, version: int = 19, on_device: bool = True, env: Changes = None,
                **options: Any) -> Result:
    """Runs the command on LLVM's own runtime, which leaves its images in the current folder."""
    folder = llvm_folder(version)
    env = {"LD_LIBRARY_PATH": folder, "TMPDIR": Path.cwd(), **(env or {})}
    if on_device:
        return _run_on_device(folder, command, env, options)
    return run(*command, env=env, **options)
