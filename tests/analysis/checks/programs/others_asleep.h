/* Lets a thread wait until all the others have gone as far as they can without it. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#pragma omp declare target
static bool is_another_awake_thread(const char *stat_path)
{
	FILE *file = fopen(stat_path, "r");
	int thread = 0;
	char state = 'S';

	if (!file)
		return false;
	fscanf(file, "%d (%*[^)]) %c", &thread, &state);
	fclose(file);
	return thread != gettid() && state != 'S';
}

static bool others_are_asleep()
{
	glob_t paths;
	bool are_asleep = true;

	if (glob("/proc/self/task/*/stat", 0, NULL, &paths))
		abort();
	for (size_t i = 0; i < paths.gl_pathc; i++)
		are_asleep &= !is_another_awake_thread(paths.gl_pathv[i]);
	globfree(&paths);
	return are_asleep;
}

/* One look can miss a lock that passes from one thread to another, so it takes several in a row. */
static void await_others_asleep()
{
	for (int looks = 0; looks < 5; usleep(1000))
		looks = others_are_asleep() ? looks + 1 : 0;
}
#pragma omp end declare target
