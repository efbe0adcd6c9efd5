#include "tracepoints/provider_descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <lttng/ust-cancelstate.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "tracepoints/provider_internals.h"
#include "tracepoints/provider_writer.h"

/* Clear of select(), and yet low enough for the kernel's table, which each fork copies. */
#define LOWEST_START 1024
#define HIGHEST_START 3072
#define TABLE_SIZE 16384
#define MOST_SOCKETS_A_SECOND 20

enum owner {
	OWNER_PROGRAM,
	OWNER_LTTNG,
	OWNER_BOTH, /* The program has taken the number, and LTTng has yet to close it. */
};

static _Atomic unsigned char owners[TABLE_SIZE];
static _Atomic pthread_t lock_holder;
static _Atomic pid_t own_process; /* The child of a vfork shares this memory, but not the files. */

static enum owner owner_of(int fd)
{
	return fd >= 0 && fd < TABLE_SIZE ? owners[fd] : OWNER_PROGRAM;
}

static bool is_called_by_lttng(void)
{
	return pthread_equal(lock_holder, pthread_self());
}

int descriptors_close(int fd, int (*close_really)(int fd))
{
	const enum owner owner = owner_of(fd);

	if (owner == OWNER_PROGRAM || is_called_by_lttng() == (owner == OWNER_LTTNG))
		return close_really(fd);
	if (owner == OWNER_BOTH)
		return 0;
	errno = EBADF;
	return -1;
}

void descriptors_vacate(int fd)
{
	if (owner_of(fd) != OWNER_LTTNG || getpid() != own_process)
		return;
	writers_report(current_writers, TROUBLE_DISCONNECTED);
	for (int other = 0; other < TABLE_SIZE; other++)
		if (owners[other] == OWNER_LTTNG)
			shutdown(other, SHUT_RDWR);
	owners[fd] = OWNER_BOTH;
}

#if LTTNG_INTERNALS_ARE_KNOWN

/* LTTng holds this from each descriptor's birth to its tracking, and around each close. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned lock_depth;
static int highest = -1;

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

/* The lowest free number from `start` on that LTTng does not still believe it has, or -1. */
static int duplicate_from(int fd, int start)
{
	int copy;

	while ((copy = fcntl(fd, F_DUPFD_CLOEXEC, start)) >= 0 && owner_of(copy) != OWNER_PROGRAM) {
		close_directly(copy);
		start = copy + 1;
	}
	return copy;
}

static int duplicate_high(int fd)
{
	const struct rlimit limit = raise_limit();
	const int start = (int)MIN(MAX(limit.rlim_cur, LOWEST_START), HIGHEST_START);
	int copy = duplicate_from(fd, start);

	for (int lower = (int)MIN(limit.rlim_max, (rlim_t)start) - 1;
	     copy < 0 && lower > STDERR_FILENO; lower--)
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
	while (highest >= 0 && owners[highest] != OWNER_LTTNG)
		highest--;
	if (highest < 0 || fcntl(highest, F_GETFD) >= 0)
		return;

	const struct rlimit limit = raise_limit();

	for (int fd = 0; fd <= highest; fd++)
		if (owners[fd] == OWNER_LTTNG && fcntl(fd, F_GETFD) < 0)
			fill_number(fd);
	restore_limit(&limit);
}

/*
 * A process that cannot take its buffers would connect again and again, and not start meanwhile.
 * After a connection that breaks at once, LTTng lets it start, and waits before the next.
 */
static void slow_reconnections(int fd)
{
	static time_t second;
	static unsigned count;

	if (second != time(NULL) || own_process != getpid())
		count = 0;
	second = time(NULL);
	if (++count > MOST_SOCKETS_A_SECOND)
		shutdown(fd, SHUT_RDWR);
}

/*
 * Only LTTng's listening threads open sockets. It cancels them at exit without waiting for that,
 * and ThreadSanitizer fails a program in which a thread is cancelled inside a system call.
 */
static void spare_listener(void)
{
	lttng_ust_cancelstate_disable_push();
}

#pragma GCC visibility push(default)
void lttng_ust_lock_fd_tracker(void);
void lttng_ust_unlock_fd_tracker(void);
int lttng_ust_add_fd_to_tracker(int fd);
void lttng_ust_delete_fd_from_tracker(int fd);
#pragma GCC visibility pop

void lttng_ust_lock_fd_tracker(void)
{
	const int program_errno = errno;

	lttng_ust_cancelstate_disable_push();
	if (!is_called_by_lttng()) {
		pthread_mutex_lock(&lock);
		lock_holder = pthread_self();
	}
	lock_depth++;
	refill_closed_numbers();
	errno = program_errno;
}

void lttng_ust_unlock_fd_tracker(void)
{
	if (!--lock_depth) {
		lock_holder = 0;
		pthread_mutex_unlock(&lock);
	}
	lttng_ust_cancelstate_disable_pop();
}

/* Returns the new number. After -1, LTTng closes `fd` itself. */
int lttng_ust_add_fd_to_tracker(int fd)
{
	const int moved = duplicate_high(fd);
	struct stat status;

	if (fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode)) {
		slow_reconnections(fd);
		spare_listener();
	}
	if (moved < 0)
		return -1;
	close_directly(fd);
	own_process = getpid();
	if (moved < TABLE_SIZE) {
		owners[moved] = OWNER_LTTNG;
		highest = MAX(highest, moved);
	}
	return moved;
}

void lttng_ust_delete_fd_from_tracker(int fd)
{
	if (fd < TABLE_SIZE)
		owners[fd] = OWNER_PROGRAM;
}

#endif
