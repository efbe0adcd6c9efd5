"""Runs commands in a clean environment, and leaves none of their processes behind."""
import contextlib
import fcntl
import os
import shlex
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator, Mapping, Optional, TypeVar

Changes = Optional[Mapping[str, object]]
T = TypeVar("T")

# The caller's own settings must not steer a test.
UNINHERITED = ("OFFTRACE_", "OMP_", "KMP_", "LIBOMPTARGET_", "LTTNG_", "SLURM_", "PMI", "OMPI_",
               "LD_PRELOAD", "MAKE", "MFLAGS")

IGNORES = signal.SIG_IGN in map(signal.getsignal, (signal.SIGINT, signal.SIGQUIT))


@dataclass
class Result:
    command: list[str]
    status: int  # Negative for death by that signal.
    stdout: str
    stderr: str

    def __str__(self) -> str:
        return (f"{shlex.join(self.command)}\nended with status {self.status}\n"
                f"stdout: {self.stdout[-3000:]}\nstderr: {self.stderr[-3000:]}")


def environment(changes: Changes = None) -> dict[str, str]:
    """The environment of a tested command. A change to None removes the variable."""
    inherited = {name: value for name, value in os.environ.items()
                 if not name.startswith(UNINHERITED)}
    merged = {**inherited, "LC_ALL": "C.UTF-8", **(changes or {})}
    return {name: str(value) for name, value in merged.items() if value is not None}


@contextlib.contextmanager
def started(*command: object, env: Changes = None, **options: Any) -> Iterator[subprocess.Popen]:
    """Starts a command with piped streams, and kills its process group when the block ends."""
    defaults = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
                "encoding": "utf-8", "errors": "replace", "start_new_session": True}
    # A shell starts a background job, and so perhaps the tests, with SIGINT and SIGQUIT ignored.
    command = ("/usr/bin/env", "--default-signal=INT,QUIT", *command) if IGNORES else command
    with subprocess.Popen([str(word) for word in command], env=environment(env),
                          **{**defaults, **options}) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def run(*command: object, status: Optional[int] = 0, input: str = "", timeout: float = 120,
        **options: Any) -> Result:
    """Runs a command to its end and asserts its status, unless that is None."""
    with started(*command, **options) as process:
        try:
            stdout, stderr = process.communicate(input, timeout)
        except subprocess.TimeoutExpired as expiry:
            raise AssertionError(f"{expiry}\nstderr: {(expiry.stderr or b'')[-3000:]!r}") from None
    result = Result(process.args, process.returncode, stdout or "", stderr or "")
    if status is not None and result.status != status:
        raise AssertionError(f"expected status {status}: {result}")
    return result


def wait_until(condition: Callable[[], T], timeout: float = 30) -> T:
    """Polls for a true value and returns it."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s"
        time.sleep(0.02)
    return value


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Creates the folder and keeps other test processes out of it."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
