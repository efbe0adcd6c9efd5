"""What a recording costs on the fake driver, and what it says of times and faults there."""
import signal

import pytest

from plugins.cuda.fake_driver import exec_on_fake, record_on_fake
from harness import SM_90, babeltrace, compile_program, offtrace, source

LAUNCHES = 2000
LOOP = """
int main(void) {
    long a[64] = {0}, b[64] = {0}, c[64] = {0};
    for (int i = 0; i < %d; i++) {
#pragma omp target CLAUSES
        ;
    }
}""" % LAUNCHES


def loop(clauses):
    return compile_program(source(LOOP), target=SM_90, debug=False,
                           flags=["-O1", "-gline-tables-only", f"-DCLAUSES={clauses}"])


def rows(recording, table):
    return recording.report["sections"]["transfers"]["tables"][table]["rows"]


@pytest.mark.parametrize("clauses", ["", "map(a, b, c)"], ids=["empty", "three-arrays"])
def test_recording_adds_few_driver_calls(clauses):
    recording, log = record_on_fake(loop(clauses))
    assert len(log.calls()) < 1.05 * len(exec_on_fake(loop(clauses))[1].calls())
    (kernel,) = rows(recording, "kernels")
    assert kernel["count"] == LAUNCHES and kernel["estimated"] and kernel["time_ns"]
    assert "--time-all" in offtrace("report", recording.trace).stdout


def test_time_all_estimates_nothing():
    recording, _ = record_on_fake(loop(""), options=["--time-all"])
    (kernel,) = rows(recording, "kernels")
    assert kernel["time_ns"] == LAUNCHES * 5000 and not kernel.get("estimated")


def test_a_copy_in_pieces_is_one_copy_with_one_time():
    recording, log = record_on_fake(compile_program("runtime/programs/large_attached.c", target=SM_90,
                                                    flags=["-DNO_KERNELS", "-O1"]), options=["--time-all"])
    events = babeltrace(recording.trace).stdout
    assert events.count("omptarget:transfer:") == events.count("omptarget:device_time:") < len(log.of("copy"))


def without_device_runtime(*flags):
    return compile_program("plugins/cuda/programs/own_runtime.c", target=SM_90, clang=22, debug=False,
                           flags=["-O1", "-nogpulib", *flags])


def test_an_image_of_clang_22_is_launched():
    result, log = exec_on_fake(without_device_runtime())
    assert result.stdout == "7\n" and len(log.of("launch")) == 1


@pytest.mark.parametrize("flags", [[], ["-DCALLS_HOST"]], ids=["defined", "used"])
def test_a_fault_names_the_rpc_server_only_if_the_image_uses_it(flags):
    recording, _ = record_on_fake(without_device_runtime(*flags), env={"FAKE_CUDA_FAULT": "main"},
                                  status=128 + signal.SIGABRT)
    for text in (recording.stderr, offtrace("report", recording.trace).stdout):
        assert ("no RPC server: link with -nogpulibc" in text) == bool(flags)
