"""What the tests of recording share."""
import contextlib
import json
import os
import re
import shutil
import socket
import struct
import subprocess
import tempfile
import uuid
from pathlib import Path
from typing import Any, Iterator, Sequence

from harness import OFFTRACE, PREFIX, compile_program, run, started, wait_until
from harness.product import SANITIZED

SideFile = dict[str, Any]

# For a soak test: OFFTRACE_TEST_KILLS=50.
KILLS = int(os.environ.get("OFFTRACE_TEST_KILLS", 4))

# Root in a mount namespace of its own, whoever runs the tests.
PRIVATE_MOUNTS = ["unshare", "--mount"] if os.getuid() == 0 else ["unshare", "--mount", "-r"]
ORDINARY_UID = 54321


def loop() -> Path:
    return compile_program("cli/programs/loop.c", flags=["-pthread"])


def progress(file: str = "progress") -> int:
    """The regions that `loop` has finished."""
    try:
        return sum(count for count, in struct.iter_unpack("q", Path(file).read_bytes()))
    except FileNotFoundError:
        return 0


def stop_loop() -> None:
    Path("stop").touch()


def side_files(trace: object, kind: str) -> list[SideFile]:
    return [json.loads(path.read_text() or "{}")
            for path in sorted(Path(str(trace)).glob(f"{kind}*.json"))]


def side_file(trace: object, kind: str) -> SideFile:
    only, = side_files(trace, kind)
    return only


def losses(trace: object) -> list[str]:
    return [loss["cause"] for recording in side_files(trace, "recording")
            for loss in recording["losses"]]


def size_of(folder: object) -> int:
    """Its files may come and go meanwhile."""
    sizes = run("find", folder, "-type", "f", "-printf", r"%s\n", status=None).stdout
    return sum(map(int, sizes.split()))


def count_events(trace: object) -> int:
    """By stock Babeltrace, which refuses a trace with any flaw."""
    counts = run("babeltrace2", trace, "-c", "sink.utils.counter", "-p", "step=+0").stdout
    return int(re.findall(r"(\d+) Event message", counts)[0])


class Watched(subprocess.Popen):
    """A background command whose processes can be found even after it has died."""

    mark: str

    def processes(self, name: str = "") -> list[int]:
        found = []
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (self.mark.encode() in (folder / "environ").read_bytes()
                        and (folder / "comm").read_text().startswith(name)):
                    found.append(int(folder.name))
        return sorted(found)

    def finish(self, timeout: float = 60) -> tuple[int, str, str]:
        stdout, stderr = self.communicate(timeout=timeout)
        return self.returncode, stdout, stderr


@contextlib.contextmanager
def watched(*command: object, env: Any = None, **options: Any) -> Iterator[Watched]:
    mark = uuid.uuid4().hex
    marked = {**SANITIZED, **(env or {}), "TEST_MARK": mark}
    with started(*command, env=marked, **options) as process:
        process.__class__, process.mark = Watched, mark
        yield process


@contextlib.contextmanager
def running_loop(*arguments: object, options: Sequence[object] = (),
                 regions: int = 1) -> Iterator[Watched]:
    """Records `loop` into the folder `trace`, and waits until it has run that many regions."""
    with watched(OFFTRACE, "run", "--no-report", "-o", "trace", *options, "--", loop(),
                 *arguments) as process:
        wait_until(lambda: progress() >= regions and side_file("trace", "launch").get("pid"))
        yield process


@contextlib.contextmanager
def public_copy() -> Iterator[Path]:
    """A folder that any user may use, with the product in it as `bin` and `lib`, and `loop`."""
    with tempfile.TemporaryDirectory(prefix="with space ", dir="/tmp") as name:
        folder = Path(name)
        folder.chmod(0o777)
        shutil.copytree(PREFIX, folder, symlinks=True, dirs_exist_ok=True)
        folder.chmod(0o777)
        shutil.copy(loop(), folder / "loop")
        for library in re.findall(r"libomp\.so\S* => (\S+)", run("ldd", loop()).stdout):
            shutil.copy(library, folder / "lib/offtrace")
        yield folder


def as_ordinary_user(*groups: str) -> list[str]:
    if os.getuid() != 0:
        return []
    return ["setpriv", f"--reuid={ORDINARY_UID}", f"--regid={ORDINARY_UID}",
            f"--groups={','.join(groups)}" if groups else "--clear-groups"]


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
                for _ in range(count)]
