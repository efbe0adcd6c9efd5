#include "src/trace/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>

#include "src/trace/failure.h"
#include "src/trace/files.h"

#define INDEX_HEADER_SIZE 16

/* The times matter because Babeltrace orders a stream's packets by them, and asserts on them. */
static gboolean follows(const struct packet_header *header, const struct packet_header *previous)
{
	return memcmp(header, previous, offsetof(struct packet_header, begin_time)) == 0 &&
	       header->content_size >= 8 * sizeof(*header) && header->packet_size % 8 == 0 &&
	       header->packet_size >= header->content_size &&
	       header->begin_time >= previous->begin_time && header->end_time <= G_MAXINT64 / 2 &&
	       (header->begin_time <= header->end_time || !header->end_time) &&
	       header->sequence >= previous->sequence;
}

static void walk_packets(int fd, struct packet_header previous, struct stream *stream)
{
	struct packet_header header;

	while (pread(fd, &header, sizeof(header), (off_t)stream->whole_size) == sizeof(header) &&
	       follows(&header, &previous)) {
		const guint64 left = stream->size - stream->whole_size;

		if (header.packet_size / CHAR_BIT > left) {
			stream->cut_size = MIN(left, header.content_size / CHAR_BIT);
			return;
		}
		g_array_append_val(stream->headers, header);
		stream->whole_size += header.packet_size / CHAR_BIT;
		previous = header;
	}
}

struct stream stream_read(const char *path)
{
	struct stream stream = {.headers = g_array_new(FALSE, FALSE, sizeof(struct packet_header))};
	auto_fd fd = open(path, O_RDONLY | O_CLOEXEC);
	struct packet_header first = {0};

	if (fd < 0) {
		stream.error = errno;
		return stream;
	}
	stream.size = (guint64)MAX(lseek(fd, 0, SEEK_END), 0);
	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
	if (pread(fd, &first, sizeof(first), 0) > 0 && first.magic == PACKET_MAGIC) {
		memcpy(stream.uuid, first.trace_uuid, UUID_SIZE);
		walk_packets(fd, first, &stream);
	}
	return stream;
}

void stream_clear(struct stream *stream)
{
	g_array_unref(stream->headers);
}

int stream_compare_index(const struct stream *stream, const char *index_path)
{
	const guint64 packets = stream->headers->len + (stream->cut_size > 0);
	g_autofree char *bytes = NULL;
	guint32 entry_size;
	gsize size;

	if (!g_file_get_contents(index_path, &bytes, &size, NULL))
		return 0;
	if (size < INDEX_HEADER_SIZE)
		return -1;
	memcpy(&entry_size, bytes + INDEX_HEADER_SIZE - sizeof(entry_size), sizeof(entry_size));
	entry_size = GUINT32_FROM_BE(entry_size);
	if (!entry_size || (size - INDEX_HEADER_SIZE) % entry_size)
		return -1;

	const guint64 entries = (size - INDEX_HEADER_SIZE) / entry_size;

	return (entries > packets) - (entries < packets);
}

static gboolean copy_start(int from, int to, guint64 size)
{
	for (off_t done = 0; (guint64)done < size;)
		if (sendfile(to, from, &done, size - (guint64)done) <= 0)
			return FALSE;
	return TRUE;
}

/* Babeltrace then reads the cut packet's events until the file ends in one of them. */
static gboolean shorten_cut_packet(int fd, const struct stream *stream)
{
	const guint64 sizes[] = {CHAR_BIT * stream->cut_size, CHAR_BIT * stream->cut_size};
	const off_t at = (off_t)(stream->whole_size + offsetof(struct packet_header, content_size));

	return !stream->cut_size || pwrite(fd, sizes, sizeof(sizes), at) == sizeof(sizes);
}

gboolean stream_copy_readable(const struct stream *stream, const char *path, const char *copy_path,
			      GError **error)
{
	auto_fd from = open(path, O_RDONLY | O_CLOEXEC);
	auto_fd to = open(copy_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_FILE);

	if (from >= 0 && to >= 0 && copy_start(from, to, stream->whole_size + stream->cut_size) &&
	    shorten_cut_packet(to, stream))
		return TRUE;
	return fail_with(
		error,
		"cannot copy the readable part of %s to %s: %s; set TMPDIR to a folder with room",
		path, copy_path, g_strerror(errno));
}

gboolean stream_append(const char *path, const GByteArray *packet)
{
	const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, PRIVATE_FILE);

	if (fd < 0)
		return FALSE;

	const off_t end = lseek(fd, 0, SEEK_END);
	const guint64 bits = ((const struct packet_header *)(void *)packet->data)->packet_size;
	const gboolean written = write(fd, packet->data, packet->len) == (ssize_t)packet->len &&
				 ftruncate(fd, end + (off_t)(bits / CHAR_BIT)) == 0;

	if (!written)
		(void)!ftruncate(fd, end);
	return close(fd) == 0 && written;
}

guint64 stream_bound_discards(const char *path, guint64 least, guint64 most)
{
	auto_stream stream = stream_read(path);
	auto_fd fd = open(path, O_WRONLY | O_CLOEXEC);
	off_t at = offsetof(struct packet_header, discarded);

	if (fd < 0)
		return least;
	for (guint i = 0; i < stream.headers->len; i++) {
		const struct packet_header *header = stream_header(&stream, i);

		least = CLAMP(header->discarded, least, most);
		if (header->discarded != least)
			(void)!pwrite(fd, &least, sizeof(least), at);
		at += (off_t)(header->packet_size / CHAR_BIT);
	}
	return least;
}
