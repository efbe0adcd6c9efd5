"""Programs with real cubins, on the fake driver."""
import re
import signal

import pytest

from plugins.cuda.cubins import CONSTRUCTORS, has_array_kernels
from plugins.cuda.fake_driver import exec_on_fake, record_on_fake
from harness import (PLAIN, RUNTIME_FOLDER, SM_90, babeltrace, compile_library,
                     compile_program, offtrace, record, run, source)

TWO_GPUS = {"FAKE_CUDA_GPUS": "90,90"}
ONE_REGION = """
    int main(void) {
        long value = 1;
    #pragma omp target map(value)
        value++;
    }
"""


def scenarios():
    return compile_program("plugins/cuda/programs/scenarios.c", target=SM_90,
                           flags=["-O1", "-gline-tables-only"])


def one_region(target=SM_90, clang=19):
    return compile_program(source(ONE_REGION), target=target, clang=clang, debug=False)


def test_plugin_links_no_driver_and_exports_only_its_table():
    plugin = RUNTIME_FOLDER / "plugins/cuda.so"
    assert "libcuda" not in run("readelf", "-d", plugin).stdout
    assert run("nm", "-D", "--defined-only", "-j", plugin).stdout.split() == ["offtrace_plugin"]


def test_driver_starts_only_when_it_is_needed():
    assert exec_on_fake(scenarios(), "nothing")[1].calls() == []
    assert exec_on_fake(scenarios(), "region")[1].sections()["start"] == []


@pytest.mark.parametrize("clang", [14, 16])
def test_older_compilers_images_run(clang):
    _, log = exec_on_fake(one_region("sm_80", clang), env={"FAKE_CUDA_GPUS": "80"})
    launch, = log.of("launch")
    assert (launch["grid"], launch["parameters"]) == ([1, 1, 1], ["*1"])
    assert launch["environment"] == [1 << 32, 0]


def test_image_without_the_kernel_for_its_constructors_is_refused():
    program = compile_program(CONSTRUCTORS, target=SM_90, debug=False,
                              flags=["-O1", "-mllvm", "-nvptx-emit-init-fini-kernel=false"])
    assert not has_array_kernels(program)
    result, log = exec_on_fake(program, status=-signal.SIGABRT)
    assert "the image lacks nvptx$device$init" in result.stderr and not log.of("launch")


def test_each_gpu_gets_its_best_image():
    program = one_region("sm_80,sm_86,sm_90")
    for gpu, image in [(80, 80), (86, 86), (89, 86), (90, 90)]:
        _, log = exec_on_fake(program, env={"FAKE_CUDA_GPUS": gpu})
        assert [line["load"] for line in log.of("load")] == [image]


@pytest.mark.parametrize("gpus, used", [("90,90", [0, 1]), ("80,90", [1])])
def test_kernels_learn_their_openmp_device_number(gpus, used):
    result, log = exec_on_fake(scenarios(), "each_device", env={"FAKE_CUDA_GPUS": gpus})
    assert int(result.stdout) == len(used)
    assert [(launch["gpu"], launch["environment"][0] >> 32, launch["environment"][1])
            for launch in log.of("launch")] == [(gpu, len(used), i) for i, gpu in enumerate(used)]


def test_broken_gpu_does_not_hide_the_next():
    result, log = exec_on_fake(scenarios(), "each_device",
                               env={**TWO_GPUS, "FAKE_CUDA_FAIL": "cuDeviceGetName:1:999"})
    assert int(result.stdout) == 1
    assert [launch["gpu"] for launch in log.of("launch")] == [1]


def test_indirect_table_is_sorted_by_host_address():
    result, log = exec_on_fake(scenarios(), "indirect")
    assert log.of("launch")[0]["indirect"][::2] == sorted(map(int, result.stdout.split()))


@pytest.mark.parametrize("no_peers, enabled", [(0, 1), (1, 0)])
def test_copies_between_gpus_skip_the_host(no_peers, enabled):
    _, log = exec_on_fake(scenarios(), "peers", env={**TWO_GPUS, "FAKE_CUDA_NO_PEERS": no_peers})
    assert [line["copy"] for line in log.of("copy")].count("peer") == 3
    assert log.calls().count("cuCtxEnablePeerAccess") == enabled


@pytest.mark.parametrize("scenario", ["threads", "nowait"])
def test_kernels_overlap(scenario):
    _, log = exec_on_fake(scenarios(), scenario, env={"FAKE_CUDA_MEET": 3})
    assert len(log.of("launch")) == log.calls().count("cuStreamCreate") == 3


def test_initial_streams_are_made_ahead():
    _, log = exec_on_fake(scenarios(), "region", env={"LIBOMPTARGET_NUM_INITIAL_STREAMS": 5})
    assert log.calls().count("cuStreamCreate") == 5


def test_cached_blocks_are_given_back_before_memory_runs_out():
    _, log = exec_on_fake(scenarios(), "full_memory", env={"FAKE_CUDA_MEMORY": 2 << 20})
    assert "cuMemAlloc cuGetErrorName cuGetErrorString cuCtxSetCurrent cuMemFree" in " ".join(log.calls())


def test_exit_after_a_device_reset_is_quiet():
    assert exec_on_fake(scenarios(), "reset")[0].stderr == ""


def test_child_can_offload_only_if_its_parent_has_not():
    result, log = exec_on_fake(scenarios(), "forks")
    assert result.stdout.split() == ["0", "0", str(-signal.SIGABRT)]
    assert "fork before the first offload" in result.stderr
    assert len(log.of("launch")) == 3


def test_closed_library_leaves_the_gpu():
    library = compile_library(source(ONE_REGION.replace("main", "work"), "work.c"), target=SM_90,
                              debug=False)
    program = compile_program(source("""
        #include <dlfcn.h>
        int main(int argc, char **argv) {
            for (int i = 0; i < 3; i++) {
                void *library = dlopen(argv[1], RTLD_NOW);
                ((int (*)(void))dlsym(library, "work"))();
                dlclose(library);
            }
        }"""), target=PLAIN)
    _, log = exec_on_fake(program, library)
    assert len(log.of("launch")) == len(log.of("load")) == 3
    assert log.calls().count("cuModuleUnload") >= 2


def test_device_time_is_taken_only_while_recording():
    assert not any("Event" in call for call in exec_on_fake(scenarios(), "region")[1].calls())
    recording, _ = record_on_fake(scenarios(), "region")
    recording.report.assert_clean()
    times = re.findall(r"device_time.*is_launch = (\d).*duration = (\d+)",
                       babeltrace(recording.trace).stdout)
    assert times[-3:] == [("0", "1128"), ("1", "5000"), ("0", "1128")]
    tables = recording.report["sections"]["transfers"]["tables"]
    assert [row["time_ns"] for row in tables["kernels"]["rows"]] == [5000]
    assert [row["time_ns"] for row in tables["devices"]["rows"]] == [1128, 1128]


def test_faulting_kernel_is_reported_with_the_error_the_call_and_the_line():
    recording, _ = record_on_fake(scenarios(), "region", env={"FAKE_CUDA_FAULT": "region_on"},
                                  status=128 + signal.SIGABRT)
    for text in (recording.stderr, offtrace("report", recording.trace).stdout):
        for part in ("CUDA_ERROR_ILLEGAL_ADDRESS", "cuStreamSynchronize", "scenarios.c:"):
            assert part in text
    assert [finding["id"] for finding in recording.report.alarms()] == ["crash"]


def test_any_failing_call_ends_in_a_named_error_or_a_right_run():
    _, sound = exec_on_fake(scenarios(), "region")
    calls = sound.calls()
    for index, call in enumerate(calls):
        if calls[index - 1] == call:
            continue
        failure = f"{call}:{calls[:index + 1].count(call)}:999"
        result, log = exec_on_fake(scenarios(), "region", on_device=False, status=None, env={
            "FAKE_CUDA_FAIL": failure, "OMP_TARGET_OFFLOAD": "mandatory"})
        if result.status == 0:
            assert len(log.of("launch")) == 1 and log.of("copy") == sound.of("copy"), failure
        else:
            assert result.status == -signal.SIGABRT, result
            assert call in result.stderr and "CUDA_ERROR_UNKNOWN" in result.stderr, result


def only_finding(recording):
    assert [finding["id"] for finding in recording.report["findings"]] == ["host-fallback"]
    assert recording.report["totals"]["launches"] == 0
    return offtrace("report", recording.trace).stdout


@pytest.mark.parametrize("machine, reasons", [
    ({"FAKE_CUDA_GPUS": "80"}, ["sm_90", "sm_80"]),
    ({"FAKE_CUDA_GPUS": ""}, ["sm_90", "CUDA_ERROR_NO_DEVICE"]),
    ({"FAKE_CUDA_FAIL": "cuDeviceGetName:1:999"},
     ["sm_90", "plugin cuda: CUDA_ERROR_UNKNOWN in cuDeviceGetName"])])
def test_fallback_to_the_host_gives_its_reason(machine, reasons):
    recording, _ = record_on_fake(one_region(), on_device=False, env=machine)
    report = only_finding(recording)
    assert all(reason in report for reason in reasons), report


def test_driver_that_is_too_old_is_named():
    driver = compile_library(source("int cuInit(void) { return 0; }"), target=PLAIN,
                             name="libcuda.so.1")
    recording = record(one_region(), on_device=False, env={"LD_LIBRARY_PATH": driver.parent})
    assert "install one for CUDA 12" in only_finding(recording)


def test_machine_without_a_gpu_runs_the_program_on_the_host():
    recording = record(one_region(), on_device=False, env={"CUDA_VISIBLE_DEVICES": ""})
    assert re.search("no NVIDIA driver|CUDA_ERROR_NO_DEVICE", only_finding(recording))


def test_unified_shared_memory_needs_a_gpu_that_reads_any_host_memory():
    program = compile_program(source("#pragma omp requires unified_shared_memory" + ONE_REGION),
                              target=SM_90, debug=False)
    _, log = exec_on_fake(program, env={"FAKE_CUDA_PAGEABLE": 1})
    assert len(log.of("launch")) == 1 and "cuMemAlloc" not in log.calls()
    assert record_on_fake(program)[0].report.finding("requires-unsupported")
    record_on_fake(program, env={"FAKE_CUDA_PAGEABLE": 1})[0].report.assert_clean()
