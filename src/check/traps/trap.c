#include "src/check/traps/trap.h"

#include <sys/mman.h>

#include "src/check/traps/instruction.h"
#include "src/check/traps/signals_taken.h"

#define TRAP_FLAG 0x100
#define FAULT_BY_WRITE 0x2
#define FAULT_BY_FETCH 0x10
/* A string instruction has two operands, and each may cross a page. A gather's others stay open. */
#define PAGES_PER_STEP 4

struct fault {
	uintptr_t address;
	const ucontext_t *context;
};

static const struct trap_handlers *handlers;
static THREAD_LOCAL uintptr_t stepped[PAGES_PER_STEP];
static THREAD_LOCAL unsigned stepped_count;

/* A fault may be delivered after another thread has opened its page. */
static atomic_uint openings;
static THREAD_LOCAL unsigned openings_seen;

bool trap_close(struct range pages)
{
	return !mprotect((void *)pages.begin, range_size(pages), PROT_NONE);
}

bool trap_open(struct range pages)
{
	bool is_open = !mprotect((void *)pages.begin, range_size(pages), PROT_READ | PROT_WRITE);

	openings++;
	return is_open;
}

struct access trap_describe(const struct fault *fault)
{
	const greg_t *registers = fault->context->uc_mcontext.gregs;
	struct instruction instruction = instruction_decode((const uint8_t *)registers[REG_RIP]);
	bool writes = registers[REG_ERR] & FAULT_BY_WRITE;

	return (struct access){
		.bytes = range_at(fault->address, instruction.width),
		.code = (const char *)registers[REG_RIP],
		.reads = !writes || instruction.updates,
		.writes = writes,
		.masks = instruction.masks,
		.is_by_libc = range_holds(libc_code, registers[REG_RIP]),
	};
}

static bool on_fault(const siginfo_t *info, ucontext_t *context)
{
	const struct fault fault = {(uintptr_t)info->si_addr, context};
	const unsigned seen = openings_seen;

	if (info->si_code != SEGV_ACCERR || context->uc_mcontext.gregs[REG_ERR] & FAULT_BY_FETCH)
		return false;

	const enum trap_answer answer = handlers->on_fault(fault.address, &fault);

	if (answer == TRAP_STEP && stepped_count < PAGES_PER_STEP) {
		stepped[stepped_count++] = fault.address;
		context->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
	}
	if (answer != TRAP_FOREIGN)
		return true;
	openings_seen = openings;
	return seen != openings_seen;
}

static bool on_step(const siginfo_t *info, ucontext_t *context)
{
	if (!stepped_count || info->si_code != TRAP_TRACE)
		return false;
	context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
	while (stepped_count)
		handlers->after_step(range_pages(range_at(stepped[--stepped_count], 1)));
	return true;
}

void trap_start(const struct trap_handlers *new_handlers)
{
	handlers = new_handlers;
	signal_take(SIGSEGV, on_fault);
	signal_take(SIGTRAP, on_step);
}
