"""Races. CI also runs these under the sanitizers; OFFTRACE_TEST_RUNS repeats each more often."""
import os
import re

import pytest
from harness import TESTS
from harness.product import SANITIZED
from observe.observing import observe
from runtime_programs import FOLDER, library, program, run_case, tool

RUNS = int(os.environ.get("OFFTRACE_TEST_RUNS", 3))
CASES = re.findall(r"^CASE\((\w+)\)", (TESTS / FOLDER / "threads.cpp").read_text(), re.MULTILINE)


def run_race(case, clang, **options):
    binary = program("threads.cpp", clang=clang)
    result = run_case(binary, case, library(16), library(19), **options)
    assert result.stdout.count("constructed") == result.stdout.count("destroyed")
    return result


# The runtime calls clang 16's constructors, and the loader calls clang 19's.
@pytest.mark.parametrize("clang", [16, 19])
@pytest.mark.parametrize("case", CASES)
def test_race(case, clang):
    for _ in range(RUNS):
        assert run_race(case, clang).stderr == ""


@pytest.mark.parametrize("case", CASES)
def test_race_with_live_diagnostics(case):
    settings = {"LIBOMPTARGET_DEBUG": 1, "LIBOMPTARGET_INFO": -1,
                "LIBOMPTARGET_PROFILE": "profile.json", "OMP_TOOL_LIBRARIES": tool()}
    lines = run_race(case, 19, env=settings).stderr.splitlines()
    assert lines and all(line.startswith("omptarget ") and line.count("omptarget ") == 1
                         for line in lines)


@pytest.mark.parametrize("case", ["first_use_of_two_devices", "no_thread_sees_half_a_copy",
                                  "no_thread_sees_an_unattached_pointer", "threads_use_their_own_memory"])
def test_race_while_observed(case):
    """LLVM's runtime loses some of these races, so the program's own verdict does not count."""
    # TSan's list of the locks that a thread holds overflows with LLVM's.
    env = {"TSAN_OPTIONS": SANITIZED.get("TSAN_OPTIONS", "") + ":detect_deadlocks=0"}
    recording = observe(program("threads.cpp", clang=22), case, library(22), library(22), env=env,
                        status=None)
    assert not re.search("Sanitizer|runtime error", recording.stderr), recording
    assert recording.report.findings("runtime-deviation") == []
