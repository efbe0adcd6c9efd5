"""make bench BENCH='[OPTION...] [NAME...]': offtrace's speed, beside LLVM's runtimes."""
import argparse
import contextlib
import os
import platform
import re
import shlex
import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Iterable

from harness import BUILD, compilers

from .benchmarks import BENCHMARKS, Benchmark, Plan, outside_program
from .runners import LLVM, OURS, RECORDING, Runner
from .scoreboard import Scoreboard

QUICK = {"rounds": 3, "scale": 1.0, "events": 500_000}
FULL = {"rounds": 5, "scale": 2.0, "events": 10_000_000}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def program_command(text: str) -> list[str]:
    words = shlex.split(text)
    if not words or not (path := shutil.which(words[0])):
        raise argparse.ArgumentTypeError(f"no such program: {text!r}")
    return [os.path.abspath(path), *words[1:]]


def parse_arguments() -> argparse.Namespace:
    names = "".join(f"\n  {name:12}{about}" for name, (about, _) in BENCHMARKS.items())
    parser = argparse.ArgumentParser(prog="bench", description=__doc__, epilog=f"names:{names}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help="`all` is the default, unless --program is given")
    parser.add_argument("--full", action="store_true", help="longer runs, and more of them")
    parser.add_argument("--rounds", type=positive, help="runs for each median")
    parser.add_argument("--scale", type=float, help="multiplies the iterations")
    parser.add_argument("--events", type=positive, help="the size of the trace for `analysis`")
    parser.add_argument("--llvm", type=int, action="append", choices=list(LLVM),
                        help="compare with this runtime only; may be repeated")
    parser.add_argument("--program", type=program_command, metavar="COMMAND",
                        help="time this offload program, which runs in a scratch folder")
    parser.set_defaults(**(FULL if parser.parse_args().full else QUICK))
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - {"all", *BENCHMARKS}:
        parser.error(f"no benchmark is named {', '.join(sorted(unknown))}; --help lists them")
    return arguments


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
            f"load {os.getloadavg()[0]:.1f}, Linux {platform.release()}")


def runners_with(versions: Iterable[int]) -> list[Runner]:
    return [OURS, RECORDING, *(LLVM[version] for version in versions)]


def choose_benchmarks(arguments: argparse.Namespace) -> dict[str, Benchmark]:
    everything = "all" in arguments.names or not (arguments.names or arguments.program)
    chosen = {}
    if arguments.program:
        # Its compiler decides which of LLVM's runtimes it can use, so none is assumed.
        runners = runners_with(arguments.llvm or [])
        chosen["program"] = (shlex.join(arguments.program),
                             partial(outside_program, arguments.program, runners))
    return chosen | {name: BENCHMARKS[name]
                     for name in (BENCHMARKS if everything else arguments.names)}


def main() -> int:
    arguments = parse_arguments()
    plan = Plan(arguments.rounds, arguments.scale, arguments.events,
                runners_with(arguments.llvm or LLVM), Scoreboard())
    start = time.monotonic()
    compilers.use_cache(BUILD / "tests/program-cache")
    print(f"{describe_machine()}; medians of {plan.rounds} alternating runs")
    for name, (description, benchmark) in choose_benchmarks(arguments).items():
        plan.board.begin(name, description)
        with tempfile.TemporaryDirectory(dir=BUILD) as scratch, contextlib.chdir(scratch):
            try:
                benchmark(plan)
            except AssertionError as error:
                plan.board.fail(str(error))
    plan.board.finish(time.monotonic() - start)
    return int(bool(plan.board.failed))


if __name__ == "__main__":
    sys.exit(main())
