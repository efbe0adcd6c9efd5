"""MPI jobs, several hosts, and relays."""
import contextlib
import os
import re
import shlex
import signal
import socket
from pathlib import Path

import pytest
from harness import OFFTRACE, TESTS, compile_program, offtrace, read_report, run, wait_until
from harness.product import SANITIZED
from harness.recording import (free_ports, loop, losses, progress, running_loop, side_file,
                               side_files, stop_loop, watched)

MPIEXEC = ["mpiexec.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-n", 4]


def on_host(name, own_network=True):
    """With a name, a network and a /dev/shm of its own; a relay needs the shared network."""
    root = [] if os.getuid() == 0 else ["-r"]
    script = ('hostname "$0" && mount -t tmpfs none /dev/shm && '
              f'{"ip link set lo up && " * own_network}"$@"; exit $?')
    return ["unshare", "--uts", "--mount", *["--net"] * own_network, *root, "sh", "-c", script, name]


def recorded_ranks(trace):
    events = run("babeltrace2", trace).stdout
    starts = re.findall(r'process_start.* rank = (\d+).* host = "(.*?)"', events)
    return sorted((int(rank), host) for rank, host in starts)


@pytest.mark.parametrize("command", [
    [OFFTRACE, "run", "-o", "trace", "--", *MPIEXEC], [*MPIEXEC, OFFTRACE, "run", "-o", "trace"]],
    ids=["around-mpiexec", "under-mpiexec"])
def test_both_forms_give_one_folder_and_one_report(command):
    result = run(*command, compile_program(TESTS / "cases/lifetimes/leak.c"), env=SANITIZED)
    assert result.stderr.count("[mapping-leak]") == 1
    report = read_report("trace")
    assert report["complete"] and report["totals"]["processes"] == 4
    report.finding("mapping-leak")
    assert [rank for rank, _ in recorded_ranks("trace")] == [0, 1, 2, 3]


def test_the_ranks_of_a_node_share_one_daemon_and_a_default_folder():
    with watched(*MPIEXEC, OFFTRACE, "run", loop(), 5, "wait") as job:
        wait_until(lambda: len(job.processes(loop().name)) == 4)
        assert len(job.processes("lttng-consumerd")) == 1
        stop_loop()
        assert job.finish()[0] == 0
    trace, = Path().glob("offtrace-*")
    assert len(side_files(trace, "recording")) == 1
    assert read_report(trace)["totals"]["launches"] == 20


@pytest.mark.parametrize("killed, lost", [(os.killpg, []), (os.kill, ["launcher_died"])],
                         ids=["with-its-program", "alone"])
def test_a_rank_crashes_and_the_launcher_of_another_is_killed(killed, lost):
    command = [OFFTRACE, "run", "-o", "trace", loop(), 5]
    with watched(*command, "wait", env={"PMI_RANK": 0, "PMI_SIZE": 2}) as other:
        wait_until(lambda: progress() == 5 and side_file("trace", "launch").get("pid"))
        crashed = run(*command, "segv", env={**SANITIZED, "PMI_RANK": 1, "PMI_SIZE": 2},
                      status=128 + signal.SIGSEGV)
        killed(other.pid, signal.SIGKILL)
        other.wait()
        report = read_report("trace")
    assert "ended rank 1" in crashed.stderr and "'offtrace report trace'" in crashed.stderr
    assert report.finding("crash")["ranks"] == [1] and report["totals"]["launches"] == 10
    assert (losses("trace"), report["complete"]) == (lost, not lost)


def test_a_crashing_rank_is_in_the_trace():
    script = 'if [ "$PMI_RANK" = 2 ]; then exec "$0" 5 segv; else exec "$0" 5; fi'
    run(*MPIEXEC, OFFTRACE, "run", "-o", "trace", "sh", "-c", script, loop(), env=SANITIZED,
        status=None)
    read_report("trace").finding("crash")


@pytest.mark.parametrize("rank, ranks", [("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
                                         ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS")])
def test_two_hosts_share_a_folder_that_a_later_job_cannot_enter(rank, ranks):
    def launch(number, size, status=0):
        return run(*on_host(f"node{number}"), OFFTRACE, "run", "-o", "trace", loop(), 3,
                   env={**SANITIZED, rank: number, ranks: size}, status=status).stderr

    assert launch(0, 2) == ""
    assert "lasting" in launch(1, 2)
    assert "is not empty" in launch(1, 2, status=2)
    assert "is not empty" in launch(2, 3, status=2)
    read_report("trace").assert_clean()
    assert recorded_ranks("trace") == [(0, "node0"), (1, "node1")]


LAUNCHERS = {
    "pals": lambda rank: {"PALS_RANKID": rank, "PALS_APID": "4f2a-77"},
    "flux": lambda rank: {"FLUX_TASK_RANK": rank, "FLUX_JOB_SIZE": 4, "FLUX_JOB_ID": "\u0192Ab3"},
    "pmix": lambda rank: {"PMIX_RANK": rank, "PMIX_NAMESPACE": "prterun-head-17@1"},
    "pmi": lambda rank: {"PMI_RANK": rank, "PMI_SIZE": 4},
    "pmix-under-slurm": lambda rank: {
        "PMIX_RANK": rank, "PMIX_NAMESPACE": "slurm.pmix.9.0", "SLURM_PROCID": rank,
        "SLURM_STEP_NUM_TASKS": 4, "SLURM_JOB_ID": 9, "SLURM_STEP_ID": 0},
}


def run_job(launcher, *options):
    """Two ranks on each of two hosts, all running at once. Returns what they print."""
    def host(number):
        ranks = [shlex.join(["env", *(f"{name}={value}" for name, value in
                                      LAUNCHERS[launcher](rank).items())]) + ' "$@" &'
                 for rank in (2 * number, 2 * number + 1)]
        return watched(*on_host(f"node{number}"), "sh", "-c", " ".join([*ranks, "wait"]), "-",
                       OFFTRACE, "run", *options, loop(), 3, "wait")

    Path("stop").unlink(missing_ok=True)
    with host(0) as first, host(1) as second:
        wait_until(lambda: len(first.processes(loop().name) + second.processes(loop().name)) == 4)
        stop_loop()
        results = [first.finish(), second.finish()]
    assert [result[1] for result in results] == ["done\ndone\n"] * 2
    return results[0][2] + results[1][2]


@pytest.mark.parametrize("options", [["-o", "offtrace-named"], []], ids=["named", "default"])
@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_each_launcher_gives_one_folder_and_one_report_across_hosts(launcher, options):
    assert run_job(launcher, *options).count("0 errors") == 1
    trace, = Path().glob("offtrace-*")
    read_report(trace).assert_clean()
    assert recorded_ranks(trace) == [(0, "node0"), (1, "node0"), (2, "node1"), (3, "node1")]


def test_two_launches_under_one_name_get_a_folder_each():
    for _ in range(2):
        run_job("pals")
    assert [read_report(trace)["totals"]["processes"] for trace in Path().glob("offtrace-*")] == [4, 4]


def test_a_late_rank_of_a_job_of_unknown_size_joins_but_another_job_does_not():
    for rank in (0, 1):
        assert "0 errors" in offtrace("run", "-o", "trace", loop(), 1,
                                      env=LAUNCHERS["pals"](rank)).stderr
    other = {"PALS_RANKID": 2, "PALS_APID": "another"}
    assert "is not empty" in offtrace("run", "-o", "trace", loop(), 1, env=other, status=2).stderr
    assert read_report("trace")["totals"]["processes"] == 2


def test_mpich_ranks_under_different_proxies_agree_on_the_default_folder():
    result = run("mpiexec.mpich", "-launcher", "fork", "-hosts", "127.0.0.1,127.0.0.2", "-n", 4,
                 OFFTRACE, "run", loop(), 3, env=SANITIZED)
    trace, = Path().glob("offtrace-*")
    assert result.stderr.count("0 errors") == 1 and read_report(trace)["totals"]["processes"] == 4


def test_a_slurm_batch_script_is_not_a_rank():
    result = offtrace("run", "-o", "trace", loop(), 1, env={"SLURM_PROCID": 0, "SLURM_NTASKS": 4})
    assert "lasting" in result.stderr


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def relay():
    control, data, live = free_ports(3)
    with watched("lttng-relayd", "--output", Path("relayed").resolve(),
                 "-C", f"tcp://127.0.0.1:{control}", "-D", f"tcp://127.0.0.1:{data}",
                 "-L", f"tcp://127.0.0.1:{live}",
                 env={"LTTNG_RELAYD_HEALTH": f"/tmp/relayd-health-{control}"}) as process:
        wait_until(lambda: all(map(listens, (control, data, live))))
        process.url, process.live = f"net://127.0.0.1:{control}:{data}", f"net://127.0.0.1:{live}"
        yield process
    Path(f"/tmp/relayd-health-{control}").unlink(missing_ok=True)


def test_a_relay_merges_two_hosts():
    with relay() as server:
        for number in (0, 1):
            run(*on_host(f"node{number}", False), OFFTRACE, "run", "--relay", server.url, "-o", number,
                loop(), 1000 * (number + 1), env=SANITIZED)
            assert losses(number) == []
    report = read_report("relayed")
    report.assert_clean()
    assert (report["totals"]["processes"], report["totals"]["launches"]) == (2, 3000)


def test_a_crash_is_explained_once_the_local_folder_is_with_the_relays():
    with relay() as server:
        result = offtrace("run", "--relay", server.url, "-o", "local", loop(), 1, "segv",
                          status=128 + signal.SIGSEGV)
    assert "copy local into the relay's folder" in result.stderr
    Path("local").rename("relayed/local")
    read_report("relayed").finding("crash")


def test_log_follows_a_live_recording():
    with relay() as server, running_loop(1, "wait", options=["--relay", server.url]) as process:
        path = re.search(r"offtrace log net://127.0.0.1(/\S+)'", process.stderr.readline())[1]
        with watched(OFFTRACE, "log", server.live + path) as log:
            wait_until(lambda: log.poll() is None and run(
                "babeltrace2", "-i", "lttng-live", server.live).stdout.count("1 client(s)"))
            stop_loop()
            assert process.finish()[0] == 0
            assert "lasting" in log.finish()[1]


def test_an_unreachable_relay_is_an_error():
    url = "net://127.0.0.1:{}:{}".format(*free_ports(2))
    line, = offtrace("run", "--relay", url, "touch", "ran", status=2).stderr.splitlines()
    assert url in line
    assert list(Path().iterdir()) == []


def test_a_relay_that_is_lost_beside_an_idle_program_is_a_loss():
    with relay() as server, running_loop(1, "wait", options=["--relay", server.url]) as process:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
        stop_loop()
        assert process.finish()[:2] == (0, "done\n")
    # The consumer of LTTng 2.13.15 may die of it too.
    assert [cause for cause in losses("trace") if cause != "daemon_died"] == ["relay_lost"]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_relay_that_is_lost_does_not_hurt_the_program(number):
    with relay() as server, \
            running_loop(0, options=["--relay", server.url], regions=1000) as process:
        os.killpg(server.pid, number)
        wait_until(lambda: side_file("trace", "recording")["state"] == "finished")
        goal = progress() + 1000
        wait_until(lambda: progress() > goal)
        stop_loop()
        status, stdout, stderr = process.finish()
    assert (status, stdout) == (0, "done\n")
    assert "relay" in stderr.splitlines()[-1]
    assert "relay_lost" in losses("trace")
