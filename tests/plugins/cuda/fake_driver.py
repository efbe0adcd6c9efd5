"""Runs programs on the fake CUDA driver (fake/fake.h has its settings), and reads its log."""
import json
import struct
import tempfile
from pathlib import Path
from typing import Any, Callable

from plugins.cuda.cubins import cubin_offsets
from harness import Result, llvm_folder, make, record, run_exec, run_on_llvm

Line = dict[str, Any]
FLAGS_OFFSET = 48


class Log(list):
    def of(self, kind: str) -> list[Line]:
        return [line for line in self if kind in line]

    def calls(self) -> list[str]:
        return [line["call"] for line in self.of("call")]

    def sections(self) -> dict[str, "Log"]:
        """By the program's marks, where a later section replaces one of the same name."""
        sections = {"start": (current := Log())}
        for line in self:
            if "mark" in line:
                sections[line["mark"]] = current = Log()
            else:
                current.append(line)
        return sections


def fake_folder() -> Path:
    return make("tests/plugins/cuda/libcuda.la").parent / ".libs"


def _run(runner: Callable[..., Result], library_path: str, command: tuple[object, ...],
         env: dict[str, object], options: dict[str, Any]) -> tuple[Any, Log]:
    with tempfile.NamedTemporaryFile("r") as log:
        env = {"LD_LIBRARY_PATH": library_path, "FAKE_CUDA_LOG": log.name, **env}
        result = runner(*command, env=env, **options)
        return result, Log(map(json.loads, log))


def exec_on_fake(*command: object, env: Any = None, **options: Any) -> tuple[Result, Log]:
    return _run(run_exec, str(fake_folder()), command, env or {}, options)


def record_on_fake(*command: object, env: Any = None, **options: Any) -> tuple[Any, Log]:
    return _run(record, str(fake_folder()), command, env or {}, options)


def with_old_cubin_flags(program: Path) -> Path:
    """A copy that LLVM 19 accepts: it looks for the SM number where CUDA 12 puts it."""
    data = bytearray(program.read_bytes())
    for offset in [start + FLAGS_OFFSET for start in cubin_offsets(data)]:
        flags, = struct.unpack_from("<I", data, offset)
        if flags >> 24:
            sm = flags >> 8 & 0xFF
            struct.pack_into("<I", data, offset, sm << 16 | 0x500 | sm)
    copy = Path.cwd() / f"{program.name}-for-llvm"
    copy.write_bytes(data)
    copy.chmod(0o755)
    return copy


def llvm_on_fake(program: Path, *arguments: object, env: Any = None) -> Log:
    command = (with_old_cubin_flags(program), *arguments)
    return _run(run_on_llvm, f"{fake_folder()}:{llvm_folder(19)}", command, env or {}, {})[1]
