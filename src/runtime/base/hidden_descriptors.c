#include "src/runtime/base/hidden_descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Clear of select(), and yet low enough for the kernel's table, which each fork copies. */
#define LOWEST_START 1024
#define HIGHEST_START 3072
#define TABLE_SIZE 16384

enum owner {
	OWNER_PROGRAM,
	OWNER_HIDDEN,
	OWNER_BOTH, /* The program has taken the number, and its owner has yet to close it. */
};

static _Atomic unsigned char owners[TABLE_SIZE];
static int highest = -1;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned lock_depth;
static _Atomic pthread_t lock_holder;
static _Atomic pid_t own_process; /* The child of a vfork shares this memory, but not the files. */

static enum owner owner_of(int fd)
{
	return fd >= 0 && fd < TABLE_SIZE ? owners[fd] : OWNER_PROGRAM;
}

static bool holds_lock(void)
{
	return pthread_equal(lock_holder, pthread_self());
}

int descriptors_close(int fd, int (*close_really)(int fd))
{
	const enum owner owner = owner_of(fd);

	if (owner == OWNER_PROGRAM || holds_lock() == (owner == OWNER_HIDDEN))
		return close_really(fd);
	if (owner == OWNER_BOTH)
		return 0;
	errno = EBADF;
	return -1;
}

bool descriptors_vacate(int fd)
{
	if (owner_of(fd) != OWNER_HIDDEN || getpid() != own_process)
		return false;
	for (int other = 0; other < TABLE_SIZE; other++)
		if (owners[other] == OWNER_HIDDEN)
			shutdown(other, SHUT_RDWR);
	owners[fd] = OWNER_BOTH;
	return true;
}

bool descriptors_are_hidden(void)
{
	return own_process != 0;
}

/* Not through the runtime's guard. */
static void close_directly(int fd)
{
	syscall(SYS_close, fd);
}

/* Lets this process name any descriptor of the table for a moment. Returns the limit as it was. */
static struct rlimit raise_limit(void)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	if (limit.rlim_cur < MIN(limit.rlim_max, TABLE_SIZE))
		setrlimit(RLIMIT_NOFILE,
			  &(struct rlimit){MIN(limit.rlim_max, TABLE_SIZE), limit.rlim_max});
	return limit;
}

/* Unless another thread has set a limit of its own meanwhile. */
static void restore_limit(const struct rlimit *before)
{
	const rlim_t raised = MIN(before->rlim_max, TABLE_SIZE);
	struct rlimit found;

	if (before->rlim_cur < raised && prlimit(0, RLIMIT_NOFILE, before, &found) == 0 &&
	    found.rlim_cur != raised)
		setrlimit(RLIMIT_NOFILE, &found);
}

/* The lowest free number from `start` on that has no hidden owner, or -1. */
static int duplicate_from(int fd, int start)
{
	int copy;

	while ((copy = fcntl(fd, F_DUPFD_CLOEXEC, start)) >= 0 && owner_of(copy) != OWNER_PROGRAM) {
		close_directly(copy);
		start = copy + 1;
	}
	return copy;
}

/* Below the limit it takes one of the highest numbers, within one part in `share` of them. */
static int duplicate_high(int fd, int share)
{
	const struct rlimit limit = raise_limit();
	const int start = (int)MIN(MAX(limit.rlim_cur, LOWEST_START), HIGHEST_START);
	const int end = (int)MIN(limit.rlim_max, (rlim_t)start);
	const int lowest = MAX(end - end / share, STDERR_FILENO + 1);
	int copy = duplicate_from(fd, start);

	for (int lower = end - 1; copy < 0 && lower >= lowest; lower--)
		if (owner_of(lower) == OWNER_PROGRAM)
			copy = duplicate_from(fd, lower);
	restore_limit(&limit);
	return copy;
}

static void fill_number(int fd)
{
	const int filler = open("/dev/null", O_RDWR | O_CLOEXEC);
	const int copy = fcntl(filler, F_DUPFD_CLOEXEC, fd);

	close_directly(filler);
	if (copy != fd)
		close_directly(copy);
}

/* A system call, or a closefrom that the guard does not see, closes them all, the highest too. */
static void refill_closed_numbers(void)
{
	while (highest >= 0 && owners[highest] != OWNER_HIDDEN)
		highest--;
	if (highest < 0 || fcntl(highest, F_GETFD) >= 0)
		return;

	const struct rlimit limit = raise_limit();

	for (int fd = 0; fd <= highest; fd++)
		if (owners[fd] == OWNER_HIDDEN && fcntl(fd, F_GETFD) < 0)
			fill_number(fd);
	restore_limit(&limit);
}

void descriptors_lock(void)
{
	const int program_errno = errno;

	if (!holds_lock()) {
		pthread_mutex_lock(&lock);
		lock_holder = pthread_self();
	}
	lock_depth++;
	refill_closed_numbers();
	errno = program_errno;
}

void descriptors_unlock(void)
{
	if (!--lock_depth) {
		lock_holder = 0;
		pthread_mutex_unlock(&lock);
	}
}

static int hide(int fd, int share)
{
	const int moved = duplicate_high(fd, share);

	if (moved < 0)
		return -1;
	close_directly(fd);
	own_process = getpid();
	if (moved < TABLE_SIZE) {
		owners[moved] = OWNER_HIDDEN;
		highest = MAX(highest, moved);
	}
	return moved;
}

/* LTTng 2.16 can deadlock after a refusal, so it gets any number that is free. */
int descriptors_hide(int fd)
{
	return hide(fd, 1);
}

void descriptors_forget(int fd)
{
	if (owner_of(fd) != OWNER_PROGRAM)
		owners[fd] = OWNER_PROGRAM;
}

int descriptors_hide_or_close(int fd)
{
	struct timespec deadline;
	int hidden = -1;

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec++;
	if (!pthread_mutex_timedlock(&lock, &deadline)) {
		hidden = hide(fd, SHARE_OF_A_LIMIT);
		pthread_mutex_unlock(&lock);
	}
	if (hidden < 0) {
		close_directly(fd);
		errno = EMFILE;
	}
	return hidden;
}

void descriptors_close_hidden(int fd)
{
	const bool is_taken = owner_of(fd) == OWNER_BOTH;

	descriptors_forget(fd);
	if (!is_taken)
		close_directly(fd);
}
