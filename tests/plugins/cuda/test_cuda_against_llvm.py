"""The same binary on this runtime and on LLVM 19's must ask the same of the driver, or less."""
import pytest

from plugins.cuda.cubins import compile_constructors
from plugins.cuda.fake_driver import exec_on_fake, llvm_on_fake
from harness import SM_90, compile_program

CONSTRUCTS = ["empty", "three new arrays", "scalars", "reduction", "nowait", "enter data",
              "three present arrays", "update", "exit data", "attached pointer", "routines"]
SETTINGS = [
    {},
    {"OMP_NUM_TEAMS": 100},
    {"OMP_TEAMS_THREAD_LIMIT": 48},
    {"LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT": 8},
    {"LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT": 48},
    {"LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT": 0},
    {"LIBOMPTARGET_SHARED_MEMORY_SIZE": 4096, "LIBOMPTARGET_DEVICE_RTL_DEBUG": 1},
    {"LIBOMPTARGET_STACK_SIZE": 8192, "LIBOMPTARGET_HEAP_SIZE": 1 << 24},
]


def on_both(program, *arguments, env=None):
    return exec_on_fake(program, *arguments, env=env)[1], llvm_on_fake(program, *arguments, env=env)


def constructs():
    return compile_program("plugins/cuda/programs/constructs.c", target=SM_90, flags=["-O1"], debug=False)


@pytest.mark.parametrize("env", SETTINGS, ids=lambda env: "+".join(env) or "default")
def test_kernels_get_the_same_geometry_parameters_and_environment(env):
    ours, llvms = on_both(constructs(), env=env)
    assert len(ours.of("launch")) > 80
    assert ours.of("launch") == llvms.of("launch")
    assert ours.of("limit") == llvms.of("limit")


def test_constructs_make_the_same_copies_with_no_more_driver_calls():
    ours, llvms = (log.sections() for log in on_both(constructs()))
    for name in CONSTRUCTS:
        assert sorted(map(str, ours[name].of("copy"))) == sorted(map(str, llvms[name].of("copy")))
        assert 0 < len(ours[name].calls()) <= len(llvms[name].calls()), name
        assert name == "routines" or ours[name].calls().count("cuStreamSynchronize") == 1, name


def test_constructors_and_destructors_are_the_same():
    program = compile_constructors(SM_90, ["-O1"])
    ours, llvms = (log.of("launch") for log in on_both(program))
    assert [len(launch.get("array", [])) for launch in ours] == [2, 0, 0, 2]
    for our, their in zip(ours, llvms):
        assert {**our, "parameters": None} == {**their, "parameters": None}
