#include "src/lttng/session.h"

#include <lttng/lttng.h>
#include <stdlib.h>

#include "src/lttng/writers.h"
#include "src/trace/channels.h"
#include "src/trace/failure.h"

#define MILLISECOND 1000
/* What is on disk, or at the relay, is never older than this. */
#define FLUSH_PERIOD G_USEC_PER_SEC
/*
 * The consumer polls. Otherwise the program would wake it by writing to a descriptor, which costs
 * it a system call. Each poll takes a CPU from the program, so a larger ring gets fewer.
 */
#define READ_PERIOD (5 * MILLISECOND)
#define RING_PER_READ_PERIOD (4 * MIB)
#define SHORTEST_READ_PERIOD MILLISECOND
#define SMALL_RING (1 * MIB)
/* Half of what a blocked writer sleeps, so that it finds room when it wakes. */
#define LONGEST_READ_PERIOD (50 * MILLISECOND)
/* How soon LTTng 2.15 and later mend a packet whose writer has died. */
#define WATCHDOG_PERIOD (100 * MILLISECOND)

#define DRAIN_SECONDS 10
#define DEPARTURE_SECONDS 0.2

static gboolean check(int result, const char *what, GError **error)
{
	return result >= 0 || fail_with(error, "LTTng cannot %s: %s", what, lttng_strerror(result));
}

static struct lttng_domain domain(void)
{
	/* Buffers for each user outlive a process that crashes, and serve all ranks of a node. */
	return (struct lttng_domain){.type = LTTNG_DOMAIN_UST, .buf_type = LTTNG_BUFFER_PER_UID};
}

static struct lttng_session_descriptor *describe(const struct session *session)
{
	const struct settings *settings = session->settings;

	if (settings->relay)
		return lttng_session_descriptor_live_network_create(session->name, settings->relay,
								    NULL, FLUSH_PERIOD);
	if (settings->flight_recorder)
		return lttng_session_descriptor_snapshot_local_create(session->name,
								      session->output);
	return lttng_session_descriptor_local_create(session->name, session->output);
}

static int create(const struct session *session)
{
	struct lttng_session_descriptor *descriptor = describe(session);

	if (!descriptor)
		return -LTTNG_ERR_INVALID;
#if HAVE_DECL_LTTNG_SESSION_DESCRIPTOR_SET_TRACE_FORMAT
	/* Any Babeltrace 2 reads this one. */
	lttng_session_descriptor_set_trace_format(descriptor, LTTNG_TRACE_FORMAT_CTF_1_8);
#endif

	const enum lttng_error_code code = lttng_create_session_ext(descriptor);

	lttng_session_descriptor_destroy(descriptor);
	return code == LTTNG_OK ? 0 : -(int)code;
}

static unsigned int read_period(const struct session *session, const struct ring_shape *shape)
{
	const guint64 size = shape->packets * shape->packet_size;

	/* Only a state dump fills this ring, and a process that offtrace started then waits. */
	if (shape == &session->buffers.lifecycle && session->blocks && !session->settings->attached)
		return LONGEST_READ_PERIOD;
	if (size < SMALL_RING)
		return SHORTEST_READ_PERIOD;
	if (!session->blocks || session->settings->attached)
		return READ_PERIOD;
	return CLAMP(size / RING_PER_READ_PERIOD * READ_PERIOD, READ_PERIOD, LONGEST_READ_PERIOD);
}

static int enable_channel(struct lttng_handle *handle, const struct session *session,
			  const char *name, const struct ring_shape *shape)
{
	struct lttng_channel *channel = lttng_channel_create(&handle->domain);
	gboolean flight = session->settings->flight_recorder;

	if (!channel)
		return -LTTNG_ERR_NOMEM;
	g_strlcpy(channel->name, name, sizeof(channel->name));
	channel->enabled = 1;
	channel->attr.overwrite = flight;
	channel->attr.subbuf_size = shape->packet_size;
	channel->attr.num_subbuf = shape->packets;
	channel->attr.tracefile_size = session->buffers.part_size;
	channel->attr.switch_timer_interval = flight ? 0 : FLUSH_PERIOD;
	channel->attr.read_timer_interval = flight ? G_USEC_PER_SEC : read_period(session, shape);
	lttng_channel_set_monitor_timer_interval(channel, 0);
#if HAVE_DECL_LTTNG_CHANNEL_SET_WATCHDOG_TIMER_INTERVAL
	lttng_channel_set_watchdog_timer_interval(channel, WATCHDOG_PERIOD);
#endif
	lttng_channel_set_blocking_timeout(channel,
					   session->blocks ? BLOCKING_SECONDS * G_USEC_PER_SEC : 0);

	int result = lttng_enable_channel(handle, channel);

	lttng_channel_destroy(channel);
	return result;
}

static int enable_level(struct lttng_handle *handle, const char *channel, enum event_level level)
{
	struct lttng_event rule = {
		.type = LTTNG_EVENT_TRACEPOINT,
		.name = EVENT_PROVIDER ":*",
		.loglevel_type = LTTNG_EVENT_LOGLEVEL_SINGLE,
		.loglevel = (int)level,
	};

	return lttng_enable_event(handle, &rule, channel);
}

static int enable_events(struct lttng_handle *handle, const struct session *session)
{
	const struct settings *settings = session->settings;
	int result = enable_channel(handle, session, CHANNEL_NAME_LIFECYCLE,
				    &session->buffers.lifecycle);

	result = result ?: enable_level(handle, CHANNEL_NAME_LIFECYCLE, LEVEL_LIFECYCLE);
	if (settings->level >= LEVEL_CONSTRUCT) {
		result = result
				 ?: enable_channel(handle, session, CHANNEL_NAME_STEPS,
						   &session->buffers.steps);
		result = result ?: enable_level(handle, CHANNEL_NAME_STEPS, LEVEL_CONSTRUCT);
	}
	if (settings->level >= LEVEL_ARGUMENT)
		result = result ?: enable_level(handle, CHANNEL_NAME_STEPS, LEVEL_ARGUMENT);
	return result;
}

static int track_only(const char *name, pid_t pid)
{
	struct lttng_process_attr_tracker_handle *tracker;

	if (lttng_session_get_tracker_handle(name, LTTNG_DOMAIN_UST,
					     LTTNG_PROCESS_ATTR_VIRTUAL_PROCESS_ID,
					     &tracker) != LTTNG_OK)
		return -LTTNG_ERR_UNK;

	gboolean failed =
		lttng_process_attr_tracker_handle_set_tracking_policy(
			tracker, LTTNG_TRACKING_POLICY_INCLUDE_SET) ||
		lttng_process_attr_virtual_process_id_tracker_handle_add_pid(tracker, pid);

	lttng_process_attr_tracker_handle_destroy(tracker);
	return failed ? -LTTNG_ERR_UNK : 0;
}

static int configure(const struct session *session)
{
	struct lttng_domain user_space = domain();
	struct lttng_handle *handle = lttng_create_handle(session->name, &user_space);
	int result = lttng_set_session_shm_path(session->name, session->rings);

	result = result ?: enable_events(handle, session);
	if (session->settings->attached)
		result = result ?: track_only(session->name, session->settings->attached);
	lttng_destroy_handle(handle);
	return result ?: lttng_start_tracing(session->name);
}

static gboolean session_daemon_answers(G_GNUC_UNUSED const void *data, G_GNUC_UNUSED GError **error)
{
	return lttng_session_daemon_alive() == 1;
}

static gboolean session_start(const void *data, GError **error)
{
	const struct session *session = data;
	const char *relay = session->settings->relay;
	int result = create(session) ?: configure(session);

	if (result < 0 && relay)
		return fail_with(
			error,
			"cannot use the relay %s: %s; check the URL, and that lttng-relayd runs there",
			relay, lttng_strerror(result));
	return check(result, "start the recording", error);
}

static gboolean session_stop(const void *data, GError **error)
{
	const struct session *session = data;

	return check(lttng_stop_tracing_no_wait(session->name), "stop the recording", error);
}

static gboolean session_destroy(const void *data, GError **error)
{
	const struct session *session = data;

	/* Only the whole destruction tells whether a relay has closed its files. */
	return check(session->settings->relay ? lttng_destroy_session(session->name)
					      : lttng_destroy_session_no_wait(session->name),
		     "end the session", error);
}

static gboolean await(gboolean (*condition)(const struct session *session),
		      const struct session *session, double seconds)
{
	gint64 deadline = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);

	while (!condition(session)) {
		if (g_get_monotonic_time() > deadline)
			return FALSE;
		g_usleep(2 * MILLISECOND);
	}
	return TRUE;
}

static gboolean is_drained(const struct session *session)
{
	return lttng_data_pending(session->name) == 0;
}

static gboolean session_drain(const void *data, G_GNUC_UNUSED GError **error)
{
	return await(is_drained, data, DRAIN_SECONDS);
}

/* The daemon asks each process for its tracepoints. `pid` is 0 for any process. */
static gboolean is_connected(pid_t pid)
{
	struct lttng_domain user_space = domain();
	struct lttng_handle *handle = lttng_create_handle(NULL, &user_space);
	struct lttng_event *events = NULL;
	int count = lttng_list_tracepoints(handle, &events);
	gboolean found = FALSE;

	for (int i = 0; i < count && !found; i++)
		found = (!pid || events[i].pid == pid) &&
			g_str_has_prefix(events[i].name, EVENT_PROVIDER ":");
	free(events);
	lttng_destroy_handle(handle);
	return found;
}

static gboolean session_dump_state(const void *data, GError **error)
{
	const struct session *session = data;

	if (!check(lttng_regenerate_statedump(session->name), "dump the state", error))
		return FALSE;
	/* A process dumps after it has answered, and takes its next question after that. */
	is_connected(0);
	return TRUE;
}

static gboolean session_snapshot(const void *data, GError **error)
{
	const struct session *session = data;

	return check(lttng_snapshot_record(session->name, NULL, 0), "take a snapshot", error);
}

static gboolean all_have_left(G_GNUC_UNUSED const struct session *session)
{
	return !is_connected(0);
}

static gboolean session_await_departures(const void *data, G_GNUC_UNUSED GError **error)
{
	return await(all_have_left, data, DEPARTURE_SECONDS);
}

static gboolean has_arrived(const struct session *session)
{
	return is_connected(session->settings->attached);
}

static gboolean session_await_arrival(const void *data, G_GNUC_UNUSED GError **error)
{
	return await(has_arrived, data, 1);
}

const struct session_calls offtrace_session_calls = {
	.daemon_answers = session_daemon_answers,
	.start = session_start,
	.stop = session_stop,
	.destroy = session_destroy,
	.snapshot = session_snapshot,
	.drain = session_drain,
	.dump_state = session_dump_state,
	.await_departures = session_await_departures,
	.await_arrival = session_await_arrival,
};
