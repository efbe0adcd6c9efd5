"""--check-data=exact: the scenarios under Valgrind, and what happens where that cannot run."""
import shutil
import signal
from pathlib import Path

import pytest

from harness import PLAIN, compile_library, compile_program, offtrace, read_report, record, source
from scenarios import PROGRAMS, Build, scenarios_of

EXACT = ["--check-data=exact"]

# These take long under Valgrind.
SLOW = {"threads_map_and_free", "more_mappings_than_guards", "every_integer_is_data",
        "not_sent_long_after_the_checks_ran_short_of_time"}
# These go beyond the red zone, and there is no guard under Valgrind.
UNSEEN = {"overrun_far_in_a_later_kernel", "overrun_before_the_section"}
UNSURE_WAIT = "Missing waits may have gone unseen"

NOWAIT_READ = """
#include <stdio.h>
int main(void)
{
	int result = 0, other[2];
#pragma omp target map(tofrom : result) nowait
	result = 1;
#pragma omp %s
	for (int i = 0; i < 2; i++)
		other[i] = i;
	if (result)
		puts("new");
#pragma omp taskwait
}
"""

STALE_READ = """
#include <signal.h>
#include <stdio.h>
int main(int argc, char **argv)
{
	int level = 1;
#pragma omp target enter data map(to : level)
#pragma omp target map(alloc : level)
	level = 2;
	if (level == 1)
		puts("old");
	fflush(stdout);
	if (argc > 1)
		raise(SIGSEGV);
#pragma omp target exit data map(from : level)
	return 3;
}
"""


def run_each(build, scenarios, fixed):
    program = compile_program(PROGRAMS / build.file, PROGRAMS / "fork_each.c", clang=build.clang,
                              flags=[build.optimisation, "-rdynamic", f"-I{PROGRAMS}",
                                     "-Dmain=run_scenario"])
    recording = record(program, "fixed" if fixed else "", *(each.name for each in scenarios),
                       options=EXACT, timeout=900)
    # Some nowait scenarios wait by a dependence, or in several threads.
    allowed = (UNSURE_WAIT,) if "nowait" in (PROGRAMS / build.file).read_text() else ()
    allowed += ("Accesses to freed device memory",)
    others = [each for each in recording.report["unchecked"] if not each.startswith(allowed)]
    assert recording.report["complete"] and others == []
    return recording


BUILDS = [Build("exact.c", 19, "-O0"), Build("copies.c", 22, "-O2"), Build("memory.c", 19, "-O0"),
          Build("updates.c", 19, "-O0")]


@pytest.mark.parametrize("build", BUILDS, ids=lambda build: f"{build.file}-{build}")
def test_faults_are_found(build):
    """The other files' words and lines are those of the plain depth."""
    is_own = build.file == "exact.c"
    scenarios = [each for each in scenarios_of(build) if each.name not in UNSEEN | SLOW
                 and any(severity != "note" for severity, *_ in each.expected)]
    report = run_each(build, scenarios, fixed=False).report
    wrong = {}
    for scenario in scenarios:
        alarms = [each for each in scenario.findings_in(report) if each["severity"] != "note"]
        expected = [each for each in scenario.expected if each[0] != "note"]
        found = [alarm for severity, id, variable, words in expected for alarm in alarms
                 if (alarm["severity"], alarm["id"]) == (severity, id)
                 and variable in alarm["variable"] and (not is_own or words in alarm["message"])]
        if not len(found) == len(alarms) == len(expected) or (
                is_own and not scenario.marked <= scenario.lines_named(found[0])):
            wrong[scenario.name] = [(each["message"], scenario.lines_named(each)) for each in alarms]
    assert wrong == {}


@pytest.mark.parametrize("build", [*BUILDS, Build("correct.c", 22, "-O2")],
                         ids=lambda build: f"{build.file}-{build}")
def test_correct_programs_are_left_alone(build):
    scenarios = [each for each in scenarios_of(build) if each.name not in SLOW]
    recording = run_each(build, scenarios, fixed=True)
    assert recording.report.alarms() == []
    assert recording.stdout.splitlines() == [f"{each.name} 0" for each in scenarios]


def test_a_wrapped_program_keeps_its_output_and_status_and_the_trace_stands_alone():
    program = shutil.copy(compile_program(source(STALE_READ)), "program")
    Path(".valgrindrc").write_text("--tool=none\n")
    recording = record("sh", "-c", "./program; exit $?", options=EXACT, status=3,
                       env={"VALGRIND_OPTS": "--no-such-option"})
    assert (recording.stdout, recording.stderr) == ("old\n", "")
    Path(program).unlink()
    report = read_report(shutil.move(recording.trace, Path("moved")))
    assert [each["id"] for each in report.alarms()] == ["stale-host-data"]
    assert report.finding("stale-host-data", "level")["place"] == "main.c:9"


@pytest.mark.parametrize("directive, alarms, is_unsure", [
    ("taskwait", [], False),
    ("parallel for num_threads(2)", ["missing-wait"], False),
    ("task depend(out : other)", [], True),
], ids=["taskwait", "region", "dependence"])
def test_an_unrelated_wait_is_no_silent_excuse(directive, alarms, is_unsure):
    report = record(compile_program(source(NOWAIT_READ % directive)), options=EXACT).report
    assert [each["id"] for each in report.alarms()] == alarms
    assert [each.startswith(UNSURE_WAIT) for each in report["unchecked"]] == [True] * is_unsure


def test_the_red_zone_grows_with_its_section():
    program = compile_program(source("""
        int main(void)
        {
            static int values[8192];
            int seen, *part = values;
        #pragma omp target map(to : part[0:4096]) map(from : seen)
            seen = part[8000];
        }"""))
    assert record(program, options=EXACT).report.finding("section-overrun", "part")


def test_uses_that_an_exec_loses_are_admitted():
    text = "#include <unistd.h>" + STALE_READ.replace("return 3", 'execl("/bin/true", "true", NULL)')
    report = record(compile_program(source(text)), options=EXACT).report
    assert ["before it called exec" in each for each in report["unchecked"]] == [True]


def test_a_crash_keeps_what_was_found_before_it():
    report = record(compile_program(source(STALE_READ)), "crash", options=EXACT,
                    status=128 + signal.SIGSEGV).report
    assert report.finding("stale-host-data", "level") and report.finding("crash")


def test_a_block_from_new_is_still_followed():
    report = record(Build("classes.cpp", 19, "-O0").compile(), "deleted_before_the_exit",
                    options=EXACT, status=None).report
    assert report.finding("freed-while-mapped", "data")


def test_an_unknown_instruction_is_not_the_programs_fault():
    program = compile_program(source("""
        int main(void)
        {
        #pragma omp target
            ;
            __asm__ volatile("vpxord %zmm0, %zmm0, %zmm0");
        }"""))
    result = offtrace("run", *EXACT, "-o", "trace", program, status=128 + signal.SIGILL)
    assert "AVX-512" in result.stderr and "-mno-avx512f" in result.stderr
    report = read_report(Path("trace"))
    assert not report["complete"] and report.alarms() == []


def test_a_trap_is_the_programs_fault():
    program = compile_program(source("""
        int main(void)
        {
        #pragma omp target
            ;
            __builtin_trap();
        }"""))
    report = record(program, options=EXACT, status=128 + signal.SIGILL).report
    assert report["complete"] and report.finding("crash")


def test_a_program_of_several_units_finds_the_library_beside_it():
    """An old Valgrind is given a copy of such a program."""
    shutil.copy(compile_library(source("int one(void) { return 1; }", "one.c"), target=PLAIN),
                "libone.so")
    second = source("int one(void); int two(void) { return 2 * one(); }", "two.c")
    program = compile_program(source(STALE_READ), second,
                              flags=[f"-L{Path.cwd()}", "-lone", "-Wl,-rpath,$ORIGIN"])
    recording = record(shutil.copy(program, Path.cwd() / "program"), options=EXACT, status=3)
    assert recording.report.finding("stale-host-data", "level")["place"] == "main.c:9"
    assert "stand-in" not in str(recording.report)


def program_of_several_units():
    """It prints its arguments, and writes a file and a folder beside itself."""
    main = source("""
        #include <libgen.h>
        #include <stdio.h>
        #include <sys/stat.h>
        #include <unistd.h>
        int main(int argc, char **argv)
        {
            for (int i = 1; i < argc; i++)
                puts(argv[i]);
            return chdir(dirname(argv[0])) || mkdir("results", 0700) ||
                   fputs("inner", fopen("results/a", "w")) < 0 || fputs("new", fopen(".b", "w")) < 0;
        }""")
    program = compile_program(main, source("int two(void) { return 2; }", "two.c"))
    Path("bin").mkdir()
    return shutil.copy(program, "bin/program")


def test_a_copied_program_keeps_its_arguments_and_the_files_beside_it():
    program = program_of_several_units()
    recording = record("env", "A=1", program, program, options=EXACT, on_device=False)
    assert recording.stdout == f"{program}\n"
    assert sorted(each.name for each in Path("bin").iterdir()) == [".b", "program", "results"]
    assert (Path("bin/results/a").read_text(), Path("bin/.b").read_text()) == ("inner", "new")


def test_a_program_that_is_only_an_argument_is_not_copied():
    program = program_of_several_units()
    assert record("echo", program, options=EXACT, on_device=False).stdout == f"{program}\n"


def test_a_relative_tmpdir_serves_in_another_folder():
    Path("temporary").mkdir()
    recording = record("sh", "-c", "cd temporary && /bin/echo ran", options=EXACT, on_device=False,
                       env={"TMPDIR": "temporary"})
    assert recording.stdout == "ran\n"


def test_without_valgrind_it_says_what_to_install():
    result = offtrace("run", *EXACT, "-o", "trace", "/bin/true", env={"PATH": "/nowhere"}, status=2)
    assert "apt install valgrind" in result.stderr and not Path("trace").exists()


@pytest.mark.parametrize("arguments, words", [
    (("run", "--check-data=full", "true"), "--check-data=full: the option has no such value"),
    (("exec", "--check-data=exact", "true"), "use 'offtrace run --check-data=exact'"),
])
def test_a_wrong_depth_is_refused(arguments, words):
    assert words in offtrace(*arguments, status=2).stderr


def test_the_option_leaves_the_programs_words_alone():
    result = offtrace("exec", "--check-data", "echo", "--check-data=full")
    assert result.stdout == "--check-data=full\n"
