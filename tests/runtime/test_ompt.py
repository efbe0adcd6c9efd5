"""OMPT's device callbacks, against those of LLVM's runtime."""
import collections
import re

import pytest
from harness import PLAIN, omp_include, run_exec, run_on_llvm
from ompt_calls import ALLOCATE, DELETE, FROM_DEVICE, TO_DEVICE, Call, comparable
from runtime_programs import library, observed, program, tool

FORMS = pytest.mark.parametrize("emi", [None, 1], ids=["plain", "emi"])


def tool_calls(*command, emi=None, runner=run_exec, **env):
    output = runner(*command, env={"OMP_TOOL_LIBRARIES": tool(), "TOOL_EMI": emi, **env}).stdout
    return [Call(line) for line in output.splitlines()]


@FORMS
@pytest.mark.parametrize("part", ["directives", "routines", "private_copy"])
def test_callbacks_are_llvms(part, emi):
    theirs = comparable(tool_calls(observed(), part, emi=emi, runner=run_on_llvm))
    assert len(theirs) > 5 and comparable(tool_calls(observed(), part, emi=emi)) == theirs


@FORMS
def test_operations_have_the_true_addresses(emi):
    calls = tool_calls(observed(), "directives", emi=emi)
    grid = next(call for call in calls if call.name == "grid")
    first = {}
    for call in calls:
        if call.name == "data" and call["bytes"] == "32":
            first.setdefault(call["kind"], (call["source"], call["destination"]))
    assert first[ALLOCATE] == first[TO_DEVICE] == (grid["host"], grid["device"])
    assert first[DELETE][0] == grid["device"]


@FORMS
def test_ids_tie_operations_to_their_targets_in_every_thread(emi):
    calls = tool_calls(observed(), "threads", emi=emi)
    targets = collections.Counter(call["target"] for call in calls if "target" in call)
    operations = collections.Counter(call["operation"] for call in calls if "operation" in call)
    # Each target begins and ends, and has an allocation, two copies, a launch and a deletion.
    assert list(targets.values()) == [12 if emi else 7] * 600
    assert list(operations.values()) == [2 if emi else 1] * 3000


def device_story(calls):
    """A letter for each call about device 0, and for the tool's end."""
    letters = {"initialize": "I", "load": "L", "target": "t", "finalize": "F", "stop": "S"}
    return "".join(letters.get(call.name, "") for call in calls if call.get("device", "0") == "0")


def test_device_is_initialised_and_loaded_before_its_use_and_finalised_after():
    calls = tool_calls(observed(), "directives")
    assert re.fullmatch("ILt+FS", device_story(calls))
    assert [call["device"] for call in calls if call.name == "finalize"] == ["0", "1"]
    theirs = tool_calls(observed(), "directives", runner=run_on_llvm)
    images = [{(call["magic"], call["bytes"]) for call in each if call.name == "load"}
              for each in (calls, theirs)]
    assert images[0] == images[1]


def test_device_is_initialised_again_for_a_destructor():
    result = tool_calls(program("late_destructor.c"))
    assert re.fullmatch("ILttFIttFS", device_story(result))


@pytest.mark.parametrize("openmp", [False, True], ids=["plain", "openmp"])
def test_tool_sees_a_library_that_is_opened_later(openmp):
    folder = omp_include().parents[2]
    flags = ["-fopenmp", f"-L{folder}", f"-Wl,-rpath,{folder}"] * openmp
    calls = tool_calls(program("opener.c", target=PLAIN, flags=flags), library(19))
    assert device_story(calls) == "ILttttFS"


def test_copy_between_devices_names_both():
    calls = tool_calls(observed(), "between_devices")
    assert [(call["from"], call["to"]) for call in calls
            if call.name == "data" and call["kind"] == FROM_DEVICE] == [("1", "2")]


def test_tool_may_call_the_runtime_from_its_callbacks():
    calls = tool_calls(observed(), "directives", TOOL_CALLS_BACK=1)
    assert comparable(calls) == comparable(tool_calls(observed(), "directives"))
