"""A trace keeps to a budget, so that the program has room for its own files."""
import signal
from pathlib import Path

import pytest
from harness import OFFTRACE, compile_program, offtrace, read_report, record, run, wait_until
from harness.product import SANITIZED
from harness.recording import (PRIVATE_MOUNTS, count_events, loop, losses, progress, running_loop,
                               size_of, stop_loop)


def on_small_disk(size, script, *arguments):
    """Runs a script in a file system of that size, and copies its folder `trace` out."""
    prefix = f"mkdir small && mount -t tmpfs -o size={size} none small && cd small"
    return run(*PRIVATE_MOUNTS, "sh", "-ec", f"{prefix}; {script}; cp -r trace ..", OFFTRACE,
               *arguments, env=SANITIZED)


@pytest.mark.parametrize("megabytes, result, regions", [(64, 50, 200_000), (8, 4, 30_000)])
def test_by_default_the_program_can_still_write_its_result(megabytes, result, regions):
    program = f'"$0" {regions} && head -c {result}M /dev/zero >result'
    printed = on_small_disk(f"{megabytes}m", '"$0" run -o trace sh -c "$1" "$2"', program, loop())
    assert size_of("trace") <= (megabytes << 20) / 10
    assert losses("trace") == ["max_size"]
    assert "a tenth of the room on its disk" in printed.stderr and "lasting" in printed.stderr


def test_the_hosts_of_a_job_share_the_tenth():
    host = ('hostname node$2; PALS_RANKID=$2 PALS_APID=job exec "$0" run --no-report -o trace sh -c '
            """'touch here$1; until [ $(ls here* | wc -l) = 6 ]; do sleep 0.1; done; "$0" 40000' """
            '"$1" $2')
    on_small_disk("64m", 'for i in 0 1 2 3 4 5; do unshare --uts sh -c "$1" "$0" "$2" $i & done; wait',
                  host, loop())
    assert losses("trace") == ["max_size"] * 6
    assert size_of("trace") <= (64 << 20) / 10


def test_the_recording_goes_on_when_its_budget_falls_at_once():
    # In the midst of a burst, the budget falls from 26 MB to a quarter of that.
    program = '"$0" 200000; "$0" 400000 & sleep 0.05; fallocate -l 192M filler; wait; "$0" 100'
    on_small_disk("256m", '"$0" run -o trace sh -ec "$1" "$2"', program, loop())
    assert losses("trace") == ["max_size"]
    assert size_of("trace") <= (64 << 20) / 10


def test_the_recording_ends_early_when_others_fill_the_disk():
    # The consumer may write between the two commands.
    program = ('"$0" 20000; until fallocate -l $(($(df -B1 --output=avail . | tail -1) - 300000)) '
               'filler; do :; done;'
               'until grep -q finished trace/recording*.json; do "$0" 100; done; '
               'head -c 2M /dev/zero >result')
    on_small_disk("256m", '"$0" run --timeout 60 -o trace sh -ec "$1" "$2"', program, loop())
    assert "max_size" in losses("trace") and not read_report("trace")["complete"]


def test_on_a_nearly_full_disk_the_program_runs_unrecorded():
    assert on_small_disk("1m", '"$0" run -o trace "$1" 1000', loop()).stdout == "done\n"
    assert losses("trace") == ["disk_full"] and size_of("trace") < 10_000


def test_none_lifts_the_budget():
    on_small_disk("64m", '"$0" run --max-size none -o trace "$1" 50000', loop())
    assert size_of("trace") > (64 << 20) / 5
    read_report("trace").assert_clean()


@pytest.mark.parametrize("limit, regions", [(1_000_000, 20_000), (8_000_000, 200_000)])
def test_a_spent_budget_keeps_the_beginning_and_the_end(limit, regions):
    recording = record(loop(), regions, options=["--max-size", limit])
    assert limit / 2 < size_of(recording.trace) <= limit
    assert losses(recording.trace) == ["max_size"]
    assert "--max-size none" in recording.stderr
    assert not recording.report["complete"] and recording.report.alarms() == []
    events = run("babeltrace2", recording.trace).stdout
    assert "serial = 2 " in events and f"serial = {regions + 1} " in events
    assert count_events(recording.trace) == recording.report["totals"]["events"]
    assert " of events, between " in offtrace("report", recording.trace).stdout


def test_the_trace_is_within_twice_its_budget_while_the_program_runs():
    with running_loop(0, options=["--max-size", "4M"]) as process:
        sizes = []
        wait_until(lambda: sizes.append(size_of("trace")) or progress() > 200_000)
        stop_loop()
        assert process.finish()[0] == 0
    assert max(sizes) < 8 << 20


def test_leaks_survive_with_their_names():
    leaks = compile_program("cli/programs/leaks.c")
    report = record(leaks, 100_000, options=["--max-size", "2M"]).report
    assert report.finding("mapping-leak", "cells")["count"] == 100_000
    assert report.finding("mapping-leak", "header")["count"] == 1


def test_the_post_mortem_survives():
    trace = record(loop(), 50_000, "segv", options=["--max-size", "2M"],
                   status=128 + signal.SIGSEGV).trace
    assert [finding["id"] for finding in read_report(trace).alarms()] == ["crash"]
    assert "lasting" in offtrace("report", trace).stdout.split("Mappings at the end")[1]


def test_a_budget_that_is_not_reached_changes_nothing():
    recording = record(loop(), 100, options=["--max-size", "1M"])
    recording.report.assert_clean()
    assert not list(Path(recording.trace).rglob("steps_*_*"))
