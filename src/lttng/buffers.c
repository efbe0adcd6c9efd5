#include "src/lttng/buffers.h"

/*
 * A writer that finds its ring full sleeps for 100 ms, so a ring should hold what one thread can
 * write while the daemon is not scheduled. All of it is cleared and mapped as the program starts,
 * though, so on a large node each CPU gets less.
 */
#define BEST_RING (16 * MIB)
#define SMALLEST_GOOD_RING (1 * MIB)
#define NODE_BUDGET (256 * MIB)
#define STEPS_PER_LIFECYCLE 4
#define DEFAULT_FLIGHT_RING (32 * MIB)
/* So that a state dump leaves room for the definitions, and for other processes' dumps. */
#define ROOM_PER_DUMP 8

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
static struct buffers plan_flight(const struct settings *settings, const struct budget *budget,
				  unsigned int cpus, guint64 room)
{
	const guint64 size = MIN(settings->ring_size ?: DEFAULT_FLIGHT_RING, budget->limit);
	const guint64 each = MIN(size, room / 2) / cpus;
	const gboolean has_steps = settings->level != LEVEL_LIFECYCLE;
	const struct ring_shape shape = ring_shape(has_steps ? each / 2 : each, LARGEST_PACKET);

	return (struct buffers){
		.cpus = cpus,
		.lifecycle = shape,
		.steps = has_steps ? shape : (struct ring_shape){0},
		.flight_size = size,
		.dump_size = shape.packets * shape.packet_size / ROOM_PER_DUMP,
	};
}

struct buffers buffers_plan(const struct settings *settings, const struct budget *budget,
			    unsigned int cpus, guint64 room)
{
	if (settings->flight_recorder)
		return plan_flight(settings, budget, cpus, room);

	const guint64 wanted = settings->ring_size / cpus
				       ?: CLAMP(NODE_BUDGET / cpus, SMALLEST_GOOD_RING, BEST_RING);
	/* The consumer writes a large ring in large bursts, which a small budget has no room for.
	 */
	const guint64 bursts =
		settings->ring_size ? wanted : MAX(budget->limit / 2, SMALLEST_GOOD_RING);
	const guint64 each = MIN(MIN(wanted, bursts), room / 2 / cpus);
	const guint64 part = budget_part_size(budget, cpus);
	const guint64 packet = MIN(LARGEST_PACKET, part ?: LARGEST_PACKET);

	return (struct buffers){
		.cpus = cpus,
		.lifecycle = ring_shape(each / STEPS_PER_LIFECYCLE, packet),
		.steps = settings->level == LEVEL_LIFECYCLE ? (struct ring_shape){0}
							    : ring_shape(each, packet),
		.part_size = part ? MAX(part, SMALLEST_PACKET) : 0,
		.dump_size = part ? budget->limit / ROOM_PER_DUMP : 0,
	};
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

static unsigned int buffers_ring_count(const struct buffers *buffers)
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
