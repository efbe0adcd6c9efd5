"""The modules that the runtime opens: each only when it is needed, and a scan only once."""
import re
import shutil
import signal

import pytest

from harness import (OFFTRACE, PLAIN, PREFIX, RUNTIME_FOLDER, babeltrace, compile_library,
                     compile_program, record, run, run_exec, source)

REGION = """
int region(void) {
    int result = 0;
#pragma omp target map(from : result)
    result = 1;
    return result;
}"""


def program():
    return compile_program(source(REGION + "int main(void) { return !region(); }"))


@pytest.mark.parametrize("setting, is_loaded", [("0", False), ("1", True)])
def test_the_data_checks_are_loaded_only_when_asked_for(setting, is_loaded):
    log = run_exec(program(), on_device=False,
                   env={"OFFTRACE_CHECK_DATA": setting, "LD_DEBUG": "files"}).stderr
    assert "plugins/host.so" in log and ("check-data.so" in log) == is_loaded


def test_data_checks_that_cannot_be_loaded_stop_the_program(tmp_path):
    prefix = shutil.copytree(PREFIX, tmp_path / "damaged", symlinks=True)
    (prefix / RUNTIME_FOLDER.relative_to(PREFIX) / "check-data.so").unlink()
    command = [prefix / OFFTRACE.relative_to(PREFIX), "exec", "--", program()]
    run(*command)
    result = run(*command, env={"OFFTRACE_CHECK_DATA": "1"}, status=-signal.SIGABRT)
    assert "cannot load its module" in result.stderr


def test_a_forked_child_repeats_the_scan_of_its_parent_without_the_file():
    library = shutil.copy(compile_library(source(REGION, "region.c")), "./libregion.so")
    parent = compile_program(source("""
        #include <dlfcn.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(int count, char **arguments) {
            int (*region)(void) = dlsym(dlopen(arguments[1], RTLD_NOW), "region");
            if (!region() || unlink(arguments[1]))
                return 1;
            if (fork())
                wait(NULL);
            return 0;
        }"""), target=PLAIN)
    events = babeltrace(record(parent, library).trace).stdout
    assert re.findall(r'omptarget:unit:.* file = "(.*?)"', events) == ["region.c"] * 2
