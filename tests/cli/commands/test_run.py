"""`offtrace run` and `exec` as a user meets them: streams, statuses, folders and bad input."""
import contextlib
import os
import re
import shutil
import signal
import stat
from pathlib import Path

import pytest
from harness import (OFFTRACE, PLAIN, TESTS, compile_library, compile_program, llvm_folder,
                     offtrace, read_report, record, run, run_exec, source, wait_until)
from harness.recording import (count_events, loop, losses, running_loop, side_file, stop_loop,
                               watched)

SUM = """
int sum(void) {
    int terms[3] = {1, 2, 3}, total = 0;
#pragma omp target map(to : terms) map(from : total)
    total = terms[0] + terms[1] + terms[2];
    return total;
}"""


def one_line(result):
    line, = result.stderr.splitlines()
    assert line.startswith("offtrace: ")
    return line


def test_full_rate_loses_nothing():
    report = record(loop(), 100_000).report
    report.assert_clean()
    assert report["totals"]["launches"] == 100_000
    assert report["totals"]["from_device"] == {"count": 100_000, "bytes": 3_200_000}


def test_small_buffers_make_the_program_wait_and_lose_nothing():
    report = record(loop(), 5_000, options=["--ring-size", "512k"]).report
    report.assert_clean()
    assert report["totals"]["launches"] == 5_000


def test_report_goes_to_stderr_and_names_the_new_folder():
    result = offtrace("run", loop(), 3)
    trace, = Path().glob("offtrace-*")
    assert result.stdout == "done\n"
    assert "lasting" in result.stderr and trace.name in result.stderr
    assert count_events(trace) == read_report(trace)["totals"]["events"]


def test_four_runs_at_once_see_only_their_own():
    with contextlib.ExitStack() as stack:
        runs = [stack.enter_context(watched(OFFTRACE, "run", "--no-report", "-o", f"trace-{n}",
                                            loop(), 1000 * n)) for n in range(1, 5)]
        assert [process.finish()[0] for process in runs] == [0] * 4
    for n in range(1, 5):
        report = read_report(f"trace-{n}")
        report.assert_clean()
        assert (report["totals"]["processes"], report["totals"]["launches"]) == (1, 1000 * n)


def test_wrapper_scripts_and_their_children_are_recorded():
    report = record("sh", "-c", '"$0" 2; "$0" 3 & (sleep 0.2; "$0" 4) &', loop()).report
    report.assert_clean()
    assert (report["totals"]["processes"], report["totals"]["launches"]) == (3, 9)


def test_a_process_that_outlives_the_run_is_a_loss():
    with watched(OFFTRACE, "run", "--no-report", "-o", "trace", "sh", "-c", '"$0" 1 wait &',
                 loop()) as process:
        assert process.wait(60) == 0
        stop_loop()
        assert process.finish()[1] == "done\n"
    assert losses("trace") == ["outlived"]


@pytest.mark.parametrize("tags", ["--disable-new-dtags", "--enable-new-dtags"])
@pytest.mark.clang(16, 19)
def test_rpath_and_runpath_do_not_win(tags, clang):
    program = compile_program("cli/programs/loop.c", clang=clang,
                              flags=[f"-Wl,{tags},-rpath,{llvm_folder(clang)}"])
    assert record(program, 5).report["totals"]["launches"] == 5


def test_streams_descriptors_and_status_pass_through():
    script = 'cat; echo err >&2; echo "$@" >&7; ls /proc/$$/fd | xargs >&7; exit 42'
    result = run("sh", "-c", 'exec "$@" 7>seven', "-", OFFTRACE, "run", "--no-report", "-o", "t",
                 "sh", "-c", script, "-", "--help", "a b", "--", input="in\n", status=42)
    assert (result.stdout, result.stderr) == ("in\n", "err\n")
    arguments, descriptors = Path("seven").read_text().splitlines()
    assert arguments == "--help a b --"
    assert {"0", "1", "2", "7"} <= set(descriptors.split()) <= {"0", "1", "2", "3", "4", "7"}
    assert side_file("t", "launch")["exit_status"] == 42


def test_the_status_passes_through_when_nobody_reads_the_report():
    with watched(OFFTRACE, "run", "sh", "-c", "exit 42") as process:
        process.stderr.close()
        assert process.wait(60) == 42


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1])
def test_signals_reach_the_program(number):
    with running_loop(1, "wait") as process:
        process.send_signal(number)
        assert process.finish()[0] == -number
    launch = side_file("trace", "launch")
    assert (launch["signal"], launch["stopped"]["by"]) == (number, "signal")


def test_a_signal_that_the_program_handles_does_not_stop_it():
    script = "trap 'echo caught; exit 0' USR2; touch ready; while :; do sleep 0.05; done"
    with watched(OFFTRACE, "run", "--no-report", "-o", "trace", "sh", "-c", script) as process:
        wait_until(Path("ready").exists)
        process.send_signal(signal.SIGUSR2)
        assert process.finish()[:2] == (0, "caught\n")
    assert "stopped" not in side_file("trace", "launch")


def test_ignored_and_blocked_signals_are_inherited():
    start = ["env", "--ignore-signal=HUP,CHLD", "--block-signal=USR1"]
    show = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    assert run(*start, OFFTRACE, "run", "--no-report", *show).stdout == run(*start, *show).stdout


def test_working_folders_are_private_and_nothing_is_left():
    with running_loop(1, "wait") as process:
        maps = Path(f"/proc/{side_file('trace', 'launch')['pid']}/maps").read_text()
        rings = Path(next(line.split()[-1] for line in maps.splitlines()
                          if "/steps_0" in line).split("/ust/")[0])
        variables = Path(f"/proc/{side_file('trace', 'launch')['pid']}/environ").read_text()
        home = Path(variables.split("LTTNG_HOME=")[1].split("\0")[0])
        for folder in (rings, home, Path("trace")):
            assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        stop_loop()
        assert process.finish()[0] == 0
        assert process.processes() == []
    assert not rings.exists() and not home.exists()
    assert not list(Path("trace").rglob(".*"))


def test_an_earlier_trace_is_not_overwritten_unasked():
    trace = record(loop(), 1).trace
    before = {path: path.read_bytes() for path in trace.rglob("*") if path.is_file()}
    for ranks in ({}, {"PMI_RANK": 1, "PMI_SIZE": 2}):
        result = offtrace("run", "-o", trace, "touch", "ran", env=ranks, status=2)
        assert "is not empty" in one_line(result)
    assert {path: path.read_bytes() for path in trace.rglob("*") if path.is_file()} == before
    assert not Path("ran").exists()


def test_code_addresses_get_lines_that_outlast_the_binary():
    text = """#include <omp.h>
    int main(void) {
        void *block = omp_target_alloc(64, 0);
        omp_target_free(block, 0);
    }"""
    for number, flags in enumerate([[], ["-no-pie"]]):
        program = shutil.copy(compile_program(source(text, "api.c"), flags=flags), f"./api{number}")
        trace = record(program, on_device=False).trace
        os.unlink(program)
        places = {(Path(place["file"]).name, place["line"], place["function"])
                  for place in side_file(trace, "recording")["addresses"]}
        assert places == {("api.c", 3, "main"), ("api.c", 4, "main")}
        assert "api.c:3" in offtrace("log", trace).stdout


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]], ids=["build-id", "none"])
def test_a_program_that_is_rebuilt_during_the_run_gets_no_lines_of_the_new_one(flags):
    text = """#include <omp.h>
    #include <stdlib.h>
    int main(int argc, char **argv) {
        if (argc > 1 && system(argv[1])) return 1;
        omp_target_free(omp_target_alloc(64, 0), 0);
    }"""
    shutil.copy(compile_program(source(text, "old.c"), flags=flags), "api")
    shutil.copy2(compile_program(source("// New.\n" + text, "new.c"), flags=flags), "next")
    trace = record("sh", "-c", "./api 'mv next api' && ./api", on_device=False).trace
    log = offtrace("log", trace)
    calls = re.findall(r"omp_target_alloc .* at (\S+)", log.stdout)
    assert len(calls) == 2 and calls[0].startswith("api+0x") and calls[1] == "new.c:6"
    assert "api was rebuilt or removed during the run" in log.stderr


@pytest.mark.parametrize("options", [[], ["--check-data"]])
@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_program_with_a_shared_sanitizer(sanitizer, options):
    library = compile_library(source(SUM, "sum.c"))
    main = source("int sum(void); int main(void) { return sum() != 6; }")
    run("gcc", f"-fsanitize={sanitizer}", main, library, "-o", "app",
        f"-Wl,-rpath-link,{llvm_folder(19)}")
    recording = record("./app", options=options, env={
        "ASAN_OPTIONS": "exitcode=9", "TSAN_OPTIONS": "ignore_noninstrumented_modules=1"})
    recording.report.assert_clean()
    assert recording.stderr == ""


def test_a_program_that_fails_before_it_offloads_is_not_said_to_do_none():
    report = offtrace("run", "sh", "-c", "exit 3", status=3).stderr
    assert "exited with status 3 before it reached" in report and "no offloading" not in report


def test_a_second_thread_that_overtakes_the_start_loses_no_event():
    library = compile_library(source(SUM, "sum.c"))
    program = compile_program("cli/programs/overtake.c", target=PLAIN, flags=["-rdynamic"])
    recording = record(program, library)
    recording.report.assert_clean()
    assert recording.stdout == "overtook\n" and recording.report["totals"]["processes"] == 1
    events = re.findall(r"omptarget:(\w+):", run("babeltrace2", recording.trace).stdout)
    assert events[0] == "process_start" and {"library_register", "entry"} <= set(events)


def test_error_exitcode_and_suppressions():
    leak = compile_program(TESTS / "cases/lifetimes/leak.c")
    Path("known").write_text("mapping-leak:*\n")
    loud = offtrace("run", "-o", "a", "--error-exitcode", 9, leak, status=9)
    quiet = offtrace("run", "-o", "b", "--error-exitcode=9", "--no-report", leak, status=9)
    assert "mapping-leak" in loud.stderr and quiet.stderr == ""
    offtrace("run", "-o", "c", "--error-exitcode=9", "--suppress", "known", leak)
    offtrace("run", "-o", "d", "--error-exitcode=9", loop(), 1)


def test_check_data_reaches_the_runtime():
    recording = record("sh", "-c", 'echo "$LD_PRELOAD"; "$0" 1', loop(), options=["--check-data"])
    assert "libofftrace-heap.so" in recording.stdout
    assert "check_data = 1" in run("babeltrace2", recording.trace).stdout


def test_a_program_without_this_runtime_is_never_clean():
    static = compile_program(source("int main(void) { return 0; }", "main.c"), target=PLAIN,
                             flags=["-static"])
    for number, program in enumerate(["true", static]):
        result = offtrace("run", "-o", number, "--error-exitcode=9", program, status=9)
        assert "runtime" in result.stderr
        assert read_report(number)["totals"]["processes"] == 0


def test_exec_swaps_the_runtime_and_records_nothing():
    assert run_exec(loop(), 2).stdout == "done\n"
    assert [path.name for path in Path().iterdir()] == ["progress"]
    assert offtrace("exec", "sh", "-c", "kill -SEGV $$", status=None).status == -signal.SIGSEGV


@pytest.mark.parametrize("command", ["run", "exec"])
def test_a_program_that_cannot_run(command):
    Path("text").write_text("")
    assert "No such file" in one_line(offtrace(command, "./absent\x1b[2J", status=127))
    assert "\x1b" not in offtrace(command, "./absent\x1b[2J", status=127).stderr
    assert "Permission denied" in one_line(offtrace(command, "./text", status=126))
    assert [path.name for path in Path().iterdir()] == ["text"]


@pytest.mark.parametrize("arguments, named", [
    (["-o", "/proc/trace"], "/proc/trace"),
    (["-o", "/dev/null"], "/dev/null"),
    (["--events", "some"], "lifecycle, constructs or all"),
    (["--timeout", "0"], "--timeout"),
    (["--timeout", "nan"], "--timeout"),
    (["--timeout", "5 minutes"], "--timeout"),
    (["--max-size", "12Q"], "--max-size"),
    (["--max-size", "-5M"], "--max-size"),
    (["--ring-size", "1k"], "--ring-size"),
    (["--relay", "file:///tmp"], "net://"),
    (["--relay", "net://127.0.0.1", "--flight-recorder"], "--flight-recorder"),
    (["--error-exitcode", "256"], "--error-exitcode"),
    (["--suppress", "absent"], "absent"),
    (["--colour"], "--colour"),
])
def test_bad_options_are_refused_before_the_program_runs(arguments, named):
    assert named in one_line(offtrace("run", *arguments, "--", "touch", "ran", status=2))
    assert list(Path().iterdir()) == []


def test_a_missing_or_broken_daemon_is_named():
    result = offtrace("run", "/bin/true", env={"PATH": "/nowhere"}, status=2)
    assert "lttng-tools" in one_line(result)
    broken = Path("sessiond").resolve()
    broken.write_text("#!/bin/sh\necho 'Error: out of order' >&2\nexit 1\n")
    broken.chmod(0o755)
    result = offtrace("run", "/bin/true", env={"LTTNG_SESSIOND_PATH": broken}, status=2)
    assert "out of order" in one_line(result)
    assert [path.name for path in Path().iterdir()] == ["sessiond"]


def test_help_and_version():
    assert offtrace("--version").stdout.startswith("offtrace ")
    overview = offtrace("--help").stdout
    for command in "run exec report log why timeline inspect attach snapshot".split():
        assert f"\n  {command} " in overview
        assert f"offtrace {command} " in offtrace(command, "--help").stdout.split("Examples:")[1]
    assert "--help" in one_line(offtrace("walk", status=2))
    assert "PROGRAM" in one_line(offtrace("run", status=2))
