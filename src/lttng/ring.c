#include "src/lttng/ring.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* LTTng 2.13 and 2.14 have 0.0, and 2.15 and 2.16 have 1.0. */
#define NEWEST_MAJOR 1
#define MODE_OVERWRITE 0

/* LTTng-UST's crash ABI: where in the file, or in an array's element, each part is. */
struct __attribute__((packed)) description {
	guint8 magic[16];
	guint64 file_size;
	guint16 byte_order;
	guint16 major;
	guint16 minor;
	guint8 word_size;
	guint8 layout;
	guint32 produced_at;
	guint32 consumed_at;
	guint32 counters_at;
	guint32 counter_whole_at;
	guint32 slots_at;
	guint32 slot_id_at;
	guint32 pages_at;
	guint32 page_record_at;
	guint32 record_bytes_at;
	guint32 header_fields_at[2];
	guint8 field_sizes[8];
	guint32 counter_stride;
	guint32 slot_stride;
	guint32 page_stride;
	guint64 ring_size;
	guint64 packet_size;
	guint64 packets;
	guint32 mode;
};

/*
 * Two words that the description leaves out, counted back from ones that it gives: all the bytes
 * committed to a slot, and the size of a packet that writers have left. Both versions have them.
 */
#define COMMITTED_BEFORE_WHOLE 8
#define SIZE_BEFORE_BYTES 16

/* In a flight recorder's ring, a slot's id also has the lap, and a bit once writers have left. */
#define ID_UNUSED_BIT ((guint64)1 << 32)
#define ID_LAP_SHIFT 33

struct ring {
	guint8 *bytes;
	struct description is;
};

static gboolean description_fits(const struct description *is, off_t file_size)
{
	static const guint8 magic[] = {0x17, 0x7B, 0xF1, 0x77, 0xBF, 0x17, 0x7B, 0xF1,
				       0x77, 0xBF, 0x17, 0x7B, 0xF1, 0x77, 0xBF, 0x17};

	return memcmp(is->magic, magic, sizeof(magic)) == 0 && is->major <= NEWEST_MAJOR &&
	       is->minor == 0 && is->word_size == sizeof(guint64) &&
	       is->file_size <= (guint64)file_size && is->packets && is->packet_size &&
	       is->ring_size == is->packets * is->packet_size && is->ring_size < is->file_size;
}

struct ring *ring_open(const char *path)
{
	struct ring ring = {.bytes = MAP_FAILED};
	int fd = open(path, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return NULL;
	if (read(fd, &ring.is, sizeof(ring.is)) == sizeof(ring.is) &&
	    description_fits(&ring.is, lseek(fd, 0, SEEK_END)))
		ring.bytes =
			mmap(NULL, ring.is.file_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	if (ring.bytes == MAP_FAILED)
		return NULL;
	return g_memdup2(&ring, sizeof(ring));
}

void ring_close(struct ring *ring)
{
	munmap(ring->bytes, ring->is.file_size);
	g_free(ring);
}

gboolean ring_has_sole_writers(const struct ring *ring)
{
	return ring->is.major > 0;
}

/* The ring is mapped in a program that may have written anywhere, so no offset is trusted. */
static guint64 *word(const struct ring *ring, guint64 offset)
{
	static guint64 outside;

	outside = 0;
	if (offset > ring->is.file_size - sizeof(guint64) || offset % sizeof(guint64))
		return &outside;
	return (guint64 *)(void *)(ring->bytes + offset);
}

static guint64 word_at(const struct ring *ring, guint64 offset)
{
	return __atomic_load_n(word(ring, offset), __ATOMIC_ACQUIRE);
}

static void set_word(const struct ring *ring, guint64 offset, guint64 value)
{
	__atomic_store_n(word(ring, offset), value, __ATOMIC_RELEASE);
}

guint64 ring_first(const struct ring *ring)
{
	return word_at(ring, ring->is.consumed_at) / ring->is.packet_size;
}

guint64 ring_end(const struct ring *ring)
{
	const struct description *is = &ring->is;
	guint64 end = (word_at(ring, is->produced_at) + is->packet_size - 1) / is->packet_size;

	return MIN(end, ring_first(ring) + is->packets);
}

guint64 ring_capacity(const struct ring *ring)
{
	return ring->is.packets;
}

void ring_make_room(struct ring *ring)
{
	const struct description *is = &ring->is;

	set_word(ring, is->consumed_at,
		 word_at(ring, is->produced_at) / is->packet_size * is->packet_size);
}

/* Where the words of a packet's slot are. The counters grow by a packet's size in each lap. */
struct slot {
	guint64 lap;
	guint64 committed, whole, id;
	guint64 start, size;
	guint64 delivered, laps; /* Version 0 has these right after the two arrays. */
};

static struct slot slot_of(const struct ring *ring, guint64 number)
{
	const struct description *is = &ring->is;
	const guint64 index = number % is->packets;
	struct slot slot = {
		.lap = number / is->packets,
		.whole = is->counters_at + index * is->counter_stride + is->counter_whole_at,
		.id = is->slots_at + index * is->slot_stride + is->slot_id_at,
		.delivered = is->counters_at + (is->packets + index) * is->counter_stride,
		.laps = is->slots_at + is->packets * is->slot_stride + index * sizeof(guint64),
	};
	const guint64 page = (guint32)word_at(ring, slot.id);

	slot.committed = slot.whole - COMMITTED_BEFORE_WHOLE;
	slot.start = word_at(ring, is->pages_at + page * is->page_stride + is->page_record_at) +
		     is->record_bytes_at;
	slot.size = slot.start - SIZE_BEFORE_BYTES;
	return slot;
}

static guint64 count_in_lap(const struct ring *ring, guint64 counter, guint64 lap)
{
	const guint64 before = lap * ring->is.packet_size;
	const guint64 count = word_at(ring, counter);

	return CLAMP(count, before, before + ring->is.packet_size) - before;
}

/* The counters are read first, so that a living writer can only make more look uncommitted. */
struct ring_packet ring_packet(const struct ring *ring, guint64 number)
{
	const struct description *is = &ring->is;
	const struct slot slot = slot_of(ring, number);
	const guint64 start = word_at(ring, slot.start);
	const guint64 whole = count_in_lap(ring, slot.whole, slot.lap);
	const guint64 committed = count_in_lap(ring, slot.committed, slot.lap);
	const guint64 produced = word_at(ring, is->produced_at) - number * is->packet_size;
	const guint64 reserved = MIN(produced, is->packet_size);
	struct ring_packet packet = {.capacity = is->packet_size,
				     .is_closed = reserved == is->packet_size};

	if (start > is->file_size - is->packet_size)
		return (struct ring_packet){.bytes = ring->bytes, .uncommitted = is->packet_size};
	packet.bytes = ring->bytes + start;
	packet.size = packet.is_closed ? MIN(word_at(ring, slot.size), reserved) : reserved;
	packet.uncommitted = reserved - MIN(committed, reserved);
	packet.whole = packet.uncommitted ? whole : packet.size;
	return packet;
}

gboolean ring_is_delivered(const struct ring *ring, guint64 number)
{
	const struct slot slot = slot_of(ring, number);

	return count_in_lap(ring, slot.delivered, slot.lap) == ring->is.packet_size;
}

/* The three counters of a slot follow one another by at most a lap, even while it is written. */
static gboolean counters_agree(const struct ring *ring, guint64 index)
{
	const guint64 size = ring->is.packet_size;
	const struct slot slot = slot_of(ring, index);
	const guint64 least = word_at(ring, slot.committed) / size;
	const guint64 delivered = word_at(ring, slot.delivered);
	const guint64 laps = word_at(ring, slot.laps);
	const guint64 most = word_at(ring, slot.committed) / size;

	return delivered % size <= 1 && least <= delivered / size + 1 && delivered / size <= laps &&
	       laps <= most;
}

gboolean ring_deliver(struct ring *ring, guint64 number, const GByteArray *packet)
{
	const struct description *is = &ring->is;
	const struct slot slot = slot_of(ring, number);
	const guint64 start = word_at(ring, slot.start);
	const guint64 full = (slot.lap + 1) * is->packet_size;

	for (guint64 index = 0; index < is->packets; index++)
		if (!counters_agree(ring, index))
			return FALSE;
	if (start > is->file_size - is->packet_size || packet->len > is->packet_size)
		return FALSE;
	memcpy(ring->bytes + start, packet->data, packet->len);
	set_word(ring, slot.size, packet->len);
	set_word(ring, slot.laps, slot.lap + 1);
	if (is->mode == MODE_OVERWRITE)
		set_word(ring, slot.id,
			 slot.lap << ID_LAP_SHIFT | ID_UNUSED_BIT |
				 (guint32)word_at(ring, slot.id));
	set_word(ring, slot.committed, full);
	set_word(ring, slot.whole, full);
	set_word(ring, slot.delivered, full);
	return TRUE;
}
