"""One cause gives one finding, and a suppression still judges each variable."""
from pathlib import Path

import pytest
from harness import compile_program, offtrace, read_report, record, source

SIX = """
    #include <stdlib.h>
    int main(void) {
        double *a = calloc(9, 8), *b = calloc(9, 8), *c = calloc(9, 8);
        double *d = calloc(9, 8), *e = calloc(9, 8), *f = calloc(90, 8);
    #pragma omp target enter data map(to : a[0:9], b[0:9], c[0:9], d[0:9], e[0:9], f[0:90])
        free(a); free(b); free(c);
        free(d); free(e); free(f);
    }"""
NEIGHBOURS = """
    #include <stdlib.h>
    int main(int argc, char **argv) {
        int *first = calloc(9000, 4), *second = calloc(10000, 4);
    #pragma omp target enter data map(alloc : second[0:10000]) if (argv[1][0] == 'b')
    #pragma omp target enter data map(alloc : first[0:12000]) if (argv[1][1] == 'm')
    #pragma omp target update to(first[0:12000]) if (argv[1][1] == 'u')
    #pragma omp target enter data map(alloc : second[0:10000]) if (argv[1][0] == 'a')
    #pragma omp target exit data map(delete : second[0:10000])
    }"""


def checked(text, *arguments):
    return record(compile_program(source(text)), *arguments, options=["--check-data"], status=None)


def with_rules(recording, rules):
    Path("rules").write_text(rules)
    return read_report(recording.trace, "--suppress", "rules")


def test_arrays_behind_one_missing_exit_are_one_leak():
    leak, = record(compile_program(source(SIX))).report.alarms()
    assert leak["variables"] == ["f[0:90]", *(f"{name}[0:9]" for name in "abcde")]
    assert leak["bytes"] == 8 * (5 * 9 + 90)
    assert f"map(delete: {', '.join(leak['variables'])})" in leak["fix"]


def test_their_leak_follows_from_their_release():
    recording = checked(SIX)
    freed, = recording.report.alarms()
    assert (freed["id"], len(freed["variables"])) == ("freed-while-mapped", 6)
    assert [effect["id"] for effect in freed["effects"]] == ["mapping-leak"]
    assert offtrace("report", recording.trace).stdout.count("error[") == 1


def test_a_suppression_takes_only_its_own_variable_and_id():
    recording = checked(SIX)
    freed, leak = with_rules(recording, "freed-while-mapped:^b[\n").alarms()
    assert "b[0:9]" not in freed["variables"] and leak["variables"] == ["b[0:9]"]
    assert with_rules(recording, "freed-while-mapped:*\nmapping-leak:*\n").alarms() == []


def test_a_short_section_is_one_finding_however_many_kernels_pass_it():
    overrun, = checked("""
        #include <stdlib.h>
        int main(void) {
            int *a = calloc(100, 4);
        #pragma omp target data map(tofrom : a[0:99])
            {
        #pragma omp target
                a[99] = 1;
        #pragma omp target
                a[99] = 2;
        #pragma omp target
                a[99] = 3;
            }
        }""").report.alarms()
    assert overrun["id"] == "section-overrun"
    assert {4, 6, 8, 10} <= {place["line"] for place in overrun["locations"]}


@pytest.mark.parametrize("order, effect", [("bm", "mapping-overlap"), ("am", "mapping-overlap"),
                                           ("bu", "update-unmapped")])
def test_a_long_section_is_the_cause_of_what_it_runs_into(order, effect):
    overrun, = checked(NEIGHBOURS, order).report.alarms()
    assert (overrun["id"], overrun["variable"]) == ("section-overrun", "first[0:12000]")
    assert effect in [each["id"] for each in overrun["effects"]]


def test_a_rule_for_the_overlap_still_holds():
    assert with_rules(checked(NEIGHBOURS, "bm"), "mapping-overlap:first\n").alarms() == []


def test_sent_bytes_are_not_said_to_be_unwritten():
    finding = checked("""
        #include <stdlib.h>
        int main(void) {
            double *a = calloc(160, 8);
        #pragma omp target data map(from : a[0:160])
            {
        #pragma omp target update to(a[40:40])
            }
        }""").report.finding("uninitialized-device-data")
    assert "960 B" in finding["message"] and "all 1.3 kB" not in finding["message"]
