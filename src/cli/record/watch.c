#include "src/cli/record/watch.h"

#include "src/cli/record/files.h"

/* Time is counted in ticks, so that a job that was suspended does not look stalled. */
#define PERIOD_MS 100
#define PERIOD_WITH_SIZE_LIMIT_MS 10
#define FROZEN_SECONDS 2
#define LONGEST_DUMP_PERIOD_SECONDS 60
#define MOST_RECONNECTIONS 30

int watch_period_ms(const struct recording *recording)
{
	return recording->settings->max_size ? PERIOD_WITH_SIZE_LIMIT_MS : PERIOD_MS;
}

static unsigned int ticks_in(const struct recording *recording, unsigned int seconds)
{
	return seconds * 1000 / watch_period_ms(recording);
}

static void give_up(struct recording *recording, const char *cause, const char *what)
{
	recording->healthy = FALSE;
	recording_add_loss(recording, cause, "%s, so later events are missing", what);
}

static void check_daemon(struct recording *recording, enum process_state state)
{
	if (state == PROCESS_GONE)
		give_up(recording, "daemon_died", "an LTTng daemon died during the run");
	else if (state == PROCESS_STOPPED)
		give_up(recording, "daemon_stalled",
			"an LTTng daemon was frozen and had to be ended");
}

static void watch_daemon(struct watch *watch, struct recording *recording)
{
	enum process_state state = daemon_state(&recording->daemon);

	watch->frozen_ticks = state == PROCESS_STOPPED ? watch->frozen_ticks + 1 : 0;
	if (state == PROCESS_GONE || watch->frozen_ticks > ticks_in(recording, FROZEN_SECONDS))
		check_daemon(recording, state);
}

static void watch_consumer(struct recording *recording)
{
	if (ring_set_count_stall(recording->rings) < ticks_in(recording, STALL_SECONDS))
		return;
	if (recording->settings->relay)
		give_up(recording, "relay_lost", "the relay stopped taking events");
	else
		give_up(recording, "daemon_stalled", "the LTTng daemon stopped writing the trace");
}

static void check_log(struct recording *recording)
{
	if (recording->settings->relay && daemon_log_count(&recording->daemon, "(?i)relayd"))
		give_up(recording, "relay_lost", "the connection to the relay broke");
	/* An orderly stop would wait for writers that are blocked on rings nobody empties. */
	if (daemon_log_count(&recording->daemon, LOG_DISK_FULL))
		give_up(recording, "disk_full", "the trace's file system is full");
	/* A process that cannot take its buffers connects again and again, instead of starting. */
	if (daemon_log_count(&recording->daemon, "Unregister app by PID") > MOST_RECONNECTIONS ||
	    daemon_log_count(&recording->daemon, "Too many open files"))
		give_up(recording, "no_buffers",
			"a process or a daemon ran out of file descriptors (see 'ulimit -n')");
}

static void watch_log(struct watch *watch, struct recording *recording)
{
	guint64 size = files_size(recording->daemon.log);

	if (size != watch->log_size)
		check_log(recording);
	watch->log_size = size;
}

/* The loss itself is noted as the trace is completed. */
static gboolean has_room(const struct recording *recording)
{
	guint64 limit = recording->settings->max_size;

	return !limit || files_size(recording->output) <= limit;
}

/*
 * After a crash, a flight recorder knows of older mappings only from a state dump, and so does
 * someone who starts to follow a relay late. Dumps come often at first, while programs make their
 * lasting mappings.
 */
static void dump_now_and_then(struct watch *watch, struct recording *recording)
{
	if (!watch->rings || watch->frozen_ticks || ++watch->ticks < watch->next_dump_tick)
		return;
	watch->next_dump_tick =
		watch->ticks + MIN(watch->ticks, ticks_in(recording, LONGEST_DUMP_PERIOD_SECONDS));
	recording_dump_state(recording);
}

gboolean watch_tick(struct watch *watch, struct recording *recording)
{
	if (watch->rings < buffers_ring_count(&recording->session.buffers))
		watch->rings = ring_set_refresh(recording->rings);
	watch_daemon(watch, recording);
	watch_log(watch, recording);
	if (!recording->settings->flight_recorder)
		watch_consumer(recording);
	if (recording->settings->flight_recorder || recording->settings->relay)
		dump_now_and_then(watch, recording);
	return recording->healthy && has_room(recording);
}

void watch_end(struct recording *recording)
{
	check_daemon(recording, daemon_state(&recording->daemon));
	check_log(recording);
}
