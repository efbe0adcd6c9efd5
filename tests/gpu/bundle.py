"""Packs the staged product, its tools and libraries, and the GPU programs into one archive.

Usage, in a build folder: bundle.py ARCHIVE ARCHITECTURES
"""
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Iterable

from plugins.cuda.cubins import compile_constructors
from harness import (BABELTRACE_PLUGINS, BUILD, CUDA, OFFTRACE, RUNTIME_FOLDER, TESTS,
                     compile_program, compilers, llvm_folder, run)

NAME = "offtrace-gpu"
TOOLS = ("lttng-sessiond", "lttng-crash", "lttng", "babeltrace2")
CHECKS = ("checks.c", "concurrency.c", "kernels.c", "mapping.c", "memory.c", "sharing.c")
# These belong with the machine's own dynamic loader.
GLIBC = re.compile(r"(ld-linux-x86-64|lib(c|m|dl|rt|pthread|resolv|util))\.so")


def folder_of(package: str) -> Path:
    return Path(run("pkg-config", "--variable=libdir", package).stdout.strip())


def find_tool(name: str) -> Path:
    path = shutil.which(name)
    if not path:
        sys.exit(f"cannot make the bundle without {name}: install it")
    return Path(path)


def copy(files: Iterable[Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copy(file, folder)


def compile_programs(architectures: str) -> list[Path]:
    flags = ["-O2", "-gline-tables-only", f"-idirafter{CUDA}/include"]

    def on_gpu(*names: str) -> Path:
        return compile_program(*(f"gpu/programs/{name}" for name in names), target=architectures,
                               flags=flags)

    return [on_gpu(*CHECKS), compile_constructors(architectures, flags), on_gpu("faults.c"),
            on_gpu("timing.c"), compile_program("gpu/programs/faults.c", name="faults-host")]


def add_product(root: Path) -> None:
    copy([OFFTRACE], root / "bin")
    shutil.copytree(RUNTIME_FOLDER, root / "lib/offtrace", symlinks=True,
                    ignore=shutil.ignore_patterns("*.la"))
    copy(BABELTRACE_PLUGINS.glob("*.so"), root / "lib/babeltrace2/plugins")
    copy([TESTS / "gpu/offtrace", TESTS / "gpu/qualify"], root)


def add_tools(root: Path) -> None:
    """With what they open at run time, which ldd does not list."""
    lttng_prefix = find_tool("lttng").parents[1]
    copy(map(find_tool, TOOLS), root / "bin")
    copy([folder_of("lttng-ctl") / "lttng/libexec/lttng-consumerd"], root / "bin")
    copy(lttng_prefix.glob("share/xml/lttng/*.xsd"), root / "share/lttng")
    copy(folder_of("lttng-ust").glob("liblttng-ust-fd.so.?"), root / "lib")
    copy(folder_of("babeltrace2").glob("babeltrace2/plugins/babeltrace-plugin-*.so"),
         root / "lib/babeltrace2/plugins")


def binaries_in(root: Path) -> list[Path]:
    files = [path for path in root.rglob("*") if path.is_file() and not path.is_symlink()]
    return [path for path in files if path.read_bytes().startswith(b"\x7fELF")]


def needed_libraries(binaries: list[Path], search_path: str) -> set[Path]:
    listing = run("ldd", *binaries, env={"LD_LIBRARY_PATH": search_path}).stdout
    assert "not found" not in listing, listing
    return {Path(path) for name, path in re.findall(r"^\t(\S+) => (.+) \(0x", listing, re.M)
            if not GLIBC.match(name)}


def add_libraries(root: Path) -> None:
    search_path = f"{root}/lib/offtrace:{root}/lib:{llvm_folder(19)}"
    needed = needed_libraries(binaries_in(root), search_path)
    copy((path for path in needed if root not in path.parents), root / "lib")


def main(archive: str, architectures: str) -> None:
    compilers.use_cache(BUILD / "tests/program-cache")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, NAME)
        add_product(root)
        add_tools(root)
        copy(compile_programs(architectures), root / "programs")
        add_libraries(root)
        run("tar", "-C", folder, "--owner=0", "--group=0", "-czf", Path(archive).resolve(), NAME)


if __name__ == "__main__":
    main(*sys.argv[1:])
