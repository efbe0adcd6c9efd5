#include "src/runtime/abi/startup.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <unistd.h>

#include "src/runtime/abi/block_records.h"
#include "src/runtime/base/array_labels.h"
#include "src/runtime/base/emit.h"
#include "src/runtime/base/failure_report.h"
#include "src/runtime/base/libomp.h"
#include "src/runtime/base/runtime_settings.h"
#include "src/runtime/base/stacks.h"
#include "src/runtime/device/requirements.h"
#include "src/runtime/hooks/shadow_hooks.h"
#include "src/runtime/loader/loader.h"
#include "src/runtime/mapping/block_cache.h"
#include "src/runtime/mapping/claims.h"
#include "src/runtime/mapping/mapping_table.h"
#include "src/runtime/observers/crash.h"
#include "src/runtime/observers/data_checks.h"
#include "src/runtime/observers/observers.h"
#include "src/runtime/observers/recorder.h"
#include "src/runtime/registry/plugins.h"
#include "src/util/clock.h"

atomic_bool process_has_started;

static struct {
	uint64_t instance;
	uint32_t pid;
	uint32_t forked_from;
	char host[HOST_NAME_MAX + 1];
	const char *program;
} identity;

/* LTTng asks a forked child for its state before the child has said that it started. */
static atomic_bool is_announced;

#define IDENTITY \
	.format_version = TRACE_FORMAT_VERSION, .instance = identity.instance, \
	.forked_from = identity.forked_from, .rank = settings.rank, \
	.check_data = settings.check_data, .host = identity.host, .program = identity.program

static void announce_start(void)
{
	identity.instance = clock_nanoseconds(CLOCK_REALTIME);
	identity.forked_from = identity.pid;
	identity.pid = (uint32_t)getpid();
	EMIT(process_start, IDENTITY);
	store_release(&is_announced, true);
}

static void dump_definitions(void)
{
	sites_dump();
	registry_lock();
	plugins_dump();
	libraries_dump();
	requires_dump();
	devices_dump();
	modules_dump();
	registry_unlock();
}

/* With no lock of the runtime held. */
static void process_dump_state(enum state_cause cause)
{
	struct thread *thread = thread_self();

	if (!LISTENING(state_begin) || !load_acquire(&is_announced))
		return;
	thread->is_dumping = true;
	EMIT(state_begin, .cause = cause, IDENTITY);
	if (cause == STATE_listener || cause == STATE_fork)
		dump_definitions();
	if (shadow)
		shadow->dump(cause);
	mappings_dump(cause, recorder_dump_limit());
	if (cause == STATE_exit)
		block_records_dump();
	EMIT(state_end);
	thread->is_dumping = false;
}

static void dump_for_listener(void)
{
	recorder_notice_attach();
	process_dump_state(STATE_listener);
}

static void dump_final_state(void)
{
	/* So that a reader can tell a library that was closed from one that stayed to the end. */
	registry_lock();
	libraries_sweep(NULL);
	registry_unlock();
	process_dump_state(STATE_exit);
}

/* The provider's destructor calls this too, in case the loader runs that one first. */
__attribute__((destructor)) static void announce_end(void)
{
	static atomic_flag is_done = ATOMIC_FLAG_INIT;

	if (!load_acquire(&is_announced) || atomic_flag_test_and_set(&is_done))
		return;
	/* A signal handler that calls exit() may have interrupted this thread with a lock held. */
	if (LISTENING(process_end) && !thread_self()->construct)
		dump_final_state();
	EMIT(process_end);
}

/* In the order of their locks. */
static void (*const fork_handlers[])(enum fork_stage stage) = {
	registry_at_fork,    sites_at_fork,	   claims_at_fork,	  tables_at_fork,
	mappings_at_fork,    block_caches_at_fork, block_records_at_fork, threads_at_fork,
	data_checks_at_fork, array_labels_at_fork, crash_at_fork,
};

static void run_fork_handlers(enum fork_stage stage)
{
	for (size_t i = 0; i < LENGTH(fork_handlers); i++)
		fork_handlers[i](stage);
}

static void before_fork(void)
{
	recorder_at_fork(FORK_PREPARE);
	run_fork_handlers(FORK_PREPARE);
}

static void after_fork_in_parent(void)
{
	run_fork_handlers(FORK_PARENT);
	recorder_at_fork(FORK_PARENT);
}

static void after_fork_in_child(void)
{
	store_release(&is_announced, false);
	run_fork_handlers(FORK_CHILD);
	devices_after_fork();
	modules_after_fork();
	plugins_after_fork();
	recorder_at_fork(FORK_CHILD);
	announce_start();
	process_dump_state(STATE_fork);
}

static const struct site *locate_failure(struct construct *construct, int32_t *device)
{
	*device = construct->device_number;
	if (!RECORDING(error) || construct->nowait || construct->outer)
		return construct_site(construct);
	return stack_site(construct->thread, construct->origin);
}

static void start_listeners(void)
{
	static const struct provider_hooks hooks = {dump_for_listener, announce_end};
	static const struct failure_hooks for_failures = {locate_failure, process_dump_state};

	failure_set_hooks(&for_failures);
	gethostname(identity.host, sizeof(identity.host) - 1);
	identity.program = loaded_object_program();
	recorder_connect(&hooks);
	/*
	 * LIBOMPTARGET_INFO and its like, the OMPT tool and the devices are the observed runtime's.
	 */
	if (!shadow)
		observers_start();
	data_checks_start();
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
	announce_start();
}

/*
 * A second thread may arrive with the loader's lock, which the first then needs. So it repeats the
 * steps that call the loader, which are safe to repeat, and waits only for those that do not.
 */
void process_start_slowly(void)
{
	static pthread_once_t tracing_settings = PTHREAD_ONCE_INIT;
	static pthread_once_t device_settings = PTHREAD_ONCE_INIT;
	static pthread_once_t listeners = PTHREAD_ONCE_INIT;
	static atomic_flag is_tool_claimed = ATOMIC_FLAG_INIT;
	struct thread *thread = thread_self();
	const int program_errno = errno;

	/* An OMPT tool may call back from its initialiser. */
	if (thread->is_starting)
		return;
	thread->is_starting = true;
	pthread_once(&tracing_settings, settings_read_for_tracing);
	libomp_find();
	if (settings.lttng)
		recorder_load();

	const char *check_failure = settings.check_data ? data_checks_load() : NULL;

	pthread_once(&listeners, start_listeners);
	/* Only now, so that a recording has it. */
	if (check_failure)
		failure_abort(
			FAILURE(ERROR_bad_setting),
			"--check-data (OFFTRACE_CHECK_DATA) cannot load its module: %s; install offtrace again, or run without it",
			check_failure);
	if (!shadow && !atomic_flag_test_and_set(&is_tool_claimed))
		observers_find_tool();
	pthread_once(&device_settings, settings_read_for_devices);
	if (!shadow)
		plugins_load();
	store_release(&process_has_started, true);
	thread->is_starting = false;
	errno = program_errno;
}
