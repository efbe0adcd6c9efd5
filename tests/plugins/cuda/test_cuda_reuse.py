"""A block is not reused while a CUDA library may still read it, wherever LLVM's would not be."""
import shutil

import pytest

from plugins.cuda.fake_driver import exec_on_fake, llvm_on_fake, record_on_fake
from harness import PLAIN, RUNTIME_FOLDER, SM_90, SOURCE, compile_library, compile_program, source

SMALL, MEDIUM, LARGE = 8192, 1 << 16, 1 << 21
MEMORY_CALLS = {"cuMemAlloc", "cuMemFree", "cuCtxSynchronize"}

# The CUDA plugin's table, as long as the first release's. What lies beyond must not be called.
FIRST_RELEASE_PLUGIN = """
    #include <dlfcn.h>
    #include <stdlib.h>
    #include "plugins/offtrace-plugin.h"
    struct offtrace_plugin own __asm__("offtrace_plugin");
    __attribute__((constructor)) static void start(void) {
        own = *(struct offtrace_plugin *)dlsym(dlopen(getenv("INNER"), RTLD_NOW), "offtrace_plugin");
        own.size = offsetof(struct offtrace_plugin, after_fork) + sizeof(own.after_fork);
    }"""


def foreign_work():
    return compile_program("plugins/cuda/programs/foreign_work.c", target=SM_90, flags=["-O1"], debug=False)


def memory_calls(log, section):
    return [call for call in log.sections()[section].calls() if call in MEMORY_CALLS]


@pytest.mark.parametrize("size", [SMALL + 1, MEDIUM, 1 << 20, LARGE])
@pytest.mark.parametrize("how", ["clause", "routine"])
def test_library_reads_the_input_that_was_unmapped_under_it(how, size):
    assert exec_on_fake(foreign_work(), how, size)[0].stdout == "i\n"


@pytest.mark.parametrize("size, waits", [(SMALL, False), (SMALL + 1, True)])
def test_the_wait_starts_at_the_size_where_llvm_frees(size, waits):
    ours = exec_on_fake(foreign_work(), "clause", size)[1]
    llvms = llvm_on_fake(foreign_work(), "clause", size)
    assert ("cuMemFree" in memory_calls(llvms, "data region")) == waits
    assert memory_calls(ours, "data region") == ["cuCtxSynchronize"] * waits


def test_plain_region_reuses_its_blocks_with_no_wait():
    recording, log = record_on_fake(foreign_work(), "clause", MEDIUM)
    assert memory_calls(log, "region") == []
    assert recording.report["complete"] and not recording.report.alarms()


def test_block_is_freed_if_the_wait_fails():
    result, log = exec_on_fake(foreign_work(), "clause", MEDIUM,
                               env={"FAKE_CUDA_FAIL": "cuCtxSynchronize:1:999"})
    assert result.stdout == "i\n"
    assert memory_calls(log, "start")[-2:] == ["cuCtxSynchronize", "cuMemFree"]


def test_plugin_that_cannot_wait_frees_the_block(tmp_path):
    shutil.copy(compile_library(source(FIRST_RELEASE_PLUGIN), target=PLAIN, flags=[f"-I{SOURCE}"]),
                tmp_path / "first.so")
    result, log = exec_on_fake(foreign_work(), "clause", MEDIUM, env={
        "OFFTRACE_PLUGIN_PATH": tmp_path, "INNER": RUNTIME_FOLDER / "plugins/cuda.so"})
    assert result.stdout == "i\n"
    assert memory_calls(log, "data region") == ["cuMemFree"] * 2
    assert memory_calls(log, "region") == []
