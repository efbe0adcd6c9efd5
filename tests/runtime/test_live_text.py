"""LIBOMPTARGET_DEBUG and LIBOMPTARGET_INFO, and the settings that choose devices."""
import collections
import re
import signal

import pytest
from harness import PLAIN, run_exec, run_on_llvm
from runtime_programs import library, observed, program

DEBUG_LINE = re.compile(r"omptarget --> (\d+\.\d{6}) \[(\d+)/(\d+)\] (.+)")


def info(part, bits, runner=run_exec, **options):
    return runner(observed(), part, env={"LIBOMPTARGET_INFO": bits}, **options)


def comparable(text):
    """LLVM has another prefix for launches, no name in some hits, and no section in a copy's."""
    text = re.sub(r"(Copying data.*Name=\w+).*", r"\1", text)
    text = re.sub(r"0x[0-9a-f]{16}", "ADDRESS", text).replace('"PluginInterface"', "omptarget")
    return [re.sub(r"(Mapping exists.*), Name=.*", r"\1", line) for line in text.splitlines()]


def grid_addresses(result):
    return [int(word, 16) for word in re.search(r"host=(\w+) device=(\w+)", result.stdout).groups()]


def test_nothing_is_printed_unasked():
    assert run_exec(observed(), "directives").stderr == ""


@pytest.mark.parametrize("bit", [1, 8, 16, 32, 64])
def test_info_bit_prints_what_llvm_prints(bit):
    theirs = comparable(info("directives", bit, run_on_llvm).stderr)
    assert theirs and comparable(info("directives", bit).stderr) == theirs


def test_info_tables_are_llvms():
    """LLVM prints them once more at exit."""
    theirs, ours = (comparable(info("directives", 4, runner).stderr)
                    for runner in (run_on_llvm, run_exec))
    assert len(ours) > 40 and ours == theirs[:len(ours)]
    assert "after block at libomptarget:0:0" in "".join(theirs[len(ours):len(ours) + 4])


def test_info_hits_are_llvms():
    """LLVM also prints the lookups that change no count, of which it makes more."""
    theirs, ours = (comparable(info("directives", 2, runner).stderr)
                    for runner in (run_on_llvm, run_exec))
    assert set(ours) <= set(theirs) and any("update suppressed" in line for line in ours)
    assert (sorted(line for line in ours if "update suppressed" not in line) ==
            sorted(line for line in theirs if "update suppressed" not in line))


def test_info_gives_the_true_addresses():
    result = info("directives", -1)
    host, device = grid_addresses(result)
    for words in [f"HstPtrBegin={host:#018x}, TgtAllocBegin={device:#018x}",
                  f"HstPtrBegin={host + 8:#018x}, TgtPtrBegin={device + 8:#018x}, Size=16",
                  f"TgtPtr={device + 4:#018x}, HstPtr={host + 4:#018x}, Size=8, Name=grid[1:2]",
                  f"Removing map entry with HstPtrBegin={host:#018x}, TgtPtrBegin={device:#018x}",
                  f"info: {host:#018x} {device:#018x} 32 "]:
        assert words in result.stderr


def test_info_takes_hexadecimal():
    text = info("directives", "0x30").stderr
    assert "Launching" in text and comparable(text) == comparable(info("directives", 48).stderr)


def test_info_is_switched_during_the_run_and_tables_are_dumped():
    result, theirs = info("switch_on", None), info("switch_on", None, run_on_llvm)
    assert comparable(result.stderr) == comparable(theirs.stderr)
    assert f"TgtPtrBegin={grid_addresses(result)[1]:#018x}, Size=32, Name=grid" in result.stderr
    assert comparable(result.stdout)[1:] == comparable(theirs.stdout)[1:]


def test_info_shows_the_tables_at_a_fatal_error():
    lines = info("overlap", 4, status=-signal.SIGABRT).stderr.splitlines()
    assert sum("grid[0:4] at" in line and "info:" in line for line in lines) == 2


@pytest.mark.parametrize("name, value", [("LIBOMPTARGET_INFO", "all"), ("LIBOMPTARGET_INFO", "1x"),
                                         ("LIBOMPTARGET_INFO", 1 << 32),
                                         ("LIBOMPTARGET_DEBUG", "yes please")])
def test_malformed_setting_is_named(name, value):
    lines = run_exec(observed(), "directives", env={name: value}).stderr.splitlines()
    assert len(lines) == 1 and f"{name}={value}" in lines[0]


def debug_lines(part):
    result = run_exec(observed(), part, env={"LIBOMPTARGET_DEBUG": 1})
    lines = [DEBUG_LINE.fullmatch(line) for line in result.stderr.splitlines()]
    assert lines and all(lines), result
    return lines


def test_debug_tells_every_step():
    story = "\n".join(line[4] for line in debug_lines("directives"))
    steps = ["observed starts", "registers", "enter_data on device 0 at .*observed.c:21",
             "initialising device 0", "level is at", r"map\(to: grid\) creates mapping",
             "copy 32 B to_device for grid", "copy: already_present", "launch __omp_offloading",
             "finds nothing", "ends normally"]
    assert re.search(".*".join(steps), story, re.DOTALL), story


def test_debug_lines_of_threads_stay_whole_and_in_order():
    times, launches = collections.defaultdict(list), collections.Counter()
    for line in debug_lines("threads"):
        times[line[3]].append(float(line[1]))
        launches[line[3]] += line[4].startswith("launch ")
    assert sorted(launches.values()) == [0, 200, 200, 200]
    assert all(each == sorted(each) for each in times.values())


def test_debug_tells_a_child_from_its_parent():
    launches = collections.Counter(line[2] for line in debug_lines("forks")
                                   if line[4].startswith("launch "))
    assert sorted(launches.values()) == [1, 200]


def test_names_cannot_steer_the_terminal():
    text = run_exec(observed(), "odd_name",
                    env={"LIBOMPTARGET_DEBUG": 1, "LIBOMPTARGET_INFO": -1}).stderr
    assert "\x1b" not in text and re.search(r"info: .*\\x1b\[2J", text)


def test_disabled_offloading_runs_on_the_host():
    env = {"OMP_TARGET_OFFLOAD": "disabled", "LIBOMPTARGET_DEBUG": 1}
    result = run_exec(program("launches.c"), "teams_and_reductions", env=env, on_device=False)
    assert result.stdout == "ran on the host\n" and "end: disabled" in result.stderr


def test_default_device_reaches_a_library_of_a_program_without_openmp():
    result = run_exec(program("opener.c", target=PLAIN), library(19),
                      env={"OMP_DEFAULT_DEVICE": 2, "LIBOMPTARGET_INFO": 16})
    assert re.findall(r"device (\d) info", result.stderr) == ["2", "2"]
