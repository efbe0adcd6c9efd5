"""Exact totals from a trace that has lost events, and reports that are merged from hosts' results."""
import os
from pathlib import Path

import pytest
from harness import TESTS, compile_program, offtrace, read_report, record
from harness.jobs import record_job
from solvers import rows, solver

STEPS = 60000


def counted(report):
    def table(section, key, *columns):
        return sorted((row["place"]["place"], *(row[column] for column in columns))
                      for row in rows(report, section, key))

    return ({key: report["totals"][key] for key in ("launches", "mappings", "to_device", "from_device")},
            table("transfers", "copies", "variable", "direction", "count", "bytes", "smallest_bytes", "largest_bytes"),
            table("transfers", "kernels", "kernel", "count"), table("lifetimes", "sites", "variable", "times", "bytes"))


def test_a_ring_that_has_wrapped_and_a_spent_budget_keep_the_totals_and_the_tables():
    whole = record(solver("-DWASTEFUL"), STEPS).report
    for options in (["--flight-recorder", "--ring-size", "1M"], ["--max-size", "8M"]):
        cut = record(solver("-DWASTEFUL"), STEPS, options=options).report
        assert cut["totals"]["events"] < whole["totals"]["events"] / 3 and not cut["complete"]
        assert counted(cut) == counted(whole)
        assert [row["peak_bytes"] for row in rows(cut, "lifetimes", "memory")] == [8 * (4096 + 64)]
        assert all(row["time_ns"] for row in rows(cut, "transfers", "kernels"))


@pytest.mark.parametrize("program, arguments, options", [
    (lambda: solver("-DWASTEFUL"), [30, "leak"], ["--check-data"]),
    (lambda: compile_program(TESTS / "cases/postmortem/crash_in_kernel.c"), [], []),
    (lambda: compile_program(TESTS / "cases/globals/static_global.c"), [], [])],
    ids=["waste-and-a-leak", "crashes", "globals"])
def test_the_merged_report_is_the_one_pass_report(program, arguments, options):
    record_job("trace", 4, program(), *arguments, options=options)
    one_pass = read_report("trace", "--one-pass")
    assert one_pass.alarms() and one_pass["totals"]["processes"] == 4
    assert read_report("trace") == one_pass
    offtrace("analyse", "--all", "trace")
    assert len(list(Path("trace").glob("*.result"))) == 4
    assert read_report("trace") == one_pass
    assert offtrace("report", "trace").stdout == offtrace("report", "--one-pass", "trace").stdout
    assert read_report("trace", "--only", "lifetimes") == read_report("trace", "--only", "lifetimes", "--one-pass")


def test_a_stored_result_serves_only_for_its_own_trace():
    record_job("trace", 2, solver(), 5)
    assert "no recording of this host" in offtrace("analyse", "trace", status=2).stderr
    offtrace("analyse", "--all", "trace")
    expected = read_report("trace")
    first, second = sorted(Path("trace").glob("*.result"))
    stream = next(first.with_suffix("").rglob("steps_*"))
    events, status = stream.read_bytes(), stream.stat()

    # With the size and the time as they were, the events are not read again.
    stream.write_bytes(bytes(len(events)))
    os.utime(stream, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert read_report("trace") == expected
    os.utime(stream)
    assert not read_report("trace")["complete"]

    stream.write_bytes(events)
    damaged = bytearray(second.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    first.write_bytes(second.read_bytes())
    second.write_bytes(damaged)
    assert read_report("trace") == expected
