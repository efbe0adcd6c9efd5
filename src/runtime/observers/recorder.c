#include "src/runtime/observers/recorder.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/runtime/base/emit.h"
#include "src/runtime/base/hidden_descriptors.h"
#include "src/runtime/base/loaded_object.h"
#include "src/runtime/hooks/shadow_hooks.h"

#define SKIP_LIBRARY_LIST "LTTNG_UST_WITHOUT_BADDR_STATEDUMP"
/* Two sockets for each of two daemons. */
#define FEWEST_DESCRIPTORS 4

/* From glibc 2.32 on. NOLINTNEXTLINE(bugprone-reserved-identifier) */
extern char __libc_single_threaded __attribute__((weak));

static const struct provider *_Atomic loaded, *_Atomic provider;
static struct writer_table *_Atomic writers;
static const char *lttng_home;
static atomic_bool is_short_of_room;

static struct writer_table *map_writers(const char *path, size_t size)
{
	const int fd = open(path, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return NULL;

	struct writer_table *table =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);

	close(fd);
	return table != MAP_FAILED && table->version == WRITERS_VERSION ? table : NULL;
}

/* Takes over `path`. An earlier table stays mapped, as threads still hold their rows in it. */
static void find_writers(char *path)
{
	static _Atomic ino_t current;
	struct stat file;

	if (stat(path, &file) == 0 && file.st_uid == getuid() && file.st_ino != current) {
		writers = map_writers(path, (size_t)file.st_size);
		current = file.st_ino;
	}
	free(path);
}

static void find_recording(void)
{
	lttng_home = must_copy_string(secure_getenv("LTTNG_HOME") ?: secure_getenv("HOME") ?: "");
	find_writers(must_format("%s/" WRITERS_PATH, lttng_home));
}

/* Descriptors between the soft and the hard limit cost the program nothing. */
static bool limits_leave_room(const struct writer_table *table)
{
	struct rlimit files, memory;

	getrlimit(RLIMIT_NOFILE, &files);
	getrlimit(RLIMIT_AS, &memory);
	return (table ? table->descriptors : FEWEST_DESCRIPTORS) <=
		       MAX(files.rlim_max - files.rlim_cur, files.rlim_max / SHARE_OF_A_LIMIT) &&
	       (!table || table->mapped_bytes <= memory.rlim_cur / SHARE_OF_A_LIMIT);
}

/*
 * Unless told not to, LTTng reads every loaded file as it starts, for events that offtrace does not
 * use. That takes longer than all the rest. Only a lone thread can safely change the environment.
 */
static void *open_without_library_list(const char *path)
{
	static char setting[] = SKIP_LIBRARY_LIST "=1";
	const bool is_ours = &__libc_single_threaded && __libc_single_threaded &&
			     !getenv(SKIP_LIBRARY_LIST) && !putenv(setting);
	void *library = dlopen(path, RTLD_LAZY | RTLD_NODELETE);

	if (is_ours)
		unsetenv(SKIP_LIBRARY_LIST);
	return library;
}

void recorder_load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_recording);
	if (!limits_leave_room(writers)) {
		writers_report(writers, TROUBLE_LOW_LIMIT);
		return;
	}

	char *path = loaded_object_beside_runtime(shadow ? SHADOW_PROVIDER_FILE : PROVIDER_FILE);
	void *library = open_without_library_list(path);

	free(path);
	if (library) {
		loaded = dlsym(library, "offtrace_provider");
	} else {
		dlerror();
		writers_report(writers, TROUBLE_NO_BUFFERS);
	}
}

/* LTTng returns from its start whether or not the daemon has given this process its buffers. */
static void check_that_it_records(const struct provider *lttng)
{
	struct writer_table *table = writers;

	if (table && table->is_for_all_processes &&
	    (!*lttng->enabled[EVENT_process_start] ||
	     (table->level >= LEVEL_CONSTRUCT && !*lttng->enabled[EVENT_construct_begin])))
		writers_report(table, TROUBLE_NO_BUFFERS);
}

void recorder_connect(const struct provider_hooks *hooks)
{
	const struct provider *lttng = loaded;

	if (!lttng)
		return;
	provider = lttng;
	lttng->use_writers(writers);
	lttng->connect(hooks);
	emit_set_provider(lttng);
	check_that_it_records(lttng);
}

const struct provider *recorder_provider(void)
{
	return provider;
}

bool recorder_may_connect(void)
{
	return !is_short_of_room;
}

void recorder_report_disconnection(void)
{
	writers_report(writers, TROUBLE_DISCONNECTED);
}

void recorder_notice_attach(void)
{
	find_writers(must_format("%s/" WRITERS_PATH_FOR_ATTACH, lttng_home, getpid()));
	provider->use_writers(writers);
}

/* The buffers are shared by all the recorded processes. */
uint64_t recorder_dump_limit(void)
{
	const struct writer_table *table = writers;

	return table && table->dump_limit ? MAX(table->dump_limit / MAX(table->used, 1), 1) : 0;
}

/*
 * LTTng stops recording in its destructor. At exit the loader runs that before the destructors of
 * libraries that were opened later, and what they release would look leaked. But it saves for last
 * whatever the newest object depends on: so an empty module that needs the provider is opened now.
 */
static void open_newest_object(void)
{
	static atomic_flag is_open = ATOMIC_FLAG_INIT;

	if (!LISTENING(process_end) || atomic_flag_test_and_set(&is_open))
		return;

	char *path =
		loaded_object_beside_runtime(shadow ? SHADOW_EXIT_ORDER_FILE : EXIT_ORDER_FILE);

	dlopen(path, RTLD_LAZY);
	free(path);
}

/* For each library, since a handler that is registered before main runs after the destructors. */
void recorder_cover_destructors(const struct library *library)
{
	if (provider && !library->object.is_program)
		atexit(open_newest_object);
}

void recorder_at_fork(enum fork_stage stage)
{
	const struct provider *lttng = provider;

	if (!lttng)
		return;
	if (stage == FORK_PREPARE) {
		lttng->before_fork();
	} else if (stage == FORK_PARENT) {
		lttng->after_fork_in_parent();
	} else {
		is_short_of_room = !limits_leave_room(writers);
		lttng->after_fork_in_child();
		if (is_short_of_room)
			writers_report(writers, TROUBLE_LOW_LIMIT);
		else
			check_that_it_records(lttng);
	}
}
