#include "src/check/traps/watchpoints.h"

#include <asm/perf_regs.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Each takes five descriptors. */
#define THREAD_LIMIT 160
#define RING_SIZE (2 * PAGE)
/* From AX to IP, and from R8 to R15. */
#define SAMPLED_REGISTERS 0xff01ff

struct watched_thread {
	pid_t id;
	int ring_fd; /* Its event only owns the ring, and tells of the threads that this one starts.
		      */
	struct perf_event_mmap_page *ring;
	struct event_slot {
		int fd; /* -1 until it is needed, and again once it has had its one hit. */
		uint64_t id;
	} slots[WATCHPOINT_COUNT];
};

union record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		uint64_t time, address, id, abi, registers[17];
	} sample;
	struct {
		struct perf_event_header header;
		uint32_t pid, parent_pid, tid, parent_tid;
		uint64_t time;
	} task;
};

static struct watched_thread threads[THREAD_LIMIT];
static size_t thread_count;
static bool is_listed;
static uint64_t unlisted_since; /* When a thread started that is not watched, or 0. */
static enum watchpoints_state failure;

#define FOR_EACH_THREAD(each) \
	for (struct watched_thread *each = threads; each < threads + thread_count; each++)

static int event_open(struct perf_event_attr attributes, pid_t thread)
{
	const int fd = (int)syscall(SYS_perf_event_open, &attributes, thread, -1, -1,
				    PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? fd : runtime.hide_descriptor(fd);
}

static struct perf_event_attr watchpoint_attributes(uintptr_t address, bool is_disabled)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_BREAKPOINT,
		.size = sizeof(struct perf_event_attr),
		.bp_type = HW_BREAKPOINT_RW,
		.bp_addr = address,
		.bp_len = HW_BREAKPOINT_LEN_1,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
			       PERF_SAMPLE_REGS_USER,
		.sample_regs_user = SAMPLED_REGISTERS,
		.disabled = is_disabled,
		.exclude_kernel = true,
		.exclude_hv = true,
	};
}

static void slot_close(struct event_slot *slot)
{
	if (slot->fd >= 0)
		runtime.close_hidden(slot->fd);
	slot->fd = -1;
}

static void thread_close(struct watched_thread *thread)
{
	for (unsigned number = 0; number < WATCHPOINT_COUNT; number++)
		slot_close(&thread->slots[number]);
	runtime.close_hidden(thread->ring_fd);
}

static void thread_remove(struct watched_thread *thread)
{
	thread_close(thread);
	munmap(thread->ring, RING_SIZE);
	*thread = threads[--thread_count];
}

static enum watchpoints_state thread_add(pid_t id)
{
	const struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
						   .size = sizeof(attributes),
						   .config = PERF_COUNT_SW_DUMMY,
						   .task = true,
						   .exclude_kernel = true,
						   .exclude_hv = true};
	struct watched_thread thread = {id, .slots = {[0 ... WATCHPOINT_COUNT - 1] = {.fd = -1}}};

	if (thread_count == THREAD_LIMIT)
		return WATCHPOINTS_TOO_MANY_THREADS;
	thread.ring_fd = event_open(attributes, id);
	if (thread.ring_fd < 0 && errno == ESRCH)
		return WATCHPOINTS_READY;
	/* The first thread shows whether they are allowed. Later it is a matter of room. */
	const enum watchpoints_state refusal =
		thread_count ? WATCHPOINTS_TOO_MANY_THREADS : WATCHPOINTS_REFUSED;

	if (thread.ring_fd < 0)
		return refusal;
	thread.ring = mmap(NULL, RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, thread.ring_fd, 0);
	if (thread.ring == MAP_FAILED) {
		thread_close(&thread);
		return refusal;
	}
	threads[thread_count++] = thread;
	return WATCHPOINTS_READY;
}

static bool thread_is_watched(pid_t id)
{
	FOR_EACH_THREAD(thread)
		if (thread->id == id)
			return true;
	return false;
}

static enum watchpoints_state threads_add_new(void)
{
	DIR *listing = opendir("/proc/self/task");
	enum watchpoints_state state = listing ? WATCHPOINTS_READY : WATCHPOINTS_REFUSED;

	for (const struct dirent *entry; !state && (entry = readdir(listing));) {
		const pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);

		if (id && !thread_is_watched(id))
			state = thread_add(id);
	}
	if (listing)
		closedir(listing);
	return state;
}

enum watchpoints_state watchpoints_prepare(void)
{
	if (failure || (is_listed && !unlisted_since))
		return failure;
	for (unsigned number = 0; number < WATCHPOINT_COUNT; number++)
		watchpoint_clear(number);
	/* A thread may start another before it is watched. */
	for (size_t before = SIZE_MAX; !failure && before != thread_count;) {
		before = thread_count;
		failure = threads_add_new();
	}
	while (failure && thread_count)
		thread_remove(threads);
	is_listed = true;
	unlisted_since = 0;
	return failure ?: WATCHPOINTS_RESET;
}

static bool slot_open(struct event_slot *slot, const struct watched_thread *thread,
		      uintptr_t address)
{
	const struct f_owner_ex owner = {F_OWNER_TID, thread->id};
	const int fd = slot->fd = event_open(watchpoint_attributes(address, true), thread->id);

	if (fd >= 0 && !ioctl(fd, PERF_EVENT_IOC_ID, &slot->id) &&
	    !ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, thread->ring_fd) &&
	    !fcntl(fd, F_SETOWN_EX, &owner) && !fcntl(fd, F_SETSIG, SIGURG) &&
	    !fcntl(fd, F_SETFL, O_ASYNC) && !ioctl(fd, PERF_EVENT_IOC_REFRESH, 1))
		return true;

	const bool has_ended = errno == ESRCH;

	slot_close(slot);
	return has_ended;
}

bool watchpoint_set(unsigned number, uintptr_t address)
{
	struct perf_event_attr attributes = watchpoint_attributes(address, false);

	FOR_EACH_THREAD(thread) {
		struct event_slot *slot = &thread->slots[number];

		if (slot->fd >= 0 && ioctl(slot->fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &attributes))
			slot_close(slot);
		if (slot->fd < 0 && !slot_open(slot, thread, address)) {
			watchpoint_clear(number);
			return false;
		}
	}
	return true;
}

void watchpoint_clear(unsigned number)
{
	FOR_EACH_THREAD(thread)
		if (thread->slots[number].fd >= 0)
			ioctl(thread->slots[number].fd, PERF_EVENT_IOC_DISABLE, 0);
}

void watchpoints_release(void)
{
	FOR_EACH_THREAD(thread)
		for (unsigned number = 0; number < WATCHPOINT_COUNT; number++)
			slot_close(&thread->slots[number]);
}

int watchpoint_count_calls(uintptr_t function)
{
	return event_open((struct perf_event_attr){.type = PERF_TYPE_BREAKPOINT,
						   .size = sizeof(struct perf_event_attr),
						   .bp_type = HW_BREAKPOINT_X,
						   .bp_addr = function,
						   .bp_len = sizeof(long),
						   .exclude_kernel = true,
						   .exclude_hv = true},
			  0);
}

uint64_t watchpoint_end_count(int descriptor)
{
	uint64_t count = 0;

	if (read(descriptor, &count, sizeof(count)) != sizeof(count))
		count = 0;
	runtime.close_hidden(descriptor);
	return count;
}

static bool ring_take(struct perf_event_mmap_page *ring, union record *record)
{
	const char *data = (const char *)ring + PAGE;
	const uint64_t tail = ring->data_tail;

	if (tail == __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE))
		return false;
	for (size_t at = 0; at < sizeof(*record); at++)
		((char *)record)[at] = data[(tail + at) % PAGE];
	__atomic_store_n(&ring->data_tail, tail + record->header.size, __ATOMIC_RELEASE);
	return true;
}

static struct registers registers_of(const uint64_t *sampled)
{
	struct registers registers = {{sampled[PERF_REG_X86_AX], sampled[PERF_REG_X86_CX],
				       sampled[PERF_REG_X86_DX], sampled[PERF_REG_X86_BX],
				       sampled[PERF_REG_X86_SP], sampled[PERF_REG_X86_BP],
				       sampled[PERF_REG_X86_SI], sampled[PERF_REG_X86_DI]},
				      sampled[PERF_REG_X86_IP]};

	memcpy(&registers.general[8], &sampled[PERF_REG_X86_IP + 1], 8 * sizeof(*sampled));
	return registers;
}

static void take_sample(struct watched_thread *thread, const union record *record,
			struct watchpoint_hit *hits)
{
	for (unsigned number = 0; number < WATCHPOINT_COUNT; number++) {
		if (thread->slots[number].id != record->sample.id)
			continue;
		slot_close(&thread->slots[number]);
		if (!hits[number].address || record->sample.time < hits[number].time)
			hits[number] = (struct watchpoint_hit){
				record->sample.address, record->sample.time, (uint32_t)thread->id,
				.registers = registers_of(record->sample.registers)};
	}
}

/* Returns whether the thread has ended. */
static bool thread_collect(struct watched_thread *thread, struct watchpoint_hit *hits)
{
	union record record;
	bool has_ended = false;

	while (ring_take(thread->ring, &record)) {
		const uint32_t type = record.header.type;

		if (type == PERF_RECORD_SAMPLE)
			take_sample(thread, &record, hits);
		else if (type == PERF_RECORD_LOST)
			unlisted_since = 1;
		else if (type == PERF_RECORD_FORK && record.task.pid != record.task.tid)
			unlisted_since = smaller(unlisted_since ?: UINT64_MAX, record.task.time);
		has_ended |= type == PERF_RECORD_EXIT;
	}
	return has_ended;
}

void watchpoints_collect(struct watchpoint_hit hits[WATCHPOINT_COUNT])
{
	memset(hits, 0, WATCHPOINT_COUNT * sizeof(*hits));
	for (size_t index = thread_count; index--;)
		if (thread_collect(&threads[index], hits))
			thread_remove(&threads[index]);
	for (unsigned number = 0; number < WATCHPOINT_COUNT; number++)
		hits[number].is_unsure = unlisted_since && unlisted_since < hits[number].time;
}

/* The events are the parent's threads', and the rings are not inherited. */
void watchpoints_forget(void)
{
	FOR_EACH_THREAD(thread)
		thread_close(thread);
	thread_count = 0;
	is_listed = false;
}
