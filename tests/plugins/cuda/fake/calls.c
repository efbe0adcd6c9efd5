/* What every call goes through: the lock, the log, injected errors and the driver's lifetime. */
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fake.h"

__thread CUcontext fake_current;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int log_file = -1;
static pid_t started_in;
static bool has_shut_down;
static char call[64];

static struct {
	char call[sizeof(call)];
	unsigned countdown;
	CUresult result;
} failure;

bool fake_fail(const char *name, unsigned nth, CUresult result)
{
	bool has_fired = failure.countdown == 0;

	snprintf(failure.call, sizeof(failure.call), "%s", name ?: "");
	failure.countdown = nth;
	failure.result = result;
	return has_fired;
}

__attribute__((constructor)) static void read_settings(void)
{
	const char *path = getenv("FAKE_CUDA_LOG");
	const char *wanted = getenv("FAKE_CUDA_FAIL");

	if (path)
		log_file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	if (wanted)
		FAKE_REQUIRE(sscanf(wanted, "%63[^:]:%u:%u", failure.call, &failure.countdown,
				    &failure.result) == 3,
			     "FAKE_CUDA_FAIL is not CALL:N:CODE");
}

uint64_t fake_setting(const char *name, uint64_t fallback)
{
	const char *text = getenv(name);

	return text ? strtoull(text, NULL, 0) : fallback;
}

void *fake_allocate(size_t size)
{
	void *block = calloc(1, size);

	FAKE_REQUIRE(block, "the host is out of memory");
	return block;
}

void fake_log(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (log_file >= 0)
		vdprintf(log_file, format, arguments);
	va_end(arguments);
}

void fake_violation(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fprintf(stderr, "fake CUDA driver: %s: ", call);
	vfprintf(stderr, format, arguments);
	fputc('\n', stderr);
	va_end(arguments);
	_exit(FAKE_VIOLATION);
}

static void shut_down(void)
{
	pthread_mutex_lock(&lock);
	has_shut_down = true;
	fake_log("{\"shut_down\": true}\n");
	pthread_mutex_unlock(&lock);
}

#ifdef __SANITIZE_THREAD__
int register_at_exit(void (*handler)(void), void *argument, void *library) __asm__("__cxa_atexit");
extern void *own_library __asm__("__dso_handle") __attribute__((visibility("hidden")));

/* As the C library's atexit does. ThreadSanitizer has put its own in the place of that. */
#define atexit(handler) register_at_exit(handler, NULL, &own_library)
#endif

/* NVIDIA's driver too shuts down from a handler that the first cuInit registers. */
void fake_start(void)
{
	if (!started_in)
		atexit(shut_down);
	started_in = getpid();
}

static void release_context(void)
{
	pthread_mutex_lock(&lock);
	FAKE_REQUIRE(!has_shut_down, "the driver's exit handlers run out of order");
	pthread_mutex_unlock(&lock);
}

void fake_release_at_exit(void)
{
	atexit(release_context);
}

bool fake_has_started(void)
{
	return started_in != 0;
}

static bool is_due_to_fail(void)
{
	return failure.countdown && (!failure.call[0] || strcmp(failure.call, call) == 0) &&
	       --failure.countdown == 0;
}

CUresult fake_enter(const char *function, enum fake_need need)
{
	pthread_mutex_lock(&lock);
	snprintf(call, sizeof(call), "%.*s", (int)strcspn(function, "_"), function);
	fake_log("{\"call\": \"%s\"}\n", call);
	if (has_shut_down)
		return CUDA_ERROR_DEINITIALIZED;
	if (is_due_to_fail())
		return failure.result;
	if (need == NEEDS_NOTHING)
		return CUDA_SUCCESS;
	FAKE_REQUIRE(started_in, "called before cuInit");
	FAKE_REQUIRE(started_in == getpid(), "called in the child of a fork");
	if (need == NEEDS_INIT)
		return CUDA_SUCCESS;
	FAKE_REQUIRE(fake_current, "no context is current");
	return fake_current->is_retained ? fake_current->fault : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

void fake_leave(const CUresult *refusal)
{
	(void)refusal;
	pthread_mutex_unlock(&lock);
}

bool fake_await(void)
{
	struct timespec deadline;

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += 30;
	return pthread_cond_timedwait(&changed, &lock, &deadline) == 0;
}

void fake_signal(void)
{
	pthread_cond_broadcast(&changed);
}

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
	FAKE_CALL(NEEDS_NOTHING);
	switch (error) {
#define NAME(code) \
	case code: \
		*pStr = #code; \
		return CUDA_SUCCESS
		NAME(CUDA_ERROR_ILLEGAL_ADDRESS);
		NAME(CUDA_ERROR_INVALID_VALUE);
		NAME(CUDA_ERROR_NO_DEVICE);
		NAME(CUDA_ERROR_OUT_OF_MEMORY);
		NAME(CUDA_ERROR_UNKNOWN);
	default:
		*pStr = NULL;
		return CUDA_ERROR_INVALID_VALUE;
	}
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
	FAKE_CALL(NEEDS_NOTHING);
	(void)error;
	*pStr = "as the test wanted";
	return CUDA_SUCCESS;
}
