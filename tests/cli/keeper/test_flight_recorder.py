"""The flight recorder, snapshots and the levels of events."""
import os
import re
import signal
from pathlib import Path

import pytest
from harness import OFFTRACE, compile_program, offtrace, read_report, record, run, wait_until
from harness.recording import (PRIVATE_MOUNTS, count_events, loop, losses, progress, running_loop,
                               side_file, size_of, stop_loop)

SMALL_RING = ["--flight-recorder", "--ring-size", "1M"]
# However many CPUs there are, each has at least this much.
RING_LIMIT = max(1 << 20, os.cpu_count() * (128 << 10)) + 200_000


def event_names(trace):
    return set(re.findall(r"omptarget:(\w+):", run("babeltrace2", trace).stdout))


def snapshot():
    return offtrace("snapshot", "trace").stdout.strip()


def test_a_short_run_fits_whole():
    recording = record(loop(), 100, options=["--flight-recorder"])
    recording.report.assert_clean()
    assert recording.report["totals"]["launches"] == 100
    assert side_file(recording.trace, "recording")["flight_recorder"] == 32 << 20


def test_a_long_run_leaves_its_last_events_and_no_false_alarm():
    recording = record(loop(), 200_000, options=SMALL_RING)
    assert size_of(recording.trace) < RING_LIMIT
    assert not recording.report["complete"] and recording.report.alarms() == []
    assert side_file(recording.trace, "recording")["whole_since"] > 0
    assert {"image", "entry", "process_end"} <= event_names(recording.trace)


def test_after_a_kill_the_window_ends_with_the_last_region_and_knows_older_mappings():
    with running_loop(0, options=SMALL_RING, regions=100_000) as process:
        wait_until(lambda: "lasting" in offtrace("log", snapshot()).stdout)
        os.kill(side_file("trace", "launch")["pid"], signal.SIGKILL)
        process.finish()
    events = run("babeltrace2", "trace").stdout
    last_serial = int(re.findall(r"construct_begin.* serial = (\d+)", events)[-1])
    assert last_serial - 1 - progress() in (0, 1)
    assert [finding["id"] for finding in read_report("trace").alarms()] == ["crash"]
    assert "lasting" in offtrace("report", "trace").stdout


@pytest.mark.parametrize("possible", ["0-1", "0-127"])
def test_a_large_leak_is_found_on_any_node(possible):
    Path("possible").write_text(f"0-{max(int(possible[2:]), os.cpu_count() - 1)}\n")
    script = 'mount --bind possible /sys/devices/system/cpu/possible && exec "$@"'
    run(*PRIVATE_MOUNTS, "sh", "-c", script, "-", OFFTRACE, "run", "--no-report", "-o", "trace",
        "--flight-recorder", compile_program("cli/programs/leaks.c"), 300_000)
    report = read_report("trace")
    assert "whole_since" in side_file("trace", "recording") and len(report.alarms()) == 2
    many = report.finding("mapping-leak", "cells")
    assert (many["count"], many["bytes"]) == (300_000, 2_400_000)
    assert many["locations"][0]["file"].endswith("leaks.c")
    assert report.finding("mapping-leak", "header")["count"] == 1


def test_the_leaks_of_many_processes_on_one_cpu_are_all_found():
    script = 'for i in $(seq 16); do "$0" 10000 & done; wait'
    report = record("taskset", "-c", min(os.sched_getaffinity(0)), "sh", "-c", script,
                    compile_program("cli/programs/leaks.c"), options=["--flight-recorder"]).report
    assert report.finding("mapping-leak", "cells")["count"] == 160_000


def test_a_frozen_consumer_never_makes_the_program_wait():
    with running_loop(0, options=SMALL_RING) as process:
        os.kill(process.processes("lttng-consumerd")[0], signal.SIGSTOP)
        goal = progress() + 100_000
        wait_until(lambda: progress() > goal)
        stop_loop()
        assert process.finish()[:2] == (0, "done\n")
    assert read_report("trace")["totals"]["launches"] > 0


def test_snapshots_of_a_running_program():
    with running_loop(0, options=SMALL_RING, regions=50_000) as process:
        first = Path(offtrace("snapshot", "trace").stdout.strip())
        assert first == Path("trace.snapshot-1").resolve()
        events = count_events(first)
        assert events == count_events("trace") > 0
        offtrace("snapshot", "-o", "second one", "trace")
        assert "is not empty" in offtrace("snapshot", "-o", first, "trace", status=2).stderr
        for folder in (first, "second one", "trace"):
            assert read_report(folder).alarms() == []
            assert "lasting" in offtrace("report", folder).stdout
        stop_loop()
        assert process.finish()[0] == 0
    assert count_events(first) == events
    assert side_file("trace", "recording")["state"] == "finished"
    assert read_report("trace").alarms() == []


def test_a_stopped_program_can_be_looked_at_and_is_recorded_again():
    with running_loop(0, options=SMALL_RING, regions=1000) as process:
        program = side_file("trace", "launch")["pid"]
        os.kill(program, signal.SIGSTOP)
        wait_until(lambda: Path(f"/proc/{program}/stat").read_text().split()[2] == "T")
        assert count_events(snapshot()) > 0
        os.kill(program, signal.SIGCONT)
        stop_loop()
        assert process.finish()[0] == 0
    # The signal may come just as the process is asked for a state dump, and it is then dropped.
    # A process that the daemon has dropped may connect again in time for its end.
    allowed = [[], ["disconnected"]] if "process_end" in event_names("trace") else [["disconnected"]]
    assert losses("trace") in allowed


def test_snapshot_needs_a_running_flight_recorder():
    assert "no recording" in offtrace("snapshot", ".", status=2).stderr
    with running_loop(1, "wait") as process:
        assert "--flight-recorder" in offtrace("snapshot", "trace", status=2).stderr
        stop_loop()
        process.finish()
    read_report("trace").assert_clean()
    assert not list(Path().glob("trace.*"))


@pytest.mark.parametrize("level, present, absent", [
    ("lifecycle", {"image", "process_end"}, {"construct_begin", "map_create"}),
    ("constructs", {"image", "construct_begin", "launch_begin"}, {"map_create", "transfer"}),
    ("all", {"image", "construct_begin", "map_create", "transfer"}, set())])
def test_levels(level, present, absent):
    recording = record(loop(), 10, options=["--events", level], on_device=False)
    names = event_names(recording.trace)
    assert present <= names and not absent & names
    assert recording.report["totals"]["processes"] == 1 and recording.report.alarms() == []
