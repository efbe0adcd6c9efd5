/* One CTF trace, and the times for which it can be trusted to hold every event. */
#ifndef OFFTRACE_MODEL_COVERAGE_H
#define OFFTRACE_MODEL_COVERAGE_H

#include "analysis/model/side_info.h"

/* What a stream can carry. Lifecycle events have a channel of their own, which seldom loses any. */
enum channel_bit {
	CHANNEL_LIFECYCLE = 1,
	CHANNEL_STEPS = 2,
	CHANNEL_BOTH = 3,
};

#define FOR_EVER UINT64_MAX

struct coverage {
	uint64_t lost_until;   /* The end of the latest gap, or 0. */
	unsigned late_streams; /* Those whose first packet is still to come. */
};

struct recording {
	const char *host;
	const struct recording_info *info; /* Or NULL. */
	enum event_level level;
	bool is_selection; /* It enabled only some of its level's events. */
	struct coverage lifecycle, steps;

	uint64_t event_count, first_time, last_time;
	uint64_t window_start; /* When the last ring began, if events came before that. */
	uint64_t lost_events, lost_packets, unknown_events;
	uint64_t packets_lost_from, packets_lost_until; /* Times around all of those; or 0. */
	bool has_unexplained_gap;

	struct id_map processes_by_pid;
};

/* Tells its level from the events that it enabled: one flag for each enum event_type. */
void recording_set_enabled(struct recording *recording, const bool *is_enabled);

/* A ring that has wrapped begins later than its neighbours. Only then is the trace whole. */
void recording_add_stream(struct recording *recording, unsigned channels);
void recording_start_stream(struct recording *recording, unsigned channels, uint64_t time);

/* Events are missing between now and `until`. */
void recording_add_gap(struct recording *recording, unsigned channels, uint64_t until);

/* Whole packets are missing between these times. */
void recording_place_lost_packets(struct recording *recording, uint64_t from, uint64_t until);

/* Adds a caveat for each thing that it lacks. */
void recording_report(const struct recording *recording, struct report *report);

#endif
