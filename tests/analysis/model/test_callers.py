"""Mappings of one directive are told apart by their callers, or by their labels."""
import functools
import signal
from pathlib import Path

import pytest
from harness import PREFIX, compile_program, offtrace, read_report, record, run_on_llvm, source

PROGRAMS = Path(__file__).parent / "programs"
INCLUDE = f"-I{PREFIX}/include"


def at(mark, file="solver.cpp"):
    lines = (PROGRAMS / file).read_text().splitlines()
    return f"{file}:{next(n for n, line in enumerate(lines, 1) if f'/* {mark} */' in line)}"


ENTER = at("ENTER", "field.hpp")
ENERGY = [at("MAKE"), at("ENERGY"), at("FIRST")]
FLUX = [at("MAKE"), at("FLUX"), at("SECOND")]


def solver(clang=19, optimisation="-O2"):
    return compile_program(PROGRAMS / "solver.cpp", clang=clang,
                           flags=[optimisation, "-fomit-frame-pointer", INCLUDE])


@functools.cache
def recorded(fault):
    return record(solver(), fault, status=None)


@pytest.fixture(scope="module", autouse=True)
def recordings(tmp_path_factory):
    """Each test's own folder goes when it ends."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("callers"))
        recorded("leak"), recorded("label")


def callers(location):
    return [caller["place"] for caller in location["stack"]]


@pytest.mark.clang(19, 22)
@pytest.mark.parametrize("optimisation", ["-O0", "-O2"])
def test_each_leak_has_its_callers_and_its_size(clang, optimisation):
    leak, = record(solver(clang, optimisation), "leak").report.alarms()
    assert {(part["locations"][0]["place"], *callers(part["locations"][0])): part["bytes"]
            for part in leak["parts"]} == {(ENTER, *ENERGY): 800000, (ENTER, *FLUX): 2400000}


def test_the_twin_is_clean():
    record(solver(), "right").report.assert_clean()


def test_the_text_gives_each_size_beside_its_caller():
    text = offtrace("report", recorded("leak").trace).stdout
    assert text.index("(2.4 MB)") < text.index(f"from {at('FLUX')}") < text.index("(800.0 kB)") \
        < text.index(f"from {at('ENERGY')}")
    assert f"{ENTER} from {at('DENSITY')}" in text


def test_the_table_has_a_row_for_each_caller():
    rows = recorded("leak").report["sections"]["lifetimes"]["tables"]["sites"]["rows"]
    assert {row["bytes"]: callers(row["place"]) for row in rows} == {
        8000: [at("DENSITY")], 800000: ENERGY, 2400000: FLUX}


def test_a_stack_is_sent_once_and_never_for_a_region():
    program = compile_program(source("""
        int a[4];
        static void step(void) {
        #pragma omp target update to(a)
        #pragma omp target map(a)
            a[0]++;
        }
        int main(void) { for (int i = 0; i < 100; i++) step(); }"""))
    assert offtrace("log", "--all", record(program).trace).stdout.count("with the frames") == 1


@pytest.mark.parametrize("name", ["make_flux", at("FLUX"), at("SECOND")])
def test_why_takes_a_caller(name):
    story = offtrace("why", recorded("leak").trace, name).stdout
    assert "2.4 MB" in story and "800.0 kB" not in story
    assert f"from {at('FLUX')}" in story and "launch" in story


def suppressed(rule, fault="leak"):
    Path("rules").write_text(rule + "\n")
    return read_report(recorded(fault).trace, "--suppress", "rules")


@pytest.mark.parametrize("pattern", ["make_flux", "make_f*x", at("SECOND")])
def test_a_suppression_takes_a_caller(pattern):
    report = suppressed(f"mapping-leak:{pattern}")
    assert (report.finding("mapping-leak")["bytes"], report["suppressed"]) == (800000, 1)


def test_part_of_a_callers_name_suppresses_nothing():
    assert suppressed("mapping-leak:flux")["suppressed"] == 0


def test_a_label_stands_everywhere():
    recording = recorded("label")
    leak = recording.report.finding("mapping-leak")
    rows = recording.report["sections"]["lifetimes"]["tables"]["sites"]["rows"]
    assert sorted(leak["variables"]) == ["energy", "the <flux>"]
    assert "map(delete: pt[0:n])" in leak["fix"]
    assert {row["variable"] for row in rows} == {"energy", "the <flux>", "pt[0:n]"}
    assert "800.0 kB" in offtrace("why", recording.trace, "energy").stdout
    assert '"name":"energy"' in offtrace("timeline", recording.trace).stdout


@pytest.mark.parametrize("pattern, count", [("^energy$", 1), ("pt[0:n]", 2)])
def test_a_suppression_takes_the_label_or_the_expression(pattern, count):
    assert suppressed(f"mapping-leak:{pattern}", "label")["suppressed"] == count


def test_a_label_does_nothing_on_another_runtime():
    assert run_on_llvm(solver(), "label").stderr == ""


@pytest.mark.clang(19, 22)
def test_a_crash_in_a_kernel_names_the_statement(clang):
    recording = record(solver(clang), "kernel", status=128 + signal.SIGSEGV)
    crash = recording.report.finding("crash")
    assert crash["place"] == at("SWEEP")
    assert crash["locations"][-1]["place"] == at("STATEMENT")


def test_a_crash_in_host_code_names_its_line():
    crash = record(solver(), "host", status=128 + signal.SIGSEGV).report.finding("crash")
    assert crash["place"] == at("HOST")


def test_an_error_has_its_callers():
    program = compile_program(source("""
        int a[4];
        static void need(void) {
        #pragma omp target map(present, to : a)
            a[0]++;
        }
        int main(void) {
            need();
        }"""))
    report = record(program, status=128 + signal.SIGABRT, on_device=False).report
    assert callers(report.finding("not-present")["locations"][-1]) == ["main.c:7"]


def test_a_caller_keeps_its_function_among_many_sites():
    """Babeltrace reuses its events, and must not lend a caller an earlier site's name."""
    regions = "".join(f"int v{n} = 0;\n#pragma omp target map(v{n})\n;\n" for n in range(100))
    text = """static void enter(int *grid) {
        #pragma omp target enter data map(to : grid[0:1])
        }
        int main(void) {\n%s enter(&v0); }""" % regions
    leak = record(compile_program(source(text))).report.finding("mapping-leak")
    assert [frame["function"] for frame in leak["locations"][0]["stack"]] == ["main"]
