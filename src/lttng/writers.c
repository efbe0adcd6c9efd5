#include "src/lttng/writers.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/trace/failure.h"
#include "tracepoints/site_sums.h"

#define FEWEST_ROWS 1024
#define ROWS_PER_CPU 16
#define MOST_SUMS 65536
#define FEWEST_SUMS 256
#define ROOM_PER_SUM 8
/* With its share of the sites' definitions. */
#define BYTES_PER_LISTED_MAPPING 100
/*
 * The keeper needs a few of its ticks to mend a packet. A flight recorder must not wait for long.
 */
#define FLIGHT_PATIENCE_MS 1000
#define PROGRESS_WAIT_MS 200

struct writers {
	struct writer_table *table;
	/* Any recorded program can write to the table, so these are not read back from it. */
	unsigned int capacity, sum_capacity;
	enum event_level level;
	char *link; /* For `attach`; or NULL. */
};

static gsize table_size(const struct writers *writers)
{
	return sizeof(struct writer_table) + writers->capacity * sizeof(struct writer) +
	       writers->sum_capacity * sizeof(struct site_sum);
}

/* Only a ring or a budget takes events out of a trace. */
static unsigned int count_sums(const struct workspace *workspace, const struct settings *settings)
{
	unsigned int count = MOST_SUMS;

	if (!settings->flight_recorder && (settings->relay || settings->max_size == BUDGET_NONE))
		return 0;
	while (count > FEWEST_SUMS &&
	       (guint64)count * sizeof(struct site_sum) > workspace->home_room / ROOM_PER_SUM)
		count /= 2;
	return count;
}

static struct writer_table *map_new_table(const char *path, gsize size, GError **error)
{
	auto_fd fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_FILE);
	void *table = fd < 0 || fallocate(fd, 0, 0, (off_t)size)
			      ? MAP_FAILED
			      : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (table == MAP_FAILED)
		fail_with(error, "cannot make %s: %s", path, g_strerror(errno));
	return table == MAP_FAILED ? NULL : table;
}

static void prepare_rows(struct writer_table *table)
{
	pthread_mutexattr_t kind;

	pthread_mutexattr_init(&kind);
	pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
	for (guint32 i = 0; i < table->capacity; i++)
		pthread_mutex_init(&table->rows[i].is_alive, &kind);
	pthread_mutexattr_destroy(&kind);
}

static char *link_for_attach(const char *path, const struct settings *settings)
{
	char *link = g_strdup_printf("%s/" WRITERS_PATH_FOR_ATTACH, settings->lttng_home,
				     settings->attached);

	unlink(link);
	(void)!symlink(path, link);
	return link;
}

struct writers *writers_new(const struct workspace *workspace, const struct settings *settings,
			    GError **error)
{
	const struct buffers *buffers = &workspace->buffers;
	g_autofree char *path = g_build_filename(workspace->home.path, WRITERS_PATH, NULL);
	struct writers writers = {.capacity = MAX(FEWEST_ROWS, ROWS_PER_CPU * buffers->cpus),
				  .sum_capacity = count_sums(workspace, settings),
				  .level = settings->level};

	writers.table = map_new_table(path, table_size(&writers), error);
	if (!writers.table)
		return NULL;
	*writers.table = (struct writer_table){
		.version = WRITERS_VERSION,
		.capacity = writers.capacity,
		.is_for_all_processes = !settings->attached,
		.level = settings->level,
		.descriptors = buffers_program_descriptors(buffers),
		.mapped_bytes = buffers_total_size(buffers),
		.dump_limit = buffers->dump_size / BYTES_PER_LISTED_MAPPING,
		.patience_ms =
			settings->flight_recorder ? FLIGHT_PATIENCE_MS : BLOCKING_SECONDS * 1000,
		.allowed_bytes = G_MAXUINT64,
		.sum_capacity = writers.sum_capacity,
		.stall_ms = (BLOCKING_SECONDS - 1) * 1000,
	};
	prepare_rows(writers.table);
	writers_tick(&writers);
	writers.link = settings->attached ? link_for_attach(path, settings) : NULL;
	return g_memdup2(&writers, sizeof(writers));
}

void writers_free(struct writers *writers)
{
	if (writers->link)
		unlink(writers->link);
	munmap(writers->table, table_size(writers));
	g_free(writers->link);
	g_free(writers);
}

void writers_tick(struct writers *writers)
{
	writers->table->clock_ms = (guint32)(g_get_monotonic_time() / G_TIME_SPAN_MILLISECOND);
}

gboolean writers_have(const struct writers *writers, enum writer_trouble trouble)
{
	return (writers->table->troubles & trouble) != 0;
}

unsigned int writers_count(const struct writers *writers)
{
	return MIN(writers->table->used, writers->capacity);
}

/* A level that this recording leaves out was written for another one. */
guint64 writers_bytes(const struct writers *writers)
{
	guint64 bytes = 0;

	for (unsigned int i = 0; i < writers_count(writers); i++)
		for (unsigned int level = 0; level <= level_index(writers->level); level++)
			bytes += writers->table->rows[i].bytes[level];
	return bytes;
}

/* They also count what they write for other recordings. */
void writers_allow(struct writers *writers, guint64 bytes)
{
	const guint64 all = writers->table->announced_bytes;
	const guint64 for_others = all - MIN(all, writers_bytes(writers));

	writers->table->allowed_bytes = bytes == G_MAXUINT64 ? bytes : bytes + for_others;
}

gboolean writers_are_waiting(const struct writers *writers)
{
	return writers->table->announced_bytes > writers->table->allowed_bytes;
}

static void collect_if_dead(struct writer *row, GArray *dead)
{
	const int result = pthread_mutex_trylock(&row->is_alive);

	if (result == EOWNERDEAD)
		pthread_mutex_consistent(&row->is_alive);
	else if (result)
		return;
	if (row->open_events) {
		const guint32 tid = row->tid;

		g_array_append_val(dead, tid);
		row->open_events = 0;
	}
	pthread_mutex_unlock(&row->is_alive);
}

void writers_collect_dead(struct writers *writers, GArray *dead)
{
	for (unsigned int i = 0; i < writers_count(writers); i++)
		if (writers->table->rows[i].open_events)
			collect_if_dead(&writers->table->rows[i], dead);
}

gboolean writers_are_alive(const struct writers *writers)
{
	for (unsigned int i = 0; i < writers_count(writers); i++) {
		pthread_mutex_t *is_alive = &writers->table->rows[i].is_alive;
		const int result = pthread_mutex_trylock(is_alive);

		if (result == EOWNERDEAD)
			pthread_mutex_consistent(is_alive);
		else if (result)
			return TRUE;
		pthread_mutex_unlock(is_alive);
	}
	return FALSE;
}

gboolean writers_await_progress(const struct writers *writers)
{
	const unsigned int count = writers_count(writers);
	const struct writer *rows = writers->table->rows;
	g_autofree guint64 *events = g_new(guint64, count);
	unsigned int waited = 0;

	for (unsigned int i = 0; i < count; i++)
		events[i] = rows[i].events;
	for (unsigned int i = 0; i < count; i++) {
		while (rows[i].open_events && rows[i].events == events[i]) {
			if (waited++ == PROGRESS_WAIT_MS)
				return FALSE;
			g_usleep(G_TIME_SPAN_MILLISECOND);
		}
	}
	return TRUE;
}

static json_int_t amount(guint64 number)
{
	return (json_int_t)MIN(number, G_MAXINT64 / 2);
}

static json_t *sum_to_json(const struct site_sum *sum)
{
	return json_pack("[I i i i I I I I I I I]", (json_int_t)sum->instance, sum->kind,
			 sum->size_class, sum->device, (json_int_t)sum->site,
			 (json_int_t)sum->subject, (json_int_t)sum->count, (json_int_t)sum->bytes,
			 amount(sum->nanoseconds), amount(MIN(sum->least, sum->most)),
			 amount(sum->most));
}

json_t *writers_list_sums(const struct writers *writers)
{
	const struct site_sum *sums = site_sums_of(writers->table, writers->capacity);

	if (!writers->sum_capacity || writers_have(writers, TROUBLE_NO_SUM | TROUBLE_NO_ROW))
		return NULL;

	json_t *list = json_array();

	for (unsigned int i = 0; i < writers->sum_capacity; i++)
		if (sums[i].writer)
			json_array_append_new(list, sum_to_json(&sums[i]));
	return list;
}
