/*
 * A program of scenarios runs the one that its first argument names, and exits 0 if that computed
 * the right result. A second argument chooses the correct twin.
 *
 * The comment before a scenario lists its findings as `expect: SEVERITY ID VARIABLE "WORDS"`, and
 * they must name each of its lines that is marked HERE. A VARIABLE of - is none. `on a GPU:` gives
 * the finding there if it differs, or says `unseen` of what a GPU cannot show. A correct one may
 * say `quiet: ID` of a note that it must not get. tests/check/scenarios.py reads them.
 */
#ifndef SCENARIO_H
#define SCENARIO_H

#include <dlfcn.h>
#include <omp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
#define SCENARIO(name) extern "C" bool name(bool fixed)
#else
#define SCENARIO(name) bool name(bool fixed)
#endif

enum {
	N = 1000,
	BIG = 1 << 18,
};

static inline int *ints(int count, int value)
{
	int *array = (int *)malloc(count * sizeof(*array));

	for (int i = 0; i < count; i++)
		array[i] = value;
	return array;
}

int main(int argc, char **argv)
{
	bool (*scenario)(bool) = (bool (*)(bool))dlsym(RTLD_DEFAULT, argv[1]);

	return !scenario(argc > 2);
}

#endif
