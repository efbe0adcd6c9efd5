"""offtrace diff, as a comparison and as a gate; and run --overwrite, with which a gate runs twice."""
import json
from pathlib import Path

import pytest
from harness import OFFTRACE, TESTS, compile_program, offtrace, record, run, source
from harness.product import SANITIZED
from solvers import INCLUDE, solver

FIRES = 9


def diff(old, new, *options, status):
    return offtrace("diff", "--error-exitcode", FIRES, *options, old, new, status=status)


def saved(*arguments, flags=(), name="report.json"):
    trace = record(solver(*flags), *arguments).trace
    Path(name).write_text(offtrace("report", "--format", "json", trace).stdout)
    return Path(name)


def test_removing_a_data_region_fires_and_names_the_array_but_adding_one_does_not():
    good, bad = record(solver(), 100).trace, record(solver("-DWASTEFUL"), 100).trace
    text = diff(good, bad, status=FIRES).stdout
    assert "bytes of grid grew from 65.5 kB to 6.6 MB" in text and "halo" not in text
    result = json.loads(diff(good, bad, "--format", "json", status=FIRES).stdout)
    assert (result["changes"][0]["variable"], result["totals"]["launches"]) == ("grid", {"old": 100, "new": 100})
    assert "nothing grew" in diff(bad, good, status=0).stdout
    assert offtrace("diff", good, bad).stdout


def test_lines_that_moved_in_another_folder_are_no_change():
    moved = source("//\n" * 5 + (TESTS / "analysis/programs/solver.c").read_text(), "solver.c")
    new = record(solver(file=moved), 20, "leak").trace
    result = json.loads(diff(saved(20, "leak"), new, "--format", "json", status=0).stdout)
    assert result["new_findings"] == result["gone_findings"] == result["reasons"] == []
    assert {change["measure"] for change in result["changes"]} <= {"time_ns"}


def test_a_new_warning_fires_and_one_that_went_does_not():
    clean, leaking = saved(5), saved(5, "leak", name="leaking.json")
    assert "New findings\n  warning[mapping-leak]" in diff(clean, leaking, status=FIRES).stdout
    assert "gone\n  warning[mapping-leak]" in diff(leaking, clean, status=0).stdout


VARIANTS = """
#include <offtrace.h>
#include <omp.h>
#include <string.h>
static double a[1000], b[1000], kept[10];
int main(int count, char **words) {
    if (!strcmp(words[1], "labelled"))
        offtrace_label(kept, "rho");
#pragma omp target enter data map(alloc : kept)
    for (int i = 0; i < 10; i++) {
        if (!strcmp(words[1], "blocks"))
            omp_target_free(omp_target_alloc(80000, 0), 0);
        if (!strcmp(words[1], "fused")) {
#pragma omp target map(a, b)
            a[0]++, b[0]++;
            continue;
        }
#pragma omp target map(a)
        a[0]++;
#pragma omp target map(b)
        b[0]++;
    }
}"""


def test_blocks_fire_but_a_label_or_fused_kernels_do_not():
    program = compile_program(source(VARIANTS), flags=[INCLUDE])
    old = record(program, "plain").trace
    assert "blocks of the run grew from 0 to 10" in diff(old, record(program, "blocks").trace, status=FIRES).stdout
    for variant in ("labelled", "fused"):
        diff(old, record(program, variant).trace, status=0)


def test_what_a_side_does_not_count_is_no_improvement():
    whole = record(solver(), 5).trace
    diff(whole, record(solver("-DWASTEFUL"), 5, options=["--events", "constructs"]).trace, status=FIRES)
    Path("part.json").write_text(offtrace("report", "--format", "json", "--phase", "step", whole).stdout)
    assert "only what happened in the phase 'step'" in diff(whole, "part.json", status=FIRES).stdout
    diff("part.json", "part.json", status=0)
    assert "needs a trace" in diff(whole, "part.json", "--suppress", "/dev/null", status=2).stderr


def test_the_tolerance():
    old, new = saved(100), saved(104, name="longer.json")
    diff(old, new, status=0)
    assert "launches of the run grew from 100 to 104" in diff(old, new, "--tolerance", "3%", status=FIRES).stdout
    assert "no percentage" in diff(old, new, "--tolerance", "-1", status=2).stderr


def test_time_never_fires_and_an_incomplete_side_does():
    old = saved(5)
    report = json.loads(old.read_text())
    report["sections"]["transfers"]["tables"]["kernels"]["rows"][0]["time_ns"] += 10**10
    Path("slow.json").write_text(json.dumps(report))
    assert "time_ns" in diff(old, "slow.json", status=0).stdout.partition("Changes")[2]
    Path("cut.json").write_text(json.dumps({**report, "complete": False}))
    assert "the old run is incomplete" in diff("cut.json", old, status=FIRES).stdout


def test_a_saved_report_as_editors_leave_it():
    text = saved(5).read_text()
    Path("dos.json").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() + b"\r\n\r\n")
    assert diff("dos.json", "report.json", status=0).stdout == diff("report.json", "report.json", status=0).stdout
    for content, cause in [(text.encode("utf-16"), "UTF-16"), (text.encode("utf-16-le"), "UTF-16"),
                           (b"", "is empty"), (text[:900].encode(), "cut short"),
                           (b"<!DOCTYPE html>", "HTML"), (b"offtrace report: ./app", "in text"),
                           (b'{"traceEvents": []}', "no report"), (b'{"schema": 2}', "newer")]:
        Path("other.json").write_bytes(content)
        assert cause in diff("other.json", "report.json", status=2).stderr
    assert "cannot read missing" in diff("missing", "report.json", status=2).stderr


def test_a_trace_of_the_first_format_compares():
    diff(TESTS / "analysis/version1", TESTS / "analysis/version1", status=0)


def overwrite(steps, *options, status=0):
    return offtrace("run", "--no-report", "--overwrite", "-o", "trace", *options, solver(), steps, status=status)


def launches():
    return json.loads(offtrace("report", "--format", "json", "trace").stdout)["totals"]["launches"]


def test_overwrite_replaces_a_trace():
    overwrite(1, "--flight-recorder")
    overwrite(2)
    offtrace("analyse", "trace")
    overwrite(3)
    assert launches() == 3


@pytest.mark.parametrize("stranger", ["notes.txt", ".hidden", "launch-7.json", "recording-*/ust/plot.png"])
def test_overwrite_removes_nothing_beside_a_file_of_the_users(stranger):
    overwrite(1)
    folder = next(Path("trace").glob("recording-*/ust")) if "/" in stranger else Path("trace")
    (folder / Path(stranger).name).write_text("{}")
    before = set(Path("trace").rglob("*"))
    assert Path(stranger).name in overwrite(2, status=2).stderr
    assert set(Path("trace").rglob("*")) == before


def test_the_ranks_of_a_job_overwrite_only_the_earlier_one():
    for ranks in (3, 2, 2):
        run("mpiexec.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-n", ranks, OFFTRACE, "run", "--no-report",
            "--overwrite", "-o", "trace", solver(), 5, env=SANITIZED)
        assert launches() == 5 * ranks
