"""--observe: the same commands and findings as on offtrace's runtime, and an unchanged program."""
import json
import signal
from pathlib import Path

import pytest
from harness import (PLAIN, RUNTIME, RUNTIME_FOLDER, TESTS, compile_library, compile_program,
                     llvm_folder, offtrace, omp_include, read_report, record, run_on_llvm, source)
from harness.cases import Case
from harness.jobs import record_job
from observing import OBSERVE, observe, observe_like_unobserved, runtime_row
from runtime.runtime_programs import library, observed, program, tool
from runtime.ompt_calls import Call, comparable

CASES = [("lifetimes/leak.c", 19), ("lifetimes/overlap.c", 22), ("lifetimes/not_present.c", 19),
         ("lifetimes/update_unmapped.c", 22), ("postmortem/crash_in_kernel.c", 22),
         ("transfers/never_used.c", 19), ("blocks/freed_twice.c", 19)]
REGION = """
int main(void) {
    int grid[4] = {0};
#pragma omp target enter data map(to : grid)
#pragma omp target
    grid[0]++;
}"""


def leaky(**options):
    return compile_program(source(REGION), **options)


@pytest.mark.parametrize("name, clang", CASES)
def test_a_fault_gets_its_finding_and_its_twin_none(name, clang):
    case = Case(TESTS / "cases" / name)
    case.assert_faulty(observe(*case.build(clang, fixed=False), status=None, on_device=False).report)
    case.assert_correct(observe_like_unobserved(*case.build(clang, fixed=True), clang=clang).report)


@pytest.mark.parametrize("part", ["directives", "routines", "threads", "forks"])
def test_the_totals_are_those_of_offtraces_runtime(part):
    theirs, ours = (runner(observed(), part, on_device=part != "routines").report for runner in (observe, record))
    keys = ["processes", "launches", "mappings", "to_device", "from_device"]
    assert [theirs["totals"][key] for key in keys] == [ours["totals"][key] for key in keys]
    assert theirs.findings("runtime-deviation") == []


def test_the_report_names_the_runtime_and_what_it_cannot_know():
    recording = observe(leaky(clang=22))
    row = runtime_row(recording.report)
    assert (row["runtime"], row["callbacks"]) == ("libomptarget.so.22.1", "all")
    assert any("From outside" in sentence for sentence in recording.report["unchecked"])
    assert row["path"] in offtrace("report", recording.trace).stdout
    assert "globals" not in recording.report["sections"], "the loading of images cannot be timed"


def test_the_other_views_read_the_trace():
    trace = observe(leaky()).trace
    assert "main.c:3" in offtrace("why", trace, "grid").stdout
    assert "copy 16 B to_device for grid" in offtrace("log", trace).stdout
    assert any("main" in event.get("name", "") for event in json.loads(offtrace("timeline", trace).stdout)["traceEvents"])
    offtrace("diff", "--error-exitcode", 1, record(leaky()).trace, trace)
    unheard = observe(leaky(), env={"OMP_TOOL": "disabled"}).trace
    assert "incomplete" in offtrace("diff", "--error-exitcode", 1, trace, unheard, status=1).stdout


def test_the_flight_recorder_keeps_a_deviation_that_its_ring_has_lost():
    text = """
    typedef struct { int *items; } list;
    #pragma omp declare mapper(list l) map(l.items[0:1])
    int main(void) {
        int item = 0;
        list l = {&item};
    #pragma omp target map(l)
        ;
        for (int i = 0; i < 50000; i++) {
    #pragma omp target map(item)
            item++;
        }
    }"""
    report = observe(compile_program(source(text)), options=["--flight-recorder", "--ring-size", "4M"]).report
    assert not report["complete"] and runtime_row(report)["callbacks"] == "all"
    assert report.finding("runtime-deviation")["locations"][-1]["line"] == 6


def test_ranks_share_one_finding(monkeypatch):
    monkeypatch.setenv("TMPDIR", str(Path.cwd()))
    record_job("job", 2, compile_program("cases/runtime/mapper_releases_struct.c"), options=OBSERVE)
    report = read_report(Path("job"))
    assert runtime_row(report)["processes"] == report.finding("runtime-deviation")["count"] == 2


@pytest.mark.parametrize("emi", [None, 1], ids=["plain", "emi"])
@pytest.mark.parametrize("clang", [19, 22])
def test_the_users_tool_gets_the_same_callbacks(clang, emi):
    command = ("sh", "-ec", '"$0" directives; "$0" routines', program("observed.c", clang=clang))
    env = {"OMP_TOOL_LIBRARIES": tool(), "TOOL_EMI": emi}
    recording = observe(*command, env={"LD_LIBRARY_PATH": llvm_folder(clang), **env})
    alone, beside = ([Call(line) for line in result.stdout.splitlines()]
                     for result in (run_on_llvm(*command, version=clang, env=env), recording))
    assert [call.name for call in beside] == [call.name for call in alone]
    assert len(comparable(alone)) > 20 and comparable(beside) == comparable(alone)
    assert runtime_row(recording.report)["callbacks"] == "all"


@pytest.mark.parametrize("clang, env, reason", [(14, {}, "no OMPT target callbacks"),
                                                (16, {}, "no OMPT target callbacks"),
                                                (19, {"OMP_TOOL": "disabled"}, "OMP_TOOL=disabled")])
def test_without_callbacks_only_what_needs_none_is_found(clang, env, reason):
    report = observe(leaky(clang=clang), env={"LD_LIBRARY_PATH": llvm_folder(clang), **env}).report
    assert runtime_row(report)["callbacks"] == "none" and reason in " ".join(report["unchecked"])
    assert [finding["id"] for finding in report["findings"]] == ["mapping-leak"]


def test_a_connection_that_ends_half_way_is_reported_and_raises_no_alarm():
    text = """
    #include <omp-tools.h>
    static ompt_finalize_tool_t finish;
    static int start(ompt_function_lookup_t lookup, int host, ompt_data_t *data) {
        finish = (ompt_finalize_tool_t)lookup("ompt_finalize_tool");
        return 1;
    }
    static void stop(ompt_data_t *data) {}
    ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
        static ompt_start_tool_result_t tool = {start, stop};
        return &tool;
    }
    int main(void) {
        int before = 1, after = 1;
    #pragma omp target enter data map(to : before)
        finish();
    #pragma omp target map(after) device(0)
        after++;
    #pragma omp target exit data map(from : before) device(0)
        return after != 2;
    }"""
    report = observe(compile_program(source(text))).report
    report.assert_clean()
    assert runtime_row(report)["callbacks"] == "lost" and "stopped" in " ".join(report["unchecked"])


def test_a_forked_child_does_not_repeat_a_deviation():
    text = """
    #include <sys/wait.h>
    #include <unistd.h>
    int *cells;
    int main(void) {
        int cell = 0;
        cells = &cell;
    #pragma omp target map(cells[0:1])
        cells[0]++;
        if (fork())
            wait(0);
    }"""
    assert observe(compile_program(source(text))).report.finding("runtime-deviation")["count"] == 1


def test_a_program_without_a_runtime_finds_no_routine():
    text = """
    #include <dlfcn.h>
    extern void omp_target_alloc(void) __attribute__((weak));
    int main(void) { return omp_target_alloc || dlsym(RTLD_DEFAULT, "omp_target_free"); }"""
    observe(compile_program(source(text), target=PLAIN, flags=["-D_GNU_SOURCE"]), on_device=False)


def test_a_routine_reaches_a_runtime_with_which_nothing_has_registered():
    text = """
    #include <omp.h>
    int next_value(int device) {
        static int value = 5;
        omp_target_free(0, omp_get_initial_device());
        return ++value;
    }"""
    folder = llvm_folder(14)
    helper = compile_library(source(text, "helper.c"), target=PLAIN, flags=[
        "-isystem", omp_include(), "-fopenmp", f"-L{folder}", f"-Wl,-rpath,{folder}", "-lomptarget"])
    observe(program("opener.c", target=PLAIN), helper, on_device=False)


@pytest.mark.parametrize("call", [
    "omp_target_memcpy_async(block, cells, 72, 0, 0, 0, host, 0, 0)",
    "omp_target_memcpy_rect(block, cells, 8, 1, nine, zero, zero, nine, nine, 0, host)",
    "omp_target_associate_ptr(cells, block, 72, 0, 0)"], ids=lambda call: call.partition("(")[0])
def test_a_range_beyond_its_block_is_found_and_goes_ahead(call):
    """LLVM's pool rounds the block up, so the copy damages nothing."""
    text = """
    #include <omp.h>
    int main(void) {
        double cells[9] = {0};
        const size_t nine[] = {9}, zero[] = {0};
        const int host = omp_get_initial_device();
        void *block = omp_target_alloc(68, 0);
        const int failed = %s;
    #pragma omp taskwait
        if (omp_target_is_present(cells, 0)) {
    #pragma omp target update to(cells)
        }
        return failed;
    }""" % call
    report = observe(compile_program(source(text)), on_device=False).report
    assert [(each["id"], each["place"]) for each in report.alarms()] == [("section-overrun", "main.c:7")]
    copy, = report["sections"]["transfers"]["tables"]["copies"]["rows"]
    assert copy["bytes"] == 72 and copy["place"]["line"] in (7, 10)


@pytest.mark.parametrize("clang", [19, 22])
def test_a_runtime_that_comes_with_a_library(clang):
    report = observe_like_unobserved(program("opener.c", target=PLAIN), library(clang), clang=clang).report
    assert report["totals"]["launches"] == 2 and runtime_row(report)["callbacks"] == "all"


def test_an_old_program_on_a_new_runtime_is_recorded_once():
    report = observe(leaky(clang=14), env={"LD_LIBRARY_PATH": llvm_folder(19)}).report
    assert runtime_row(report)["callbacks"] == "all"
    assert report["totals"]["launches"] == report.finding("mapping-leak")["count"] == 1


def test_a_program_on_offtraces_runtime_is_recorded_once():
    report = observe(leaky(), env={"LD_LIBRARY_PATH": RUNTIME_FOLDER, "LD_PRELOAD": RUNTIME}).report
    assert report["totals"]["launches"] == 1 and "observed" not in report["sections"]


def test_the_runtime_ends_the_program_with_its_own_message():
    recording = observe(observed(), "overlap", status=128 + signal.SIGABRT)
    assert "explicit extension not allowed" in recording.stderr and "fix" not in recording.stderr
    assert recording.report.finding("mapping-overlap", "grid")


@pytest.mark.parametrize("option", ["--check-data", "--check-data=exact", "--time-all"])
def test_what_needs_offtraces_runtime_is_refused(option):
    result = offtrace("run", "--observe", option, "--", "touch", "ran", status=None)
    assert result.status and "--observe" in result.stderr and not Path("ran").exists()
