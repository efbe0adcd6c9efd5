#include "tracepoints/provider_writer.h"
#include "tracepoints/provider_clock.h"
#include "tracepoints/thread_id.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

struct writer_table *_Atomic current_writers;
atomic_bool writer_is_dumping;
__thread struct own_row own_row __attribute__((tls_model("initial-exec")));

void writer_use_table(struct writer_table *table)
{
	if (table && table->sum_capacity)
		event_time_start();
	current_writers = table;
}

/* A row whose owner died inside an event is the keeper's to clear. */
static bool take_row(struct writer *row)
{
	const int result = pthread_mutex_trylock(&row->is_alive);

	if (result == EOWNERDEAD)
		pthread_mutex_consistent(&row->is_alive);
	else if (result)
		return false;
	if (!row->open_events)
		return true;
	pthread_mutex_unlock(&row->is_alive);
	return false;
}

static void mark_used(struct writer_table *table, uint32_t count)
{
	uint32_t used = table->used;

	while (used < count && !atomic_compare_exchange_weak(&table->used, &used, count))
		continue;
}

void writer_claim_row(struct writer_table *table)
{
	own_row = (struct own_row){table, NULL};
	for (uint32_t i = 0; table && i < table->capacity; i++) {
		if (take_row(&table->rows[i])) {
			table->rows[i].tid = (uint32_t)thread_id();
			mark_used(table, i + 1);
			own_row.row = &table->rows[i];
			return;
		}
	}
	writers_report(table, TROUBLE_NO_ROW);
}

void writer_announce_bytes(struct own_row self)
{
	struct writer_table *table = self.table;
	const uint64_t total =
		atomic_fetch_add(&table->announced_bytes, self.row->unannounced_bytes) +
		self.row->unannounced_bytes;
	const int program_errno = errno;

	self.row->unannounced_bytes = 0;
	for (uint32_t waited = 0; total > table->allowed_bytes && !writer_is_dumping; waited++) {
		/* The keeper is gone. If it is only late, it will set the limit again. */
		if (waited == table->patience_ms)
			table->allowed_bytes = UINT64_MAX;
		poll(NULL, 0, 1);
	}
	errno = program_errno;
}

void writer_forget_row(void)
{
	own_row = (struct own_row){0};
}
