"""offtrace report, log and why, and the same from stock babeltrace2."""
import json
import os
import pty
import re
import shutil

import pytest

from harness import (OFFTRACE, PLAIN, TESTS, babeltrace, compile_library, compile_program, offtrace,
                     read_report, record, run, source)
from harness.build import SANITIZER_LIBRARY

ANALYSES = ["lifetimes", "globals", "requires", "transfers", "data", "postmortem"]


def rows(report, table):
    return report["sections"]["lifetimes"]["tables"][table]["rows"]


@pytest.fixture(scope="module")
def long_trace(recorded):
    return recorded(100_000)


def test_totals_are_exact_for_100000_regions(long_trace):
    report = read_report(long_trace)
    report.assert_clean()
    totals = report["totals"]
    assert (totals["processes"], totals["launches"], totals["mappings"]) == (1, 100_000, 100_001)
    assert totals["to_device"] == {"count": 100_001, "bytes": 8000 + 64 * 100_000}
    assert totals["from_device"] == {"count": 100_001, "bytes": 8 + 64 * 100_000}


def test_lifetimes_give_each_site_and_its_history(leaky_trace):
    report = read_report(leaky_trace)
    report.assert_on_device()
    grid, row = rows(report, "sites")
    assert [grid[key] for key in ("variable", "device", "bytes", "times", "live")] == [
        "grid", 0, 8000, 1, 1]
    assert (row["variable"], row["bytes"], row["times"], row["live"]) == ("row", 64, 3, None)
    assert grid["lifetime"] > row["lifetime"] > row["longest"] > 0
    assert [(step["place"]["line"], step["change"], step["times"], step["count"])
            for step in grid["detail"]["rows"]] == [
        (13, "created", 1, 1), (15, "entered", 1, 2), (18, "entered", 3, 3),
        (18, "released", 3, 2), (22, "released", 1, 1)]
    memory, = rows(report, "memory")
    assert (memory["peak_bytes"], memory["live_bytes"]) == (8064, 8000)


def test_a_leaked_member_is_one_finding():
    report = record(compile_program("cases/lifetimes/leak_of_member.c"), on_device=False).report
    assert [finding["variable"] for finding in report.alarms()] == ["mesh->cells[:8]"]


def test_text_tells_a_finding_line_by_line(leaky_trace):
    assert """
warning[mapping-leak] loop.c:13: grid is still mapped on device 0 at exit (8.0 kB, count 1)
  loop.c:13  entered here
  loop.c:15  entered here
  loop.c:22  released here
  fix: give each enter data its exit data, or end with exit data map(delete: grid)
""" in offtrace("report", leaky_trace).stdout


def on_terminal(*command, env):
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
        run(*command, stdout=terminal, stderr=terminal,
            env={"TERM": "xterm", "NO_COLOR": None, **env})
        os.write(theirs, b"\0")
        shown = b""
        while not shown.endswith(b"\0"):
            shown += screen.read(1 << 16)
        return shown[:-1].decode()


def test_colour_is_only_for_a_terminal(leaky_trace):
    command = OFFTRACE, "report", "--only", "lifetimes", leaky_trace
    assert "\033[1;33mwarning[" in on_terminal(*command, env={})
    assert "\033" not in on_terminal(*command, env={"NO_COLOR": "1"})
    assert "\033" not in run(*command).stdout


@pytest.mark.parametrize("tick", [0, 1_000_000])
def test_only_a_long_read_shows_a_bar_and_takes_it_away(clean_trace, tick):
    clock = compile_library(source(f"""
        long g_get_monotonic_time(void) {{
            static long microseconds;
            return microseconds += {tick};
        }}""", "clock.c"), target=PLAIN)
    shown = on_terminal(OFFTRACE, "report", "--only", "data", clean_trace,
                        env={"LD_PRELOAD": f"{SANITIZER_LIBRARY} {clock}"})
    bars, title, _ = shown.partition("\033[1mofftrace report")
    assert title and "1,000 launches" in shown
    assert re.fullmatch(r"(\r\033\[Kreading the trace \[[# ]+\] \d+%)+\r\033\[K" if tick else "", bars)


def test_a_trace_of_format_version_1_stays_readable():
    report = read_report(TESTS / "analysis" / "version1")
    assert report["complete"] and report["processes"][0]["ending"] == "normal"
    assert (report["totals"]["launches"], report["totals"]["mappings"]) == (3, 4)
    assert report["totals"]["to_device"] == {"count": 4, "bytes": 8192}
    leak, = report.alarms()
    assert (leak["id"], leak["variable"]) == ("mapping-leak", "grid")
    assert [place["line"] for place in leak["locations"]] == [13, 15, 22]


def test_without_debug_information_kernels_have_names_and_one_hint():
    trace = record(compile_program("analysis/loop.c", debug=False), 2, "leak").trace
    text = offtrace("report", trace).stdout
    assert text.count("-g") == 1 and "warning[mapping-leak]" in text
    assert "launch main:18" in offtrace("log", trace).stdout
    assert "-g" in offtrace("why", trace, "grid", status=2).stderr


def test_with_debug_information_there_is_no_hint(leaky_trace):
    assert "-g" not in offtrace("report", leaky_trace).stdout


def test_names_stay_text():
    program = compile_program(source('''
        int main(void) {
            int größe[4] = {0};
        #line 7 "a\\033[2J\\"\\377.c"
        #pragma omp target enter data map(to : größe)
        }''', "names.c"))
    recording = record(program)
    leak = recording.report.finding("mapping-leak", "größe")
    assert leak["locations"][0]["file"].endswith('a\033[2J"\ufffd.c')
    for command in ["report", recording.trace], ["log", recording.trace], [
            "why", recording.trace, "größe"]:
        text = offtrace(*command).stdout
        assert "größe" in text and "a\\x1b[2J" in text and "\033" not in text


def test_a_program_that_never_reached_the_runtime_is_not_clean():
    trace = record(compile_program(source("int main(void) { return 0; }"), target=PLAIN),
                   on_device=False).trace
    text = offtrace("report", "--error-exitcode", 7, trace, status=7).stdout
    assert "never reached" in text.splitlines()[0] and "0 errors" not in text
    assert not read_report(trace)["complete"]


@pytest.mark.parametrize("command", [["report"], ["log"], ["timeline"]])
@pytest.mark.parametrize("name, words", [("absent", "No such file"), ("empty", "holds no trace"),
                                         ("file", "is a file")])
def test_what_is_no_trace_gets_one_line(tmp_path, command, name, words):
    (tmp_path / "empty").mkdir()
    (tmp_path / "empty" / "circle").symlink_to(".")
    (tmp_path / "file").write_text("text")
    result = offtrace(*command, name, status=2)
    assert words in result.stderr and result.stderr.count("\n") == 1 and not result.stdout


@pytest.mark.parametrize("arguments, words", [
    (["report", "--format", "xml"], "unknown format 'xml'; choose from: text json html"),
    (["report", "--only", "lifetimes,leaks"], "unknown analysis 'leaks'"),
    (["report", "--error-exitcode", "256"], "0 to 255"),
    (["timeline", "--from", "soon"], "'soon' is no time"),
    (["timeline", "--from", "2", "--to", "1500ms"], "is before"),
])
def test_a_bad_option_is_named(leaky_trace, arguments, words):
    assert words in offtrace(*arguments, leaky_trace, status=2).stderr


def test_a_full_disk_is_an_error(leaky_trace):
    with open("/dev/full", "w") as full:
        assert "No space" in offtrace("report", leaky_trace, stdout=full, status=2).stderr


def test_only_chooses_analyses(leaky_trace):
    assert list(read_report(leaky_trace, "--only", "lifetimes")["sections"]) == ["lifetimes"]
    assert not read_report(leaky_trace, "--only", "transfers,data").findings("mapping-leak")


def test_a_trace_reads_the_same_when_moved(leaky_trace, tmp_path):
    moved = shutil.copytree(leaky_trace, tmp_path / "else where")
    assert read_report(moved) == read_report(leaky_trace)


@pytest.mark.parametrize("name", ["report", *ANALYSES])
def test_stock_babeltrace_gives_the_same_report(leaky_trace, name):
    only = [] if name == "report" else ["--only", name]
    assert (babeltrace(leaky_trace, "-c", f"sink.offtrace.{name}").stdout ==
            offtrace("report", *only, leaky_trace).stdout)


def test_stock_babeltrace_takes_parameters(leaky_trace):
    sink = leaky_trace, "-c", "sink.offtrace.report", "-p"
    assert json.loads(babeltrace(*sink, "format=json").stdout) == read_report(leaky_trace)
    assert "'colour'" in babeltrace(*sink, "colour=yes", status=1).stderr


def steps(text):
    return [re.sub(r"^.*?\d+/\d+  ", "", line) for line in text.splitlines()]


def test_log_nests_steps_under_their_construct(leaky_trace):
    lines = steps(offtrace("log", leaky_trace).stdout)
    at = lines.index("enter_data on device 0 at loop.c:15")
    assert re.fullmatch(r"  map\(to: grid\) finds .* count 2; copy: already_present", lines[at + 1])
    assert lines[-1] == "the process ends normally"
    assert (len(offtrace("log", "--all", leaky_trace).stdout.splitlines()) ==
            read_report(leaky_trace)["totals"]["events"])


def test_log_ends_quietly_when_its_reader_does(clean_trace):
    result = run("sh", "-c", '"$0" log "$1" | head -n 1', OFFTRACE, clean_trace)
    assert result.stdout.count("\n") == 1 and not result.stderr


def test_why_tells_one_variables_history(leaky_trace):
    lines = steps(offtrace("why", leaky_trace, "grid").stdout)
    assert lines[0].startswith("loop.c:13 target enter data: map(to: grid) creates")
    assert sum("launch main:18" in line for line in lines) == 3
    assert any(line.startswith("loop.c:21 target update: copy 8 B") for line in lines)
    assert lines[-1].startswith("still live at exit")
    assert not any("row" in line for line in lines)


def test_why_follows_other_names_and_members():
    trace = record(compile_program(source("""
        struct mesh { int n; double *cells; };
        static double store[8];
        int main(void) {
            struct mesh whole = {8, store}, *m = &whole;
        #pragma omp target data map(to : store)
        #pragma omp target map(tofrom : m->cells[0 : m->n])
            m->cells[0] = 1;
        }"""))).trace
    assert "m->cells[0:m->n]" in offtrace("why", trace, "store").stdout
    for name in "cells", "m->cells":
        assert "mapped as store" in offtrace("why", trace, name).stdout
    assert "it has m" in offtrace("why", trace, "n", status=2).stderr


def test_why_folds_a_long_loop_but_keeps_its_end(clean_trace):
    folded = offtrace("why", clean_trace, "grid").stdout
    assert folded.count("\n") < 220 and "loop.c:22" in folded and "--all" in folded
    assert offtrace("why", "--all", clean_trace, "grid").stdout.count("launch") == 1000
