#include "src/trace/budget.h"

#include <unistd.h>

#include "src/trace/channels.h"
#include "src/util/for_each.h"
#include "src/util/numbers.h"

#define DEFAULT_LIMIT (2 * KIB * MIB)
/* Of the room on the disk, in tenths: what a trace takes unasked, and what it takes at most. */
#define DEFAULT_TENTHS 1
#define MOST_TENTHS 9
#define SIDE_FILES_SIZE (64 * KIB)
/* Each stream keeps its first part and its last, which together should take a quarter. */
#define PARTS_PER_CPU 8
#define LARGEST_PART (8 * MIB)
#define BEGINNING_PERCENT 40

/* In the order in which they are given up. */
enum worth {
	WORTH_MIDDLE,
	WORTH_BEGINNING,
	WORTH_FIRST, /* Only a packet on either side makes a gap show. */
	WORTH_LAST,
};

struct candidate {
	const struct part *part;
	guint64 size;
	struct timespec written;
	enum worth worth;
};

/* A job's hosts write to one folder, and so to one disk. Listing it is expensive on a cluster. */
static void count_hosts(struct budget *budget, const char *folder)
{
	struct stat status = {0};

	stat(folder, &status);
	if (budget->hosts && !memcmp(&status.st_mtim, &budget->counted, sizeof(status.st_mtim)))
		return;
	budget->counted = status.st_mtim;

	g_autoptr(GPtrArray) recordings = files_named(folder, "recording-*.json");

	budget->hosts = MAX(recordings->len, 1);
}

void budget_measure_room(struct budget *budget, const char *folder)
{
	count_hosts(budget, folder);

	const gboolean is_default = budget->asked == BUDGET_DEFAULT;
	const guint64 wanted = is_default ? DEFAULT_LIMIT : budget->asked;
	const guint64 room = MIN(files_free_space(folder), G_MAXINT64) + budget->size;
	const guint64 share =
		is_default ? room / 10 * DEFAULT_TENTHS / budget->hosts : room / 10 * MOST_TENTHS;

	budget->is_short_of_room = wanted != BUDGET_NONE && share < wanted;
	budget->limit = budget->is_short_of_room ? share : wanted;
}

guint64 budget_part_size(const struct budget *budget, unsigned int cpus)
{
	return budget->limit == BUDGET_NONE
		       ? 0
		       : CLAMP(budget->limit / PARTS_PER_CPU / cpus, 1, LARGEST_PART);
}

static int compare_ages(const void *a, const void *b)
{
	const struct candidate *first = a, *second = b;

	return COMPARE(first->written.tv_sec, second->written.tv_sec)
		       ?: COMPARE(first->written.tv_nsec, second->written.tv_nsec)
				  ?: COMPARE(first->part->number, second->part->number);
}

/* The beginning is given up from its end, and everything else from its start. */
static int compare_worths(const void *a, const void *b)
{
	const struct candidate *first = a, *second = b;

	return COMPARE(first->worth, second->worth)
		       ?: first->worth == WORTH_BEGINNING ? compare_ages(b, a)
							  : compare_ages(a, b);
}

struct channel {
	GArray *parts;
	GArray *candidates; /* The oldest first. */
	guint64 size;
};

static struct channel channel_read(const char *folder, const char *name)
{
	struct channel channel = {channels_list_parts(folder, name),
				  g_array_new(FALSE, FALSE, sizeof(struct candidate)), 0};

	FOR_EACH_ITEM(const struct part, part, channel.parts) {
		struct stat file = {0};

		stat(part->path, &file);

		const struct candidate candidate = {part, file.st_size, file.st_mtim, WORTH_MIDDLE};

		g_array_append_val(channel.candidates, candidate);
		channel.size += candidate.size;
	}
	g_array_sort(channel.candidates, compare_ages);
	return channel;
}

static void channel_clear(const struct channel *channel)
{
	g_array_unref(channel->candidates);
	g_array_unref(channel->parts);
}

static void sort_by_worth(GArray *candidates, guint64 limit)
{
	guint64 before = 0;

	FOR_EACH_ITEM(struct candidate, candidate, candidates) {
		before += candidate->size;
		if (candidate->part->is_last)
			candidate->worth = WORTH_LAST;
		else if (!candidate->part->number)
			candidate->worth = WORTH_FIRST;
		else if (before <= limit / 100 * BEGINNING_PERCENT)
			candidate->worth = WORTH_BEGINNING;
	}
	g_array_sort(candidates, compare_worths);
}

static void remove_part(const char *path)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *index = g_strconcat(folder, "/index/", name, ".idx", NULL);

	unlink(path);
	unlink(index);
}

static void trim_channel(struct budget *budget, struct channel *channel, guint64 limit,
			 enum worth most)
{
	sort_by_worth(channel->candidates, limit);
	for (guint i = 0; i < channel->candidates->len && channel->size > limit; i++) {
		const struct candidate *candidate =
			&g_array_index(channel->candidates, struct candidate, i);

		if (candidate->worth > most || !candidate->size)
			continue;
		remove_part(candidate->part->path);
		channel->size -= candidate->size;
		budget->size -= MIN(budget->size, candidate->size);
		budget->removed += candidate->size;
		budget->has_hidden_gap |= candidate->worth >= WORTH_FIRST;
	}
}

static guint64 less(guint64 size, guint64 taken)
{
	return size - MIN(size, taken);
}

/* The lifecycle events may take half, and more only if the steps leave it. */
static void trim(struct budget *budget, const char *folder, enum worth most)
{
	budget->size = files_size(folder) + SIDE_FILES_SIZE;
	if (budget->size <= budget->limit)
		return;

	struct channel lifecycle = channel_read(folder, CHANNEL_NAME_LIFECYCLE);
	struct channel steps = channel_read(folder, CHANNEL_NAME_STEPS);
	const guint64 for_both =
		less(budget->limit, less(budget->size, lifecycle.size + steps.size));

	trim_channel(budget, &lifecycle, MAX(for_both / 2, less(for_both, steps.size)), most);
	trim_channel(budget, &steps, less(for_both, lifecycle.size), most);
	channel_clear(&lifecycle);
	channel_clear(&steps);
}

void budget_trim(struct budget *budget, const char *folder)
{
	trim(budget, folder, WORTH_FIRST);
}

void budget_trim_finally(struct budget *budget, const char *folder)
{
	trim(budget, folder, WORTH_LAST);
}
