"""Plugins from OFFTRACE_PLUGIN_PATH are asked for devices, or refused with a reason."""
import shutil

import pytest
from harness import (PLAIN, SOURCE, compile_library, compile_program, offtrace, record, run_exec,
                     source)

REGION = "int main(void)\n{\n#pragma omp target\n\t;\n}\n"


def install_plugin(folder, *flags):
    plugin = compile_library("interface/foreign_plugin.c", target=PLAIN, flags=[f"-I{SOURCE}", *flags])
    shutil.copy(plugin, folder / "foreign.so")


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
    install_plugin(tmp_path, *flags)
    assert expected in log_with_plugins(tmp_path)


def output_with_a_device(folder, *command):
    install_plugin(folder, "-DDEVICES=1")
    return run_exec(*command, env={"OFFTRACE_PLUGIN_PATH": folder}, on_device=False).stdout


@pytest.mark.parametrize("clang", [14, 19])  # In a call, and in an entry.
def test_requirements_reach_a_plugin(tmp_path, clang):
    program = compile_program("interface/requiring.c", clang=clang, flags=["-DUNIFIED"])
    assert output_with_a_device(tmp_path, program) == "requires 0x8\ndevices are open\n"


def test_a_later_librarys_requirements_reach_an_open_device(tmp_path):
    program = compile_program("interface/requiring.c", clang=19)
    library = compile_library("interface/requiring.c", clang=19, flags=["-DUNIFIED"])
    assert output_with_a_device(tmp_path, program, library) == (
        "requires 0\ndevices are open\nrequires 0x8\n")


def test_a_file_that_is_no_plugin(tmp_path):
    (tmp_path / "notes.so").write_text("not a library")
    assert "notes.so is refused" in log_with_plugins(tmp_path)


def test_a_missing_folder_is_named():
    result = run_exec(compile_program(source(REGION, "region.c")),
                      env={"OFFTRACE_PLUGIN_PATH": "absent"})
    assert "cannot read the plugin folder absent" in result.stderr
