"""Phases from <offtrace.h> and from NVTX, and reports on a part of a run."""
import json

import pytest
from harness import CUDA, compile_library, compile_program, offtrace, read_report, record, source
from harness.compilers import PLAIN
from harness.product import run_on_llvm
from solvers import rows, solver


def phases(report, *keys):
    return {(row["phase"], row["occurrence"]): tuple(row[key] for key in keys)
            for row in rows(report, "phases", "phases")}


def test_the_table_has_the_first_occurrence_apart_and_findings_name_their_phase():
    recording = record(solver(), 5, "leak")
    assert phases(recording.report, "times", "launches", "to_device_bytes", "from_device_bytes") == {
        ("setup", "first"): (1, 0, 512, 0), ("step", "first"): (1, 1, 0, 64), ("step", "later"): (4, 4, 0, 384),
        ("exchange", "first"): (1, 0, 0, 64), ("exchange", "later"): (4, 0, 0, 384)}
    assert recording.report.finding("mapping-leak")["phases"] == ["setup"]
    assert "  in phase setup\n" in offtrace("report", recording.trace).stdout
    events = json.loads(offtrace("timeline", recording.trace).stdout)["traceEvents"]
    assert sum(event["name"] == "step" and event["ph"] == "b" for event in events) == 5


def test_the_header_does_nothing_on_llvms_runtime():
    run_on_llvm(solver(), 3)


def test_a_phase_cuts_the_totals_the_tables_and_the_findings():
    trace = record(solver("-DWASTEFUL"), 6, "leak").trace
    exchange, step, setup = (read_report(trace, "--phase", name) for name in ("exchange", "step", "setup"))
    assert exchange["totals"]["from_device"] == {"count": 6, "bytes": 576} and exchange["findings"] == []
    assert (exchange["totals"]["launches"], step["totals"]["launches"], step["totals"]["mappings"]) == (0, 6, 6)
    assert [row["variable"] for row in rows(step, "lifetimes", "sites")] == ["grid"]
    assert step.finding("repeated-allocation")["phases"] == ["step"]
    assert [row["peak_bytes"] for row in rows(setup, "lifetimes", "memory")] == [512]
    assert "Nothing happened in that part" in offtrace("report", "--from", "900", trace).stdout
    assert not step.findings("mapping-leak") and setup.findings("mapping-leak")
    assert "it has exchange, setup and step" in offtrace("report", "--phase", "Step", trace, status=2).stderr


def test_two_times_divide_a_run_between_them():
    recording = record(solver(), 20000)
    whole = recording.report["totals"]
    middle = whole["nanoseconds"] * 4 // 5
    before, after = (read_report(recording.trace, *option)["totals"]
                     for option in (("--to", f"{middle}ns"), ("--from", f"{middle + 1}ns")))
    assert before["launches"] + after["launches"] == 20000
    assert before["events"] + after["events"] == whole["events"] and before["events"] and after["events"]


RANGES = """
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
static void work(void) {
#pragma omp target
    ;
}
int main(void) {
    nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
    nvtxEventAttributes_t named = {NVTX_VERSION, sizeof(named), .messageType = NVTX_MESSAGE_TYPE_REGISTERED};
    named.message.registered = nvtxDomainRegisterStringA(domain, "registered");
    const int level = nvtxRangePushA("pushed");
    const nvtxRangeId_t range = nvtxRangeStartW(L"started");
    work();
    nvtxRangePop();
    nvtxDomainRangePushEx(domain, &named);
    work();
    nvtxRangeEnd(range);
    work();
    nvtxDomainRangePop(domain);
    work();
    printf("%d\\n", level);
}"""
TOOL = """
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
static int push(const char *name) { printf("the tool saw %s\\n", name); return 42; }
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t lookup) {
    NvtxFunctionTable table;
    unsigned size;
    ((const NvtxExportTableCallbacks *)lookup(NVTX_ETID_CALLBACKS))->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size);
    *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
    return 1;
}"""


@pytest.mark.cuda
@pytest.mark.parametrize("has_tool", [False, True])
def test_nvtx_ranges_are_phases_beside_the_users_tool(has_tool):
    flags = [f"-idirafter{CUDA}/include"]
    env = {"NVTX_INJECTION64_PATH": compile_library(source(TOOL, "tool.c"), target=PLAIN, flags=flags)} if has_tool else {}
    recording = record(compile_program(source(RANGES), flags=flags), env=env)
    assert recording.stdout == ("the tool saw pushed\n42\n" if has_tool else "0\n")
    assert phases(recording.report, "launches") == {
        ("pushed", "first"): (1,), ("started", "first"): (2,), ("registered", "first"): (2,)}
