"""Whoever runs it, and whatever other LTTng daemon runs, a recording has a daemon of its own."""
import os
from pathlib import Path

import pytest
from harness import OFFTRACE, read_report, run
from harness.product import SANITIZED
from harness.recording import PRIVATE_MOUNTS, as_ordinary_user, loop, public_copy

# The system's daemon, where only this namespace can see it.
SYSTEM_DAEMON = """
mount -t tmpfs none /run && mount -t tmpfs none /dev/shm || exit 1
lttng-sessiond --no-kernel & daemon=$!
trap 'kill $daemon; wait' EXIT
until lttng --no-sessiond create other --output /run/other >/dev/null 2>&1; do sleep 0.05; done
"$@" && lttng --no-sessiond list
"""


def assert_whole(trace):
    report = read_report(trace)
    report.assert_clean()
    assert report["totals"]["launches"] == 7


def test_an_ordinary_user_with_spaces_in_every_path():
    with public_copy() as folder:
        run(*as_ordinary_user(), folder / "bin/offtrace", "run", "-o", "my trace", folder / "loop",
            7, cwd=folder, env={**SANITIZED, "HOME": "/nowhere"})
        assert_whole(folder / "my trace")


@pytest.mark.parametrize("user", [[], as_ordinary_user(), as_ordinary_user("tracing")],
                         ids=["root", "ordinary", "tracing-group"])
def test_beside_a_system_daemon(user):
    with public_copy() as folder:
        sessions = run(*PRIVATE_MOUNTS, "sh", "-c", SYSTEM_DAEMON, "-", *user,
                       folder / "bin/offtrace", "run", "-o", "trace", "./loop", 7, cwd=folder,
                       env=SANITIZED).stdout
        assert "other" in sessions and "recording-" not in sessions
        assert_whole(folder / "trace")


@pytest.mark.parametrize("options", [[], ["--flight-recorder"]])
def test_a_trace_in_a_public_folder_is_closed_to_others_who_are_told_so(options):
    with public_copy() as folder:
        (folder / "trace").mkdir(0o755)
        run(folder / "bin/offtrace", "run", "-o", "trace", *options, "./loop", 7, cwd=folder)
        assert {path.stat().st_mode & 0o077 for path in (folder / "trace").iterdir()} == {0}
        for pattern in ("recording-*/", "*.json", "*/ust", "**/steps_*", "**/metadata"):
            run("chmod", "-R", "a+rX", folder / "trace")
            closed = list((folder / "trace").glob(pattern))
            run("chmod", "a-rwx", *closed)
            result = run(*as_ordinary_user(), folder / "bin/offtrace", "report", folder / "trace",
                         status=2)
            assert "Permission denied" in result.stderr and "damaged" not in result.stderr
        run("chmod", "-R", "u+rwX", folder / "trace")


def test_where_user_namespaces_are_forbidden():
    """As in most containers. The kernel refuses them to a process whose root was changed."""
    Path("root").mkdir()
    confined = ["unshare", "--mount", "sh", "-c",
                'mount --rbind / root && exec chroot root env -C "$PWD" "$@"', "-"]
    confined = confined if os.getuid() == 0 else []
    if confined:
        assert run(*confined, "unshare", "--user", "true", status=None).status
    run(*confined, OFFTRACE, "run", "-o", "trace", loop(), 7, env=SANITIZED)
    assert_whole("trace")
    assert {path.stat().st_uid for path in Path("trace").rglob("*")} == {os.getuid()}
