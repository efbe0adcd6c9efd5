#include "src/cli/record/buffers.h"

/*
 * A writer that finds its ring full sleeps for 100 ms, so a ring should hold what one thread can
 * write while the daemon is not scheduled. All of it is cleared and mapped as the program starts,
 * though, so on a large node each CPU gets less.
 */
#define BEST_RING (16 * MIB)
#define SMALLEST_GOOD_RING (1 * MIB)
#define NODE_BUDGET (256 * MIB)
#define STEPS_PER_LIFECYCLE 4

/* An event must fit in a packet, and the names of C++ kernels are long. */
#define SMALLEST_PACKET (16 * KIB)
#define LARGEST_PACKET (512 * KIB)
#define FEWEST_PACKETS 4
#define USUAL_PACKETS 16

static guint64 power_of_two_below(guint64 value)
{
	return (guint64)1 << (g_bit_storage(value) - 1);
}

static struct ring_shape ring_shape(guint64 size, guint64 largest_packet)
{
	guint64 ring = power_of_two_below(MAX(size, SMALLEST_PACKET * FEWEST_PACKETS));
	guint64 packet = MAX(MIN(ring / USUAL_PACKETS, largest_packet), SMALLEST_PACKET);

	packet = power_of_two_below(packet);
	return (struct ring_shape){packet, ring / packet};
}

/* State dumps are what a flight recorder knows of earlier mappings, so they get half of it. */
static struct buffers plan_flight(const struct settings *settings, unsigned int cpus, guint64 room)
{
	guint64 each = MIN(settings->ring_size, room / 2) / cpus;

	if (settings->level == LEVEL_LIFECYCLE)
		return (struct buffers){cpus, ring_shape(each, LARGEST_PACKET), {0, 0}};

	struct ring_shape half = ring_shape(each / 2, LARGEST_PACKET);

	return (struct buffers){cpus, half, half};
}

struct buffers buffers_plan(const struct settings *settings, unsigned int cpus, guint64 room)
{
	if (settings->flight_recorder)
		return plan_flight(settings, cpus, room);

	guint64 wanted = settings->ring_size / cpus
				 ?: CLAMP(NODE_BUDGET / cpus, SMALLEST_GOOD_RING, BEST_RING);
	guint64 each = MIN(wanted, room / 2 / cpus);
	/* A trace is cut to --max-size by whole packets. */
	guint64 packet = MIN(LARGEST_PACKET, (settings->max_size ?: G_MAXUINT64) / USUAL_PACKETS);
	struct buffers buffers = {cpus, ring_shape(each / STEPS_PER_LIFECYCLE, packet), {0, 0}};

	if (settings->level != LEVEL_LIFECYCLE)
		buffers.steps = ring_shape(each, packet);
	return buffers;
}

/* A flight recorder's ring has one more packet, for its reader. */
static guint64 ring_size(const struct ring_shape *shape)
{
	return shape->packet_size * (shape->packets + 1);
}

guint64 buffers_total_size(const struct buffers *buffers)
{
	return buffers->cpus * (ring_size(&buffers->lifecycle) + ring_size(&buffers->steps));
}

unsigned int buffers_ring_count(const struct buffers *buffers)
{
	return buffers->cpus * (buffers->steps.packets ? 2 : 1);
}

unsigned int buffers_program_descriptors(const struct buffers *buffers)
{
	return 8 + 2 * buffers_ring_count(buffers);
}

unsigned int buffers_daemon_descriptors(const struct buffers *buffers)
{
	return 96 + 6 * buffers_ring_count(buffers);
}
