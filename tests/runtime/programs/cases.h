/* A program of many cases: it runs the one that its first argument names, or lists them all. */
#ifndef OFFTRACE_TESTS_CASES_H
#define OFFTRACE_TESTS_CASES_H

#include <stdlib.h>
#include <string.h>

#include "expect.h"

struct test_case {
	const char *name;
	void (*run)(void);
	const struct test_case *next;
};

static const struct test_case *cases;

/* What follows the case's name on the command line. */
static char **case_arguments;

#define CASE(name) \
	static void name(void); \
	__attribute__((constructor)) static void add_##name(void) \
	{ \
		static struct test_case entry = {#name, name, NULL}; \
		entry.next = cases; \
		cases = &entry; \
	} \
	static void name(void)

/* The default device's copy of a mapped number, as a kernel sees it. */
static inline int device_value(const int *host)
{
	int value = -1;

	EXPECT(present(host));
#pragma omp target map(from : value)
	value = *host;
	return value;
}

static inline int runs_on_device(void)
{
	int on_device = 0;

#pragma omp target map(from : on_device)
	on_device = !omp_is_initial_device();
	return on_device;
}

/* 0, 1, 2... */
static inline int *new_numbers(int count)
{
	int *numbers = (int *)malloc(count * sizeof(int));

	for (int i = 0; i < count; i++)
		numbers[i] = i;
	return numbers;
}

int main(int argc, char **argv)
{
	case_arguments = argv + 2;
	for (const struct test_case *each = cases; each; each = each->next) {
		if (argc < 2) {
			puts(each->name);
		} else if (strcmp(argv[1], each->name) == 0) {
			each->run();
			/* Last, so that the case itself makes the first use of a device. */
			printf("ran on the %s\n", runs_on_device() ? "device" : "host");
			return 0;
		}
	}
	return argc >= 2;
}

#endif
