"""Finds the build folder, the staged install in it, and LLVM's unpacked runtimes."""
import functools
import json
import os
from pathlib import Path

from .process import locked, run

TESTS = Path(__file__).resolve().parents[1]
SOURCE = TESTS.parent


def _find_build() -> Path:
    named = os.environ.get("OFFTRACE_BUILD")
    for folder in [Path(named)] if named else [Path.cwd(), SOURCE / "build"]:
        if (folder / "tests/build.json").exists():
            return folder.resolve()
    raise RuntimeError("no build folder: run `make` in one, then run the tests from it "
                       "or name it in OFFTRACE_BUILD")


BUILD = _find_build()
_settings = json.loads((BUILD / "tests/build.json").read_text())


def _staged(folder: str) -> Path:
    return BUILD / "stage" / _settings[folder].lstrip("/")


PREFIX = _staged("prefix")
OFFTRACE = _staged("bindir") / "offtrace"
RUNTIME_FOLDER = _staged("libdir") / "offtrace"
RUNTIME = RUNTIME_FOLDER / "libomptarget.so.19.1"
BABELTRACE_PLUGINS = _staged("libdir") / "babeltrace2/plugins"
DATA_FOLDER = _staged("datadir")
MAN_PAGE = _staged("mandir") / "man1/offtrace.1"
SANITIZER_LIBRARY = _settings["sanitizer"]
CUDA = Path(_settings["cuda"]) if _settings["cuda"] else None


@functools.cache
def make(target: str, *variables: str) -> Path:
    """Brings a target of the Makefile up to date, and returns its path."""
    with locked(BUILD):
        run("make", "-s", "-C", BUILD, target, *variables, timeout=1200)
    return BUILD / target


@functools.cache
def llvm_folder(version: int) -> Path:
    """The folder of that LLVM's libomp, libomptarget and device bitcode."""
    root = Path(_settings["llvm_runtimes"])
    folder = root / f"{version}/usr/lib/llvm-{version}/lib"
    with locked(root):
        if not folder.exists():
            run(TESTS / "harness/unpack-llvm", root, version, timeout=600)
    return folder
