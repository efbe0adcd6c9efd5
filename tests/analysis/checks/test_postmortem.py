"""The postmortem analysis, on programs that die or get stuck."""
import json
import os
import signal
import time
from pathlib import Path

import pytest

from harness import OFFTRACE, babeltrace, compile_program, offtrace, read_report, record, source, started
from places import PROGRAMS, marked, named, rows

HOUR = 3600 * 10**9


def endings(**options):
    return compile_program(PROGRAMS / "endings.cpp", **options)


def stopped(mode, by=None, env=None):
    """The report on a program that gets Ctrl-C once it says that it is stuck.

    The time of the stop is then moved in the launcher's file, so that the machine's load does not
    decide whether the program had stalled. tests/lttng has the runs with a real --timeout.
    """
    with started(OFFTRACE, "run", "--no-report", "-o", "trace", "--", endings(), mode,
                 env=env) as launcher:
        assert launcher.stdout.readline() == "stuck\n"
        before = time.time_ns()
        os.killpg(launcher.pid, signal.SIGINT)
        launcher.wait(30)
    path = Path("trace/launch.json")
    launch = json.loads(path.read_text())
    stop = launch["stopped"]
    assert before // 1000 <= stop["time"] // 1000 <= time.time_ns() // 1000
    stop.update(by=by or stop["by"], time=stop["time"] + (-HOUR if mode == "loop" else HOUR))
    path.write_text(json.dumps(launch))
    report = read_report(path.parent)
    if mode != "constructor":
        report.assert_on_device()
    return report


@pytest.mark.parametrize("mode, death, mark, words", [
    ("kernel", signal.SIGSEGV, "KERNEL STATEMENT", "SIGSEGV (Segmentation fault) while running kernel"),
    ("copy", signal.SIGSEGV, "COPY", "while copying sealed"),
    ("host", signal.SIGABRT, "ENTER ABORT", "SIGABRT (Aborted) while outside the runtime"),
    ("device", signal.SIGABRT, "DEVICE", "the runtime aborted the process")])
def test_a_crash_names_what_was_in_flight_and_leaks_nothing(mode, death, mark, words):
    report = record(endings(), mode, status=128 + death).report
    [crash] = report.alarms()
    assert report["complete"] and crash["id"] == "crash" and words in crash["message"]
    assert named(crash) == marked("endings.cpp", *mark.split())
    assert "field" in [row["variable"] for row in rows(report, "postmortem", "mappings")]
    assert len(rows(report, "postmortem", "errors")) == (mode == "device")


def test_a_kernel_crash_points_at_the_unmapped_pointer():
    recording = record(endings(), "kernel", status=None)
    assert "map(cells[0:LENGTH])" in recording.report.finding("crash")["fix"]
    text = babeltrace(recording.trace, "-c", "sink.offtrace.postmortem").stdout
    assert "error[crash]" in text and "launch crash_in_kernel():" in text


def test_a_level_without_constructs_blames_nothing():
    crash = record(endings(), "kernel", options=["--events", "lifecycle"], status=None,
                   on_device=False).report.finding("crash")
    assert "a step that was not recorded" in crash["message"] and "--events" in crash["fix"]


def test_without_debug_information_the_line_comes_from_the_symbols():
    crash = record(endings(debug=False), "kernel", status=None).report.finding("crash")
    assert named(crash) == marked("endings.cpp", "KERNEL")


@pytest.mark.parametrize("mode, ending", [("normal", "ended normally"), ("_exit", "has no end"),
                                          ("exec", "has no end")])
def test_an_unknown_ending_is_no_crash(mode, ending):
    report = record(endings(), mode).report
    report.assert_clean()
    [row] = rows(report, "postmortem", "endings")
    assert row["ending"].startswith(ending)


@pytest.mark.parametrize("mode, words", [("block", "while running kernel block_in_kernel"),
                                         ("idle", "while outside the runtime")])
def test_a_time_limit_finds_where_it_is_stuck(mode, words):
    [hang] = stopped(mode, "timeout").alarms()
    assert hang["id"] == "hang" and words in hang["message"]


def test_a_hang_says_who_waits_for_whom():
    report = stopped("constructor", "timeout", env={"BLOCK_CONSTRUCTOR": 1})
    holder, waiter = rows(report, "postmortem", "threads")
    assert holder["activity"].startswith("running the device constructors")
    assert waiter["activity"].startswith(f"waiting for thread {holder['thread']} to initialise")
    roles = [place["role"] for place in report.finding("hang")["locations"]]
    assert len(roles) == 2 and holder["activity"] in roles[0] and waiter["activity"] in roles[1]


def test_an_endless_loop_of_regions_is_told_from_a_stall():
    hang = stopped("loop", "timeout").finding("hang")
    assert hang["severity"] == "error" and "still active" in hang["message"]


@pytest.mark.parametrize("mode, severity", [("block", "error"), ("loop", "note")])
def test_ctrl_c_is_an_error_only_for_a_stuck_program(mode, severity):
    stopped(mode)
    [finding] = read_report(Path("trace"), "--only", "postmortem").findings()
    assert (finding["id"], finding["severity"]) == ("hang", severity)


@pytest.mark.parametrize("dies", [True, False])
def test_a_forked_child_whose_trace_ends_in_a_kernel_may_have_died(dies):
    program = compile_program(source("""
        #include <sys/wait.h>
        #include <unistd.h>
        int main(int argc, char **argv) {
            if (fork())
                return wait(0) < 0;
        #pragma omp target
            if (argc > 1)
                *(volatile int *)16 = 1;
            _exit(0);
        }""", "child.c"))
    findings = record(program, *["die"] * dies, env={"OFFTRACE_CRASH_STACKS": "0"}).report.findings("crash")
    assert [finding["severity"] for finding in findings] == ["note"] * dies
    findings += record(program, *["die"] * dies).report.findings("crash")
    assert [finding["severity"] for finding in findings] == ["note", "error"] * dies
    assert all("running kernel main:" in finding["message"] for finding in findings)


@pytest.mark.parametrize("options, is_shown", [([], False), (["--all"], True),
                                               (["--only", "postmortem,globals"], True)])
def test_a_normal_ending_and_a_bare_image_are_shown_only_on_request(options, is_shown):
    program = compile_program(source("int main(void) {\n#pragma omp target\n;}"))
    text = offtrace("report", *options, record(program).trace).stdout
    assert ("ended normally" in text) == ("Images and their globals" in text) == is_shown
