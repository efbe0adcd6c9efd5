"""The trace survives whatever ends the program, the launcher or the daemons."""
import contextlib
import fcntl
import os
import pty
import random
import re
import signal
import termios
import time
from collections import Counter
from pathlib import Path

import pytest
from harness import OFFTRACE, compile_program, offtrace, read_report, record, run, wait_until
from harness.recording import (KILLS, PRIVATE_MOUNTS, count_events, loop, losses, progress,
                               running_loop, side_file, size_of, stop_loop, watched)

SMALL_RING = ["--ring-size", "512k"]


@pytest.mark.parametrize("ending, number", [("segv", signal.SIGSEGV), ("abort", signal.SIGABRT)])
def test_a_crash_loses_nothing(ending, number):
    recording = record(loop(), 500, ending, status=128 + number)
    assert recording.report["complete"]
    assert recording.report["totals"]["launches"] == 500
    assert [finding["id"] for finding in recording.report.alarms()] == ["crash"]
    assert side_file(recording.trace, "launch")["signal"] == number


@pytest.mark.parametrize("seed", range(KILLS))
@pytest.mark.parametrize("threads", [1, 4])
def test_sigkill_at_any_instant(threads, seed):
    with running_loop(0, "exit", threads) as process:
        time.sleep(random.Random(seed).uniform(0, 0.05))
        os.kill(side_file("trace", "launch")["pid"], signal.SIGKILL)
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


ONE_CPU = ["taskset", "-c", min(os.sched_getaffinity(0))]


def test_a_death_inside_an_event_costs_later_processes_nothing():
    recording = record(*ONE_CPU, "sh", "-c", '"$0" 100000 torn; cp progress first; "$0" 10000',
                       loop(), options=SMALL_RING)
    assert recording.stdout == "done\n" and recording.report["complete"]
    assert recording.report["totals"]["launches"] - 10_000 - progress("first") in (0, 1)


def launches_by_process(trace):
    events = run("sh", "-c", 'babeltrace2 "$0" | grep -o "launch_begin.* pid = [0-9]*"', trace)
    assert events.stderr == ""
    return Counter(int(line.split()[-1]) for line in events.stdout.splitlines())


@pytest.mark.parametrize("number, options", [
    (signal.SIGTERM, []), (signal.SIGKILL, ["--ring-size", "1M"]),
    (signal.SIGKILL, ["--flight-recorder", "--ring-size", "4M"])])
def test_workers_that_are_killed_in_turn_cost_only_their_own_last_events(number, options):
    workers = compile_program("lttng/programs/workers.c")
    regions = 500 if "--flight-recorder" in options else 20_000
    recording = record(*ONE_CPU, workers, 12, int(number), regions,
                       options=["--events", "constructs", *options])
    parent, *children = [tuple(map(int, line.split())) for line in recording.stdout.splitlines()]
    launches = launches_by_process(recording.trace)
    assert losses(recording.trace) == []
    if "--flight-recorder" in options:
        assert launches[parent[0]] >= regions
    else:
        assert recording.report["complete"] and launches[parent[0]] == parent[1]
        assert {launches[pid] - finished for pid, finished in children} <= {0, 1}


def test_a_ring_of_an_unknown_version_is_a_named_loss():
    with running_loop(1000, "wait", regions=1000) as process:
        maps = Path(f"/proc/{side_file('trace', 'launch')['pid']}/maps").read_text()
        for ring in set(re.findall(r"/\S+/steps_\d+", maps)):
            with open(ring, "r+b") as file:
                file.seek(26)  # The major version of LTTng's crash ABI.
                file.write(b"\x63")
        os.kill(process.processes("lttng-consumerd")[0], signal.SIGKILL)
        wait_until(lambda: side_file("trace", "recording")["state"] == "finished")
        stop_loop()
        assert process.finish()[:2] == (0, "done\n")
    assert losses("trace") == ["daemon_died", "unreadable_ring"]


@pytest.mark.parametrize("options", [[], ["--flight-recorder"]])
def test_a_run_that_ends_normally_needs_no_ring_to_be_understood(options):
    with running_loop(1000, "wait", regions=1000, options=options) as process:
        maps = Path(f"/proc/{side_file('trace', 'launch')['pid']}/maps").read_text()
        for ring in set(re.findall(r"/\S+/(?:steps|lifecycle)_\d+", maps)):
            os.unlink(ring)
        keeper, = process.processes("trace-keeper")
        assert "steps_" not in Path(f"/proc/{keeper}/maps").read_text()
        stop_loop()
        assert process.finish()[0] == 0
    report = read_report("trace")
    report.assert_clean()
    assert report["totals"]["launches"] == 1000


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
    assert side_file("trace", "launch")["stopped"]["by"] == by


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
        assert process.finish()[0] == -signal.SIGINT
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
    assert (status, side_file("trace", "launch")["signal"]) == (-signal.SIGINT, number)
    assert "hang" in stderr
    assert_hang_reported("interrupt")


def test_one_ctrl_c_ends_a_shell_loop():
    keyboard, terminal = pty.openpty()
    script = 'for i in 1 2 3; do touch round-$i; "$0" run -- "$1" 1 hang; done'
    with watched("bash", "-c", script, OFFTRACE, loop(), stdin=terminal,
                 preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) as shell:
        wait_until(Path("hanging").exists)
        os.write(keyboard, b"\x03")
        wait_until(lambda: shell.poll() is not None or Path("round-2").exists())
        assert not Path("round-2").exists() and shell.finish()[0] == -signal.SIGINT
    os.close(keyboard)
    os.close(terminal)


def test_timeout_fires_with_the_keeper_stopped():
    with running_loop(1, "hang", options=["--timeout", 2]) as process:
        os.kill(process.processes("trace-keeper")[0], signal.SIGSTOP)
        assert process.finish(30)[0] == 128 + signal.SIGTERM
    assert_hang_reported("timeout")


def kill_everything(process):
    pids = process.processes()
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in reversed(pids):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
    wait_until(lambda: not process.processes())


def test_everything_is_killed_as_the_first_events_reach_the_disk():
    with running_loop(0) as process:
        wait_until(lambda: any(path.stat().st_size for path in Path("trace").rglob("*metadata"))
                   and size_of("trace") > 4_000_000)
        kill_everything(process)
    report = read_report("trace")
    assert not report["complete"] and report["totals"]["launches"] > 0


def test_everything_is_killed_before_any_metadata_is_written():
    with running_loop(0) as process:
        kill_everything(process)
    for path in Path("trace").rglob("*metadata"):
        path.write_text("") if path.name == "metadata" else path.unlink()
    report = offtrace("report", "trace")
    assert "has not finished" in report.stdout and "copy" not in report.stdout + report.stderr


def test_a_keeper_that_is_killed_as_it_starts_leaves_nothing():
    Path("sessiond").write_text(
        '#!/bin/sh\nif mkdir killed; then kill -KILL $PPID; else exec lttng-sessiond "$@"; fi\n')
    Path("sessiond").chmod(0o755)
    script = 'mount -t tmpfs none /dev/shm && "$@" && ls /dev/shm'
    result = run(*PRIVATE_MOUNTS, "sh", "-c", script, "-", OFFTRACE, "run", "--no-report", "-o",
                 "trace", loop(), 3, env={"LTTNG_SESSIOND_PATH": Path("sessiond").resolve()})
    assert Path("killed").exists() and "offtrace" not in result.stdout
    read_report("trace").assert_clean()


def test_the_next_run_removes_what_a_killed_one_left():
    with running_loop(1, "wait") as process:
        variables = Path(f"/proc/{side_file('trace', 'launch')['pid']}/environ").read_text()
        home = Path(variables.split("LTTNG_HOME=")[1].split("\0")[0])
        record(loop(), 1)
        assert home.exists()
        kill_everything(process)
    record(loop(), 1)
    assert not home.exists()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_reader_that_is_told_to_end_removes_its_temporary_copy(number):
    trace = record(loop(), 5000).trace
    stream = max(trace.rglob("steps_*"), key=lambda path: path.stat().st_size)
    os.truncate(stream, stream.stat().st_size - 5000)
    Path("tmp").mkdir()
    with watched(OFFTRACE, "log", trace, env={"TMPDIR": Path("tmp").resolve()}) as reader:
        assert reader.stdout.readline() and list(Path("tmp").iterdir())
        reader.send_signal(number)
        assert reader.wait(30) == -number
    assert list(Path("tmp").iterdir()) == []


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
