"""LIBOMPTARGET_PROFILE."""
import collections
import fcntl
import json
import os
import signal
from pathlib import Path

import pytest
from harness import run_exec
from runtime_programs import observed


def profile(part, path="profile.json", **options):
    return run_exec(observed(), part, env={"LIBOMPTARGET_PROFILE": path}, **options)


def read(path="profile.json"):
    return json.loads(Path(path).read_bytes())["traceEvents"]


def slices(events):
    """Each closed slice of a thread as (its opening event, its parent's name)."""
    stacks, times, closed = collections.defaultdict(list), {}, []
    for event in events:
        stack = stacks[event["tid"]]
        assert event["ts"] >= times.get(event["tid"], 0)
        times[event["tid"]] = event["ts"]
        if event["ph"] == "B":
            stack.append(event)
        elif event["ph"] == "E":
            closed.append((stack.pop(), stack[-1]["name"] if stack else None))
    assert not any(stacks.values())
    return closed


def launches(events):
    return collections.Counter(event["tid"] for event in events
                               if event.get("cat") == "launch_begin")


def test_copies_and_kernels_lie_inside_their_constructs():
    assert profile("directives").stderr == ""
    closed = slices(read())
    copies = [(parent, event["name"], event["args"]["variable"], event["args"]["size"])
              for event, parent in closed if event["cat"] == "transfer"]
    assert copies[:3] == [("enter_data", "to_device", "grid", 32),
                          ("target", "from_device", "result", 16),
                          ("update", "from_device", "grid[1:2]", 8)]
    kernels = [(event["name"], parent) for event, parent in closed
               if event["cat"] == "launch_begin"]
    assert len(kernels) == 2 and kernels[0][0].endswith("directives_l23")
    assert {parent for _, parent in kernels} == {"target"}


def test_all_threads_are_there():
    profile("threads")
    events = read()
    assert slices(events) and list(launches(events).values()) == [200] * 3
    opened, closed = (sorted((event["id"], event["name"]) for event in events
                             if event["ph"] == phase) for phase in "be")
    assert opened and opened == closed


def test_child_writes_a_file_of_its_own():
    profile("forks")
    [child_file] = Path().glob("profile.json.*")
    assert list(launches(read()).values()) == [1]
    assert launches(read(child_file)) == {int(child_file.suffix[1:]): 200}


def test_file_in_use_by_another_process_is_left_alone():
    with open("profile.json", "w") as other:
        other.write("[]")
        other.flush()
        fcntl.flock(other, fcntl.LOCK_EX)
        profile("private_copy")
    [own_file] = Path().glob("profile.json.*")
    assert Path("profile.json").read_text() == "[]" and launches(read(own_file))


def test_longer_earlier_file_is_replaced():
    Path("profile.json").write_text("x" * 1000000)
    profile("private_copy")
    assert launches(read())


def test_fatal_error_is_the_last_event():
    profile("overlap", status=-signal.SIGABRT)
    assert read()[-1]["args"]["kind"] == "overlap"


def test_file_is_whole_after_a_sudden_end():
    profile("sudden_end")
    assert sum(launches(read()).values()) > 100


def test_program_closes_the_descriptor_and_changes_its_folder():
    profile("close_and_move")
    assert list(launches(read()).values()) == [200] and Path("own").read_bytes() == b""


def test_odd_names_stay_text():
    profile("odd_name")
    [place] = [event["args"]["where"] for event in read() if event.get("name") == "enter_data"]
    assert place.endswith('a"b\\c\x1b[2J\u00e9\ufffd.c:1')


@pytest.mark.parametrize("path", ["missing/profile.json", ".", "fifo", "/dev/full"])
def test_unwritable_file_is_named_and_the_program_goes_on(path):
    os.mkfifo("fifo")
    lines = profile("directives", path).stderr.splitlines()
    assert len(lines) == 1 and "LIBOMPTARGET_PROFILE" in lines[0] and path in lines[0]
