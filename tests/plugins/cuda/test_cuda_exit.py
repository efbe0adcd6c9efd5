"""Offloading while the process exits, before and after the fake driver has shut down."""
import signal

import pytest

from plugins.cuda.cubins import compile_constructors
from plugins.cuda.fake_driver import exec_on_fake, record_on_fake
from harness import CUDA, PLAIN, SM_90, TESTS, compile_library, compile_program, offtrace, source

TWO_GPUS = {"FAKE_CUDA_GPUS": "90,90"}
LINKED = {"LD_PRELOAD": "libcuda.so.1"}

ATEXIT_WITHOUT_THE_IMPORT = """
    #include <stdlib.h>
    static void call(int status, void *function) { ((void (*)(void))function)(); }
    __attribute__((visibility("hidden"))) int atexit(void (*function)(void)) {
        return on_exit(call, function);
    }"""
READ_ONLY_DRIVER = """
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <errno.h>
    #include <string.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    int mprotect(void *page, size_t size, int rights) {
        Dl_info owner;
        if (!dladdr(page, &owner) || !strstr(owner.dli_fname, "libcuda"))
            return syscall(SYS_mprotect, page, size, rights);
        errno = EACCES;
        return -1;
    }"""
DEVICE_DESTRUCTOR = """
    #include <dlfcn.h>
    #include <stdio.h>
    #include <stdlib.h>
    #pragma omp declare target
    __attribute__((constructor)) void greet(void) { printf("hello\\n"); }
    __attribute__((destructor)) void part(void) { printf("goodbye\\n"); }
    #pragma omp end declare target
    static void call_driver(const char *name) {
        if (name)
            ((int (*)(int))dlsym(dlopen("libcuda.so.1", RTLD_NOW), name))(0);
    }
    int main(void) {
        call_driver(getenv("BEFORE"));
    #pragma omp target
        ;
        call_driver(getenv("AFTER"));
    }"""


def late():
    return compile_program("plugins/cuda/programs/late.c", target=SM_90,
                           flags=["-O1", "-gline-tables-only"])


def error_of(*arguments, env=None):
    result, _ = exec_on_fake(late(), *arguments, env=env, status=-signal.SIGABRT)
    assert result.stdout == "result\n", "what main printed must leave its buffer"
    error, = result.stderr.splitlines()
    assert "fatal error" in error and "the driver has shut down" in error
    assert error.endswith("offload before main returns")
    return error


@pytest.mark.parametrize("start, env", [("construct", {}), ("construct", LINKED),
                                        ("count_then_cuda", {}), ("count_then_cuda", LINKED)])
def test_exit_handler_fetches_its_data_before_the_driver_shuts_down(start, env):
    result, log = exec_on_fake(late(), start, "fetch", env=env)
    assert (result.stdout, result.stderr) == ("result\n7\n", "")
    assert log[-1] == {"shut_down": True}


@pytest.mark.parametrize("action", ["fetch", "update", "launch", "launch_on_unused_gpu", "interop",
                                    "memcpy", "alloc", "pin"])
def test_work_after_the_shutdown_is_fatal(action):
    error = error_of("cuda", action, env=TWO_GPUS)
    assert "CUDA was started before OpenMP" in error and "call omp_get_num_devices" in error


def test_report_names_the_construct_that_came_too_late():
    recording, _ = record_on_fake(late(), "cuda", "fetch", status=128 + signal.SIGABRT)
    assert recording.report.finding("crash")
    report = offtrace("report", recording.trace).stdout
    assert "late.c:" in report and "the driver has shut down" in report


def test_releases_after_the_shutdown_are_quiet():
    recording, log = record_on_fake(late(), "cuda", "release", env=TWO_GPUS)
    assert log.index({"shut_down": True}) < log.index({"mark": "exit handler"})
    assert (recording.stdout, recording.stderr) == ("result\n0\n", "")
    recording.report.assert_clean()


def test_driver_without_the_import_is_named():
    driver = compile_library(*sorted(TESTS.glob("plugins/cuda/fake/*.c")),
                             source(ATEXIT_WITHOUT_THE_IMPORT), target=PLAIN, name="libcuda.so.1",
                             flags=["-D_GNU_SOURCE", f"-I{CUDA}/include"])
    error = error_of("construct", "fetch", env={"LD_LIBRARY_PATH": driver.parent})
    assert "does not import __cxa_atexit" in error


def test_driver_that_cannot_be_written_is_named():
    refusal = compile_library(source(READ_ONLY_DRIVER), target=PLAIN)
    assert "not writable" in error_of("construct", "fetch", env={"LD_PRELOAD": refusal})


def with_destructors(env):
    program = compile_constructors(SM_90, ["-O1"], source(DEVICE_DESTRUCTOR))
    recording, log = record_on_fake(program, env=env)
    assert recording.stderr == ""
    return offtrace("log", recording.trace).stdout, log.of("launch")[-1]


def test_image_destructors_run_on_a_linked_driver():
    events, last_launch = with_destructors(LINKED)
    assert last_launch["launch"] == "nvptx$device$fini" and "error (" not in events


@pytest.mark.parametrize("env, cause", [
    ({"BEFORE": "cuInit"}, "CUDA was started before OpenMP"),
    ({"AFTER": "cuDevicePrimaryCtxReset_v2"}, "has reset the device")])
def test_image_destructors_that_cannot_run_are_in_the_trace(env, cause):
    events, _ = with_destructors(env)
    line, = [line for line in events.splitlines() if "cannot run the device destructors" in line]
    assert cause in line
