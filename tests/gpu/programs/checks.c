/* `checks NAME` runs that check on the default device. Without a name, it lists them. */
#include "checks.h"

#include <stdio.h>
#include <string.h>

static const struct {
	const char *name;
	void (*run)(void);
} checks[] = {
#define CHECK_ROW(name) {#name, check_##name},
	CHECKS(CHECK_ROW)};

void expect(bool holds, const char *text, const char *file, int line)
{
	if (holds)
		return;
	fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, text);
	exit(EXIT_FAILURE);
}

static void expect_default_device(void)
{
	int device = -1;

#pragma omp target map(from : device)
	device = omp_is_initial_device() ? -1 : omp_get_device_num();
	EXPECT(device == omp_get_default_device());
}

int main(int argc, char **argv)
{
	for (size_t i = 0; i < sizeof(checks) / sizeof(checks[0]); i++) {
		if (argc < 2) {
			puts(checks[i].name);
		} else if (strcmp(argv[1], checks[i].name) == 0) {
			expect_default_device();
			checks[i].run();
			return EXIT_SUCCESS;
		}
	}
	return argc < 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
