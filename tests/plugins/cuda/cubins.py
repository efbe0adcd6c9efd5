"""The cubins inside a compiled program."""
import re
import tempfile
from pathlib import Path
from typing import Sequence

from harness import compile_program, run

CUBIN_HEADER = re.compile(rb"\x7fELF.{14}\xbe\x00", re.S)
ARRAY_KERNELS = {"nvptx$device$init", "nvptx$device$fini"}
CONSTRUCTORS = "gpu/programs/constructors.cpp"
ATTEMPTS = 5


def cubin_offsets(program: bytes) -> list[int]:
    return [match.start() for match in CUBIN_HEADER.finditer(program)]


def _symbol_words(cubin: bytes) -> set[str]:
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(cubin)
        return set(run("readelf", "--symbols", "--wide", file.name).stdout.split())


def has_array_kernels(program: Path) -> bool:
    data = program.read_bytes()
    return all(ARRAY_KERNELS <= _symbol_words(data[offset:]) for offset in cubin_offsets(data))


def compile_constructors(target: str, flags: Sequence[object], file: object = CONSTRUCTORS) -> Path:
    """Now and then clang 19 leaves out a kernel that calls them. Such a build is made again."""
    for attempt in range(ATTEMPTS):
        program = compile_program(file, target=target, flags=[*flags, f"-DATTEMPT={attempt}"])
        if has_array_kernels(program):
            return program
    raise AssertionError(f"{ATTEMPTS} builds of {file} lack one of {ARRAY_KERNELS}")
