"""The profile's tables, and the ranking and folding of its findings."""
import re
from collections import Counter

import pytest
from harness import (PLAIN, babeltrace, compile_library, compile_program, offtrace, omp_include,
                     record, run_on_llvm, source)

TABLE_BYTES = 8 << 17
STEPS = 20


@pytest.fixture(scope="module")
def steps():
    return compile_program("analysis/steps.c")


def tables(report):
    return {key: table["rows"] for key, table in report["sections"]["transfers"]["tables"].items()}


def row_of(rows, **wanted):
    [row] = [row for row in rows if wanted.items() <= row.items()]
    return row


@pytest.mark.parametrize("clang", [19, 22])
def test_counts_and_bytes_equal_an_ompt_tool_on_llvm(clang):
    program = compile_program("analysis/checks/programs/traffic.c", clang=clang)
    tool = compile_library("analysis/checks/programs/ompt_counter.c", target=PLAIN,
                           flags=["-isystem", omp_include()])
    lines = run_on_llvm(program, version=clang, env={"OMP_TOOL_LIBRARIES": tool}).stdout.splitlines()
    seen = [(int(device), what, int(size)) for device, what, size in map(str.split, lines)]
    copies = [operation for operation in seen if operation[1] != "kernel"]
    profile = tables(record(program).report)

    assert len(copies) > 50
    for table in ("devices", "copies"):
        counts, volumes, sizes = Counter(), Counter(), Counter()
        for row in profile[table]:
            key = row["device"], row["direction"]
            counts[key] += row["count"]
            volumes[key] += row["bytes"]
            sizes.update({(*key, size["from_bytes"]): size["count"] for size in row["detail"]["rows"]})
        assert counts == Counter(copy[:2] for copy in copies)
        assert volumes == {key: sum(copy[2] for copy in copies if copy[:2] == key) for key in counts}
        assert sizes == Counter((*copy[:2], 1 << copy[2].bit_length() - 1) for copy in copies)
    assert {row["device"]: row["count"] for row in profile["kernels"]} == Counter(
        device for device, what, _ in seen if what == "kernel")


def test_rows_name_the_variable_and_line_and_agree_with_each_other(steps):
    profile = tables(record(steps, STEPS).report)
    table = row_of(profile["copies"], variable="table[0:length]")
    [kernel] = profile["kernels"]
    time = {row["part"]: row["time_ns"] for row in profile["time"]}

    assert (table["place"]["line"], table["direction"]) == (16, "to_device")
    assert (table["count"], table["bytes"]) == (STEPS, STEPS * TABLE_BYTES)
    assert table["bytes_per_second"] == table["bytes"] * 10**9 // table["time_ns"]
    assert (kernel["kernel"], kernel["count"]) == ("main:16", STEPS)
    assert 0 < kernel["shortest_ns"] <= kernel["mean_ns"] <= kernel["longest_ns"]
    assert time["kernels"] == kernel["time_ns"]
    assert time["copies"] == sum(row["time_ns"] for row in profile["copies"])
    assert all(time[part] > 0 for part in ("allocation", "initialization", "runtime"))


def test_findings_are_ranked_by_saving_and_scalars_fold_away(steps):
    recording = record(steps, STEPS, options=["--check-data"])
    notes = recording.report.findings()
    table = recording.report.finding("duplicate-transfer", "table")

    assert (table["count"], table["bytes"]) == (STEPS - 1, (STEPS - 1) * TABLE_BYTES)
    assert "wasting 19.9 MB of copying" in table["message"]
    assert "target data map(to: table[0:length])" in table["fix"]
    assert recording.report.finding("repeated-allocation", "table")["count"] == STEPS - 1
    assert recording.report.findings(variable="field") == []
    times = [note["nanoseconds"] for note in notes]
    assert times == sorted(times, reverse=True)

    def headlines(*options):
        text = offtrace("report", *options, recording.trace).stdout
        return {name for name in re.findall(r"^note\[\S+ \S+ (\w+)", text, re.M)}

    assert headlines() == {"table"}
    assert headlines("--all") == {"table", "scale"}


def test_a_plain_run_without_debug_information_gets_a_finding_and_a_hint():
    report = record(compile_program("analysis/steps.c", debug=False), 3).report
    assert report.finding("repeated-allocation")["bytes"] == 2 * (TABLE_BYTES + 8)
    assert any("--check-data" in hint for hint in report["hints"])


def test_a_few_cached_blocks_save_no_time_and_fold_away(steps):
    finding = record(steps, 3, 4096).report.finding("repeated-allocation", "table")
    assert finding["minor"] and "wasting 65.5 kB of allocation in all;" in finding["message"]


def test_stock_babeltrace_runs_the_analysis(steps):
    text = babeltrace(record(steps, 3).trace, "-c", "sink.offtrace.transfers").stdout
    assert "note[repeated-allocation]" in text and "Copies by variable and line" in text


def test_a_recording_without_copies_says_so(steps):
    recording = record(steps, 3, options=["--events", "constructs"])
    assert recording.report["findings"] == []
    assert tables(recording.report)["kernels"][0]["count"] == 3
    assert "holds no copies" in offtrace("report", recording.trace).stdout


def test_ranks_merge_and_show_their_imbalance(steps):
    report = record("mpiexec", "-n", 3, steps, 5).report
    profile = tables(report)
    copies = row_of(profile["imbalance"], part="copies")
    by_time = sorted(profile["ranks"], key=lambda row: row["copies_ns"])

    assert {row["rank"]: row["launches"] for row in profile["ranks"]} == {0: 5, 1: 10, 2: 15}
    assert row_of(profile["copies"], variable="table[0:length]")["count"] == 30
    assert (copies["least_ns"], copies["most_ns"]) == (by_time[0]["copies_ns"], by_time[2]["copies_ns"])
    assert copies["mean_ns"] == sum(row["copies_ns"] for row in by_time) // 3
    assert copies["rank"] == by_time[2]["rank"]
    assert "wasting 28.3 MB" in report.finding("repeated-allocation", "table")["message"]


def test_a_kernel_of_another_thread_counts_as_a_use():
    program = compile_program(source("""
        #include <pthread.h>
        #include <unistd.h>
        static int running[2], finish[2];
        static void *launch(void *unused) {
            int out = running[1], in = finish[0];
        #pragma omp target
            { char byte = 0; write(out, &byte, 1); read(in, &byte, 1); }
            return unused;
        }
        int main(void) {
            static int data[1024];
            pthread_t thread;
            char byte;
            pipe(running), pipe(finish);
            pthread_create(&thread, NULL, launch, NULL);
            read(running[0], &byte, 1);
        #pragma omp target data map(to : data)
            {}
            write(finish[1], &byte, 1);
            return pthread_join(thread, NULL);
        }"""))
    report = record(program).report
    assert report["totals"]["mappings"] == 1 and report["findings"] == []


def test_a_crash_leaves_no_mapping_judged_unused():
    program = compile_program(source("""
        int main(void) {
            static int data[1024];
        #pragma omp target enter data map(to : data)
            __builtin_trap();
        }"""))
    assert [finding["id"] for finding in record(program, status=None).report["findings"]] == ["crash"]
