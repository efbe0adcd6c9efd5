"""Recording a process that is already running, with `offtrace attach` or with plain LTTng."""
import contextlib
import json
import os
import signal
import tempfile
from pathlib import Path

import pytest
from harness import (OFFTRACE, babeltrace, compile_program, offtrace, read_report, run,
                     wait_until)
from harness.recording import loop, losses, progress, side_file, stop_loop, watched

# An ordinary user, for whom `lttng` looks in LTTNG_HOME.
NOT_ROOT = ["unshare", "--map-user=65533", "--map-group=65533"] if os.getuid() == 0 else []


@pytest.fixture
def home():
    """Short enough for the paths of LTTng's sockets."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield {"LTTNG_HOME": folder}


@contextlib.contextmanager
def unrecorded(home, *arguments, **variables):
    Path("progress").unlink(missing_ok=True)
    with watched(OFFTRACE, "exec", loop(), *arguments, env={**home, **variables}) as process:
        wait_until(progress)
        yield process


@contextlib.contextmanager
def own_daemon(home):
    with watched(*NOT_ROOT, "lttng-sessiond", "--no-kernel", env=home):
        def lttng(*arguments, **options):
            return run(*NOT_ROOT, "lttng", "--no-sessiond", *arguments, env=home, **options)
        wait_until(lambda: lttng("list", status=None).status == 0)
        yield lttng


def assert_knows_the_lasting_mapping(trace):
    report = read_report(trace)
    assert report["totals"]["processes"] == 1 and report.alarms() == []
    assert "lasting" in offtrace("why", trace, "lasting").stdout


def test_attach_twice(home):
    with unrecorded(home, 0) as program:
        for trace in ("first", "second"):
            result = offtrace("attach", "--duration", 0.1, "-o", trace, program.pid)
            assert "lasting" in result.stderr
            assert_knows_the_lasting_mapping(trace)
            assert read_report(trace)["totals"]["launches"] > 0
        stop_loop()
        assert program.finish()[:2] == (0, "done\n")


@pytest.mark.parametrize("ending", ["interrupt", "exit"])
def test_attach_records_only_that_process_until_interrupt_or_exit(home, ending):
    with unrecorded(home, 1, "wait") as program, unrecorded(home, 1, "wait"), \
            watched(OFFTRACE, "attach", "-o", "trace", program.pid) as attach:
        assert "Ctrl-C" in attach.stderr.readline()
        if ending == "interrupt":
            attach.send_signal(signal.SIGINT)
        else:
            stop_loop()
        assert attach.finish()[0] == 0
        assert attach.processes() == []
        assert ending == "exit" or program.poll() is None
    assert side_file("trace", "launch")["attached"]
    assert_knows_the_lasting_mapping("trace")


def test_attach_borrows_the_users_daemon_and_plain_lttng_works(home):
    with own_daemon(home) as lttng, unrecorded(home, 1, "wait") as program:
        offtrace("attach", "--duration", 0.1, "-o", "attached", program.pid)
        lttng("create", "plain", "--output", Path("plain").resolve())
        wait_until(lambda: "recording-" not in lttng("list").stdout)
        lttng("enable-event", "-u", "omptarget:*")
        lttng("start")
        stop_loop()
        assert program.finish()[0] == 0
        lttng("destroy")
    assert_knows_the_lasting_mapping("attached")
    assert_knows_the_lasting_mapping("plain")


def test_a_plain_trace_in_this_lttngs_default_format_is_read(home):
    """From LTTng 2.15 on that is CTF 2."""
    with own_daemon(home) as lttng:
        lttng("create", "plain", "--output", Path("plain").resolve())
        lttng("enable-event", "-u", "omptarget:*")
        lttng("start")
        offtrace("exec", compile_program("cases/lifetimes/leak.c"), env=home)
        lttng("destroy")
    assert read_report("plain").finding("mapping-leak")["locations"][0]["file"].endswith("leak.c")
    assert "[mapping-leak]" in babeltrace("plain", "-c", "sink.offtrace.report").stdout


def test_ctf_2_is_read_or_else_the_option_for_ctf_1_is_named():
    Path("trace").mkdir()
    fragments = [{"type": "preamble", "version": 2, "uuid": list(range(16))},
                 {"type": "trace-class", "environment": {"tracer_name": "lttng-ust"}},
                 {"type": "data-stream-class"}]
    Path("trace/metadata").write_text("".join(f"\x1e{json.dumps(part)}\n" for part in fragments))
    can_read = " 2.0." not in run("babeltrace2", "--version").stdout
    result = offtrace("report", "trace", status=0 if can_read else 2)
    assert ("--trace-format=ctf-1.8" in result.stderr) != can_read


def test_a_borrowed_daemon_that_ends_is_a_loss(home):
    with own_daemon(home), unrecorded(home, 1, "wait") as program, \
            watched(OFFTRACE, "attach", "-o", "trace", program.pid) as attach:
        assert "Ctrl-C" in attach.stderr.readline()
        os.killpg(int(Path(home["LTTNG_HOME"], ".lttng/lttng-sessiond.pid").read_text()),
                  signal.SIGKILL)
        stop_loop()
        assert "ended by someone else" in attach.finish()[2]
        assert program.finish()[:2] == (0, "done\n")
    assert losses("trace") == ["daemon_died"]


def test_a_script_with_several_programs_is_told_their_ids(home):
    with watched(OFFTRACE, "exec", "sh", "-c", '"$0" 1 wait & "$0" 1 wait; wait', loop(),
                 env=home) as script:
        wait_until(lambda: sum("liblttng" in Path(f"/proc/{pid}/maps").read_text()
                               for pid in script.processes(loop().name)) == 2)
        listed = offtrace("attach", script.pid, status=2).stderr.split("one of")[1]
        assert sorted(map(int, listed.split())) == script.processes(loop().name)


def test_attach_through_a_script_right_after_the_start(home):
    slow_start = 'sleep 0.3; "$0" 1 wait; true'
    with watched(OFFTRACE, "exec", "sh", "-c", slow_start, loop(), env=home) as program:
        offtrace("attach", "--duration", 0.3, "-o", "trace", program.pid)
    assert_knows_the_lasting_mapping("trace")


def test_one_setting_keeps_lttng_out(home):
    with unrecorded(home, 1, "wait", OFFTRACE_LTTNG=0) as program:
        assert "liblttng" not in Path(f"/proc/{program.pid}/maps").read_text()
        assert "OFFTRACE_LTTNG" in offtrace("attach", program.pid, status=2).stderr


@pytest.mark.parametrize("operand, named", [("abc", "not a process id"), (2**31 - 1, "no process"),
                                            ("self", "offtrace exec")])
def test_bad_processes(operand, named):
    pid = os.getpid() if operand == "self" else operand
    assert named in offtrace("attach", pid, status=2).stderr
    assert list(Path().iterdir()) == []
