"""--observe on LLVM 19's CUDA plugin, with the fake driver."""
import pytest

from harness import SM_90, compile_program, llvm_folder, source
from plugins.cuda.fake_driver import fake_folder, llvm_on_fake, record_on_fake, with_old_cubin_flags
from plugins.cuda.test_cuda_against_llvm import constructs

REGION = """
typedef struct { long *items; } list;
#pragma omp declare mapper(list l) map(l.items[0:1])
int main(void) {
    long item = 0;
    list l = {&item};
#pragma omp target map(l) CLAUSES
    ;
#pragma omp taskwait
}"""


def observe_on_fake(program, env=None, **options):
    env = {"LD_LIBRARY_PATH": f"{fake_folder()}:{llvm_folder(19)}", **(env or {})}
    return record_on_fake(with_old_cubin_flags(program), options=["--observe"], env=env, **options)


def test_the_driver_gets_the_same_calls():
    recording, log = observe_on_fake(constructs())
    alone = llvm_on_fake(constructs())
    assert log.of("launch") == alone.of("launch") and log.of("copy") == alone.of("copy")
    assert log.sections()["three new arrays"].calls() == alone.sections()["three new arrays"].calls()
    recording.report.assert_clean()
    assert recording.report["totals"]["launches"] == len(log.of("launch"))


@pytest.mark.parametrize("clauses", ["", "nowait"])
def test_a_deviation_is_found(clauses):
    program = compile_program(source(REGION), target=SM_90, debug=False,
                              flags=["-O1", "-gline-tables-only", f"-DCLAUSES={clauses}"])
    assert "kept l on the device" in observe_on_fake(program)[0].report.finding("runtime-deviation")["message"]


def test_an_image_that_offtrace_cannot_run_points_to_observe():
    program = compile_program(source(REGION), target=SM_90, debug=False,
                              flags=["-O1", "-fopenmp-target-jit", "-DCLAUSES="])
    recording, _ = record_on_fake(program, on_device=False)
    assert "offtrace run --observe" in recording.report.finding("host-fallback")["fix"]
