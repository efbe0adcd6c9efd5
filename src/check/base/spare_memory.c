#include "src/check/base/spare_memory.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "src/check/base/range.h"

/* The program has yet to take its own, and so have the other ranks on the node. */
#define SHARE_OF_WHAT_IS_LEFT 4
#define UNASKED ((size_t)16 << 20)

static size_t taken, granted = UNASKED;

/* What follows `key` on the first line that starts with it. */
static bool read_value(const char *path, const char *key, char value[PATH_MAX])
{
	FILE *file = fopen(path, "re");
	char line[PATH_MAX];
	bool is_found = false;

	while (file && !is_found && fgets(line, sizeof(line), file))
		is_found = !strncmp(line, key, strlen(key));
	if (is_found)
		snprintf(value, PATH_MAX, "%.*s", (int)(strcspn(line, "\n") - strlen(key)),
			 line + strlen(key));
	if (file)
		fclose(file);
	return is_found;
}

static size_t read_number(const char *folder, const char *name, const char *key)
{
	char path[2 * PATH_MAX], value[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	return read_value(path, key, value) ? strtoull(value, NULL, 10) : 0;
}

/* A batch system limits a job by one of the control groups above its processes. */
static size_t left_in_control_groups(void)
{
	char group[PATH_MAX], folder[PATH_MAX + 16];
	size_t left = SIZE_MAX;

	if (!read_value("/proc/self/cgroup", "0::", group))
		return left;
	for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
		*end = '\0';
		snprintf(folder, sizeof(folder), "/sys/fs/cgroup%s", group);

		const size_t limit = read_number(folder, "memory.max", "");

		if (limit)
			left = smaller(
				left, limit - smaller(limit,
						      read_number(folder, "memory.stat", "anon ")));
	}
	return left;
}

static size_t memory_left(void)
{
	const size_t mapped = read_number("/proc/self", "status", "VmSize:") << 10;
	const size_t on_node = read_number("/proc", "meminfo", "MemAvailable:") << 10;
	struct rlimit limit;

	getrlimit(RLIMIT_AS, &limit);
	return smaller(smaller(on_node, left_in_control_groups()),
		       limit.rlim_cur - smaller(limit.rlim_cur, mapped));
}

bool spare_memory_take(size_t size)
{
	if (taken + size > granted) {
		if (taken + size > (memory_left() + taken) / SHARE_OF_WHAT_IS_LEFT)
			return false;
		granted = taken + size + UNASKED;
	}
	taken += size;
	return true;
}

void spare_memory_give_back(size_t size)
{
	taken -= size;
}
