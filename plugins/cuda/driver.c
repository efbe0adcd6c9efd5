#include "driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shutdown.h"

#define DRIVER_LIBRARY "libcuda.so.1"

struct driver driver;
bool driver_is_inherited;

static const struct {
	const char *name;
	size_t offset;
} symbols[] = {
#define DRIVER_SYMBOL(name, suffix) {#name suffix, offsetof(struct driver, name)},
	DRIVER_CALLS(DRIVER_SYMBOL)
#undef DRIVER_SYMBOL
};

bool error_set(struct offtrace_error *error, const char *format, ...)
{
	va_list arguments;

	*error = (struct offtrace_error){0};
	va_start(arguments, format);
	vsnprintf(error->message, sizeof(error->message), format, arguments);
	va_end(arguments);
	return false;
}

void error_append(struct offtrace_error *error, const char *format, ...)
{
	const size_t length = strlen(
		strncat(error->message, "; ", sizeof(error->message) - strlen(error->message) - 1));
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(error->message + length, sizeof(error->message) - length, format, arguments);
	va_end(arguments);
}

void *host_allocate(size_t size, struct offtrace_error *error)
{
	void *block = calloc(1, size);

	if (!block)
		error_set(error, "the host is out of memory");
	return block;
}

/* The likely cause, where the driver's own words give no next step. */
static const char *advice_for(CUresult result)
{
	switch (result) {
	case CUDA_ERROR_DEINITIALIZED:
		return exit_hook_explain();
	case CUDA_ERROR_CONTEXT_IS_DESTROYED:
		return "call cudaDeviceReset only after the last construct";
	case CUDA_ERROR_INVALID_IMAGE:
	case CUDA_ERROR_NO_BINARY_FOR_GPU:
		return "build for this GPU, with a CUDA toolkit no newer than the driver";
	default:
		return NULL;
	}
}

bool driver_fail(CUresult result, const char *call, struct offtrace_error *error)
{
	const char *advice = advice_for(result);
	const char *name = NULL;
	const char *text = NULL;

	/* A driver that has shut down no longer names even that error. */
	if (result == CUDA_ERROR_DEINITIALIZED)
		error_set(error, "CUDA_ERROR_DEINITIALIZED in %s: the driver has shut down", call);
	else if (driver.cuGetErrorName(result, &name) == CUDA_SUCCESS &&
		 driver.cuGetErrorString(result, &text) == CUDA_SUCCESS)
		error_set(error, "%s in %s: %s", name, call, text);
	else
		error_set(error, "CUDA error %d in %s", (int)result, call);
	if (advice)
		error_append(error, "%s", advice);
	error->call = call;
	error->out_of_memory = result == CUDA_ERROR_OUT_OF_MEMORY;
	error->shut_down = result == CUDA_ERROR_DEINITIALIZED;
	return false;
}

static bool resolve(void *library, struct driver *table, struct offtrace_error *error)
{
	for (size_t i = 0; i < sizeof(symbols) / sizeof(symbols[0]); i++) {
		void *address = dlsym(library, symbols[i].name);

		if (!address)
			return error_set(
				error,
				"the NVIDIA driver lacks %s: install one for CUDA 12 or later",
				symbols[i].name);
		*(void **)((char *)table + symbols[i].offset) = address;
	}
	return true;
}

/* Before cuInit, every call gives this one error. */
static bool has_started(void)
{
	int count;

	return driver.cuDeviceGetCount(&count) != CUDA_ERROR_NOT_INITIALIZED;
}

static void publish(const struct driver *table, const struct exit_hook *hook)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&lock);
	if (!driver.cuInit) {
		driver = *table;
		exit_hook_install(hook, has_started());
	}
	pthread_mutex_unlock(&lock);
}

bool driver_start(struct offtrace_error *error)
{
	struct driver table;
	struct exit_hook hook;
	void *library = dlopen(DRIVER_LIBRARY, RTLD_NOW | RTLD_LOCAL);

	if (!library)
		return error_set(error, "no NVIDIA driver: %s", dlerror());
	if (!resolve(library, &table, error))
		return false;
	hook = exit_hook_find(library);
	publish(&table, &hook);
	return DRIVER_CALL(error, cuInit, 0);
}

void driver_after_fork(void)
{
	driver_is_inherited = driver.cuInit != NULL;
}
