#include "src/check/watch/host_reads.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <string.h>
#include <unistd.h>

#include "src/check/base/bytes.h"
#include "src/check/base/sampling.h"
#include "src/check/memory/host_memory.h"
#include "src/check/traps/hazards.h"
#include "src/check/traps/signals_taken.h"
#include "src/check/traps/watchpoints.h"
#include "tracepoints/thread_id.h"

#define CAUGHT_LIMIT 16
/* The C library's string functions read this far around a text, in vectors of at least 16 bytes. */
#define READ_AHEAD 128
#define VECTOR_WIDTH 16
#define MEMMOVE_LENGTH 4096

struct probe {
	uintptr_t address; /* 0 while it is free. */
	struct range word; /* The bytes around it, */
	uint64_t value;	   /* and what the host had there. */
	uint64_t task;
	bool is_deep_inside;
	enum host_interest interest;
	struct event_stale_host_read event;
};

struct caught_read {
	struct event_stale_host_read event;
	const void *code;
};

THREAD_LOCAL unsigned constructs_depth;

static struct lock lock;
static THREAD_LOCAL volatile bool holds_lock;
static struct probe probes[WATCHPOINT_COUNT];
static struct caught_read caught[CAUGHT_LIMIT];
static size_t caught_count;
static atomic_bool has_started;
static uintptr_t memmove_code;

#define FOR_EACH_PROBE(each) \
	for (struct probe *each = probes; each < probes + WATCHPOINT_COUNT; each++)

void host_reads_prepare(void)
{
	memmove_code = (uintptr_t)dlsym(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), "memmove");
	/* Its first call loads the unwinder. */
	call_stack_from(NULL);
}

static void probe_free(struct probe *probe)
{
	if (probe->address)
		watchpoint_clear(probe - probes);
	probe->address = 0;
}

/* A write that no watchpoint sees, as a network card's, mostly shows in the value. */
static bool probe_is_unchanged(const struct probe *probe)
{
	uint64_t value = 0;

	return host_memory_read(&value, probe->word.begin, range_size(probe->word)) &&
	       value == probe->value;
}

/* Until it waits for a nowait region, the host may well mean to read the earlier values. */
static void probe_catch(const struct probe *probe, uintptr_t code, bool is_unsure)
{
	if (!preload->is_awaited(probe->task) || caught_count == CAUGHT_LIMIT)
		return;
	caught[caught_count] = (struct caught_read){probe->event, (const void *)code};
	caught[caught_count++].event.unsure = is_unsure;
}

static bool hit_is_read(const struct watchpoint_hit *hit, const struct probe *probe)
{
	const uintptr_t next = hit->registers.next;
	struct code_around code = {0};

	host_memory_read(code.before, next - sizeof(code.before), sizeof(code.before));
	host_memory_read(code.after, next, sizeof(code.after));

	const struct past_access access = instruction_explain(&code, &hit->registers, hit->address);

	if (range_holds(libc_code, next) && access.width >= VECTOR_WIDTH &&
	    next - memmove_code >= MEMMOVE_LENGTH && !probe->is_deep_inside)
		return false;
	return access.reads && (access.writes || probe_is_unchanged(probe));
}

/* Takes the lock and judges the hits so far. Those of the thread `excused` are not the program's.
 */
static void probes_lock(uint32_t excused)
{
	struct watchpoint_hit hits[WATCHPOINT_COUNT];

	checks_depth++;
	holds_lock = true;
	lock_acquire(&lock);
	watchpoints_collect(hits);
	FOR_EACH_PROBE(probe) {
		const struct watchpoint_hit *hit = &hits[probe - probes];

		if (!hit->address)
			continue;
		if (hit->address == probe->address && hit->thread != excused &&
		    hit_is_read(hit, probe))
			probe_catch(probe, hit->registers.next, hit->is_unsure);
		probe_free(probe);
	}
}

static void probes_unlock(void)
{
	lock_release(&lock);
	holds_lock = false;
	checks_depth--;
}

/* Takes one that was made at `code`, or with NULL any. */
static bool caught_take(const void *code, struct caught_read *read)
{
	size_t index = 0;

	probes_lock(0);
	while (index < caught_count && code && caught[index].code != code)
		index++;

	const bool is_found = index < caught_count;

	if (is_found) {
		*read = caught[index];
		caught[index] = caught[--caught_count];
	}
	probes_unlock();
	return is_found;
}

static void emit_callers_of(const void *code)
{
	const struct call_stack stack = call_stack_from(code);

	for (int index = 1; index < stack.count; index++)
		EMIT(host_read_caller, .site = runtime.site_of_caller(stack.frames[index]));
}

/* `code` is on this thread's stack, or NULL. */
static void caught_emit(const void *code)
{
	struct caught_read read;

	checks_depth++;
	while (caught_take(code, &read)) {
		if (code)
			emit_callers_of(code);
		if (read.code)
			read.event.site = runtime.site_of_caller(read.code);
		runtime.emit(&read.event.header);
	}
	checks_depth--;
}

/*
 * If the thread still stands at the instruction after the read, it is not inside the allocator or
 * the runtime, and may call both. It must do so now, since a stale value may make it abort.
 */
static bool on_signal(const siginfo_t *info, ucontext_t *context)
{
	if (info->si_code != POLL_IN && info->si_code != POLL_HUP)
		return false;
	if (checks_depth || constructs_depth) {
		if (!holds_lock) {
			probes_lock((uint32_t)thread_id());
			probes_unlock();
		}
		return true;
	}
	caught_emit((const void *)context->uc_mcontext.gregs[REG_RIP]);
	return true;
}

void host_reads_flush(void)
{
	if (has_started && !checks_depth)
		caught_emit(NULL);
}

void host_reads_cancel(struct range addresses)
{
	if (!has_started)
		return;
	probes_lock(0);
	FOR_EACH_PROBE(probe)
		if (range_holds(addresses, probe->address))
			probe_free(probe);
	probes_unlock();
}

void host_reads_give_way(void)
{
	probes_lock(0);
	memset(probes, 0, sizeof(probes));
	watchpoints_release();
	probes_unlock();
}

void host_reads_on_send(struct range addresses, int32_t device, uint32_t site)
{
	if (!has_started)
		return;
	probes_lock(0);
	FOR_EACH_PROBE(probe) {
		if (!probe->address || !range_holds(addresses, probe->address))
			continue;
		probe->event.site = site;
		if (probe->event.device != device && probe_is_unchanged(probe))
			probe_catch(probe, 0, false);
		probe_free(probe);
	}
	probes_unlock();
}

void host_reads_on_transfer(uintptr_t begin, size_t size, bool fills, const void *caller)
{
	const struct range addresses = range_at(begin, size);

	if (!has_started || checks_depth || constructs_depth)
		return;
	probes_lock(0);
	FOR_EACH_PROBE(probe) {
		if (!probe->address || !range_holds(addresses, probe->address))
			continue;
		if (!fills && probe_is_unchanged(probe))
			probe_catch(probe, (uintptr_t)caller, false);
		probe_free(probe);
	}

	const bool has_caught = caught_count;

	probes_unlock();
	if (has_caught)
		caught_emit(caller);
	if (!fills)
		mirrors_note_passed_on(addresses);
}

static enum host_interest interest_in(const struct mirror *mirror)
{
	return mirror->passed_on ? INTEREST_PASSED_ON : mirror->interest;
}

static struct probe probe_describe(const struct mirror *mirror, const struct fresh_changes *fresh,
				   size_t offset, uint32_t site)
{
	const uintptr_t address = mirror->host.begin + offset;

	return (struct probe){
		.address = address,
		.word = range_common(
			range_at(round_down(address, sizeof(uint64_t)), sizeof(uint64_t)),
			mirror->host),
		.task = preload->current_task(),
		.is_deep_inside = offset >= fresh->span.begin + READ_AHEAD &&
				  offset + READ_AHEAD < fresh->span.end,
		.interest = interest_in(mirror),
		.event = {.header.type = EVENT_stale_host_read,
			  .mapping = mirror->id.begin,
			  .variable = mirror->variable,
			  .mapped_at = mirror->site,
			  .global = mirror->entry,
			  .mapped_size = range_size(mirror->host),
			  .device = mirror->layer->number,
			  .offset = offset,
			  .kernel_site = site,
			  .alias = mirror->alias},
	};
}

static bool holds_device_address(struct mirror *mirror, size_t offset)
{
	const struct range word =
		range_at(round_down(offset, sizeof(uintptr_t)), sizeof(uintptr_t));
	uintptr_t value;

	memcpy(&value, mirror->snapshot.chunks[offset / CHUNK].device + word.begin % CHUNK,
	       sizeof(value));
	return address_is_on_device(value);
}

/* The host may have written the byte while the kernel ran. */
static bool probe_aim(struct probe *probe, struct mirror *mirror, struct probe aimed)
{
	const size_t offset = aimed.event.offset;

	if (holds_device_address(mirror, offset) ||
	    !host_memory_read(&aimed.value, aimed.word.begin, range_size(aimed.word)) ||
	    ((const char *)&aimed.value)[aimed.address - aimed.word.begin] !=
		    mirror->snapshot.chunks[offset / CHUNK].host[offset % CHUNK])
		return false;
	if (probe->address != aimed.address && !watchpoint_set(probe - probes, aimed.address)) {
		sampling_admit(errno == EMFILE ? BLIND_threads : BLIND_no_watchpoints, 0, 0, 0);
		aimed.address = 0;
	}
	*probe = aimed;
	return true;
}

static struct probe *probe_at(uintptr_t address)
{
	FOR_EACH_PROBE(probe)
		if (probe->address == address)
			return probe;
	return NULL;
}

static unsigned probes_on(uint64_t mapping)
{
	unsigned count = 0;

	FOR_EACH_PROBE(probe)
		count += probe->address && probe->event.mapping == mapping;
	return count;
}

/* By chance a lesser claim wins too, so that in time every mapping has its turn. */
static int claim_of(enum host_interest interest)
{
	return (int)(interest + bytes_random() % 4);
}

/* A mapping's first probe takes the place of its own, of another's second, or of a lesser claim. */
static struct probe *probe_to_replace(const struct mirror *mirror)
{
	struct probe *weakest = NULL;
	int least = claim_of(interest_in(mirror)) + 1;

	FOR_EACH_PROBE(probe) {
		const uint64_t mapping = probe->event.mapping;
		int claim = probes_on(mapping) > 1 ? -1 - (int)(bytes_random() % 2)
						   : claim_of(probe->interest);

		if (mapping == mirror->id.begin)
			claim = -3 - (int)(bytes_random() % 2);
		if (claim < least) {
			least = claim;
			weakest = probe;
		}
	}
	return weakest;
}

static void probes_place(struct mirror *mirror, const struct fresh_changes *fresh, uint32_t site)
{
	const bool is_passed_on = mirror->passed_on && mirror->turn % 2 == 0;
	const size_t offsets[] = {fresh->middle, fresh->span.begin, fresh->random,
				  fresh->span.end - 1};
	const unsigned turn = mirror->turn++;
	bool is_placed = false;

	for (unsigned pick = 0; pick < LENGTH(offsets); pick++) {
		const size_t offset = is_passed_on && !pick
					      ? fresh->passed_on
					      : offsets[(turn + turn / 4 + pick) % LENGTH(offsets)];
		struct probe *probe = probe_at(mirror->host.begin + offset) ?: probe_at(0);

		if (!probe && !is_placed && !(probe = probe_to_replace(mirror)))
			return;
		if (probe)
			is_placed |= probe_aim(probe, mirror,
					       probe_describe(mirror, fresh, offset, site));
	}
}

void host_reads_watch(struct mirror *mirror, const struct fresh_changes *fresh, uint32_t site)
{
	const enum blind_spot hazard = hazard_of_watchpoints();

	if (hazard != NO_HAZARD) {
		sampling_admit(hazard, 0, 0, 0);
		return;
	}
	signal_take(SIGURG, on_signal);
	has_started = true;
	probes_lock(0);

	const enum watchpoints_state state = watchpoints_prepare();

	if (state != WATCHPOINTS_READY)
		memset(probes, 0, sizeof(probes));
	if (state == WATCHPOINTS_REFUSED || state == WATCHPOINTS_TOO_MANY_THREADS) {
		sampling_admit(state == WATCHPOINTS_REFUSED ? BLIND_no_watchpoints : BLIND_threads,
			       0, 0, 0);
	} else {
		probes_place(mirror, fresh, site);
		mirror_admit(mirror, BLIND_host_reads);
	}
	probes_unlock();
}

void host_reads_at_fork(enum fork_stage stage)
{
	if (stage == FORK_PREPARE) {
		probes_lock(0);
		return;
	}
	if (stage == FORK_CHILD) {
		watchpoints_forget();
		memset(probes, 0, sizeof(probes));
		caught_count = 0;
	}
	probes_unlock();
}
