"""Programs that check OpenMP's rules for themselves, from every compiler."""
import re
import signal

import pytest
from harness import (CLANGS, RUNTIME, TESTS, compile_library, compile_object, llvm_folder, run,
                     run_exec)
from runtime_programs import FOLDER, image, library, program, run_all_cases, run_case


@pytest.mark.parametrize("clang", CLANGS)
@pytest.mark.parametrize("name", ["counts.c", "pointers.c", "launches.c", "objects.cpp",
                                  "unified.c"])
def test_mapping_and_launching(name, clang):
    run_all_cases(program(name, clang=clang))


def test_optimised_program_without_debug_information():
    run_all_cases(program("pointers.c", debug=False, flags=["-O2"]))


@pytest.mark.parametrize("clang", [19, 22])
def test_a_large_copy_keeps_the_pointers_of_both_sides(clang):
    run_exec(program("large_attached.c", clang=clang), env={"LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS": 1})


def test_api():
    run_all_cases(program("api.c", clang=22))


def test_llvms_extras_say_that_they_are_unsupported():
    result = run_case(program("api.c", clang=22), "record_and_replay_fails")
    assert "record and replay" in result.stderr.lower() and "support" in result.stderr


def test_conventions_of_other_compilers():
    run_all_cases(program("conventions.c"), image())


def test_flang_allocatables():
    output = run_exec(program("allocatables.f90")).stdout
    assert [line.split() for line in output.splitlines()] == [
        ["5", "12", "2"], ["16", "7"], ["6", "50"], ["103"]]


def exports(path):
    lines = run("nm", "--dynamic", "--defined-only", path).stdout.splitlines()
    names = {line.split()[-1] for line in lines if " T " in line}
    # Programs find the interop queries under libomp's version.
    return {name.split("@")[0] if name.startswith("omp_get_interop") else name for name in names}


@pytest.mark.parametrize("clang", CLANGS)
def test_every_c_function_of_llvms_library_is_exported(clang):
    theirs = {name for name in exports(llvm_folder(clang) / "libomptarget.so")
              if not name.startswith("_Z")}
    assert len(theirs) > 30 and theirs - exports(RUNTIME) == set()


@pytest.mark.parametrize("clang", CLANGS)
def test_libraries_exit_and_fork(clang):
    run_all_cases(program("life.c"), library(clang))


@pytest.mark.parametrize("clang", CLANGS)
@pytest.mark.parametrize("case, images", [("closed_library_is_gone", 22),
                                          ("libraries_share_one_mapping", 2),
                                          ("unused_library_is_closed", 0)])
def test_each_loaded_image_is_constructed_and_destroyed_once(clang, case, images):
    lines = run_case(program("life.c"), case, library(clang)).stdout.splitlines()
    assert lines.count("constructed") == lines.count("destroyed") == images


@pytest.mark.parametrize("clang", [14, 22])
def test_program_and_library_share_a_link_variable(clang):
    shared = compile_library(f"{FOLDER}/linked.c", clang=clang, flags=["-DLIBRARY"])
    assert run_exec(program("linked.c", clang=clang, flags=["-rdynamic"]), shared).stdout == "33\n"


def test_all_compilers_in_one_process():
    result = run_case(program("life.c"), "libraries_share_one_mapping", *map(library, CLANGS))
    assert f"sum {sum(CLANGS)}\n" in result.stdout


@pytest.mark.parametrize("clang", CLANGS)
def test_offloading_at_every_stage_of_a_process(clang):
    stages = ["constructor", "object", "main", "handler", "~object", "destructor", "last handler"]
    result = run_exec(program("whole_life.cpp", clang=clang))
    assert result.stdout.splitlines() == [f"{name} {n}" for n, name in enumerate(stages, 1)]
    assert result.stderr == ""


def two_units(clang):
    unified = compile_object(f"{FOLDER}/unit.c", clang=clang, flags=["-DUNIFIED"])
    return program("unit.c", clang=clang, flags=[unified])


@pytest.mark.parametrize("clang", [14, 16])
def test_conflict_stated_in_calls_is_fatal(clang):
    result = run_exec(two_units(clang), status=-signal.SIGABRT, on_device=False)
    assert "unified_shared_memory" in result.stderr and result.stdout == ""
    assert "requires nothing" in result.stderr and result.stderr.count("/unit ") == 2, result


@pytest.mark.parametrize("clang", [19, 22])
def test_conflict_in_entries_goes_on_with_unified_memory(clang):
    assert run_exec(two_units(clang)).stdout == "1 1\n"


def fatal_cases():
    """Each case of fatal.c, with the words and lines that its message must hold."""
    cases = []
    for number, line in enumerate((TESTS / FOLDER / "fatal.c").read_text().splitlines(), 1):
        if header := re.match(r"CASE\((\w+)\) /\* says: (.*) \*/", line):
            cases.append(pytest.param(header[1], header[2].split(", "), id=header[1]))
        elif "/* HERE */" in line:
            cases[-1].values[1].append(f"fatal.c:{number}")
    return cases


@pytest.mark.parametrize("case, words", fatal_cases())
def test_bad_input_ends_in_a_clear_error(case, words):
    result = run_exec(program("fatal.c"), case, image(), status=-signal.SIGABRT, timeout=30)
    assert [word for word in words if word not in result.stderr] == [], result
