"""Each benchmark, with its targets. doc/performance.md explains them."""
import json
import shutil
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Callable, Sequence

from harness import OFFTRACE, RUNTIME, RUNTIME_FOLDER, record
from harness.jobs import record_job

from .runners import (CHECKING, LLVM, MANDATORY, NO_STACKS, NO_TIME_LIMIT, OBSERVING, OURS, RECORDING,
                      Figures, Runner, alternate, llvm_environment, measure, measured, time_workload,
                      workload_command)
from .scoreboard import Scoreboard, duration, megabytes


@dataclass
class Plan:
    rounds: int
    scale: float  # Of the iterations, never of a workload's size.
    events: int  # In the smaller of the two traces that are analysed.
    runners: list[Runner]
    board: Scoreboard


Benchmark = tuple[str, Callable[[Plan], object]]  # Its description, and what runs it.


@dataclass
class Workload:
    name: str
    description: str
    iterations: int
    size: int = 0
    limits: tuple[float, float] = (0.5, 0.45)  # Against LLVM 14; recording, against LLVM 19.

    def trial(self, plan: Plan, runner: Runner, size: int) -> Callable[[], Figures]:
        iterations = max(1, round(self.iterations * plan.scale)) if self.iterations > 1 else 1
        return partial(time_workload, runner, self.name, iterations, size)

    def time_on(self, plan: Plan, runners: Sequence[Runner]) -> dict[str, float]:
        trials = {runner.name: self.trial(plan, runner, self.size) for runner in runners}
        return plan.board.show(alternate(plan.rounds, trials))


UPDATE = Workload("update", "update of a random one of 100,000 live mappings", 100_000, 100_000)
INSERT = Workload("insert", "a mapping made and released among 100,000", 50_000, 100_000)
THREADS = Workload("threads", "two threads, each on its own present arrays", 50_000, 2)
MAPPER = Workload("mapper", "a region with a mapper over 100,000 structs", 1, 100_000)
LIBRARIES = Workload("libraries", "loading 50 libraries and launching their 1,000 kernels", 1, 50,
                     (1.0, 0.8))
TRANSFERS = Workload("transfers", "two new 8 MiB arrays for each light kernel", 20, 8 << 20)
SMALL_TRANSFERS = replace(TRANSFERS, iterations=20_000, size=16 << 10)
NESTED = Workload("nested", "enter and exit data, 12 calls deep", 100_000, 12)
COPIES = Workload("copies", "64 MiB to a present array and back", 5, 64 << 20, (1.0, 1.0))
FORKS = Workload("forks", "a fork whose child exits at once", 50)
ATTACHED = replace(COPIES, name="attached")
SMALL_REGIONS = [
    Workload("empty", "an empty region", 200_000),
    Workload("new", "a region that maps three new 512-byte arrays", 50_000),
    Workload("present", "a region whose three arrays are present", 50_000),
    UPDATE, THREADS,
]
WORKLOADS = [
    *SMALL_REGIONS,
    # LLVM's time grows with the square of the structs, to minutes at 100,000.
    Workload("mapper", "a region with a mapper over 5,000 structs", 1, 5000),
    LIBRARIES, COPIES,
]


def against_llvm(workload: Workload, plan: Plan) -> None:
    times = workload.time_on(plan, plan.runners)
    plan.board.compare(times, OURS.name, LLVM[14].name, workload.limits[0])
    plan.board.compare(times, RECORDING.name, LLVM[19].name, workload.limits[1])


def observing(plan: Plan) -> None:
    for workload in SMALL_REGIONS:
        times = workload.time_on(plan, [OBSERVING, LLVM[19]])
        plan.board.compare(times, OBSERVING.name, LLVM[19].name, 2.0, f"{workload.name}, ")


def startup(plan: Plan) -> None:
    command = workload_command("startup")
    # A user reaches the runtime in two ways, and each is judged.
    linked = {**MANDATORY, "LD_PRELOAD": RUNTIME, "LD_LIBRARY_PATH": RUNTIME_FOLDER}
    trials = {"offtrace exec": partial(measure, OFFTRACE, "exec", "--", *command, env=MANDATORY),
              "linked": partial(measure, *command, env=linked)}
    for runner in plan.runners:
        runner.prove_runtime(*command)
        if runner.llvm:
            trials[runner.name] = partial(measure, *command, env=llvm_environment(runner.llvm))
    medians = alternate(5 * plan.rounds, trials)
    for index, (label, form) in enumerate([("time, ", duration), ("memory, ", megabytes)]):
        values = plan.board.show(medians, index, form)
        for ours in ("offtrace exec", "linked"):
            plan.board.compare(values, ours, LLVM[19].name, 0.25, label)


def launcher(plan: Plan) -> None:
    command = workload_command("startup")

    def run_and_report() -> Figures:
        shutil.rmtree("trace", ignore_errors=True)
        return measure(OFFTRACE, "run", "-o", "trace", "--error-exitcode", 1, "--", *command)

    trials = {"offtrace run": run_and_report}
    for runner in plan.runners:
        if runner.llvm == 19:
            trials[runner.name] = partial(measure, *command, env=llvm_environment(19))
    times = plan.board.show(alternate(3 * plan.rounds, trials))
    plan.board.compare(times, "offtrace run", LLVM[19].name, 8.0)


def forks(plan: Plan) -> None:
    plan.board.compare(FORKS.time_on(plan, plan.runners), RECORDING.name, LLVM[19].name, 2.0)


def growth(plan: Plan) -> None:
    # Two threads that queue on one lock take twice as long as one, or more.
    steps = [(UPDATE, 10, 2.0), (INSERT, 10, 2.0), (MAPPER, 10, 12.0), (LIBRARIES, 10, 12.0),
             (THREADS, 2, 1.5)]
    # With no trace to read and no LLVM to wait for, longer runs and more of them cost little.
    plan = replace(plan, rounds=2 * plan.rounds + 1, scale=5 * plan.scale)
    for workload, factor, limit in steps:
        trials = {f"{workload.name} ({size:,})": workload.trial(plan, OURS, size)
                  for size in (workload.size // factor, workload.size)}
        small, large = trials
        plan.board.compare(plan.board.show(alternate(plan.rounds, trials)), large, small, limit)


def check_data(plan: Plan) -> None:
    for label, workload, limit in (("8 MiB, ", TRANSFERS, 2.0), ("16 KiB, ", SMALL_TRANSFERS, 3.0)):
        times = workload.time_on(plan, [RECORDING, CHECKING])
        plan.board.compare(times, CHECKING.name, RECORDING.name, limit, label)


def stacks(plan: Plan) -> None:
    for workload in (NESTED, UPDATE):
        times = workload.time_on(plan, [NO_STACKS, RECORDING])
        plan.board.compare(times, RECORDING.name, NO_STACKS.name, 1.1, f"{workload.name}, ")


def attached(plan: Plan) -> None:
    trials = {each.name: each.trial(plan, OURS, each.size) for each in (COPIES, ATTACHED)}
    plan.board.compare(plan.board.show(alternate(plan.rounds, trials)), "attached", "copies", 1.2)


def record_regions(count: float) -> Path:
    command = workload_command("new", max(1, round(count)))
    return record(*command, options=["--max-size", "none"], env=MANDATORY, on_device=False,
                  timeout=NO_TIME_LIMIT).trace


def read_once(trace: Path) -> tuple[int, Figures]:
    """Returns its number of events, and the figures of the report that shows it to be whole."""
    figures = measure("sh", "-c", 'exec "$@" >report.json', "sh",
                      OFFTRACE, "report", "--format", "json", trace)
    report = json.loads(Path("report.json").read_text())
    assert report["complete"], f"the recording lost events: {report['caveats']}"
    assert report["totals"]["launches"], "nothing ran on a device"
    return report["totals"]["events"], figures


def analysis(plan: Plan) -> None:
    sample = 1000
    regions = plan.events * sample / read_once(record_regions(sample))[0]
    trace = record_regions(regions)
    events, figures = read_once(trace)
    few = f"{events:,} events"
    # Each of these runs is long, and so steadier than a workload's.
    medians = alternate(min(plan.rounds, 3), {
        "report": partial(measure, OFFTRACE, "report", trace),
        "dummy sink": partial(measure, "babeltrace2", trace, "-c", "sink.utils.dummy")})
    plan.board.compare(plan.board.show(medians), "report", "dummy sink", 1.5, f"{few}, ")
    plan.board.judge(f"memory at {few}", medians["report"][1], 100e6, megabytes)
    # Only now, so that writing this trace to disk disturbs no timing.
    more_events, more_figures = read_once(record_regions(10 * regions))
    many = f"{more_events:,} events"
    memory = plan.board.show({few: figures, many: more_figures}, 1, megabytes)
    plan.board.compare(memory, many, few, 1.05)


def live_mappings(plan: Plan) -> None:
    command = workload_command("update", 1, round(1e6 * min(plan.scale, 1)))
    trace = record(*command, env=MANDATORY, on_device=False, timeout=NO_TIME_LIMIT).trace
    plan.board.judge("the report's memory", read_once(trace)[1][1], 300e6, megabytes)


def merging(plan: Plan) -> None:
    command = workload_command("new", plan.events // 80)
    medians = {}
    for hosts in (8, 64):
        folder = f"job-{hosts}"
        record_job(folder, hosts, *command)
        medians[f"reading {hosts}"] = measure(OFFTRACE, "report", "--one-pass", folder)
        medians[f"in parallel {hosts}"] = measure(OFFTRACE, "report", folder)
        measure(OFFTRACE, "analyse", "--all", folder)
        medians |= alternate(plan.rounds, {f"merging {hosts}": partial(measure, OFFTRACE, "report", folder)})
    plan.board.compare(plan.board.show(medians), "merging 64", "reading 64", 0.1)
    plan.board.compare(plan.board.show(medians, 1, megabytes), "merging 64", "merging 8", 1.1, "memory, ")


def outside_program(command: Sequence[str], runners: Sequence[Runner], plan: Plan) -> None:
    def trial(runner: Runner) -> Figures:
        runner.prove_runtime(*command)
        return runner.run(measured(*command))[0]

    runners = [*runners, *[OBSERVING] * (LLVM[19] in runners)]
    trials = {runner.name: partial(trial, runner) for runner in runners}
    times = plan.board.show(alternate(plan.rounds, trials))
    plan.board.compare(times, OBSERVING.name, LLVM[19].name, 1.02)
    plan.board.compare(times, RECORDING.name, OURS.name, 1.01)
    for runner in LLVM.values():
        plan.board.compare(times, RECORDING.name, runner.name, None)


BENCHMARKS: dict[str, Benchmark] = {
    **{each.name: (each.description, partial(against_llvm, each)) for each in WORKLOADS},
    "big-mapper": (MAPPER.description, lambda plan: MAPPER.time_on(plan, [OURS, RECORDING])),
    "startup": ("a program of one region, from exec to exit", startup),
    "launcher": ("the same program, recorded and reported", launcher),
    "forks": (FORKS.description, forks),
    "growth": ("the same work at two sizes, not recording", growth),
    "stacks": ("recording with and without call stacks", stacks),
    "attached": ("copies of 64 MiB, with and without an attached pointer in them", attached),
    "check-data": ("two new arrays for each light kernel, checked", check_data),
    "observe": ("the small regions on LLVM 19, observed and alone", observing),
    "analysis": ("the full report, beside Babeltrace only reading the trace", analysis),
    "live": ("the report on a million mappings that are live at once", live_mappings),
    "merging": ("a report on many hosts, from their traces and from their stored results", merging),
}
