"""The ways to run a program that the benchmark compares, and the figures of one run."""
import functools
import shutil
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Mapping, Optional, Sequence

from harness import (PLAIN, Result, compile_library, compile_program, llvm_folder, record, run,
                     run_exec, run_on_llvm)

Command = Sequence[object]
Figures = tuple[float, ...]

# The oldest compiler's binary is the one that all the runtimes can run.
COMPILER = {"clang": 14, "flags": ["-O2"]}
MANDATORY = {"OMP_TARGET_OFFLOAD": "mandatory"}
NO_TIME_LIMIT = 86400


def llvm_environment(version: int) -> dict[str, object]:
    return {**MANDATORY, "LD_LIBRARY_PATH": llvm_folder(version), "TMPDIR": Path.cwd()}


@dataclass(frozen=True)
class Runner:
    name: str
    llvm: Optional[int] = None
    record_options: Optional[tuple[str, ...]] = None
    settings: tuple[tuple[str, str], ...] = ()  # Of a recorded program's environment.

    def run_unrecorded(self, command: Command, *, prove: bool) -> Result:
        """Proving whose runtime it was slows the loader, so a timed run does not."""
        launch = functools.partial(run_on_llvm, version=self.llvm) if self.llvm else run_exec
        return launch(*command, on_device=prove, env=MANDATORY, timeout=NO_TIME_LIMIT)

    def run(self, command: Command) -> tuple[Figures, Optional[int]]:
        """Returns the numbers that the command prints and, if it was recorded, its launches."""
        if self.record_options is None:
            return figures_of(self.run_unrecorded(command, prove=False)), None
        env = llvm_environment(self.llvm) if self.llvm else MANDATORY
        recording = record(*command, options=self.record_options, env={**env, **dict(self.settings)},
                           timeout=NO_TIME_LIMIT)
        assert ("observed" in recording.report["sections"]) == bool(self.llvm), "the wrong runtime"
        assert recording.report["complete"], f"the recording lost events: {recording}"
        shutil.rmtree(recording.trace)
        return figures_of(recording), recording.report["totals"]["launches"]

    @functools.cache
    def prove_runtime(self, *command: object) -> None:
        """A recording is its own proof. For the others, one run that also warms the caches."""
        if self.record_options is None:
            self.run_unrecorded(command, prove=True)


OURS = Runner("offtrace")
RECORDING = Runner("recording", record_options=())
NO_STACKS = Runner("no stacks", record_options=(), settings=(("OFFTRACE_STACKS", "0"),))
CHECKING = Runner("check-data", record_options=("--check-data",))
OBSERVING = Runner("observing", llvm=19, record_options=("--observe",))
LLVM = {version: Runner(f"LLVM {version}", llvm=version) for version in (14, 19, 22)}


def figures_of(result: Result) -> Figures:
    return tuple(float(word) for word in result.stdout.split())


def workload_command(name: str, iterations: int = 1, size: int = 0) -> Command:
    return [compile_program("bench/workloads.c", **COMPILER), name, iterations, size]


def measured(*command: object) -> Command:
    """A command that prints the nanoseconds and the peak bytes of this one."""
    return [compile_program("bench/measure.c", target=PLAIN, **COMPILER), *command]


def measure(*command: object, **options: object) -> Figures:
    return figures_of(run(*measured(*command), timeout=NO_TIME_LIMIT, **options))


def time_workload(runner: Runner, name: str, iterations: int, size: int) -> Figures:
    """Returns the nanoseconds for each iteration."""
    runner.prove_runtime(*workload_command("startup"))
    for number in range(size if name == "libraries" else 0):
        if not (copy := Path(f"libkernels{number}.so")).exists():
            shutil.copy(compile_library("bench/kernels.c", **COMPILER), copy)
    (nanoseconds, launched), recorded = runner.run(workload_command(name, iterations, size))
    assert recorded in (None, launched), f"{launched:.0f} launches, but {recorded} in the trace"
    return (nanoseconds,)


def alternate(rounds: int, trials: Mapping[str, Callable[[], Figures]]) -> dict[str, Figures]:
    """Runs the trials in turn, so that a drift hits all alike, and returns each figure's median."""
    samples: dict[str, list[Figures]] = {name: [] for name in trials}
    for number in range(rounds):
        for name in reversed(list(trials)) if number % 2 else trials:
            samples[name].append(trials[name]())
    return {name: tuple(map(statistics.median, zip(*runs))) for name, runs in samples.items()}
