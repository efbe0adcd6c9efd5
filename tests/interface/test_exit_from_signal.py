"""A signal handler that calls exit() finds the runtime, or LTTng, in the middle of a step."""
from harness import compile_program, record, source

LOOP = """
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void leave(int signal) { exit(0); }

int main(void)
{
	double fresh[8] = {0};
	for (long i = 0;; i++) {
#pragma omp target map(fresh)
		fresh[0]++;
		if (!i) {
			signal(SIGALRM, leave);
			ualarm(500, 0);
		}
	}
}
"""


def test_the_program_ends_and_is_not_blamed_for_what_it_had_mapped():
    program = compile_program(source(LOOP))
    for _ in range(6):
        assert record(program, timeout=30).report.alarms() == []
