"""What --check-data puts in a trace, and how it behaves where a scenario cannot show it."""
import re
import signal

import pytest

from harness import SM_90, babeltrace, compile_program, make, record, source
from scenarios import PROGRAMS, Build

CHECK = ["--check-data"]
SECRET = 0x1122334455667788
CASES = PROGRAMS.parent.parent / "cases/data"


def run_step(step, **options):
    return record(Build("process.c", 19, "-O0").compile(), step, options=CHECK, **options)


def hashes_in(trace):
    return re.findall(r"transfer_hash.* hash = (\w+)", babeltrace(trace).stdout)


def test_hashes_tell_equal_bytes_and_nothing_else():
    first, second = run_step("sends_secret").trace, run_step("sends_secret").trace
    sent, again, changed = hashes_in(first)
    assert sent == again != changed
    assert not set(hashes_in(first)) & set(hashes_in(second))
    assert not any(SECRET.to_bytes(8, "little") in path.read_bytes()
                   for path in first.rglob("*") if path.is_file())


def test_unwritten_pointer_is_reported_although_the_kernel_dies():
    report = run_step("follows_unwritten_pointer", status=128 + signal.SIGSEGV).report
    assert sorted(finding["id"] for finding in report.alarms()) == [
        "crash", "uninitialized-device-data"]


def test_repeats_are_one_finding_with_a_count():
    finding = run_step("overruns_every_step").report.finding("section-overrun")
    assert finding["count"] == 20


def test_findings_need_no_debug_information():
    program = compile_program(CASES / "stale_device_copy.c", debug=False)
    report = record(program, options=CHECK, status=1).report
    assert "byte 40" in report.finding("stale-device-data")["message"]


def test_unified_memory_has_no_unmapped_pointers():
    text = "#pragma omp requires unified_shared_memory\n" + (CASES / "unmapped_pointer.c").read_text()
    report = record(compile_program(source(text)), options=CHECK).report
    report.assert_clean()
    assert report.findings("unmapped-pointer") == []


@pytest.mark.cuda
def test_checks_work_through_the_cuda_plugin():
    """The fake driver runs no kernel, so that `never` comes back unwritten."""
    program = compile_program(source("""
        int input[1000], never[1000];
        int main(void) {
            int *unmapped = __builtin_malloc(8);
        #pragma omp target data map(to: input)
            {
                input[10] = 2;
        #pragma omp target map(to: input) map(from: never)
                never[0] = input[10] + *unmapped;
            }
        }"""), target=SM_90)
    driver = make("tests/plugins/cuda/libcuda.la").parent / ".libs"
    report = record(program, options=CHECK, env={"LD_LIBRARY_PATH": driver}).report
    assert report["complete"]
    assert {(finding["id"], finding["variable"]) for finding in report.alarms()} == {
        ("stale-device-data", "input"), ("uninitialized-device-data", "never"),
        ("unmapped-pointer", "unmapped")}
