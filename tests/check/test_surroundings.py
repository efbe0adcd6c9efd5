"""A correct program gives the same result under --check-data wherever it runs, and the report says
what could not be checked there."""
import re

import pytest

from harness import OFFTRACE, compile_program, offtrace, read_report, record, run, source
from scenarios import PROGRAMS, Build

CHECK = ["--check-data"]
MPI = ["-I/usr/include/x86_64-linux-gnu/mpich", "-lmpich"]


def scenario(name, *twin):
    return [Build("updates.c", 19, "-O0").compile(), name, *twin]


def unchecked(report, words):
    return [sentence for sentence in report["unchecked"] if words in sentence]


def test_what_was_sampled_is_named_in_the_last_lines():
    recording = record(*scenario("not_fetched_until_the_end", "fixed"), options=CHECK)
    sentence, = unchecked(recording.report, "host's reads were sampled")
    assert "field[0:N]" in sentence
    text = offtrace("report", recording.trace).stdout
    assert sentence in " ".join(text.split("\n\n")[-1].split())
    assert "Unchecked" in offtrace("report", "--format", "html", recording.trace).stdout


def test_without_the_checks_nothing_is_listed():
    assert record(*scenario("not_fetched_until_the_end", "fixed")).report["unchecked"] == []


def test_a_kernels_statement_is_named_also_in_optimised_code():
    lines = (PROGRAMS / "updates.c").read_text().splitlines()
    for build in Build("updates.c", 19, "-O0"), Build("updates.c", 22, "-O2"):
        report = record(build.compile(), "not_sent_to_a_pointer_argument", options=CHECK,
                        status=1).report
        named = [lines[place["line"] - 1] for place in report.finding("stale-device-data")["locations"]]
        assert named[-1].strip() == "seen = boundary[7];"


def test_a_stale_read_is_reported_although_it_makes_the_program_abort():
    program = compile_program(source("""
        int main(void) {
            int flag[1] = {0};
        #pragma omp target data map(to: flag)
            {
        #pragma omp target
                flag[0] = 1;
                if (!flag[0])
                    __builtin_abort();
            }
        }"""))
    assert record(program, options=CHECK, status=134).report.finding("stale-host-data", "flag")


def test_what_threads_do_within_one_page_is_never_passed_over_in_silence():
    program = compile_program(source("""
        int main(void) {
            int input[1024] = {0}, *pointer = input, sum = 0;
        #pragma omp target data map(to: input)
            {
                input[700] = 1;
        #pragma omp target parallel for reduction(+: sum) num_threads(4) schedule(static, 8)
                for (int i = 0; i < 600; i++)
                    sum += pointer[i];
            }
        }"""))
    report = record(program, options=CHECK).report
    assert report.alarms() == [] and "input" in unchecked(report, "accesses were followed")[0]


def test_a_kernel_may_make_system_calls():
    program = compile_program(source("""
        #include <fcntl.h>
        #include <unistd.h>
        int main(void) {
            static char bytes[65536];
            long got, zeros = open("/dev/zero", O_RDONLY);
            char *fresh = bytes;
        #pragma omp target map(from: fresh[0:sizeof bytes], got)
            got = read(zeros, fresh, 65536);
            return got != sizeof bytes;
        }"""))
    report = record(program, options=CHECK).report
    report.assert_clean()
    assert unchecked(report, "system calls")


def test_a_refused_watchpoint_is_named():
    refuser = compile_program(source("""
        #include <errno.h>
        #include <linux/filter.h>
        #include <linux/seccomp.h>
        #include <sys/prctl.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int main(int argc, char **argv) {
            struct sock_filter steps[] = {
                BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_perf_event_open, 0, 1),
                BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EACCES),
                BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
            prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps});
            return execv(argv[1], argv + 1);
        }"""))
    report = record(refuser, *scenario("not_fetched_until_the_end"), options=CHECK, status=1).report
    assert report.alarms() == [] and unchecked(report, "perf_event_paranoid")


def test_too_many_blocks_are_named():
    report = record(Build("correct.c", 19, "-O0").compile(), "more_mappings_than_guards",
                    options=CHECK).report
    assert unchecked(report, "too many blocks")


def test_a_mapping_that_memory_cannot_double_is_named():
    program = compile_program(source("""
        int main(void) {
            char *large = __builtin_malloc(400 << 20);
        #pragma omp target data map(to: large[0:400 << 20])
        #pragma omp target
            large[0] = 1;
        }"""))
    report = record("prlimit", "--as=2500000000", program, options=CHECK).report
    assert "large" in unchecked(report, "too little memory")[0]


@pytest.mark.parametrize("tool, words", [
    (["gdb", "-q", "-batch", "-return-child-result", "-ex", "run", "--args"], "debugger"),
    (["valgrind", "-q", "--tool=none"], "Valgrind"),
    (["valgrind", "-q", "--error-exitcode=9"], "Valgrind")], ids=["gdb", "none", "memcheck"])
def test_under_another_tool(tool, words):
    program = compile_program(PROGRAMS / "updates.c", flags=["-gdwarf-4", "-rdynamic"])
    recording = record(*tool, program, "update_resets_the_device", options=CHECK)
    assert "SIG" not in recording.stdout + recording.stderr
    assert recording.report.alarms() == [] and unchecked(recording.report, words)


@pytest.mark.parametrize("name, twin, found", [
    ("freed_by_realloc", [], {"freed-while-mapped"}),
    ("freed_by_realloc", ["fixed"], set()), ("unwritten_half", ["fixed"], set())])
def test_with_a_static_address_sanitizer(name, twin, found):
    runtime = run("clang-19", "--print-file-name=libclang_rt.asan-x86_64.a").stdout.strip()
    # By hand, since the driver would link the sanitizer into the device's image too.
    flags = ["-Xarch_host", "-fsanitize=address", "-fno-sanitize-link-runtime", "-rdynamic",
             runtime, "-lm", "-lresolv"]
    program = compile_program(PROGRAMS / "memory.c", flags=flags)
    report = record(program, name, *twin, options=CHECK,
                    env={"ASAN_OPTIONS": "detect_leaks=0"}).report
    assert {finding["id"] for finding in report.alarms()} == found
    for finding in report.findings("freed-while-mapped"):
        assert re.fullmatch(r"memory\.c:\d+", finding["place"])


EXCHANGE = """
    #include <mpi.h>
    #include <stdlib.h>
    int main(int argc, char **argv) {
        int rank, count = atoi(argv[1]), fixed = argc > 2, wrong = 0;
        MPI_Init(&argc, &argv);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        int *out = calloc(count, sizeof *out), *in = calloc(count, sizeof *in);
    #pragma omp target data map(to: out[0:count], in[0:count])
        for (int step = 1; step <= 3; step++) {
    #pragma omp target
            for (int i = 0; i < count; i++)
                in[i] = step, out[i] = 7 * step + rank;
    #pragma omp target update from(out[0:count]) if (fixed)
            MPI_Sendrecv(out, count, MPI_INT, !rank, 0, in, count, MPI_INT, !rank, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            for (int i = 0; i < count; i++)
                wrong |= in[i] != 7 * step + !rank;
        }
        MPI_Finalize();
        return fixed && wrong;
    }"""


@pytest.mark.parametrize("count", [8, 500_000])
@pytest.mark.parametrize("twin", [[], ["fixed"]], ids=["faulty", "fixed"])
def test_a_send_reads_its_buffer_and_a_receive_overwrites_it(count, twin):
    program = compile_program(source(EXCHANGE), flags=["-Wl,--no-as-needed", *MPI])
    run("mpiexec", "-n", 2, OFFTRACE, "run", "--no-report", "-o", "trace", *CHECK, program, count,
        *twin)
    found = [(finding["id"], finding["variable"], finding["locations"][-1]["line"])
             for finding in read_report("trace").alarms()]
    line = 1 + next(number for number, text in enumerate(source(EXCHANGE).read_text().splitlines())
                    if "MPI_Sendrecv" in text)
    assert found == ([] if twin else [("stale-host-data", "out[0:count]", line)])
