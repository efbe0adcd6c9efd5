"""Builds and runs the programs in programs/."""
from harness import PLAIN, compile_library, compile_program, omp_include, run_exec

FOLDER = "runtime/programs"


def program(name, **options):
    return compile_program(f"{FOLDER}/{name}", **options)


def library(clang):
    return compile_library(f"{FOLDER}/library.cpp", clang=clang)


def observed():
    return program("observed.c")


def image():
    return compile_library(f"{FOLDER}/image.c", target=PLAIN)


def tool():
    return compile_library(f"{FOLDER}/ompt_tool.c", target=PLAIN, flags=["-isystem", omp_include()])


def case_names(binary):
    """The cases of a program that uses cases.h."""
    names = run_exec(binary, on_device=False).stdout.split()
    assert names
    return names


def run_case(binary, name, *arguments, **options):
    result = run_exec(binary, name, *arguments, **{"timeout": 60, **options})
    assert "ran on the device\n" in result.stdout, result
    return result


def run_all_cases(binary, *arguments, **options):
    """Runs each case in a process of its own, and reports all that fail."""
    failures = []
    for name in case_names(binary):
        try:
            run_case(binary, name, *arguments, **options)
        except AssertionError as error:
            failures.append(f"{name}: {error}")
    assert not failures, "\n".join(failures)
