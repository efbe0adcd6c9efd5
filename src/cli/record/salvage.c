#include "src/cli/record/salvage.h"

#include <string.h>
#include <time.h>

#include "src/cli/record/stream.h"
#include "src/cli/record/torn.h"

static guint64 trace_clock_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* FALSE if its writer died before it was written. */
static gboolean read_header(const struct ring *ring, guint64 number, struct packet_header *header)
{
	struct ring_packet packet = ring_packet(ring, number);

	memcpy(header, packet.bytes, sizeof(*header));
	return packet.size >= sizeof(*header) && header->magic == PACKET_MAGIC &&
	       header->sequence == number;
}

/* A packet that was never sealed lacks its end, and its count of discarded events. */
static void complete_header(const struct ring *ring, struct packet_header *header,
			    guint64 discarded_before)
{
	guint64 next_number = header->sequence + 1;
	struct packet_header next;

	header->discarded = MAX(header->discarded, discarded_before);
	if (header->end_time)
		return;
	if (next_number < ring_end(ring) && read_header(ring, next_number, &next))
		header->end_time = next.begin_time;
	else
		header->end_time = trace_clock_now();
}

static enum salvage salvage_packet(const struct ring *ring, guint64 number, const char *path,
				   const char *metadata, guint64 *discarded)
{
	const struct ring_packet packet = ring_packet(ring, number);
	struct packet_header header;

	if (packet.whole < sizeof(header) || !read_header(ring, number, &header))
		return packet.uncommitted + sizeof(header) >= packet.size ? SALVAGE_WHOLE
									  : SALVAGE_GAPS;
	complete_header(ring, &header, *discarded);
	*discarded = header.discarded;

	g_autoptr(GByteArray) events = g_byte_array_new();

	g_byte_array_append(events, packet.bytes + sizeof(header), packet.whole - sizeof(header));

	gboolean whole = torn_packet_recover(&packet, &header, metadata, events);

	if (!stream_append(path, header, events))
		return SALVAGE_NO_ROOM;
	return whole ? SALVAGE_WHOLE : SALVAGE_GAPS;
}

/* Writers do not lap an unfinished packet: they drop every event from then on. */
static gboolean is_jammed(const struct ring *ring)
{
	return ring_is_full(ring) && ring_packet(ring, ring_first(ring)).uncommitted;
}

enum salvage salvage_stream(const struct ring *ring, const char *path, const char *metadata)
{
	g_autoptr(GArray) written = stream_read_headers(path);
	enum salvage worst = is_jammed(ring) ? SALVAGE_GAPS : SALVAGE_WHOLE;
	guint64 number = ring_first(ring);
	guint64 discarded = 0;

	stream_keep(path, written, written->len);
	if (written->len) {
		const struct packet_header *last =
			&g_array_index(written, struct packet_header, written->len - 1);

		number = MAX(number, last->sequence + 1);
		discarded = last->discarded;
	}
	for (guint64 end = ring_end(ring); number < end && worst != SALVAGE_NO_ROOM; number++) {
		enum salvage result = salvage_packet(ring, number, path, metadata, &discarded);

		worst = MAX(worst, result);
	}
	return worst;
}
