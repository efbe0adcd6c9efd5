"""What programs and scripts are written against: exported symbols, and events with their fields."""
import re

import pytest
from harness import (CLANGS, RUNTIME, SOURCE, TESTS, babeltrace, compile_program, llvm_folder,
                     record, run, source)

LEVELS = {"L": 6, "C": 12, "A": 13}
REGION = """
int main(void)
{
	int NAME[4] = {0};
#pragma omp target map(tofrom : NAME)
	NAME[0] = 1;
	return NAME[0] != 1;
}
"""


def exported(library):
    rows = [line.split() for line in run("nm", "-D", "--defined-only", library).stdout.splitlines()]
    return {name for _, kind, name in rows if kind != "A"}


def test_the_runtime_exports_the_released_symbols_and_no_other():
    assert exported(RUNTIME) == set((TESTS / "interface/exports.txt").read_text().split())


@pytest.mark.parametrize("version", CLANGS)
def test_no_function_of_llvm_is_left_to_bind_to_llvm(version):
    theirs = {name for name in exported(llvm_folder(version) / "libomptarget.so")
              if re.match(r"(__tgt|__kmpc|omp|llvm|__llvm)", name)}
    assert len(theirs) > 40
    assert theirs - exported(RUNTIME) == set()


def test_the_runtime_links_only_libc_and_libelf():
    needed = re.findall(r"NEEDED +lib([A-Za-z]+)", run("objdump", "-p", RUNTIME).stdout)
    assert set(needed) - {"asan", "ubsan", "tsan"} == {"c", "elf"}


def documented_events():
    manual = (SOURCE / "doc/events.md").read_text()
    values = {field: labels.split(", ")
              for fields, labels in re.findall(r"^\| ((?:`\w+\.\w+`,? )+)\| (.*) \|$", manual, re.M)
              for field in re.findall(r"`(.*?)`", fields)}
    return {name: (LEVELS[level], [(field, values.get(f"{name}.{field}", []))
                                   for field in ["pid", "tid", *re.findall(r"\w+", fields)]])
            for name, level, fields in re.findall(r"^\| `(\w+)` \| ([LCA]) \| (.*?) \|", manual, re.M)}


def declared_events(trace):
    folder = next(trace.rglob("metadata")).parent
    metadata = babeltrace("--output-format=ctf-metadata", folder).stdout
    events = re.findall(r'name = "omptarget:(\w+)";.*?loglevel = (\d+);.*?struct \{(.*?)\n\t\};',
                        metadata, re.S)
    return {name: (int(level), [(field, re.findall(r'"(\w+)" = ', declaration)) for declaration, field
                                in re.findall(r"(.*?) _(\w+);\n", body + "\n", re.S)])
            for name, level, body in events}


def test_the_manual_has_each_event_as_the_trace_declares_it():
    trace = record(compile_program(source(REGION, "region.c"))).trace
    assert declared_events(trace) == documented_events()


@pytest.mark.parametrize("name", ["grid", "g" * 300], ids=["packed", "too long to pack"])
def test_stock_babeltrace_prints_names_and_lines(name):
    trace = record(compile_program(source(REGION.replace("NAME", name), "region.c"))).trace
    printed = babeltrace(trace).stdout
    assert re.search(r'construct_begin: .* kind = \( "target" .* where = "region.c:4"', printed)
    assert re.search(f'map_create: .* name = "{name}", mapping = 1, .* size = 16, type = 0x23, '
                     r'.* copy = \( "due"', printed)
