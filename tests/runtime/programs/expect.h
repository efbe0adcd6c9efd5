/* Checks for the host side of an offload program. */
#ifndef OFFTRACE_TESTS_EXPECT_H
#define OFFTRACE_TESTS_EXPECT_H

#include <fcntl.h>
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

#define EXPECT(condition) EXPECT_EQUAL(!!(condition), 1)
#define EXPECT_EQUAL(actual, wanted) \
	expect_equal((long)(actual), (long)(wanted), #actual, __FILE__, __LINE__)

/* Ends with _exit, so that it also works in exit handlers and destructors. */
static inline void expect_equal(long actual, long wanted, const char *text, const char *file,
				int line)
{
	if (actual == wanted)
		return;
	fprintf(stderr, "%s:%d: %s is %ld, not %ld\n", file, line, text, actual, wanted);
	_exit(1);
}

static inline int present(const void *host)
{
	return omp_target_is_present((void *)host, omp_get_default_device());
}

/* As a daemon does. It spares the loader's log, which the harness reads. */
static inline void close_descriptors(void)
{
	for (int descriptor = 3; descriptor < 100; descriptor++) {
		if (!(fcntl(descriptor, F_GETFL) & O_APPEND))
			close(descriptor);
	}
}

#endif
