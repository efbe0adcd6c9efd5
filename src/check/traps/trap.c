#include "src/check/traps/trap.h"

#include <cpuid.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "src/check/traps/instruction.h"

#define TRAP_FLAG 0x100
#define FAULT_BY_WRITE 0x2
#define FAULT_BY_FETCH 0x10
#define XSAVE_LEAF 0xd
#define XSAVE_KEY_RIGHTS 9

struct fault {
	uintptr_t address;
	ucontext_t *context;
};

static trap_handler *handler;
static unsigned running_kernels, running_copies;
static bool has_fault_signal, has_step_signal;
static struct sigaction program_fault_action, program_step_action;
static struct range libc_range;

static int key = -1;
static unsigned rights_offset; /* Of a thread's rights to each key, in its saved registers. */
static THREAD_LOCAL bool is_stepping;

/* A fault may be delivered after another thread has opened its page. */
static atomic_uint openings;
static THREAD_LOCAL unsigned openings_seen;

static void trap_prepare(void)
{
	unsigned unused[3];

	runtime.find_object(gnu_get_libc_version(), &libc_range.begin, &libc_range.end);
	/* Other threads lack access to a new key from their start. */
	if (__get_cpuid_count(XSAVE_LEAF, XSAVE_KEY_RIGHTS, &unused[0], &rights_offset, &unused[1],
			      &unused[2]) &&
	    rights_offset)
		key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
}

bool trap_can_step(void)
{
	return key >= 0;
}

bool trap_close(struct range pages)
{
	int rights = trap_can_step() ? PROT_READ | PROT_WRITE : PROT_NONE;

	return !pkey_mprotect((void *)pages.begin, range_size(pages), rights, key);
}

bool trap_open(struct range pages)
{
	bool is_open = !pkey_mprotect((void *)pages.begin, range_size(pages),
				      PROT_READ | PROT_WRITE, trap_can_step() ? 0 : -1);

	openings++;
	return is_open;
}

struct access trap_describe(const struct fault *fault)
{
	const greg_t *registers = fault->context->uc_mcontext.gregs;
	struct instruction instruction = instruction_decode((const uint8_t *)registers[REG_RIP]);
	bool writes = registers[REG_ERR] & FAULT_BY_WRITE;

	if (trap_can_step())
		pkey_set(key, 0);
	else
		trap_open(range_pages(range_at(fault->address, 1)));
	return (struct access){
		.bytes = range_at(fault->address, instruction.width),
		.reads = !writes || instruction.updates,
		.writes = writes,
		.masks = instruction.masks,
		.is_by_libc = range_holds(libc_range, registers[REG_RIP]),
	};
}

/* Returning from the handler loads the flags and the rights that are saved in the context. */
static void context_set_stepping(ucontext_t *context, bool stepping)
{
	uint32_t *rights = (void *)((char *)context->uc_mcontext.fpregs + rights_offset);
	greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
	uint32_t denial = (uint32_t)PKEY_DISABLE_ACCESS << 2 * key;

	*rights = stepping ? *rights & ~denial : *rights | denial;
	*flags = stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
	is_stepping = stepping;
}

static void signal_pass_on(struct sigaction *action, int number, siginfo_t *info, void *context)
{
	struct sigaction taken = *action;

	if (taken.sa_handler == SIG_DFL || taken.sa_handler == SIG_IGN) {
		sigaction(number, action, NULL);
		/* A real fault comes again by itself, and so leaves a true core dump. */
		if (number != SIGSEGV || info->si_code <= 0)
			raise(number);
		return;
	}
	if (taken.sa_flags & SA_RESETHAND)
		action->sa_handler = SIG_DFL;
	if (taken.sa_flags & SA_SIGINFO)
		taken.sa_sigaction(number, info, context);
	else
		taken.sa_handler(number);
}

static enum trap_answer fault_answer(const siginfo_t *info, ucontext_t *context)
{
	struct fault fault = {(uintptr_t)info->si_addr, context};

	if ((info->si_code != SEGV_ACCERR && info->si_code != SEGV_PKUERR) ||
	    context->uc_mcontext.gregs[REG_ERR] & FAULT_BY_FETCH)
		return TRAP_FOREIGN;

	enum trap_answer answer = handler(fault.address, &fault);
	unsigned seen = openings_seen;

	if (answer != TRAP_FOREIGN)
		return answer;
	openings_seen = openings;
	return seen == openings_seen ? TRAP_FOREIGN : TRAP_RETRY;
}

static void on_fault(int number, siginfo_t *info, void *context)
{
	int saved_errno = errno;
	enum trap_answer answer = fault_answer(info, context);

	errno = saved_errno;
	if (answer == TRAP_STEP)
		context_set_stepping(context, true);
	else if (answer == TRAP_FOREIGN)
		signal_pass_on(&program_fault_action, number, info, context);
}

static void on_step(int number, siginfo_t *info, void *context)
{
	if (is_stepping)
		context_set_stepping(context, false);
	else
		signal_pass_on(&program_step_action, number, info, context);
}

typedef void signal_handler(int number, siginfo_t *info, void *context);

static void signal_take(int number, signal_handler *own, struct sigaction *program_action)
{
	struct sigaction action = {.sa_sigaction = own, .sa_flags = SA_SIGINFO | SA_ONSTACK};
	struct sigaction previous;

	if (!sigaction(number, &action, &previous) && previous.sa_sigaction != own)
		*program_action = previous;
}

static void signal_give_back(int number, signal_handler *own,
			     const struct sigaction *program_action)
{
	struct sigaction previous;

	/* Another thread may have set a new one meanwhile. */
	if (!sigaction(number, program_action, &previous) && previous.sa_sigaction != own)
		sigaction(number, &previous, NULL);
}

void trap_begin(trap_handler *new_handler)
{
	if (!handler)
		trap_prepare();
	handler = new_handler;
	if (!running_kernels++)
		signal_take(SIGSEGV, on_fault, &program_fault_action);
	has_fault_signal = true;
}

bool trap_prepare_closing(void)
{
	sigset_t blocked;

	if (!has_step_signal)
		signal_take(SIGTRAP, on_step, &program_step_action);
	has_step_signal = true;
	return !pthread_sigmask(SIG_BLOCK, NULL, &blocked) && !sigismember(&blocked, SIGSEGV) &&
	       !sigismember(&blocked, SIGTRAP);
}

static void give_back_if_idle(void)
{
	if (running_kernels || running_copies)
		return;
	if (has_fault_signal)
		signal_give_back(SIGSEGV, on_fault, &program_fault_action);
	if (has_step_signal)
		signal_give_back(SIGTRAP, on_step, &program_step_action);
	has_fault_signal = has_step_signal = false;
}

void trap_end(void)
{
	running_kernels--;
	give_back_if_idle();
}

void trap_hold(void)
{
	running_copies++;
}

void trap_release(void)
{
	running_copies--;
	give_back_if_idle();
}
