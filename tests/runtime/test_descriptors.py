"""A program may close or reuse any descriptor's number, and its own files stay its own."""
from pathlib import Path

import pytest
from harness import RUNTIME_FOLDER, compile_library, compile_program, offtrace, record, run, source
from harness.recording import losses

PROGRAM = "runtime/programs/take_descriptors.c"
ROOM_ABOVE, NO_ROOM_ABOVE = ["prlimit", "--nofile=1024:4096"], ["prlimit", "--nofile=1024"]
CLOSING = ["loop", "closefrom", "close_range"]


def assert_files_are_its_own():
    assert {path.read_text() for path in Path().glob("own-*")} == {"before after"}


@pytest.mark.parametrize("options", [[], ["--flight-recorder"]])
@pytest.mark.parametrize("way, limits", [
    *((way, limits) for way in [*CLOSING, "low_dup2"] for limits in (ROOM_ABOVE, NO_ROOM_ABOVE)),
    ("all_dup2", ROOM_ABOVE)])
def test_the_program_and_its_trace_are_whole(way, limits, options):
    report = record(*limits, compile_program(PROGRAM), way, options=options).report
    assert_files_are_its_own()
    report.assert_clean()
    assert report["totals"]["launches"] == 2002


@pytest.mark.parametrize("options", [[], ["--flight-recorder"]])
def test_a_program_that_takes_every_number_gets_it_and_the_loss_is_named(options):
    trace = record(*NO_ROOM_ABOVE, compile_program(PROGRAM), "all_dup2", options=options).trace
    assert_files_are_its_own()
    assert "disconnected" in losses(trace)


@pytest.mark.parametrize("way", [*CLOSING, "low_dup2", "all_dup2", "system_call"])
def test_a_linked_program_needs_no_preloading(way):
    program = compile_program(PROGRAM, flags=[f"-Wl,-rpath,{RUNTIME_FOLDER}"])
    assert str(RUNTIME_FOLDER) in run("ldd", program).stdout
    record(*NO_ROOM_ABOVE, "env", "-u", "LD_PRELOAD", program, way)
    assert_files_are_its_own()


@pytest.mark.parametrize("options", [[], ["--flight-recorder"]])
@pytest.mark.parametrize("way", ["closefrom", "low_dup2"])
def test_a_program_that_links_lttng_itself(way, options):
    flags = ["-Wl,--no-as-needed", "-llttng-ust", "-llttng-ust-common"]
    record(compile_program(PROGRAM, flags=flags), way, options=options).report.assert_clean()
    assert_files_are_its_own()


@pytest.mark.parametrize("way", ["closefrom", "low_dup2"])
def test_nor_does_one_that_opens_the_runtime_late(way):
    library = compile_library(PROGRAM, flags=["-Dmain=take", f"-Wl,-rpath,{RUNTIME_FOLDER}"])
    script = ("import ctypes, sys; words = (ctypes.c_char_p * 2)(b'', sys.argv[2].encode());"
              "sys.exit(ctypes.CDLL(sys.argv[1]).take(2, words))")
    record("env", "-u", "LD_PRELOAD", "python3", "-c", script, library, way)
    assert_files_are_its_own()


def test_the_program_sees_its_own_limit_and_gets_all_of_it():
    command = [*ROOM_ABOVE, compile_program(PROGRAM), "count"]
    unrecorded = offtrace("exec", *command, env={"OFFTRACE_LTTNG": 0}).stdout
    assert record(*command).stdout == unrecorded and unrecorded.endswith(" of 1024\n")


def test_a_child_keeps_three_quarters_of_a_limit_that_its_parent_lowered():
    program = compile_program(source("""
        #include <stdio.h>
        #include <sys/resource.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(void) {
        #pragma omp target
            ;
            setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32});
            if (fork())
                return wait(NULL) < 0;
            int highest = 0;
            for (int fd; (fd = dup(0)) >= 0;)
                highest = fd;
            printf("%d", highest);
        }"""))
    recording = record(program)
    assert int(recording.stdout) >= 23 and losses(recording.trace) == ["no_buffers"]
