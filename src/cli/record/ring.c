#include "src/cli/record/ring.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* LTTng-UST's crash ABI, version 0.0: where in the file, or in an array's element, each part is. */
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
 * committed to a slot, and the size of a packet that writers have left. A wrong guess is noticed:
 * torn.c checks what is made of them against the events.
 */
#define COMMITTED_BEFORE_WHOLE 8
#define SIZE_BEFORE_BYTES 16

struct ring {
	guint8 *bytes;
	struct description is;
};

static gboolean description_fits(const struct description *is, off_t file_size)
{
	static const guint8 magic[] = {0x17, 0x7B, 0xF1, 0x77, 0xBF, 0x17, 0x7B, 0xF1,
				       0x77, 0xBF, 0x17, 0x7B, 0xF1, 0x77, 0xBF, 0x17};

	return memcmp(is->magic, magic, sizeof(magic)) == 0 && is->major == 0 &&
	       is->word_size == sizeof(guint64) && is->file_size <= (guint64)file_size &&
	       is->packets && is->packet_size && is->ring_size == is->packets * is->packet_size &&
	       is->ring_size < is->file_size;
}

struct ring *ring_open(const char *path)
{
	struct ring ring = {.bytes = MAP_FAILED};
	int fd = open(path, O_RDWR);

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

/* The ring is mapped in a program that may have written anywhere, so no offset is trusted. */
static guint64 word_at(const struct ring *ring, guint64 offset)
{
	guint64 word = 0;

	if (offset <= ring->is.file_size - sizeof(word))
		memcpy(&word, ring->bytes + offset, sizeof(word));
	return word;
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

gboolean ring_is_full(const struct ring *ring)
{
	return ring_end(ring) - ring_first(ring) == ring->is.packets;
}

void ring_make_room(struct ring *ring)
{
	const struct description *is = &ring->is;
	guint64 consumed = word_at(ring, is->produced_at) / is->packet_size * is->packet_size;

	if (is->consumed_at <= is->file_size - sizeof(consumed))
		memcpy(ring->bytes + is->consumed_at, &consumed, sizeof(consumed));
}

/* A slot leads through a page's id to the record that says where its bytes are. */
static guint64 slot_bytes_field(const struct ring *ring, guint64 slot)
{
	const struct description *is = &ring->is;
	guint64 page =
		(guint32)word_at(ring, is->slots_at + slot * is->slot_stride + is->slot_id_at);
	guint64 record = word_at(ring, is->pages_at + page * is->page_stride + is->page_record_at);

	return record + is->record_bytes_at;
}

/* A slot's counters go on growing, by a packet's size in each lap. */
static guint64 slot_count(const struct ring *ring, guint64 number, guint32 field)
{
	const struct description *is = &ring->is;
	guint64 earlier_laps = number / is->packets * is->packet_size;
	guint64 count =
		word_at(ring, is->counters_at + number % is->packets * is->counter_stride + field);

	return CLAMP(count, earlier_laps, earlier_laps + is->packet_size) - earlier_laps;
}

struct ring_packet ring_packet(const struct ring *ring, guint64 number)
{
	const struct description *is = &ring->is;
	guint64 field = slot_bytes_field(ring, number % is->packets);
	guint64 start = word_at(ring, field);
	guint64 reserved = word_at(ring, is->produced_at) - number * is->packet_size;
	guint64 committed = slot_count(ring, number, is->counter_whole_at - COMMITTED_BEFORE_WHOLE);
	guint64 whole = slot_count(ring, number, is->counter_whole_at);
	struct ring_packet packet = {.size = reserved};

	if (start > is->file_size - is->packet_size)
		return (struct ring_packet){.bytes = ring->bytes, .uncommitted = is->packet_size};
	if (reserved >= is->packet_size) {
		reserved = is->packet_size;
		packet.size = MIN(word_at(ring, field - SIZE_BEFORE_BYTES), reserved);
	}
	packet.bytes = ring->bytes + start;
	packet.uncommitted = reserved - MIN(committed, reserved);
	packet.whole = packet.uncommitted ? whole : packet.size;
	return packet;
}
