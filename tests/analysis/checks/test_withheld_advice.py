"""Correct programs that waste something only at times. Advice to change them would break them."""
import pytest
from harness import compile_program, record, source

from snippets import compile_snippets, record_snippets

# By name: the finding, its share, and the program.
PROGRAMS = {
    "halo_starts_quiet": ("duplicate-transfer", "3 of 40 copies", """
        #pragma omp target data map(alloc : data)
        for (int step = 0; step < 40; step++) {
            data[1] = step < 4 ? 0 : step;
        #pragma omp target update to(data)
        #pragma omp target map(tofrom : seen)
            seen += data[1];
        }
        return seen != 774;"""),
    "changes_at_the_last_step": ("duplicate-transfer", "8 of 10 copies", """
        for (int step = 0; step < 10; step++) {
            data[1] = step == 9;
        #pragma omp target map(to : data) map(tofrom : seen)
            seen += data[1];
        }
        return seen != 1;"""),
    "two_contents_take_turns": ("duplicate-transfer", "8 of 10 copies", """
        for (int step = 0; step < 10; step++) {
            data[1] = step % 2;
        #pragma omp target map(to : data) map(tofrom : seen)
            seen += data[1];
        }
        return seen != 5;"""),
    "reset_and_fetched": ("duplicate-transfer", "4 of 5 copies", """
        for (int step = 0; step < 5; step++) {
            data[1] = 0;
        #pragma omp target map(tofrom : data)
            data[1] += step + 1;
            seen += data[1];
        }
        return seen != 15;"""),
    "scratch_is_reset_by_a_map": ("duplicate-transfer", "4 of 5 copies", """
        for (int step = 0; step < 5; step++) {
        #pragma omp target map(to : data) map(tofrom : seen)
            seen += ++data[1];
        }
        return seen != 5;"""),
    "scratch_is_reset_by_an_update": ("duplicate-transfer", "4 of 5 copies", """
        #pragma omp target data map(alloc : data)
        for (int step = 0; step < 5; step++) {
        #pragma omp target update to(data)
        #pragma omp target map(tofrom : seen)
            seen += ++data[1];
        }
        return seen != 5;"""),
    "update_fills_each_new_mapping": ("duplicate-transfer", "4 of 5 copies", """
        data[1] = 1;
        for (int step = 0; step < 5; step++) {
        #pragma omp target data map(alloc : data)
            {
        #pragma omp target update to(data)
        #pragma omp target map(tofrom : seen)
                seen += data[1];
            }
        }
        return seen != 5;"""),
    "a_part_changes_in_between": ("duplicate-transfer", "4 of 5 copies", """
        #pragma omp target data map(alloc : data)
        for (int step = 0; step < 5; step++) {
            data[1] = 0;
        #pragma omp target update to(data)
        #pragma omp target map(tofrom : seen)
            seen += data[1];
            data[1] = step + 1;
        #pragma omp target update to(data[0 : 2])
        }
        return seen;"""),
    "result_settles": ("duplicate-transfer", "6 of 10 copies", """
        #pragma omp target data map(to : data)
        for (int step = 0; step < 10; step++) {
        #pragma omp target
            data[1] = step < 4 ? step + 1 : 4;
        #pragma omp target update from(data)
            seen += data[1];
        }
        return seen != 34;"""),
    "sum_was_once_zero": ("round-trip", "1 of 3 copies", """
        for (int step = 0; step < 3; step++) {
            data[1] = 0;
        #pragma omp target map(tofrom : data)
            data[1] += step;
            seen += data[1];
        }
        return seen != 3;"""),
    "host_changes_it_once": ("round-trip", "8 of 10 copies", """
        for (int step = 0; step < 10; step++) {
            data[1] += step == 5;
        #pragma omp target map(tofrom : data)
            data[1]++;
        }
        return data[1] != 11;"""),
    "checkpoint_is_restored": ("round-trip", "1 of 1 copy", """
        #pragma omp target data map(alloc : data)
        {
        #pragma omp target
            memset(data, 0, sizeof data);
        #pragma omp target update from(data)
        #pragma omp target
            data[1] = 9;
        #pragma omp target update to(data)
        #pragma omp target map(from : seen)
            seen = data[1];
        }
        return seen;"""),
    "one_array_of_two_is_written": ("round-trip", "1 of 2 copies", """
        for (int step = 0; step < 2; step++) {
            int *array = step ? other : data;
        #pragma omp target map(tofrom : array[0 : N])
            array[1] = step;
        }
        return other[1] != 1;"""),
    "last_update_is_not_read": ("unused-transfer", "1 of 5 copies", """
        #pragma omp target data map(to : data)
        for (int step = 0; step < 5; step++) {
        #pragma omp target map(tofrom : seen)
            seen += data[1];
            data[1]++;
        #pragma omp target update to(data)
        }
        return seen != 10;"""),
    "one_step_has_no_kernel": ("unused-allocation", "1 of 3 mappings", """
        for (int step = 0; step < 3; step++) {
        #pragma omp target data map(alloc : data)
            if (step) {
        #pragma omp target map(tofrom : seen)
                seen += data[0] = 1;
            }
        }
        return seen != 2;"""),
    "one_caller_has_mapped_it": ("repeated-allocation", "5 of 6 mappings", """
        for (int step = 0; step < 7; step++) {
        #pragma omp target enter data map(to : data) if (step == 5)
        #pragma omp target map(tofrom : data) map(from : seen)
            seen = ++data[1];
        }
        #pragma omp target exit data map(from : data)
        return seen != 7;"""),
    "sections_overlap": ("repeated-allocation", "4 of 5 mappings", """
        for (int step = 0; step < 5; step++) {
        #pragma omp target map(tofrom : data[0 : 600])
            data[500]++;
        #pragma omp target map(tofrom : data[400 : 600])
            data[500]++;
        }
        return data[500] != 10;"""),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("withheld"))
        program = compile_snippets({name: text for name, (_, _, text) in PROGRAMS.items()})
        return record_snippets(program, list(PROGRAMS), ["--check-data"])


def assert_withheld(findings, share):
    assert any(f"({share})" in finding["message"] for finding in findings), findings
    assert [finding for finding in findings if finding["fix"] or not finding["minor"]] == []


@pytest.mark.parametrize("name", PROGRAMS)
def test_waste_at_times_gets_its_share_and_no_advice(outcomes, name):
    id, share, _ = PROGRAMS[name]
    report = outcomes[name].report
    assert outcomes[name].status == 0
    assert_withheld(report.findings(id, "data") or report.findings(id, "array"), share)


def test_one_rank_or_one_instance_of_a_template_that_needs_the_copy_is_enough():
    program = compile_program(source("""
        #include <cstdlib>
        enum { N = 1 << 16 };
        template <class T> static int add(int amount) {
            static T field[N];
        #pragma omp target map(tofrom : field)
            field[1] += amount;
            return field[1] != amount;
        }
        int main(int, char **argv) {
            return add<int>(0) | add<long>(atoi(argv[1]) && atoi(getenv("PMI_RANK")));
        }""", "ranks.cpp"), clang=22, flags=["-O2"])

    def round_trips(rank_1_writes):
        recording = record("mpiexec", "-n", 2, program, rank_1_writes, options=["--check-data"])
        return recording.report.findings("round-trip")

    assert_withheld(round_trips(1), "3 of 4 copies")
    [advised] = round_trips(0)
    assert "(4 of 4 copies)" in advised["message"] and "map(to: field)" in advised["fix"]
