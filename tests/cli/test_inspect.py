"""What `offtrace inspect` lists, and what it refuses."""
import random

import pytest

from harness import SM_90, compile_program, offtrace, source
from analysis.checks.places import PROGRAMS
from analysis.checks.units import caller, unit

GLOBALS = """
    namespace mesh {
    #pragma omp declare target
    double cells[500];
    #pragma omp end declare target
    void sweep(int) {
    #pragma omp target
        cells[0] = 1;
    }
    }
    int main() { __builtin_trap(); }"""


def program(**options):
    return compile_program(source(GLOBALS, "mesh.cpp"), **options)


@pytest.mark.parametrize("clang, flags", [(14, []), (16, ["-s"]), (19, ["-no-pie"]), (22, [])])
def test_images_kernels_and_globals_are_listed(clang, flags):
    listing = offtrace("inspect", program(clang=clang, flags=flags)).stdout
    for words in (": program", "image  x86_64", "global  mesh::cells  (4.0 kB)",
                  "kernel  mesh::sweep(int):6"):
        assert listing.count(words) == 1


@pytest.mark.cuda
def test_each_architecture_is_listed():
    listing = offtrace("inspect", program(target=SM_90, flags=["--offload-arch=sm_80"])).stdout
    assert "image  sm_80  cubin" in listing and "image  sm_90  cubin" in listing


def test_two_programs_are_not_compared():
    programs = [compile_program(caller("first"), unit("first", requires)) for requires in (True, False)]
    assert "mismatch" not in offtrace("inspect", "--error-exitcode", 1, *programs).stdout


def test_a_program_without_offload_code_is_called_that():
    assert offtrace("inspect", "/bin/sh").stdout == "/bin/sh: no offload code\n"


def test_bad_operands_get_a_line_each_and_the_rest_is_listed(tmp_path):
    (tmp_path / "cut").write_bytes(program(clang=22).read_bytes()[:5000])
    (tmp_path / "empty").touch()
    bad = {"absent": "No such file", ".": "not a regular file", "cut": "truncated",
           "empty": "not a linked ELF", PROGRAMS / "strays.c": "not a linked ELF",
           unit("first", True): "not a linked ELF"}
    result = offtrace("inspect", *bad, program(clang=22), status=2)
    lines = result.stderr.splitlines()
    assert len(lines) == len(bad) and all(words in line for words, line in zip(bad.values(), lines))
    assert "mesh::cells" in result.stdout


def test_names_cannot_steer_a_terminal(tmp_path):
    (tmp_path / "app").write_bytes(program(clang=22).read_bytes().replace(b"mesh.cpp", b"\x1b[2J.cpp"))
    listing = offtrace("inspect", "app").stdout
    assert "\\x1b[2J.cpp" in listing and "\x1b" not in listing


def test_damaged_files_never_crash_it(tmp_path):
    whole = program(clang=22).read_bytes()
    chance = random.Random(1)
    for number in range(200):
        damaged = bytearray(whole)
        for _ in range(300):
            damaged[chance.randrange(len(damaged))] = chance.choice([0, 1, 0x7f, 0xff])
        (tmp_path / f"{number}.bin").write_bytes(damaged)
    result = offtrace("inspect", *sorted(tmp_path.glob("*.bin")), status=None)
    assert result.status in (0, 2) and "mesh::cells" in result.stdout
