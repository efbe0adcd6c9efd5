#include "src/cli/keeper/watch.h"

#include "src/trace/metadata.h"

/* A small budget needs more looks: a few threads in a tight loop write this much in a millisecond.
 */
#define FAST_BYTES_PER_MS (400 * KIB)
#define SHORTEST_PERIOD_MS 5
#define LONGEST_PERIOD_MS 100
#define FROZEN_MS 2000
#define FIRST_DUMP_PERIOD_MS 100
#define LONGEST_DUMP_PERIOD_MS 60000
#define ROOM_PERIOD_MS 1000
/* Packets are padded, so a trace also grows by what the writers do not count. */
#define LONGEST_TRIM_PERIOD_MS 30000
#define TRIMS_PER_BUDGET 32

static gboolean has_budget(const struct recording *recording)
{
	return recording->active && !recording->settings->flight_recorder &&
	       recording->budget.limit != BUDGET_NONE;
}

/* Beyond the budget there must be room for the packets that are being filled. */
static void allow_writing(const struct recording *recording)
{
	const struct buffers *buffers = &recording->workspace.buffers;
	const struct budget *budget = &recording->budget;
	const guint64 open_packets =
		buffers->cpus * (buffers->steps.packet_size + buffers->lifecycle.packet_size);

	writers_allow(recording->writers,
		      budget->removed + budget->limit + MAX(budget->limit / 2, 4 * open_packets));
}

void watch_start(struct watch *watch, const struct recording *recording)
{
	const guint64 to_fill = recording->budget.limit / FAST_BYTES_PER_MS;

	*watch = (struct watch){.period_ms = LONGEST_PERIOD_MS};
	if (!has_budget(recording))
		return;
	watch->period_ms = CLAMP(to_fill, SHORTEST_PERIOD_MS, LONGEST_PERIOD_MS);
	allow_writing(recording);
}

static void check_daemon(struct recording *recording, enum process_state state)
{
	if (state == PROCESS_GONE)
		recording_give_up(recording, "daemon_died", "an LTTng daemon died during the run");
	else if (state == PROCESS_STOPPED)
		recording_give_up(recording, "daemon_stalled",
				  "an LTTng daemon was frozen and had to be ended");
}

static void watch_daemon(struct watch *watch, struct recording *recording)
{
	enum process_state state = daemon_state(&recording->daemon);

	watch->frozen_ms = state == PROCESS_STOPPED ? watch->frozen_ms + watch->period_ms : 0;
	if (state == PROCESS_GONE || watch->frozen_ms > FROZEN_MS)
		check_daemon(recording, state);
}

static void watch_consumer(struct recording *recording)
{
	if (!recording->healthy || !writers_have(recording->writers, TROUBLE_STALLED))
		return;
	if (recording->settings->relay)
		recording_give_up(recording, "relay_lost", "the relay stopped taking events");
	else if (recording_is_out_of_room(recording))
		recording_give_up(recording, "disk_full", "the trace's file system is full");
	else
		recording_give_up(recording, "daemon_stalled",
				  "the LTTng daemon stopped writing the trace");
}

/* Listing the trace is expensive on a parallel file system, so the writers' counts say when to. */
static gboolean is_time_to_trim(const struct watch *watch, const struct budget *budget,
				guint64 written)
{
	const guint64 left = budget->limit - MIN(budget->limit, budget->size);
	const guint64 period = MIN(budget->limit / FAST_BYTES_PER_MS * 10, LONGEST_TRIM_PERIOD_MS);

	return written - watch->written_when_trimmed >=
		       MAX(left / 2, budget->limit / TRIMS_PER_BUDGET) ||
	       watch->now_ms - watch->trimmed_ms >= MAX(period, ROOM_PERIOD_MS);
}

/* The room depends on the size that a trim finds, and may then call for another trim. */
static gboolean trim_to_room(struct recording *recording)
{
	struct budget *budget = &recording->budget;
	const guint64 trimmed_to = budget->limit;

	budget_trim(budget, recording->output);
	budget_measure_room(budget, recording->folder);
	if (!budget->is_short_of_room)
		return TRUE;
	if (budget->limit < SMALLEST_BUDGET)
		return FALSE;
	if (budget->limit < MIN(trimmed_to, budget->size))
		budget_trim(budget, recording->output);
	return budget->size / 2 <= budget->limit;
}

/* Returns FALSE if others have left the trace too little room to go on. */
static gboolean watch_budget(struct watch *watch, struct recording *recording)
{
	struct budget *budget = &recording->budget;
	const guint64 written = writers_bytes(recording->writers);
	const guint64 limit_before = budget->limit;

	if (watch->now_ms - watch->room_measured_ms >= MIN(ROOM_PERIOD_MS, 10 * watch->period_ms)) {
		budget_measure_room(budget, recording->folder);
		watch->room_measured_ms = watch->now_ms;
	}

	const guint64 unseen = written - watch->written_when_trimmed;
	const gboolean has_shrunk =
		budget->limit < limit_before && budget->limit < budget->size + unseen;

	if (!has_shrunk && !writers_are_waiting(recording->writers) &&
	    !is_time_to_trim(watch, budget, written))
		return TRUE;
	watch->written_when_trimmed = written;
	watch->trimmed_ms = watch->now_ms;
	if (trim_to_room(recording))
		return TRUE;
	recording_add_loss(recording, "disk_full",
			   "the trace's file system is nearly full, so later events are missing");
	return FALSE;
}

/* Every process declares all its events before it writes the first. */
static void copy_metadata_early(struct watch *watch, const struct recording *recording)
{
	const unsigned int writers = writers_count(recording->writers);

	if (writers != watch->described_writers)
		salvage_copy_metadata(recording->salvage, recording->output, EARLY_METADATA_NAME);
	watch->described_writers = writers;
}

/*
 * After a crash, a trace that lacks its middle knows of older mappings only from a state dump, and
 * so does someone who starts to follow a relay late. Dumps come often at first, while programs make
 * their lasting mappings.
 */
static void dump_now_and_then(struct watch *watch, struct recording *recording)
{
	if (!writers_count(recording->writers) || watch->frozen_ms ||
	    watch->now_ms < watch->next_dump_ms)
		return;
	watch->next_dump_ms =
		watch->now_ms + CLAMP(watch->now_ms, FIRST_DUMP_PERIOD_MS, LONGEST_DUMP_PERIOD_MS);
	recording_dump_state(recording);
}

gboolean watch_tick(struct watch *watch, struct recording *recording)
{
	const struct settings *settings = recording->settings;
	const gboolean writes_files = !settings->flight_recorder && !settings->relay;

	watch->now_ms += watch->period_ms;
	writers_tick(recording->writers);
	watch_daemon(watch, recording);
	watch_consumer(recording);
	salvage_mend(recording->salvage);
	if (writes_files)
		copy_metadata_early(watch, recording);
	if (has_budget(recording) && !watch_budget(watch, recording))
		return FALSE;
	if (!writes_files || recording->budget.removed)
		dump_now_and_then(watch, recording);
	if (has_budget(recording))
		allow_writing(recording);
	return recording->healthy;
}

void watch_end(struct recording *recording)
{
	check_daemon(recording, daemon_state(&recording->daemon));
	watch_consumer(recording);
}
