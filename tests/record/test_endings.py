"""The trace survives whatever ends the program, the launcher or the daemons."""
import fcntl
import os
import pty
import random
import signal
import termios
import time
from pathlib import Path

import pytest
from harness import OFFTRACE, read_report, record, wait_until
from recorded import (KILLS, count_events, facts, loop, losses, progress, running_loop, stop_loop,
                      watched)

SMALL_RING = ["--ring-size", "512k"]


@pytest.mark.parametrize("ending, number", [("segv", signal.SIGSEGV), ("abort", signal.SIGABRT)])
def test_a_crash_loses_nothing(ending, number):
    recording = record(loop(), 500, ending, status=128 + number)
    assert recording.report["complete"]
    assert recording.report["totals"]["launches"] == 500
    assert [finding["id"] for finding in recording.report.alarms()] == ["crash"]
    assert facts(recording.trace, "launch")["signal"] == number


@pytest.mark.parametrize("seed", range(KILLS))
@pytest.mark.parametrize("threads", [1, 4])
def test_sigkill_at_any_instant(threads, seed):
    with running_loop(0, "exit", threads) as process:
        time.sleep(random.Random(seed).uniform(0, 0.05))
        os.kill(facts("trace", "launch")["pid"], signal.SIGKILL)
        assert process.finish()[0] == 128 + signal.SIGKILL
    report = read_report("trace")
    assert report["totals"]["launches"] <= progress() + threads
    if report["complete"]:
        assert progress() <= report["totals"]["launches"]
        assert progress() <= report["totals"]["from_device"]["count"]
    else:  # One thread's unfinished event can take some of the others' with it.
        assert threads > 1 and losses("trace") == ["unrecovered"]
    assert [finding["id"] for finding in report.alarms()] == ["crash"]


def test_death_inside_an_event_loses_no_finished_one():
    report = record(loop(), 100_000, "torn", options=SMALL_RING, status=128 + signal.SIGSEGV).report
    assert report["complete"]
    assert 0 < progress() <= report["totals"]["launches"] <= progress() + 1


def test_a_buffer_that_a_dead_process_has_jammed_is_a_loss_and_holds_up_no_other():
    cpu = min(os.sched_getaffinity(0))
    recording = record("taskset", "-c", cpu, "sh", "-c", '"$0" 100000 torn; "$0" 10000', loop(),
                       options=SMALL_RING)
    assert recording.stdout == "done\n"
    assert losses(recording.trace) == ["unrecovered"] and not recording.report["complete"]


@pytest.mark.parametrize("seed", range(KILLS))
def test_sigkill_while_the_process_connects(seed):
    delay = random.Random(seed).uniform(0.002, 0.1)
    recording = record("timeout", "--foreground", "-sKILL", delay, loop(), 0, on_device=False,
                       status=128 + signal.SIGKILL)
    assert recording.report["totals"]["launches"] >= progress()


def assert_hang_reported(by):
    report = read_report("trace")
    assert report["complete"]
    assert report.alarms() in ([], [report.finding("hang")])
    assert facts("trace", "launch")["stopped"]["by"] == by


def test_timeout_stops_a_stuck_program_behind_a_stubborn_wrapper():
    script = 'trap "" TERM; "$0" 1 hang; echo survived'
    with watched(OFFTRACE, "run", "-o", "trace", "--timeout", 2, "sh", "-c", script,
                 loop()) as process:
        status, stdout, stderr = process.finish()
        assert (status, stdout, process.processes()) == (128 + signal.SIGKILL, "", [])
    assert "loop.c" in stderr
    assert_hang_reported("timeout")


def test_a_timeout_that_is_not_reached_changes_nothing():
    record(loop(), 1, options=["--timeout", 100]).report.assert_clean()


def test_sigint_to_the_launcher_alone():
    with running_loop(1, "hang") as process:
        wait_until(Path("hanging").exists)
        process.send_signal(signal.SIGINT)
        assert process.finish()[0] == 128 + signal.SIGINT
    assert_hang_reported("interrupt")


@pytest.mark.parametrize("start, presses, number", [
    ("--default-signal=INT", 1, signal.SIGINT), ("--ignore-signal=INT", 2, signal.SIGKILL)])
def test_ctrl_c_on_a_terminal(start, presses, number):
    keyboard, terminal = pty.openpty()
    with watched(OFFTRACE, "run", "-o", "trace", "env", start, loop(), 1, "hang", stdin=terminal,
                 preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) as process:
        wait_until(Path("hanging").exists)
        for _ in range(presses):
            os.write(keyboard, b"\x03")
            time.sleep(0.3)
        status, _, stderr = process.finish()
    os.close(keyboard)
    os.close(terminal)
    assert status == 128 + number
    assert "hang" in stderr
    assert_hang_reported("interrupt")


def assert_program_and_trace_survive(process, regions):
    stop_loop()
    assert process.finish()[1] == "done\n"
    wait_until(lambda: not process.processes())
    report = read_report("trace")
    assert not report["complete"]
    assert report["totals"]["launches"] >= regions
    assert report.alarms() == []
    assert count_events("trace") == report["totals"]["events"]


def test_the_launcher_is_killed():
    with running_loop(0, regions=1000) as process:
        process.kill()
        wait_until(lambda: not process.processes("lttng"))
        assert_program_and_trace_survive(process, 1000)
    assert losses("trace") == ["launcher_died"]


def test_the_whole_job_is_killed_and_read_at_once():
    with running_loop(1000, "wait", regions=1000) as process:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        assert read_report("trace")["totals"]["launches"] == 1000
        wait_until(lambda: not process.processes())


def test_the_keeper_is_killed():
    with running_loop(1000, "wait", regions=1000) as process:
        os.kill(process.processes("trace-keeper")[0], signal.SIGKILL)
        assert_program_and_trace_survive(process, 1000)
        assert process.returncode == 0


@pytest.mark.parametrize("daemon", ["lttng-sessiond", "lttng-consumerd"])
@pytest.mark.parametrize("number, cause", [(signal.SIGKILL, "daemon_died"),
                                           (signal.SIGSTOP, "daemon_stalled")])
def test_a_daemon_is_killed_or_frozen(daemon, number, cause):
    with running_loop(0, options=["--events", "constructs"], regions=1000) as process:
        os.kill(process.processes(daemon)[0], number)
        if number == signal.SIGKILL or daemon == "lttng-consumerd":
            wait_until(lambda: not process.processes("lttng"))
        assert_program_and_trace_survive(process, 1000)
        assert process.returncode == 0
    assert losses("trace") == [cause]
