"""What LLVM's runtime does other than the standard has it, and what it does right."""
import os
import re

import pytest
from harness import TESTS, compile_program, llvm_folder, source
from harness.cases import Case
from observing import observe, observe_like_unobserved
from runtime.mapping_model import Sequence
from runtime.runtime_programs import image, program

DEVIATIONS = "observe/programs/deviations.cpp"
HEADER = re.compile(r"CASE\((\w+)\)\s*/\* ([\d ]+): (.*?); (.*?) \*/", re.S)


def deviant_cases():
    text = (TESTS / DEVIATIONS).read_text()
    return [pytest.param(header[1], int(clang), *(" ".join(each.split()) for each in header.groups()[2:]),
                         id=f"{header[1]}-{clang}")
            for header in HEADER.finditer(text) for clang in header[2].split()]


def marked_lines():
    lines = (TESTS / DEVIATIONS).read_text().splitlines()
    return {number for number, line in enumerate(lines, 1) if "/* HERE */" in line}


@pytest.mark.parametrize("case, clang, deed, way_around", deviant_cases())
def test_one_deviation_is_one_finding(case, clang, deed, way_around):
    report = observe_like_unobserved(compile_program(DEVIATIONS, clang=clang), case, clang=clang).report
    finding = report.finding("runtime-deviation")
    assert deed in finding["message"] and way_around in finding["fix"]
    line, = (place["line"] for place in finding["locations"] if place["role"].startswith("by the standard"))
    assert line in marked_lines()
    assert report.alarms() in ([], [finding])


@pytest.mark.parametrize("clang", [19, 22])
def test_each_way_around_makes_the_program_right(clang):
    names = sorted({case.values[0] for case in deviant_cases()})
    mended = compile_program(DEVIATIONS, clang=clang, flags=["-DFIX"])
    report = observe("sh", "-ec", 'for name; do "$0" "$name"; done', mended, *names).report
    report.assert_clean()
    assert report["totals"]["processes"] == len(names) and report.findings("runtime-deviation") == []


@pytest.mark.parametrize("clang", [19, 22])
def test_a_library_that_comes_back_gets_the_globals_of_the_closed_one(clang):
    command = Case(TESTS / "cases/runtime/reload_library.c").build(clang, fixed=False)
    recording = observe_like_unobserved(*command, clang=clang)
    assert recording.status == 1
    assert "RTLD_NODELETE" in recording.report.finding("runtime-deviation", "level")["fix"]


@pytest.mark.parametrize("seed", range(int(os.environ.get("OFFTRACE_TEST_RUNS", 3))))
def test_random_sequences_that_llvm_gets_right_have_no_deviation(seed):
    steps = Sequence(f"observed {seed}", llvm_safe=True).extend_to(400)
    report = observe(program("interpreter.c"), image(), input="\n".join(step.line for step in steps)).report
    assert report["totals"]["mappings"] > 20
    # A copy back may leave a host pointer undefined, and LLVM then restores an older value.
    assert [finding for finding in report.findings("runtime-deviation")
            if "the host's value of an attached pointer" not in finding["message"]] == []


@pytest.mark.parametrize("clang", [19, 22])
def test_close_is_a_hint(clang):
    text = """
    #pragma omp requires unified_shared_memory
    int main(void) {
        int items[2] = {0};
        struct { int size, *items; } list = {2, items};
    #pragma omp target map(close, tofrom : list) map(list.items[0:2])
        list.items[0]++;
    #pragma omp target map(close, tofrom : list.items[0:2])
        list.items[1]++;
    }"""
    observe_like_unobserved(compile_program(source(text), clang=clang), clang=clang).report.assert_clean()


@pytest.mark.parametrize("mapped, is_deviant", [("grid", True), ("grid%cells", False)])
def test_flangs_own_mapper_gets_advice_in_fortran(mapped, is_deviant):
    text = """type mesh
  integer :: size
  real, allocatable :: cells(:)
end type
type(mesh) :: grid
allocate(grid%cells(8))
!$omp target map(MAPPED)
grid%cells(1) = 5
!$omp end target
if (grid%cells(1) /= 5) stop 1
end""".replace("MAPPED", mapped)
    fortran = compile_program(source(text, "mesh.f90"), clang=22, flags=["-fopenmp-version=52"])
    report = observe(fortran, env={"LD_LIBRARY_PATH": llvm_folder(22)}).report
    found = [(each["variable"], each["place"], "the components" in each["fix"]) for each in report.alarms()]
    assert found == [("grid", "mesh.f90:7", True)] * is_deviant
