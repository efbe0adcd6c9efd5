"""Fills a folder with what the GPU bundle has beyond the ordinary one.

Usage, in a build folder: gpu_checks.py FOLDER ARCHITECTURES
"""
import shutil
import sys
from pathlib import Path

from plugins.cuda.cubins import compile_constructors
from harness import BUILD, CUDA, SOURCE, TESTS, compile_program, compilers

CHECKS = ("checks.c", "concurrency.c", "kernels.c", "mapping.c", "memory.c", "sharing.c")


def compile_programs(architectures: str) -> list[Path]:
    flags = ["-O2", "-gline-tables-only", f"-idirafter{CUDA}/include", f"-I{SOURCE}"]

    def on_gpu(*names: str) -> Path:
        return compile_program(*(f"gpu/programs/{name}" for name in names), target=architectures,
                               flags=flags)

    return [on_gpu(*CHECKS), compile_constructors(architectures, flags), on_gpu("faults.c"),
            on_gpu("timing.c"), on_gpu("../../runtime/programs/large_attached.c"),
            compile_program("gpu/programs/faults.c", name="faults-host", flags=[f"-I{SOURCE}"])]


def main(folder: str, architectures: str) -> None:
    compilers.use_cache(BUILD / "tests/program-cache")
    Path(folder, "programs").mkdir(parents=True)
    for program in compile_programs(architectures):
        shutil.copy(program, Path(folder, "programs"))
    shutil.copy(TESTS / "gpu/qualify", folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
