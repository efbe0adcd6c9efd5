"""Plugins from OFFTRACE_PLUGIN_PATH are asked for devices, or refused with a reason."""
import shutil

import pytest
from harness import (PLAIN, SOURCE, compile_library, compile_program, offtrace, record, run_exec,
                     source)

REGION = "int main(void)\n{\n#pragma omp target\n\t;\n}\n"


def log_with_plugins(folder):
    recording = record(compile_program(source(REGION, "region.c")),
                       env={"OFFTRACE_PLUGIN_PATH": folder})
    assert recording.stderr == ""
    return offtrace("log", recording.trace).stdout


@pytest.mark.parametrize("flags, expected", [
    ([], "plugin foreign offers 0 devices: the card is unplugged"),
    (["-DVERSION_OFFERED=2"], "foreign.so is refused: it has interface version 2"),
    (["-DINCOMPLETE"], "foreign.so is refused: its table lacks a function"),
])
def test_a_plugin_from_outside(tmp_path, flags, expected):
    plugin = compile_library("interface/foreign_plugin.c", target=PLAIN, flags=[f"-I{SOURCE}", *flags])
    shutil.copy(plugin, tmp_path / "foreign.so")
    assert expected in log_with_plugins(tmp_path)


def test_a_file_that_is_no_plugin(tmp_path):
    (tmp_path / "notes.so").write_text("not a library")
    assert "notes.so is refused" in log_with_plugins(tmp_path)


def test_a_missing_folder_is_named():
    result = run_exec(compile_program(source(REGION, "region.c")),
                      env={"OFFTRACE_PLUGIN_PATH": "absent"})
    assert "cannot read the plugin folder absent" in result.stderr
