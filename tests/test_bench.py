"""The benchmark runs and judges. No test depends on how fast anything is."""
import re
import sys

import pytest

from bench.runners import LLVM, OURS, RECORDING, alternate, time_workload
from bench.scoreboard import Scoreboard
from harness import BUILD, PLAIN, TESTS, compile_program, run, source

SMALL_WORKLOADS = {"empty": 0, "new": 0, "present": 0, "threads": 2, "update": 50, "insert": 50,
                   "mapper": 50, "libraries": 2, "copies": 4096, "transfers": 4096, "nested": 3,
                   "attached": 4096, "forks": 0}


def bench(*arguments, **options):
    return run(sys.executable, "-B", "-m", "bench", "--rounds=1", *arguments,
               env={"PYTHONPATH": TESTS, "OFFTRACE_BUILD": BUILD}, **options)


@pytest.mark.parametrize("name, size", SMALL_WORKLOADS.items())
def test_each_workload_gets_its_result_on_each_runtime(name, size):
    for runner in (OURS, RECORDING, *LLVM.values()):
        assert time_workload(runner, name, 10, size)[0] > 0


def test_trials_alternate_and_give_medians():
    clock = iter([1, 10, 90, 2, 9, 20])
    medians = alternate(3, {"a": lambda: (next(clock),), "b": lambda: (next(clock),)})
    assert medians == {"a": (2,), "b": (20,)}


def test_a_ratio_over_its_limit_is_missed():
    board = Scoreboard()
    board.begin("work", "")
    for subject in ("fast", "slow", "not run"):
        board.compare({"fast": 5, "slow": 6, "base": 10}, subject, "base", 0.5)
    assert (board.met, board.missed) == (1, ["work: slow / base"])


def test_one_benchmark_is_chosen_by_name():
    output = bench("--scale=0.001", "present").stdout
    assert re.findall(r"^(\w+): ", output, re.M) == ["present"]
    assert re.findall(r"^ +(.*?) +[\d.]+  at most .*(?:met|MISSED)$", output, re.M) == [
        "offtrace / LLVM 14", "recording / LLVM 19"]


def test_a_program_that_does_not_offload_gets_no_figures():
    program = compile_program(source("int main(void) { return 0; }"), target=PLAIN)
    output = bench("--scale=0.001", "--program", program, "empty", status=1).stdout
    assert "not measured: program\n" in output
    assert "recording / LLVM 19" in output, "a benchmark beside it keeps its comparisons"


def test_an_unknown_name_is_refused():
    assert "no benchmark is named nothing" in bench("nothing", status=2).stderr
