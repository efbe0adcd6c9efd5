#include "src/lttng/rebuild.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "src/lttng/torn.h"
#include "src/util/clock.h"

/* An event has only the low bits of its time, unless it comes this long after the one before. */
#define TIME_BITS_SPAN ((guint64)1 << 32)

static struct packet_header header_in_slot(const struct ring *ring, guint64 number)
{
	struct packet_header header;

	memcpy(&header, ring_packet(ring, number).bytes, sizeof(header));
	return header;
}

/* What the other packets in the ring tell of one. */
struct neighbours {
	struct packet_header any; /* Without a magic number if there is none. */
	guint64 earliest, latest; /* The times between which it lies. */
	guint64 least_discarded, most_discarded;
};

static struct neighbours ask_neighbours(const struct ring *ring, guint64 number)
{
	/* That is the trace's clock: the keeper sees to it that LTTng has no clock plugin. */
	struct neighbours known = {.latest = clock_now(), .most_discarded = G_MAXUINT64};

	for (guint64 slot = 0; slot < ring_capacity(ring); slot++) {
		const struct packet_header header = header_in_slot(ring, slot);

		if (header.magic != PACKET_MAGIC)
			continue;
		known.any = header;
		if (header.sequence < number) {
			known.earliest =
				MAX(known.earliest, MAX(header.begin_time, header.end_time));
			known.least_discarded = MAX(known.least_discarded, header.discarded);
		} else if (header.sequence > number) {
			known.latest = MIN(known.latest, header.begin_time);
			if (header.end_time)
				known.most_discarded = MIN(known.most_discarded, header.discarded);
		}
	}
	return known;
}

/* For a packet whose first writer died before it had written one. */
static struct packet_header invent_header(const struct neighbours *known, guint64 number)
{
	struct packet_header header = known->any;

	header.sequence = number;
	header.begin_time =
		MAX(known->earliest, known->latest - MIN(known->latest, TIME_BITS_SPAN - 1));
	header.end_time = header.discarded = 0;
	return header;
}

/* Appends the events, and completes the times of a packet that was never sealed. */
static gboolean add_events(GByteArray *bytes, struct packet_header *header,
			   const struct torn_packet *torn, gboolean is_whole_or_cut)
{
	const gsize whole = MAX(torn->packet.whole, sizeof(*header));

	if (is_whole_or_cut) {
		g_byte_array_append(bytes, torn->packet.bytes + sizeof(*header),
				    whole - sizeof(*header));
		header->end_time = MAX(torn->latest, header->begin_time);
		return TRUE;
	}

	const struct recovery recovery = torn_packet_recover(torn, bytes);
	const gboolean has_events = bytes->len > sizeof(*header);

	header->end_time = recovery.last_time ?: has_events ? torn->latest : header->begin_time;
	return recovery.is_certain;
}

GByteArray *rebuild_packet(struct rebuilding *rebuilding, const struct ring *ring, guint64 number)
{
	const struct ring_packet packet = ring_packet(ring, number);
	struct packet_header header = header_in_slot(ring, number);
	const gboolean has_header = header.magic == PACKET_MAGIC && header.sequence == number;
	const gboolean is_sealed = has_header && header.end_time && !packet.uncommitted;
	const struct neighbours known = is_sealed ? (struct neighbours){.latest = header.end_time}
						  : ask_neighbours(ring, number);

	if (!packet.capacity || (!has_header && known.any.magic != PACKET_MAGIC)) {
		rebuilding->has_lost |= packet.uncommitted < packet.size || !packet.capacity;
		return NULL;
	}
	if (!has_header)
		header = invent_header(&known, number);
	if (!is_sealed)
		header.discarded = known.most_discarded < G_MAXUINT64 ? known.most_discarded
								      : known.least_discarded;
	header.discarded = rebuilding->discarded = MAX(header.discarded, rebuilding->discarded);

	const struct torn_packet torn = {packet,       header.stream_class,  header.begin_time,
					 known.latest, rebuilding->metadata, rebuilding->dead};
	GByteArray *bytes = g_byte_array_set_size(g_byte_array_new(), sizeof(header));

	rebuilding->has_lost |=
		!add_events(bytes, &header, &torn, is_sealed || ring_has_sole_writers(ring));
	/* The consumer writes whole pages. */
	header.content_size = (guint64)bytes->len * CHAR_BIT;
	header.packet_size = (guint64)roundup(bytes->len, getpagesize()) * CHAR_BIT;
	memcpy(bytes->data, &header, sizeof(header));
	return bytes;
}
