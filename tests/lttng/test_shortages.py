"""Too little disk, shared memory or descriptors may cost events, but never the program's result."""
import os
from pathlib import Path

import pytest
from harness import OFFTRACE, offtrace, read_report, record, run
from harness.product import SANITIZED
from harness.recording import PRIVATE_MOUNTS, count_events, loop, losses


def record_after(preparation, regions, output="trace", options=()):
    """Runs a shell command, then records `loop` in the same namespace, into `trace` in the end."""
    script = f'{preparation} && "$@" && {{ [ {output} = trace ] || cp -r {output} trace; }}'
    result = run(*PRIVATE_MOUNTS, "sh", "-c", script, "-", OFFTRACE, "run", "--no-report", "-o",
                 output, *options, loop(), regions, env=SANITIZED)
    assert result.stdout == "done\n"
    return read_report("trace")


@pytest.mark.parametrize("regions", [10_000, 300_000], ids=["at-the-end", "during-the-run"])
def test_a_full_disk(regions):
    report = record_after("mkdir small && mount -t tmpfs -o size=2m none small", regions,
                          "small/trace", ["--max-size", "none"])
    assert losses("trace") == ["disk_full"]
    assert not report["complete"] and report.alarms() == []
    assert 0 < report["totals"]["launches"] < regions
    assert count_events("trace") == report["totals"]["events"]


def test_a_small_dev_shm_loses_nothing():
    report = record_after("mount -t tmpfs -o size=1m none /dev/shm", 20_000)
    report.assert_clean()
    assert report["totals"]["launches"] == 20_000


@pytest.mark.parametrize("preparation, named", [
    ("mount -t tmpfs -o size=16k none /dev/shm", "/dev/shm"), ("ulimit -n 32", "ulimit"),
    ("ulimit -f 100", "ulimit -f")])
def test_without_the_means_the_program_runs_unrecorded(preparation, named):
    assert not record_after(preparation, 100)["complete"]
    assert losses("trace") == ["no_buffers"]
    assert named in offtrace("report", "trace").stdout


@pytest.mark.parametrize("options", [[], ["--max-size", "none"]])
def test_a_limit_on_the_size_of_files_loses_nothing(options):
    report = record_after("ulimit -f 4000", 20_000, options=options)
    report.assert_clean()
    assert report["totals"]["launches"] == 20_000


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


@pytest.mark.parametrize("limit", ["-n 12", "-v 600000"])
def test_a_process_whose_limit_leaves_no_room_for_its_buffers_is_a_loss(limit):
    recording = record("sh", "-c", f'"$0" 1; ulimit {limit}; "$0" 1', loop(),
                       options=["--ring-size", "256M"])
    assert recording.stdout == "done\ndone\n"
    assert losses(recording.trace) == ["no_buffers"]
