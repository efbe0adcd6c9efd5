#include "src/cli/record/stream.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static gboolean read_header(int fd, off_t offset, off_t end, struct packet_header *header)
{
	return pread(fd, header, sizeof(*header), offset) == sizeof(*header) &&
	       header->magic == PACKET_MAGIC && header->packet_size / CHAR_BIT >= sizeof(*header) &&
	       header->packet_size / CHAR_BIT <= (guint64)(end - offset);
}

GArray *stream_read_headers(const char *path)
{
	GArray *headers = g_array_new(FALSE, FALSE, sizeof(struct packet_header));
	int fd = open(path, O_RDONLY);
	struct packet_header header;

	if (fd < 0)
		return headers;

	off_t end = lseek(fd, 0, SEEK_END);

	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
	for (off_t at = 0; read_header(fd, at, end, &header); at += header.packet_size / CHAR_BIT)
		g_array_append_val(headers, header);
	close(fd);
	return headers;
}

void stream_keep(const char *path, const GArray *headers, unsigned int count)
{
	off_t size = 0;

	for (unsigned int i = 0; i < count; i++)
		size += g_array_index(headers, struct packet_header, i).packet_size / CHAR_BIT;
	(void)!(size ? truncate(path, size) : unlink(path));
}

gboolean stream_append(const char *path, struct packet_header header, const GByteArray *events)
{
	const struct iovec parts[] = {{&header, sizeof(header)}, {events->data, events->len}};
	ssize_t size = sizeof(header) + events->len;
	int fd = open(path, O_WRONLY | O_CREAT, 0666);

	if (fd < 0)
		return FALSE;

	off_t end = lseek(fd, 0, SEEK_END);

	header.content_size = size * CHAR_BIT;
	header.packet_size = size * CHAR_BIT;

	gboolean written = writev(fd, parts, G_N_ELEMENTS(parts)) == size;

	if (!written)
		(void)!ftruncate(fd, end);
	return close(fd) == 0 && written;
}
