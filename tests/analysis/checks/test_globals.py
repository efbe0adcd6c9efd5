"""The globals analysis, on recordings of real programs."""
import os
import shutil

import pytest

from plugins.cuda.fake_driver import record_on_fake
from harness import (OFFTRACE, PLAIN, PREFIX, RUNTIME, SM_90, babeltrace, compile_library,
                     compile_object, compile_program, make, read_report, record, run, source)
from places import PROGRAMS, files, marked, named, rows

RACING_RUNS = int(os.environ.get("RACING_RUNS", 3))


def ids(findings):
    return [(finding["id"], finding["severity"]) for finding in findings]


def of_globals(recording):
    return read_report(recording.trace, "--only", "globals")


def first_use(clang=19):
    return compile_program(PROGRAMS / "first_use.cpp", clang=clang)


@pytest.mark.parametrize("clang", [16, 19])
def test_threads_that_wait_for_one_initialisation_are_no_race(clang):
    for _ in range(RACING_RUNS):
        report = record(first_use(clang), "launch").report
        report.assert_clean()
        assert not report.findings("pending-globals-race")
    [image] = [row for row in rows(report, "globals", "images") if row["globals"]]
    assert image["constructors"] >= 100_000_000
    assert image.get("detail"), "nobody waited, so nothing raced"


@pytest.mark.parametrize("fault, words", [("unlocked", "initialised twice"),
                                          ("eager", "before their initialisation had ended")])
def test_a_faulty_runtime_is_caught(fault, words, tmp_path):
    library = make(f"tests/analysis/checks/lib{fault}.la")
    prefix = shutil.copytree(PREFIX, tmp_path / "faulty", symlinks=True)
    shutil.copy(library.parent / f".libs/lib{fault}.so.19.1", prefix / RUNTIME.relative_to(PREFIX))
    run(prefix / OFFTRACE.relative_to(PREFIX), "run", "--no-report", "-o", "trace", "--",
        first_use(16), "launch", status=None)

    report = read_report(tmp_path / "trace")
    report.assert_on_device()
    race = report.finding("pending-globals-race")
    assert race["severity"] == "error" and words in race["message"]
    assert named(race) == marked("first_use.cpp", "LAUNCH")


def test_an_update_that_races_the_first_launch_shows_both_threads():
    recording = record(first_use(), "scale")
    assert ids(of_globals(recording).findings()) == [("pending-globals-race", "error")]
    race = recording.report.finding("pending-globals-race", "scale")
    assert named(race) == marked("first_use.cpp", "LAUNCH", "UPDATE")
    text = babeltrace(recording.trace, "-c", "sink.offtrace.globals").stdout
    for words in ("error[pending-globals-race]", "are pending on device 0", "launch launch():"):
        assert words in text


@pytest.mark.parametrize("variable, expected", [("other", []),
                                                ("indirect", [("pending-globals-race", "note")])])
def test_an_update_races_only_with_a_kernel_that_can_use_it(variable, expected):
    findings = of_globals(record(first_use(), variable)).findings()
    assert ids(findings) == expected
    assert all("may use" in finding["message"] for finding in findings)


@pytest.mark.parametrize("mode, severity", [
    ("whole", "warning"), ("global", "warning"), ("memcpy", "warning"), ("halo", "note"),
    ("pointee", "note"), ("disjoint", None), ("unrelated", None), ("ordered", None)])
def test_a_copy_during_a_kernel(mode, severity):
    findings = of_globals(record(compile_program(PROGRAMS / "overlap.c"), mode)).findings()
    assert ids(findings) == [("transfer-race", severity)] * bool(severity)
    if mode == "whole":
        assert named(findings[0]) == marked("overlap.c", "KERNEL", "UPDATE")


@pytest.mark.parametrize("when", ["early", "stale", "late", "exit"])
def test_closing_a_library(when):
    program = compile_program(PROGRAMS / "closing.c")
    library = compile_library(PROGRAMS / "closing.c", flags=["-DLIB"])
    severity = {"early": "error", "stale": "note"}.get(when)
    report = record(program, library, when, status=None if severity else 0).report
    if severity:
        finding = report.finding("use-after-unregister")
        assert finding["severity"] == severity
        assert "libclosing.so" in finding["message"]
        assert named(finding) == marked("closing.c", "KERNEL")
    else:
        assert not report.findings("use-after-unregister")


def test_a_global_that_is_smaller_in_the_image_is_missing():
    program = compile_program(source("""
        #pragma omp declare target
        int present;
        #ifdef DEVICE
        int absent[2];
        #else
        int absent[4];
        #endif
        #pragma omp end declare target
        int main(void) {
        #pragma omp target
            present = absent[0];
        #pragma omp target update to(absent[1:1])
        }""", "halves.c"), flags=["-Xarch_device", "-DDEVICE"], clang=22)
    report = record(program).report
    finding, update = report.finding("global-missing"), report.finding("update-unmapped")
    assert (update["severity"], update["fix"]) == ("note", finding["fix"])
    assert named(update) < named(finding)
    assert finding["variable"] == "absent" and files(finding) == {"halves.c"}
    assert "#if" in finding["fix"]


@pytest.mark.parametrize("clang, flags", [(19, ["-O0"]), (22, ["-O2", "-s"])], ids=["19", "22-stripped"])
@pytest.mark.parametrize("mode, variable, severity, marks", [
    ("hidden", "secret", "error", ["HIDDEN"]),
    ("pointer", "cursor", "error", ["POINTER"]),
    ("plain", "counts", "note", ["READ"]),
    ("unused", None, None, [])])
def test_a_global_without_an_entry(mode, variable, severity, marks, clang, flags):
    program = compile_program(PROGRAMS / "strays.c", clang=clang, flags=flags)
    findings = of_globals(record(program, mode)).findings()
    if "-s" not in flags:  # With its symbols it is bound, and a plain map means what it does anywhere.
        severity = "warning" if severity == "error" else None
    assert ids(findings) == [("global-unreachable", severity)] * bool(severity)
    for finding in findings:
        assert finding["variable"] == variable
        assert named(finding) >= marked("strays.c", *marks)


@pytest.mark.parametrize("clang, debug", [(19, True), (22, False)])
def test_an_update_of_part_of_a_static_through_a_pointer(clang, debug):
    program = compile_program(PROGRAMS / "strays.c", clang=clang, debug=debug, flags=["-O0"])
    report = record(program, "update").report
    finding = report.finding("global-unreachable", "counts")
    assert not report.findings("update-unmapped")
    assert finding["severity"] == "warning" and "static" in finding["fix"]
    assert named(finding) >= marked("strays.c", "READ", *["UPDATE"] * debug)


def test_statics_that_have_entries_are_reachable():
    program = compile_program(PROGRAMS / "strays.c", clang=14)
    assert not record(program, "update").report.findings("global-unreachable")


@pytest.mark.parametrize("mode, variable", [("undefined", "level"), ("duplicate", "twice"),
                                            ("link", "linked"), ("neither", None)])
def test_a_global_of_another_image(mode, variable):
    library = compile_library(PROGRAMS / "foreign.c", flags=["-DLIB"])
    program = compile_program(PROGRAMS / "foreign.c", library)
    findings = of_globals(record(program, mode, status=None if variable else 0)).findings()
    assert ids(findings) == [("global-unreachable", "warning" if mode == "undefined" else "error")] * bool(variable)
    for finding in findings:
        assert finding["variable"] == variable and "libforeign.so" in finding["message"]
        assert named(finding) == marked("foreign.c", mode.upper(), *["UPDATE"] * (mode != "link"))


def test_a_global_that_stops_an_image_from_loading():
    """Clang 14 lets an image leave a symbol undefined, and the program does not export this one."""
    program = compile_program(source("""
        extern int level;
        #pragma omp declare target to(level)
        int main(void) {
        #pragma omp target
            level = 1;
        }"""), compile_object(source("int level;", "level.c"), target=PLAIN), clang=14)
    finding = record(program, status=None, on_device=False).report.finding("global-unreachable")
    assert (finding["variable"], finding["severity"], named(finding)) == ("level", "error", {4})


def test_a_library_that_was_replaced_is_not_read(tmp_path):
    """Its symbols would give another program's addresses and file names."""
    program = compile_program(source("""
        #include <dlfcn.h>
        #include <stdio.h>
        int main(int argc, char **argv) {
            int (*work)(void) = dlsym(dlopen(argv[1], RTLD_NOW), "work");
            rename(argv[2], argv[1]);
            return work();
        }"""))
    code = """
        %s
        #pragma omp declare target
        static int count = 1;
        #pragma omp end declare target
        int work(void) {
        #pragma omp target map(always, to: count)
            count++;
            return 0;
        }"""
    loaded, newer = (shutil.copy(compile_library(source(code % padding, "work.c")), tmp_path / name)
                     for padding, name in (("", "a.so"), ("char pad[9000] = {1};", "b.so")))
    recording = record(program, loaded, newer)
    assert recording.report.finding("global-unreachable", "count")["severity"] == "error"
    [event] = [line for line in babeltrace(recording.trace).stdout.splitlines()
              if "image_variable" in line]
    assert "host = 0x0," in event


@pytest.mark.cuda
@pytest.mark.parametrize("sm", [80, 90])
def test_a_cubin_tells_which_of_two_statics_a_kernel_uses(sm):
    namesake = source("""
        #pragma omp declare target
        static int counts[8];
        #pragma omp end declare target
        __attribute__((constructor)) static void start(void) {
        #pragma omp target
            counts[0]++;
        }""", "namesake.c")
    program = compile_program(PROGRAMS / "strays.c", namesake, target=f"sm_{sm}", flags=["-O1"])
    recording, _ = record_on_fake(program, "update", env={"FAKE_CUDA_GPUS": sm})
    finding = recording.report.finding("global-unreachable")
    assert (finding["variable"], finding["severity"]) == ("counts", "error")
    assert files(finding) == {"strays.c"} and named(finding) == marked("strays.c", "UPDATE", "READ")


@pytest.mark.cuda
def test_a_fallback_counts_its_regions_and_names_their_lines():
    program = compile_program(PROGRAMS / "strays.c", target=SM_90, debug=False)
    recording, _ = record_on_fake(program, "hidden", on_device=False, env={"FAKE_CUDA_GPUS": 80})
    [finding] = recording.report.findings()
    assert (finding["id"], finding["count"]) == ("host-fallback", 2)
    assert named(finding) == marked("strays.c", "HIDDEN", "READ")
    assert finding["fix"] == "rebuild with --offload-arch=sm_80"


def test_a_region_that_asks_for_the_host_is_no_fallback():
    report = record(first_use(), "launch", on_device=False, status=None,
                    env={"OMP_TARGET_OFFLOAD": "disabled"}).report
    assert report["totals"]["processes"] == 1 and not report.findings("host-fallback")
