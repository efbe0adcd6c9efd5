/*
 * LTTng shows each new descriptor to a tracker, which may give it another number. The runtime comes
 * before LTTng's libraries in their search for symbols, and so stands in for that tracker, also in
 * a program that loads LTTng itself.
 */
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "src/runtime/base/hidden_descriptors.h"
#include "src/runtime/observers/recorder.h"
#include "tracepoints/provider_internals.h"

#if LTTNG_INTERNALS_ARE_KNOWN

#define MOST_SOCKETS_A_SECOND 20

EXPORT int lttng_ust_cancelstate_disable_push(void);
EXPORT int lttng_ust_cancelstate_disable_pop(void);
EXPORT void lttng_ust_lock_fd_tracker(void);
EXPORT void lttng_ust_unlock_fd_tracker(void);
EXPORT int lttng_ust_add_fd_to_tracker(int fd);
EXPORT void lttng_ust_delete_fd_from_tracker(int fd);

static THREAD_LOCAL int cancel_depth, cancel_state;

/* These two are LTTng's too. They nest with the tracker's lock, so they must share its count. */
int lttng_ust_cancelstate_disable_push(void)
{
	int state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	if (!cancel_depth++)
		cancel_state = state;
	return 0;
}

int lttng_ust_cancelstate_disable_pop(void)
{
	if (!--cancel_depth)
		pthread_setcancelstate(cancel_state, NULL);
	return 0;
}

void lttng_ust_lock_fd_tracker(void)
{
	lttng_ust_cancelstate_disable_push();
	descriptors_lock();
}

void lttng_ust_unlock_fd_tracker(void)
{
	descriptors_unlock();
	lttng_ust_cancelstate_disable_pop();
}

/*
 * A process that cannot take its buffers would connect again and again, and not start meanwhile.
 * After a connection that breaks at once, LTTng lets it start, and waits before the next.
 */
static void slow_reconnections(int fd)
{
	static time_t second;
	static pid_t process;
	static unsigned count;

	if (second != time(NULL) || process != getpid())
		count = 0;
	second = time(NULL);
	process = getpid();
	if (++count > MOST_SOCKETS_A_SECOND || !recorder_may_connect())
		shutdown(fd, SHUT_RDWR);
}

/*
 * Only LTTng's listening threads open sockets. It cancels them at exit without waiting for that,
 * and ThreadSanitizer fails a program in which a thread is cancelled inside a system call.
 */
static void spare_listener(void)
{
	cancel_state = PTHREAD_CANCEL_DISABLE;
}

/* Returns the new number. After -1, LTTng closes `fd` itself. */
int lttng_ust_add_fd_to_tracker(int fd)
{
	struct stat status;

	if (fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode)) {
		slow_reconnections(fd);
		spare_listener();
	}
	return descriptors_hide(fd);
}

void lttng_ust_delete_fd_from_tracker(int fd)
{
	descriptors_forget(fd);
}

#endif
