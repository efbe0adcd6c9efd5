"""Compiles offload programs, each at most once in a run. Treat the results as read-only.

Every compile_* function takes sources (C, C++, Fortran) and earlier results, as paths that are
absolute or relative to tests/, and the fields of Options as keywords.
"""
import functools
import hashlib
import textwrap
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Callable, Optional, Sequence, Union

from .build import CUDA, RUNTIME_FOLDER, TESTS, llvm_folder
from .process import locked, run

CLANGS = (14, 16, 19, 22)
HOST, SM_90, PLAIN = "x86_64-pc-linux-gnu", "sm_90", "no OpenMP"
FLANGS = {19: "flang-new-19", 22: "flang-22", 23: "flang-23"}

File = Union[str, Path]
_cache = Path()


@dataclass(frozen=True)
class Options:
    clang: int = 19
    target: str = HOST  # HOST, PLAIN or a GPU architecture.
    flags: Sequence[object] = ()  # They follow the inputs, so -l works too.
    debug: bool = True
    name: Optional[str] = None  # Of the output file.


def use_cache(folder: Path) -> None:
    global _cache
    _cache = folder


def _cached(name: str, key: object, create: Callable[[Path], object]) -> Path:
    folder = _cache / hashlib.sha256(repr((name, key)).encode()).hexdigest()[:16]
    with locked(folder):
        if not (folder / ".done").exists():
            create(folder / name)
            (folder / ".done").touch()
    return folder / name


def source(text: str, name: str = "main.c") -> Path:
    """A source file with this text, dedented. Line 1 is its first line that is not empty."""
    return _cached(name, text, lambda path: path.write_text(textwrap.dedent(text).lstrip("\n")))


def omp_include(version: int = 19) -> Path:
    """The folder of omp.h and omp-tools.h."""
    return next(llvm_folder(version).rglob("omp.h")).parent


def _fingerprint(inputs: Sequence[Path]) -> list[tuple[str, int]]:
    headers = [header for path in inputs for header in sorted(path.parent.glob("*.h"))]
    return [(str(path), path.stat().st_mtime_ns) for path in [*inputs, *headers]]


def _target_flags(options: Options) -> list[object]:
    if options.target == HOST:
        return ["-fopenmp", f"-fopenmp-targets={HOST}"]
    assert CUDA, "this build has no CUDA toolkit: configure --with-cuda=DIR"
    gpu = ["-fopenmp", f"--cuda-path={CUDA}", "-Wno-unknown-cuda-version"]
    if options.clang >= 19:
        return [*gpu, f"--offload-arch={options.target}"]
    return [*gpu, "-fopenmp-targets=nvptx64-nvidia-cuda", "-Xopenmp-target",
            f"-march={options.target}"]


def _clang_command(inputs: Sequence[Path], options: Options) -> list[object]:
    is_cxx = any(path.suffix == ".cpp" or path.name.endswith(".cpp.o") for path in inputs)
    command = [f"clang{'++' if is_cxx else ''}-{options.clang}", "-w", "-fPIC", "-pthread"]
    if options.target == PLAIN:
        return command
    version = ["-fopenmp-version=51"] if options.clang < 19 else []
    return [*command, *_target_flags(options), *version, "-isystem", omp_include(options.clang)]


def _link_flags(options: Options) -> list[object]:
    folder = llvm_folder(options.clang)
    return [] if options.target == PLAIN else [f"-L{folder}", f"-Wl,-rpath,{folder}"]


def _invoke(command: list[object], inputs: Sequence[Path], name: str, options: Options) -> Path:
    words = [str(word) for word in [*command, *["-g"] * options.debug, *inputs, *options.flags]]
    env = {"LIBRARY_PATH": llvm_folder(options.clang)}
    return _cached(options.name or name, (words, _fingerprint(inputs)),
                   lambda output: run(*words, "-o", output, env=env, cwd=output.parent, timeout=600))


def _compile(path: Path, options: Options) -> Path:
    if path.suffix.lower() == ".f90":
        command = [FLANGS[options.clang], "-fPIC", *_target_flags(options)]
    else:
        command = _clang_command([path], options)
    return _invoke([*command, "-c"], [path], f"{path.name}.o", options)


@functools.cache
def flang_libraries() -> list[str]:
    return run("pkg-config", "--libs", "offtrace-flang",
               env={"PKG_CONFIG_PATH": RUNTIME_FOLDER.parent / "pkgconfig"}).stdout.split()


def _link_fortran(inputs: list[Path], name: str, options: Options) -> Path:
    objects = [_compile(path, replace(options, name=None)) if path.suffix.lower() == ".f90"
               else path for path in inputs]
    flags = [*options.flags, *_link_flags(options)]
    if options.target == HOST:
        flags += flang_libraries()
    if options.clang > 19:
        command = [FLANGS[options.clang], *_target_flags(options)]
    else:  # This flang has no -Xoffload-linker.
        command = _clang_command(objects, options)
        flags += ["-L/usr/lib/llvm-19/lib", "-lFortranRuntime", "-lFortranDecimal", "-lm"]
    return _invoke(command, objects, name, replace(options, flags=flags))


def _link(files: Sequence[File], pattern: str, options: Options) -> Path:
    inputs = [TESTS / file for file in files]
    name = pattern.format(inputs[0].name.split(".")[0])
    if any(path.suffix.lower() == ".f90" for path in inputs):
        return _link_fortran(inputs, name, options)
    linking = replace(options, flags=[*options.flags, *_link_flags(options)])
    return _invoke(_clang_command(inputs, options), inputs, name, linking)


def compile_program(*files: File, **options: Any) -> Path:
    return _link(files, "{}", Options(**options))


def compile_library(*files: File, flags: Sequence[object] = (), **options: Any) -> Path:
    return _link(files, "lib{}.so", Options(flags=["-shared", *flags], **options))


def compile_object(file: File, **options: Any) -> Path:
    return _compile(TESTS / file, Options(**options))


def compile_archive(*files: File, name: str = "libarchive.a", **options: Any) -> Path:
    objects = [compile_object(file, **options) for file in files]
    return _cached(name, objects, lambda output: run("ar", "rcs", output, *objects))
