/*
 * The handler runs only where the process would have died at once, and it then does die, of the
 * same signal and with the same registers. The heap and the stack may be damaged and any lock may
 * be held: so it does not allocate, it survives a fault of its own, and a timer ends it if it
 * hangs.
 */
#include "src/runtime/observers/crash.h"

#include <elf.h>
#include <limits.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "src/runtime/base/runtime_settings.h"
#include "src/runtime/base/unwind.h"
#include "src/runtime/mapping/construct.h"
#include "src/runtime/observers/recorder.h"
#include "tracepoints/engine_protocol.h"
#include "tracepoints/thread_id.h"

#define PATIENCE_SECONDS 2
/* For the unwinder, LTTng, and the loader binding their symbols. */
#define STACK_NEEDED (24 * 1024)

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

static const char *program;

/* One thread reports. What it needs is here, as a signal's stack may be small. */
static atomic_int reporter;
static atomic_int fatal_signal;
static sigjmp_buf escape;
static volatile sig_atomic_t can_escape;
static struct walk walk;
static char path[PATH_MAX];

/* The host device loads a copy of the image, which is known by its headers and its build id. */
static bool is_copy_of(const struct loaded_object *loaded, const struct image *image)
{
	const Elf64_Ehdr *header = (const void *)loaded->begin;
	const Elf64_Phdr *segments = (const void *)(loaded->begin + header->e_phoff);
	const char *bytes = (const char *)image->content.bytes;
	const size_t size = header->e_phoff + header->e_phnum * sizeof(*segments);

	if (image->library->state == LIBRARY_GONE || image->content.size < size ||
	    memcmp(header, bytes, size) != 0)
		return false;
	for (const Elf64_Phdr *each = segments; each < segments + header->e_phnum; each++) {
		if (each->p_type == PT_NOTE && memcmp((const void *)(loaded->bias + each->p_vaddr),
						      bytes + each->p_offset, each->p_filesz) != 0)
			return false;
	}
	return true;
}

static const struct image *image_loaded_as(const struct loaded_object *loaded)
{
	const struct image *image = NULL;
	const bool may_be_image = shadow ? !loaded->is_program : loaded_object_is_image(loaded);

	for (uint32_t id = 1; may_be_image && (image = registry_image_by_id(id)); id++) {
		if (is_copy_of(loaded, image))
			break;
	}
	return image;
}

static const char *path_of(const struct loaded_object *object)
{
	if (object->is_program)
		return program;
	if (object->loader_name[0] == '/')
		return engine_original_path(object->loader_name);
	return realpath(object->loader_name, path) ?: object->loader_name;
}

static void record_frame(struct event_crash_frame event, const void *code)
{
	struct loaded_object object = loaded_object_peek(code);

	if (!object.loader_name)
		return;

	const struct image *image = image_loaded_as(&object);

	event.image = image ? image->place : 0;
	event.offset = event.image + ((uintptr_t)code - object.bias);
	event.object = image ? image->library->object.path : path_of(&object);
	if (!image && !*object.build)
		build_from_time(object.build, object.is_program ? "/proc/self/exe" : event.object);
	event.build = image ? image->library->object.build : object.build;
	recorder_provider()->record[EVENT_crash_frame](&event.header);
}

static const void *caller_of_construct(void)
{
	const struct construct *construct = current_thread ? current_thread->construct : NULL;

	while (construct && construct->outer)
		construct = construct->outer;
	return construct ? construct->origin.caller : NULL;
}

static void record_frames(void)
{
	const void *caller = caller_of_construct();
	struct event_crash_frame event = {
		.header = {EVENT_crash_frame, (uint32_t)getpid(), (uint32_t)reporter},
		.signal = fatal_signal};

	for (size_t i = 0; i < walk.count; i++) {
		event.of_construct |= walk.frames[i].code == caller;
		record_frame(event, walk.frames[i].code);
	}
}

static void try(void (*step)(void))
{
	if (!sigsetjmp(escape, false)) {
		can_escape = true;
		step();
	}
	can_escape = false;
}

static greg_t *registers;

static void unwind_interrupted(void)
{
	unwind_from((const char *)registers[REG_RIP] + 1, &walk);
}

/* A call through a bad pointer has left only its return address, so the walk begins at that. */
static void unwind_before_call(void)
{
	registers[REG_RIP] = *(const greg_t *)registers[REG_RSP] - 1;
	registers[REG_RSP] += (greg_t)sizeof(greg_t);
	unwind_interrupted();
}

static void on_signal(int number, siginfo_t *info, void *context);

static void handle(int number)
{
	const struct sigaction action = {.sa_sigaction = on_signal,
					 .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};

	sigaction(number, &action, NULL);
}

static void handle_own_faults(void)
{
	sigset_t faults;

	handle(SIGSEGV);
	handle(SIGBUS);
	sigemptyset(&faults);
	sigaddset(&faults, SIGSEGV);
	sigaddset(&faults, SIGBUS);
	pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
}

/* It stays set until the process has died, since other threads are waiting for that. */
static void start_timer(void)
{
	struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = fatal_signal};
	const struct itimerspec time = {.it_value.tv_sec = PATIENCE_SECONDS};
	int timer;

	if (!syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer))
		syscall(SYS_timer_settime, timer, 0, &time, NULL);
}

static void report(const siginfo_t *info, ucontext_t *context)
{
	registers = context->uc_mcontext.gregs;

	const greg_t code = registers[REG_RIP], stack = registers[REG_RSP];
	const bool is_bad_call =
		fatal_signal == SIGSEGV && info->si_code > 0 && (greg_t)info->si_addr == code;

	start_timer();
	handle_own_faults();
	try(is_bad_call ? unwind_before_call : unwind_interrupted);
	registers[REG_RIP] = code;
	registers[REG_RSP] = stack;
	try(record_frames);
}

/* The program may have made its alternate stack just large enough for a handler of its own. */
static bool has_room(const ucontext_t *context)
{
	const size_t left =
		(uintptr_t)__builtin_frame_address(0) - (uintptr_t)context->uc_stack.ss_sp;

	return left >= STACK_NEEDED || left >= context->uc_stack.ss_size;
}

/* The signal is pending, just as it came, once the handler has returned. */
static void die_on_return(int number, const siginfo_t *info)
{
	sigset_t only;

	sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
	sigemptyset(&only);
	sigaddset(&only, number);
	pthread_sigmask(SIG_BLOCK, &only, NULL);
	/* A fault comes again by itself. */
	if (info->si_code <= 0 &&
	    syscall(SYS_rt_tgsigqueueinfo, getpid(), thread_id(), number, info))
		raise(number);
}

/* Not if the program has put the handler back with signal(), or calls it from one of its own. */
static bool gets_details(int number)
{
	struct sigaction action;

	return !sigaction(number, NULL, &action) && action.sa_sigaction == on_signal &&
	       action.sa_flags & SA_SIGINFO;
}

static void die_now(int number)
{
	sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
	raise(number);
}

static void interrupt_report(const siginfo_t *info)
{
	if (info->si_code != SI_TIMER && reporter == thread_id() && can_escape)
		siglongjmp(escape, 1);
	if (info->si_code != SI_TIMER && reporter != thread_id())
		poll(NULL, 0, PATIENCE_SECONDS * 1000);
	die_now(fatal_signal);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	int none = 0;

	if (!gets_details(number)) {
		die_now(number);
		return;
	}
	if (!atomic_compare_exchange_strong(&fatal_signal, &none, number)) {
		interrupt_report(info);
		return;
	}
	reporter = thread_id();
	/* Where another process sent it, this thread has done nothing wrong. */
	if (RECORDING(crash_frame) && (info->si_code > 0 || info->si_pid == getpid()) &&
	    has_room(context))
		report(info, context);
	die_on_return(number, info);
}

void crash_watch(void)
{
	static atomic_flag is_done = ATOMIC_FLAG_INIT;
	struct sigaction action;

	if (!settings.crash_stacks || !recorder_provider() || atomic_flag_test_and_set(&is_done))
		return;
	program = loaded_object_program();
	for (size_t i = 0; i < LENGTH(crash_signals); i++) {
		if (!sigaction(crash_signals[i], NULL, &action) && action.sa_handler == SIG_DFL)
			handle(crash_signals[i]);
	}
}

void crash_at_fork(enum fork_stage stage)
{
	if (stage == FORK_CHILD)
		fatal_signal = reporter = 0;
}
