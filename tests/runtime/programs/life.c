/* Libraries, exit and fork. The arguments are builds of library.cpp. */
#include <dirent.h>
#include <sys/wait.h>

#include "cases.h"
#include "library.h"

#pragma omp declare target
int level = 5;
#pragma omp end declare target

static int next_level(int device)
{
	int value = -1;

#pragma omp target map(from : value) device(device)
	value = ++level;
	return value;
}

static int count_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	int count = 0;

	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

static int count_loaded_images(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[1024];
	int count = 0;

	while (fgets(line, sizeof(line), maps))
		count += strstr(line, "r-xp") && strstr(line, "memfd:");
	fclose(maps);
	return count;
}

static void use_and_close(const char *path)
{
	const struct library library = open_library(path);

	EXPECT(library.next_value(0) == 6 && library.next_value(1) == 6);
	EXPECT(library.next_value(0) == 7 && present(library.counter));
	dlclose(library.handle);
	EXPECT(!present(library.counter));
}

CASE(closed_library_is_gone)
{
	use_and_close(case_arguments[0]);
	next_level(0);
	next_level(1);

	const int descriptors = count_descriptors(), images = count_loaded_images();

	for (int i = 0; i < 10; i++)
		use_and_close(case_arguments[0]);
	next_level(0);
	next_level(1);
	EXPECT_EQUAL(count_descriptors(), descriptors);
	EXPECT_EQUAL(count_loaded_images(), images);
}

CASE(library_opened_twice_lives_until_the_second_close)
{
	const struct library library = open_library(case_arguments[0]);

	EXPECT_EQUAL(library.next_value(0), 6);
	dlclose(open_library(case_arguments[0]).handle);
	EXPECT_EQUAL(library.next_value(0), 7);
}

CASE(unused_library_is_closed)
{
	dlclose(open_library(case_arguments[0]).handle);
	EXPECT_EQUAL(next_level(0), 6);
}

CASE(mapping_outlives_the_library_that_made_it)
{
	const struct library library = open_library(case_arguments[0]);
	int x = 1;

	library.enter(&x);
	dlclose(library.handle);
	x = 2;
#pragma omp target exit data map(from : x)
	EXPECT_EQUAL(x, 1);
}

CASE(library_offloads_as_it_opens_and_closes)
{
	setenv("LIBRARY_OFFLOADS_ITSELF", "1", 1);
	for (int i = 0; i < 3; i++)
		use_and_close(case_arguments[0]);
	EXPECT_EQUAL(open_library(case_arguments[0]).next_value(0), 6);
}

CASE(libraries_share_one_mapping)
{
	int sum = 0;

#pragma omp target data map(sum)
	{
		for (char **path = case_arguments; *path; path++) {
			const struct library library = open_library(*path);

			library.add_version(&sum);
			EXPECT(library.next_value(0) == 6 && library.next_value(3) == 6);
		}
		EXPECT_EQUAL(sum, 0);
	}
	EXPECT(sum >= 14);
	printf("sum %d\n", sum);
}

/* The next image's descriptor then gets a number that an earlier one had. */
CASE(program_closes_every_descriptor)
{
	EXPECT_EQUAL(next_level(0), 6);
	close_descriptors();
	EXPECT_EQUAL(next_level(1), 6);
	EXPECT_EQUAL(open_library(case_arguments[0]).next_value(0), 6);
}

static void expect_success(pid_t child)
{
	int status = -1;

	EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

CASE(child_inherits_a_copy_of_the_devices)
{
	int x = 1;

	EXPECT_EQUAL(next_level(0), 6);
#pragma omp target enter data map(to : x)
	const pid_t child = fork();

	x = 2;
	if (child)
		expect_success(child);
	EXPECT(next_level(0) == 7 && next_level(1) == 6);
	EXPECT_EQUAL(open_library(case_arguments[0]).next_value(0), 6);
#pragma omp target exit data map(from : x)
	EXPECT_EQUAL(x, 1);
	if (!child)
		exit(0);
}

CASE(fork_before_any_use)
{
	const pid_t child = fork();

	EXPECT_EQUAL(next_level(0), 6);
	if (!child)
		exit(0);
	expect_success(child);
}

CASE(kernel_calls_exit)
{
	const pid_t child = fork();

	if (!child) {
#pragma omp target map(always, to : level)
		exit(omp_is_initial_device());
		abort();
	}
	expect_success(child);
}
