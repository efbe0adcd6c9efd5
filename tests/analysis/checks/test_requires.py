"""The requires analysis and `offtrace inspect`, which must agree on every mismatch."""
import signal

import pytest

from harness import (babeltrace, compile_library, compile_object, compile_program, offtrace, record,
                     source)
from places import files, named, rows
from units import DIRECTIVE, KERNEL_LINE, caller, unit


def program_of(first, second, flags=(), **options):
    units = unit("first", first, **options), unit("second", second, **options)
    return compile_program(caller("first", "second"), *units, flags=flags, **options)


def inspection(*binaries):
    return offtrace("inspect", *binaries).stdout


@pytest.mark.parametrize("clang", [14, 19, 22])
@pytest.mark.parametrize("first, second", [(True, False), (False, True)])
def test_units_that_disagree_are_both_named(first, second, clang):
    program = program_of(first, second, clang=clang)
    is_fatal = clang < 19
    report = record(program, status=128 + signal.SIGABRT if is_fatal else 0,
                    on_device=not is_fatal).report
    [finding] = report.alarms()
    requiring, silent = ("first.c", "second.c") if first else ("second.c", "first.c")
    assert finding["id"] == "requires-mismatch"
    assert f"by {requiring}" in finding["message"] and f"not by {silent}" in finding["message"]
    assert files(finding) == {requiring, silent} and named(finding) == {KERNEL_LINE}
    assert f"{requiring} in {program}  requires it" in inspection(program)
    assert f"{silent} in {program}  does not" in inspection(program)


@pytest.mark.parametrize("clang, flags", [(14, []), (14, ["-s"]), (19, [])])
def test_units_that_agree_get_a_table_and_no_finding(clang, flags):
    program = program_of(True, True, flags, clang=clang)
    recording = record(program)
    assert not recording.report.findings("requires-mismatch")
    assert "requires-mismatch" not in inspection(program)
    table = rows(recording.report, "requires", "units")
    assert [row["file"] for row in table] == ([None] if flags else ["first.c", "second.c"])
    assert {row["requires"] for row in table} == {"unified_shared_memory"}
    assert "unified_shared_memory" in babeltrace(recording.trace, "-c", "sink.offtrace.requires").stdout


@pytest.mark.parametrize("first, second, severity", [(True, False, "error"), (False, True, "note")])
def test_a_stripped_program_is_sure_only_of_what_follows_the_last_record(first, second, severity):
    program = program_of(first, second, ["-s"])
    assert record(program).report.finding("requires-mismatch")["severity"] == severity
    assert ("requires-mismatch" in inspection(program)) == (severity == "error")


def test_calls_tell_the_mismatch_of_a_stripped_program():
    report = record(program_of(False, True, ["-s"], clang=14), status=None, on_device=False).report
    assert report.finding("requires-mismatch")["severity"] == "error"


def test_units_are_told_apart_by_all_their_names():
    """The linker lists the unit with a static constructor first, and both have one template's kernel."""
    header = source("""
        template <int N> int shared() {
            int value = 1;
        #pragma omp target map(value)
            value = N;
            return value;
        }""", "shared.h")
    silent = compile_object(source(f'#include "{header}"\nextern "C" int first() {{ return shared<0>(); }}',
                                   "first.cpp"))
    requiring = compile_object(source(f"""
        {DIRECTIVE}
        #include "{header}"
        extern "C" int getpid();
        int early = getpid();
        extern "C" int second() {{ return shared<0>(); }}""", "second.cpp"))
    listing = inspection(compile_program(caller("first", "second"), silent, requiring))
    assert "first.cpp  requires nothing" in listing
    assert "second.cpp  requires unified_shared_memory" in listing


@pytest.mark.parametrize("in_program", [True, False])
def test_a_linked_library_that_disagrees(in_program):
    library = compile_library(unit("second", not in_program))
    program = compile_program(caller("first", "second"), unit("first", in_program), library)
    [finding] = record(program).report.alarms()
    assert finding["id"] == "requires-mismatch" and "libsecond.so" in finding["message"]
    assert "requires-mismatch" in inspection(program)


@pytest.mark.parametrize("in_program", [True, False])
def test_only_a_requirement_that_is_added_later_is_late(in_program):
    library = compile_library(unit("work", not in_program))
    program = compile_program(caller("first"), unit("first", in_program))
    report = record(program, library).report
    assert report.finding("requires-mismatch")
    assert len(report.findings("requires-late")) == (not in_program)
    assert "requires-mismatch" not in inspection(program)
    offtrace("inspect", "--error-exitcode", 7, program, library, status=7)
