#include "tracepoints/provider_sums.h"

#include "tracepoints/provider_clock.h"
#include "tracepoints/provider_writer.h"

#define LONGEST_SEARCH 256
/* A routine that a kernel calls is one deeper. */
#define DEEPEST 4

struct open_construct {
	uint32_t site;
	int16_t device;
	struct site_sum *kernel, *last_copy;
	uint64_t begin, launch_begin, wait_begin, kernel_time;
};

__thread struct site_sum *sums_open_copy __attribute__((tls_model("initial-exec")));

/* The static TLS that a late dlopen may take is small. */
static __thread struct thread_sums {
	uint64_t copy_begin;
	unsigned depth;
	struct open_construct constructs[DEEPEST];
	struct site_sum nowhere;
} own;

static _Atomic uint64_t instance;

struct turn {
	struct own_row self;
	struct thread_sums *thread;
	struct open_construct *construct;
};

static inline struct site_sum *find(const struct turn *turn, enum sum_kind kind, uint32_t subject,
				    unsigned size_class)
{
	struct writer_table *table = turn->self.table;
	const uint32_t writer = (uint32_t)(turn->self.row - table->rows) + 1;
	const uint32_t site = kind < SUM_CONSTRUCTS ? turn->construct->site : 0;
	const int16_t device = turn->construct->device;
	const uint64_t process = atomic_load_explicit(&instance, memory_order_relaxed);
	const uint64_t key = process + ((uint64_t)writer << 44) + ((uint64_t)site << 27) +
			     ((uint64_t)subject << 10) + (size_class << 3) + kind;
	uint32_t index = (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 40);

	for (unsigned tries = 0; tries < LONGEST_SEARCH; tries++, index++) {
		struct site_sum *sum =
			site_sums_of(table, table->capacity) + (index & (table->sum_capacity - 1));
		uint32_t owner = atomic_load_explicit(&sum->writer, memory_order_relaxed);

		if (!owner && atomic_compare_exchange_strong(&sum->writer, &owner, writer)) {
			sum->site = site;
			sum->subject = subject;
			sum->kind = (uint8_t)kind;
			sum->size_class = (uint8_t)size_class;
			sum->device = device;
			sum->instance = process;
			sum->least = UINT64_MAX;
			return sum;
		}
		if (owner == writer && sum->site == site && sum->subject == subject &&
		    sum->kind == kind && sum->size_class == size_class && sum->device == device &&
		    sum->instance == process)
			return sum;
	}
	writers_report(table, TROUBLE_NO_SUM);
	return &turn->thread->nowhere;
}

static inline void widen(struct site_sum *sum, uint64_t value)
{
	sum->least = value < sum->least ? value : sum->least;
	sum->most = value > sum->most ? value : sum->most;
}

static inline struct site_sum *add_bytes(struct site_sum *sum, uint64_t size)
{
	sum->count++;
	sum->bytes += size;
	widen(sum, size);
	return sum;
}

static inline void take_copy(struct turn *turn, const struct event_transfer *copy)
{
	if (copy->cause == CAUSE_pointer)
		return;

	const unsigned size_class = 63 - __builtin_clzll(copy->size | 1);

	sums_open_copy = turn->construct->last_copy =
		add_bytes(find(turn, copy->direction, copy->variable, size_class), copy->size);
	turn->thread->copy_begin = event_time;
}

/* On an asynchronous device the kernel, or else the last copy, stands for all that is awaited. */
static inline void take_wait_end(struct turn *turn)
{
	struct open_construct *construct = turn->construct;
	const uint64_t waited = event_time - construct->wait_begin;

	if (construct->kernel)
		construct->kernel_time += waited;
	else if (construct->last_copy)
		construct->last_copy->nanoseconds += waited;
}

static inline void take_begin(struct turn *turn, const struct event_construct_begin *begin)
{
	const unsigned depth = turn->thread->depth++;

	turn->thread->constructs[depth < DEEPEST ? depth : DEEPEST - 1] = (struct open_construct){
		.site = begin->site, .device = (int16_t)begin->device, .begin = event_time};
}

static inline void take_end(struct turn *turn)
{
	struct open_construct *construct = turn->construct;

	if (construct->kernel) {
		construct->kernel->nanoseconds += construct->kernel_time;
		widen(construct->kernel, construct->kernel_time);
	}
	if (!--turn->thread->depth)
		find(turn, SUM_CONSTRUCTS, 0, 0)->nanoseconds += event_time - construct->begin;
}

static inline void take_step(struct turn *turn, const union any_event *event)
{
	struct open_construct *construct = turn->construct;

	switch (event->header.type) {
	case EVENT_construct_end:
		take_end(turn);
		break;
	case EVENT_launch_begin:
		construct->kernel = find(turn, SUM_KERNELS, event->launch_begin.kernel, 0);
		construct->kernel->count++;
		construct->launch_begin = event_time;
		break;
	case EVENT_launch_end:
		construct->kernel_time = event_time - construct->launch_begin;
		break;
	case EVENT_wait_begin:
		construct->wait_begin = event_time;
		break;
	case EVENT_wait_end:
		if (event->wait_end.kind == WAIT_queue)
			take_wait_end(turn);
		break;
	case EVENT_map_create:
		if (event->map_create.kind == MAPPING_clause ||
		    event->map_create.kind == MAPPING_associated)
			add_bytes(find(turn, SUM_MAPPINGS, event->map_create.variable,
				       event->map_create.kind),
				  event->map_create.size);
		break;
	case EVENT_transfer:
		take_copy(turn, &event->transfer);
		break;
	case EVENT_memory_allocate:
	case EVENT_memory_free:
		find(turn, SUM_ALLOCATOR, 0, 0)->nanoseconds += event->memory_free.duration;
		break;
	default:
		break;
	}
}

void sums_add_event(const struct event *header)
{
	const union any_event *event = (const union any_event *)header;

	if (header->type == EVENT_process_start || header->type == EVENT_state_begin) {
		instance = header->type == EVENT_process_start ? event->process_start.instance
							       : event->state_begin.instance;
		return;
	}

	struct turn turn = {.self = writer_self()};

	if (!turn.self.row || !turn.self.table->sum_capacity)
		return;
	turn.thread = &own;
	if (sums_open_copy)
		sums_open_copy->nanoseconds += event_time - turn.thread->copy_begin;
	sums_open_copy = NULL;
	if (header->type == EVENT_construct_begin) {
		take_begin(&turn, &event->construct_begin);
	} else if (turn.thread->depth) {
		turn.construct =
			&turn.thread->constructs[(turn.thread->depth < DEEPEST ? turn.thread->depth
									       : DEEPEST) -
						 1];
		take_step(&turn, event);
	}
}
