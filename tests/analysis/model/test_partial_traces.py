"""Windows, lower levels and many ranks: no false alarm, and a word on what is unknown."""
import pytest

from harness import compile_program, offtrace, read_report, record, run, source

WINDOW = ["--flight-recorder"]


@pytest.mark.parametrize("level, words", [("lifecycle", "Only lifecycle events"),
                                          ("constructs", "Map items were not recorded")])
def test_a_lower_level_says_so_and_still_finds_the_leak(loop, level, words):
    options = {"options": ["--events", level], "on_device": False}
    clean, leaky = record(loop, 3, **options), record(loop, 3, "leak", **options)
    assert clean.report["totals"]["processes"] == 1 and clean.report["findings"] == []
    assert words in offtrace("report", clean.trace).stdout.splitlines()[0]
    assert leaky.report.alarms() == [leaky.report.finding("mapping-leak", "grid")]
    assert leaky.report.alarms()[0]["locations"][0]["line"] == 13


@pytest.mark.parametrize("case, id", [("overlap", "mapping-overlap"),
                                      ("present_elsewhere", "not-present")])
def test_the_lowest_level_names_both_sides_of_an_error(case, id):
    program = compile_program(f"cases/lifetimes/{case}.c")
    whole, lowest = (record(program, options=["--events", level], on_device=False,
                            status=None).report.finding(id) for level in ("all", "lifecycle"))
    assert lowest["locations"] == whole["locations"] and len(whole["locations"]) == 2


@pytest.mark.parametrize("leak", [[], ["leak"]])
@pytest.mark.parametrize("has_side_files", [True, False])
def test_a_window_finds_only_what_is_true(loop, leak, has_side_files):
    trace = record(loop, 150_000, *leak, options=WINDOW).trace
    for path in [] if has_side_files else list(trace.glob("*.json")):
        path.unlink()
    report = read_report(trace)
    assert not report["complete"] and "window" in report["caveats"][0]
    assert 0 < report["totals"]["launches"] <= 150_000
    assert (report["totals"]["launches"] == 150_000) == has_side_files
    assert [(alarm["id"], alarm["variable"]) for alarm in report.alarms()] == [
        ("mapping-leak", "grid")] * len(leak)


def test_a_ring_that_never_filled_is_complete(loop):
    record(loop, 3, options=WINDOW).report.assert_clean()


def test_64_ranks_share_one_finding(loop):
    recording = record("sh", "-c", """for rank in $(seq 0 63); do
        PMI_RANK=$rank PMI_SIZE=64 "$0" 10 $([ "$rank" = 5 ] || echo leak) || exit; done""", loop)
    totals, leak = recording.report["totals"], recording.report.finding("mapping-leak")
    assert (totals["processes"], totals["launches"]) == (64, 640)
    assert leak["count"] == 63 and leak["ranks"] == [rank for rank in range(64) if rank != 5]
    assert "\n  in ranks 0-4, 6-63\n" in offtrace("report", recording.trace).stdout


@pytest.mark.parametrize("level", ["lifecycle", "constructs"])
def test_a_running_regions_mapping_is_no_leak_at_a_lower_level(level):
    report = record(compile_program("cases/lifetimes/exit_beside_kernel.c"),
                    options=["--events", level], on_device=False).report
    assert report["sections"]["lifetimes"]["tables"]["sites"]["rows"][0]["live"] == 1
    assert report.alarms() == []


def test_a_rank_that_dies_under_mpiexec_is_a_crash():
    program = compile_program(source("""
        #include <stdlib.h>
        #include <unistd.h>
        int main(void) {
            int dies = atoi(getenv("PMI_RANK"));
        #pragma omp target
            if (dies)
                *(volatile int *)0 = 1;
            sleep(60);
        }"""))
    report = record("mpiexec", "-n", 2, program, status=None).report
    assert report.finding("crash")["ranks"] == [1]


def test_a_bare_status_of_mpiexec_may_be_an_abort_code():
    program = compile_program(source("""
        #include <unistd.h>
        int main(void) {
        #pragma omp target
            ;
            _exit(6); /* As MPI_Abort does. */
        }"""))
    report = record("mpiexec", "-n", 1, program, status=6).report
    assert any("MPI_Abort" in hint for hint in report["hints"])
    assert report.alarms() == []


def test_a_folder_of_traces_is_one_report(clean_trace, leaky_trace, tmp_path):
    (tmp_path / "both").mkdir()
    run("cp", "-r", clean_trace, "both/first")
    run("cp", "-r", leaky_trace, "both/second")
    report = read_report(tmp_path / "both")
    assert report["complete"] and report["totals"]["launches"] == 1003
    assert len(report.finding("mapping-leak")["processes"]) == 1
