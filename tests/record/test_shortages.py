"""Too little disk, shared memory or descriptors may cost events, but never the program's result."""
import os
from pathlib import Path

import pytest
from harness import OFFTRACE, compile_program, offtrace, read_report, record, run
from harness.product import SANITIZED
from recorded import PRIVATE_MOUNTS, count_events, loop, losses, size_of


def record_after(preparation, regions, output="trace"):
    """Runs a shell command, then records `loop` in the same namespace, into `trace` in the end."""
    script = f'{preparation} && "$@" && {{ [ {output} = trace ] || cp -r {output} trace; }}'
    result = run(*PRIVATE_MOUNTS, "sh", "-c", script, "-", OFFTRACE, "run", "--no-report", "-o",
                 output, loop(), regions, env=SANITIZED)
    assert result.stdout == "done\n"
    return read_report("trace")


def test_a_full_disk():
    report = record_after("mkdir small && mount -t tmpfs -o size=3m none small", 300_000,
                          "small/trace")
    assert losses("trace") == ["disk_full"]
    assert not report["complete"] and report.alarms() == []
    assert 0 < report["totals"]["launches"] < 300_000
    assert count_events("trace") == report["totals"]["events"]


def test_a_small_dev_shm_loses_nothing():
    report = record_after("mount -t tmpfs -o size=1m none /dev/shm", 20_000)
    report.assert_clean()
    assert report["totals"]["launches"] == 20_000


@pytest.mark.parametrize("preparation, named", [
    ("mount -t tmpfs -o size=16k none /dev/shm", "/dev/shm"), ("ulimit -n 32", "ulimit")])
def test_without_the_means_the_program_runs_unrecorded(preparation, named):
    assert not record_after(preparation, 100)["complete"]
    assert losses("trace") == ["no_buffers"]
    assert named in offtrace("report", "trace").stdout


def test_a_low_soft_descriptor_limit_loses_nothing():
    record_after("ulimit -Sn 12", 100).assert_clean()


def test_a_daemon_that_runs_out_of_descriptors_is_a_loss():
    limit = 100 + 12 * os.cpu_count()
    script = 'for i in $(seq 24); do "$0" 1 wait & done; sleep 1; touch stop; wait'
    result = run("prlimit", f"--nofile={limit}", OFFTRACE, "run", "--no-report", "-o", "trace",
                 "sh", "-c", script, loop(), env=SANITIZED)
    assert result.stdout == "done\n" * 24
    report = read_report("trace")
    if report["complete"]:
        assert report["totals"]["processes"] == 24
    else:
        assert "no_buffers" in losses("trace")


def test_a_process_without_descriptors_for_its_buffers_is_a_loss():
    recording = record("sh", "-c", '"$0" 1; ulimit -n 12; "$0" 1', loop())
    assert recording.stdout == "done\ndone\n"
    assert losses(recording.trace) == ["no_buffers"]


@pytest.mark.parametrize("limit, regions", [(1_000_000, 5_000), (8_000_000, 200_000)])
def test_max_size_keeps_the_beginning(limit, regions):
    recording = record(loop(), regions, options=["--max-size", limit])
    assert limit / 2 < size_of(recording.trace) <= limit
    assert losses(recording.trace) == ["max_size"]
    assert "--max-size" in recording.stderr
    assert not recording.report["complete"] and recording.report.alarms() == []


def test_max_size_that_is_not_reached():
    record(loop(), 100, options=["--max-size", "1M"]).report.assert_clean()


@pytest.mark.parametrize("way", ["loop", "closefrom", "close_range"])
def test_a_program_that_closes_all_descriptors(way):
    report = record(compile_program("record/programs/close_all.c"), way).report
    assert [path.read_text() for path in Path().glob("own-*")] == ["mine"] * 40
    report.assert_clean()
    assert report["totals"]["launches"] == 20_001
