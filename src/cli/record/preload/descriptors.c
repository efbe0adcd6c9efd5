/*
 * Preloaded, so that a program that closes all descriptors leaves LTTng's open. Otherwise its next
 * files get their numbers, and LTTng writes to those and closes them. LTTng's own liblttng-ust-fd
 * misses closefrom and close_range, and would load LTTng into every shell.
 *
 * All of this may run between fork and exec, so it allocates nothing.
 */
#include "src/cli/record/preload/descriptors.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

static safe_close_fn *_Atomic safe_close;
static int (*next_close)(int fd);

__attribute__((constructor)) static void find_next_close(void)
{
	next_close = (int (*)(int))dlsym(RTLD_NEXT, "close");
}

void offtrace_guard_descriptors(safe_close_fn *guard)
{
	safe_close = guard;
}

static int plain_close(int fd)
{
	return next_close ? next_close(fd) : (int)syscall(SYS_close, fd);
}

EXPORT int close(int fd)
{
	return safe_close ? safe_close(fd, plain_close) : plain_close(fd);
}

/* The limit on descriptors may be a billion, so only the open ones are visited. */
static bool close_listed(unsigned int first, unsigned int last)
{
	int listing = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct dirent64 buffer[4];

	if (listing < 0)
		return false;
	for (ssize_t size; (size = getdents64(listing, buffer, sizeof(buffer))) > 0;) {
		for (ssize_t at = 0; at < size;) {
			const struct dirent64 *entry = (const void *)((const char *)buffer + at);
			long fd = entry->d_name[0] == '.' ? -1 : strtol(entry->d_name, NULL, 10);

			if (fd >= first && fd <= last && fd != listing)
				close((int)fd);
			at += entry->d_reclen;
		}
	}
	plain_close(listing);
	return true;
}

static void close_each(unsigned int first, unsigned int last)
{
	if (close_listed(first, last))
		return;
	for (unsigned int fd = first, end = getdtablesize(); fd <= last && fd < end; fd++)
		close((int)fd);
}

EXPORT int close_range(unsigned int fd, unsigned int max_fd, int flags)
{
	if (!safe_close || fd > max_fd || flags & ~CLOSE_RANGE_UNSHARE)
		return (int)syscall(SYS_close_range, fd, max_fd, flags);
	if (flags && unshare(CLONE_FILES))
		return -1;
	close_each(fd, max_fd);
	return 0;
}

EXPORT void closefrom(int lowfd)
{
	unsigned int first = lowfd < 0 ? 0 : lowfd;

	if (close_range(first, UINT_MAX, 0))
		close_each(first, UINT_MAX);
}
