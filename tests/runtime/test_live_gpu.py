"""The live diagnostics of a device with a queue, on the fake CUDA driver."""
import json
import re
from pathlib import Path

import pytest
from plugins.cuda.fake_driver import exec_on_fake
from harness import SM_90, compile_program, source
from runtime_programs import tool

pytestmark = pytest.mark.cuda


def region():
    return compile_program(source("""
        int main(void) {
            long value = 1;
        #pragma omp target map(value)
            value++;
        }
    """), target=SM_90, flags=["-O1"], debug=False)


def test_info_gives_the_geometry_that_the_driver_got():
    result, _ = exec_on_fake(region(), env={"LIBOMPTARGET_INFO": 16})
    assert re.fullmatch(r"omptarget device 0 info: Launching kernel \w+ with 1 blocks and 128 "
                        r"threads in (Generic|SPMD|Generic-SPMD) mode\n", result.stderr)


def test_profile_has_a_track_for_the_device():
    exec_on_fake(region(), env={"LIBOMPTARGET_PROFILE": "profile.json"})
    events = json.loads(Path("profile.json").read_text())["traceEvents"]
    track = [event for event in events if event["tid"] != event["pid"]]
    assert [event["name"] for event in track] == ["copy on device", "kernel on device",
                                                  "copy on device"]
    assert track[0]["ts"] == next(event["ts"] for event in events if event.get("cat") == "transfer")


def test_tool_hears_the_steps_in_the_usual_order():
    result, _ = exec_on_fake(region(), env={"OMP_TOOL_LIBRARIES": tool()})
    steps = re.findall(r"^\w+(?: kind=\d)?", result.stdout, re.MULTILINE)
    assert steps == ["initialize", "load", "target kind=1", "data kind=1", "data kind=2", "submit",
                     "data kind=3", "data kind=4", "target kind=1", "finalize", "stop"]
    assert "type=sm_90" in result.stdout
