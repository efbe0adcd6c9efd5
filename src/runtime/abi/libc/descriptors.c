/*
 * The C library's calls that close a descriptor by its number, so that they spare LTTng's. The
 * runtime comes before the C library whether it is preloaded or linked. Until a descriptor is
 * hidden, and so in every shell, they only pass the call on.
 *
 * All of this may run between fork and exec, so it allocates nothing.
 */
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "src/runtime/base/hidden_descriptors.h"
#include "src/runtime/observers/recorder.h"

/* For the headers of Linux before 5.9. */
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#ifndef CLOSE_RANGE_UNSHARE
#define CLOSE_RANGE_UNSHARE (1U << 1)
#endif

/* Older C libraries declare neither close_range nor closefrom. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

static int (*next_close)(int fd);
static int (*next_dup2)(int fd, int number);
static int (*next_dup3)(int fd, int number, int flags);

/* Other libraries' constructors may come first, and get the bare system calls. */
__attribute__((constructor)) static void find_next_calls(void)
{
	next_close = (int (*)(int))dlsym(RTLD_NEXT, "close");
	next_dup2 = (int (*)(int, int))dlsym(RTLD_NEXT, "dup2");
	next_dup3 = (int (*)(int, int, int))dlsym(RTLD_NEXT, "dup3");
}

static int plain_close(int fd)
{
	return next_close ? next_close(fd) : (int)syscall(SYS_close, fd);
}

EXPORT int close(int fd)
{
	return descriptors_close(fd, plain_close);
}

static void vacate(int fd, int number)
{
	if (descriptors_are_hidden() && fd != number && number < getdtablesize() &&
	    fcntl(fd, F_GETFD) >= 0 && descriptors_vacate(number))
		recorder_report_disconnection();
}

EXPORT int dup2(int fd, int fd2)
{
	vacate(fd, fd2);
	return next_dup2 ? next_dup2(fd, fd2) : (int)syscall(SYS_dup2, fd, fd2);
}

EXPORT int dup3(int fd, int fd2, int flags)
{
	vacate(fd, fd2);
	return next_dup3 ? next_dup3(fd, fd2, flags) : (int)syscall(SYS_dup3, fd, fd2, flags);
}

/* The limit on descriptors may be a billion, so only the open ones are visited. */
static bool close_listed(unsigned int first, unsigned int last)
{
	int listing = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct dirent64 buffer[4];

	if (listing < 0)
		return false;
	for (ssize_t size; (size = syscall(SYS_getdents64, listing, buffer, sizeof(buffer))) > 0;) {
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
	if (!descriptors_are_hidden() || fd > max_fd || flags & ~CLOSE_RANGE_UNSHARE)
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
