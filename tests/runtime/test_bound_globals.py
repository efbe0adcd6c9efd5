"""Globals that LLVM's runtime cannot reach are bound here, with a warning that says so."""
import pytest

from harness import compile_library, compile_program, record, run_exec, source

UNIT = """
#pragma omp declare target
LINKAGE int level[4] = {START}, *cursor;
#pragma omp end declare target
int NAME(int device) {
    int seen, data[2] = {0, 100};
    level[1] = START + device;
    cursor = data;
#pragma omp target enter data map(always, to: level[1:1]) device(device)
#pragma omp target map(from: seen) map(to: cursor[0:2]) device(device)
    level[2] = seen = level[0] + level[1] + cursor[1];
#pragma omp target exit data map(always, from: level) device(device)
    return level[2] == seen ? seen : -1;
}
"""
MAIN = "int first(int), second(int); int main(void) { return first(0) != 102 || first(1) != 103 || second(0) != 110; }"


def unit(name, start, linkage):
    text = UNIT.replace("NAME", name).replace("START", str(start)).replace("LINKAGE", linkage)
    return source(text, f"{name}.c")


def assert_only_warned(report, *variables):
    assert {(finding["id"], finding["severity"]) for finding in report.alarms()} == {
        ("global-unreachable", "warning")}
    assert {name for finding in report.alarms() for name in finding["variables"]} == set(variables)
    assert all("LLVM's runtime would give a wrong result" in finding["message"] for finding in report.alarms())


@pytest.mark.clang(19, 22, 23)
def test_two_statics_of_one_name_stay_distinct(clang):
    program = compile_program(source(MAIN), unit("first", 1, "static"), unit("second", 5, "static"), clang=clang)
    run_exec(program, env={"OFFTRACE_LTTNG": "0"})
    assert_only_warned(record(program, options=["--check-data"]).report, "level", "cursor")


@pytest.mark.clang(19, 22, 23)
def test_hidden_globals_of_two_libraries(clang):
    hidden = '__attribute__((visibility("hidden")))'
    libraries = [compile_library(unit(*named, hidden), clang=clang) for named in (("first", 1), ("second", 5))]
    assert_only_warned(record(compile_program(source(MAIN), *libraries, clang=clang)).report, "level", "cursor")


@pytest.mark.clang(19, 22, 23)
def test_a_kernel_reads_and_writes_the_global_of_another_image(clang):
    library = compile_library(source("""
        #pragma omp declare target
        int shared[2];
        #pragma omp end declare target
        int read_shared(void) {
            int seen;
        #pragma omp target map(from: seen)
            seen = shared[1];
            return seen;
        }""", "owner.c"), clang=clang)
    program = compile_program(source("""
        #pragma omp declare target
        extern int shared[2];
        #pragma omp end declare target
        int read_shared(void);
        int main(void) {
            shared[0] = 4;
        #pragma omp target update to(shared)
        #pragma omp target
            shared[1] = shared[0] + 1;
            return shared[1] != 0 || read_shared() != 5;
        }"""), library, clang=clang)
    assert_only_warned(record(program).report, "shared")
