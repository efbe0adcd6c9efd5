"""The harness builds what it says, and notices a run that proves nothing."""
import pytest

from harness import CLANGS, PLAIN, compile_program, run, run_exec, run_on_llvm, source

ON_DEVICE = """
    #include <omp.h>
    int main(void)
    {
        int on_host = 1;
    #pragma omp target map(from : on_host)
        on_host = omp_is_initial_device();
        return on_host;
    }
"""


@pytest.mark.parametrize("clang", CLANGS)
def test_each_compiler_builds_for_its_own_runtime(clang):
    assert run_on_llvm(compile_program(source(ON_DEVICE), clang=clang), version=clang).status == 0


def test_a_program_that_never_offloads_is_not_on_a_device():
    program = compile_program(source("int main(void) { return 0; }"), target=PLAIN)
    with pytest.raises(AssertionError, match="wrong runtime, or none"):
        run_exec(program)


def test_a_changed_source_is_compiled_again(tmp_path):
    for status in (3, 4):
        (tmp_path / "main.c").write_text(f"int main(void) {{ return {status}; }}")
        assert run(compile_program(tmp_path / "main.c", target=PLAIN), status=None).status == status
