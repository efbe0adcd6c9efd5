#include "src/cli/read/ctf_files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "src/cli/message.h"
#include "src/cli/packet.h"
#include "tracepoints/events.h"

#define METADATA_MAGIC 0x75d11d57
#define MAX_METADATA_SIZE (64 << 20)
#define INDEX_HEADER_SIZE 16

/* CTF 1.8, section 7.1. Its sizes are in bits. */
struct __attribute__((packed)) metadata_header {
	uint32_t magic;
	uint8_t uuid[UUID_SIZE];
	uint32_t checksum, content_size, packet_size;
	uint8_t compression, encryption, checksum_scheme, major, minor;
};

/* Appends the text inside the packets; false if they are not whole. */
static bool unpack_metadata(const char *bytes, size_t size, GString *text)
{
	struct metadata_header header;

	for (size_t at = 0; at < size; at += header.packet_size / 8) {
		if (size - at < sizeof(header))
			return false;
		memcpy(&header, bytes + at, sizeof(header));
		if (header.magic != METADATA_MAGIC || header.content_size / 8 < sizeof(header) ||
		    header.packet_size < header.content_size || header.content_size / 8 > size - at)
			return false;
		g_string_append_len(text, bytes + at + sizeof(header),
				    (gssize)(header.content_size / 8 - sizeof(header)));
	}
	return true;
}

/* The last character of the string or comment that begins at `at`, `at` for any other, or NULL. */
static const char *token_end(const char *at)
{
	if (g_str_has_prefix(at, "/*"))
		return strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 1 : NULL;
	if (*at != '"' && *at != '\'')
		return at;
	for (const char *end = at + 1; *end && *end != '\n'; end += 1 + (*end == '\\' && end[1]))
		if (*end == *at)
			return end;
	return NULL;
}

/* Babeltrace 2.0's parser never returns from a string that does not end. */
static bool is_balanced(const char *text)
{
	long depth = 0;
	char last = ';';

	for (const char *at = text; *at; at++) {
		const char *end = *at == '/' || *at == '"' || *at == '\'' ? token_end(at) : at;

		if (!end)
			return false;
		depth += (*at == '{') - (*at == '}');
		if (end == at && !g_ascii_isspace(*at))
			last = *at;
		at = end;
	}
	return !depth && last == ';';
}

static bool parse_uuid(const char *text, uint8_t *uuid)
{
	static const char key[] = "uuid = \"";
	const char *at = strstr(text, key);

	if (!at)
		return false;
	at += strlen(key);
	for (size_t i = 0; i < UUID_SIZE; i++, at += 2) {
		at += *at == '-';
		if (!g_ascii_isxdigit(at[0]) || !g_ascii_isxdigit(at[1]))
			return false;
		uuid[i] = g_ascii_xdigit_value(at[0]) << 4 | g_ascii_xdigit_value(at[1]);
	}
	return true;
}

static enum metadata_kind classify(const GString *text, uint8_t *uuid)
{
	if (!g_str_has_prefix(text->str, "/* CTF 1."))
		return METADATA_FOREIGN;
	if (strlen(text->str) != text->len || !is_balanced(text->str))
		return METADATA_DAMAGED;
	if (!parse_uuid(text->str, uuid) || !strstr(text->str, "\"lttng-ust\""))
		return METADATA_FOREIGN;
	if (strstr(text->str, "\"" EVENT_PROVIDER ":"))
		return METADATA_OURS;
	return strstr(text->str, "\nevent {") ? METADATA_FOREIGN : METADATA_NO_EVENTS;
}

enum metadata_kind metadata_check(const char *path, uint8_t *uuid)
{
	const uint32_t magic = METADATA_MAGIC;
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char *bytes = NULL;
	GStatBuf status;
	size_t size;

	if (g_stat(path, &status) == 0 && status.st_size > MAX_METADATA_SIZE)
		return METADATA_FOREIGN;
	if (!g_file_get_contents(path, &bytes, &size, NULL))
		return METADATA_DAMAGED;
	if (size < sizeof(magic) || memcmp(bytes, &magic, sizeof(magic)) != 0)
		g_string_append_len(text, bytes, (gssize)size);
	else if (!unpack_metadata(bytes, size, text))
		return METADATA_DAMAGED;
	return classify(text, uuid);
}

/* The times matter because Babeltrace orders a stream's packets by them, and asserts on them. */
static bool follows(const struct packet_header *header, const struct packet_header *previous)
{
	return memcmp(header, previous, offsetof(struct packet_header, begin_time)) == 0 &&
	       header->content_size >= 8 * sizeof(*header) && header->packet_size % 8 == 0 &&
	       header->packet_size >= header->content_size &&
	       header->begin_time >= previous->begin_time && header->end_time <= INT64_MAX / 2 &&
	       (header->begin_time <= header->end_time || !header->end_time) &&
	       header->sequence >= previous->sequence && header->discarded >= previous->discarded;
}

static void walk_packets(int file, struct packet_header previous, struct stream_check *check)
{
	struct packet_header header;

	while (pread(file, &header, sizeof(header), (off_t)check->whole_size) == sizeof(header) &&
	       follows(&header, &previous)) {
		const uint64_t left = check->size - check->whole_size;

		check->packets++;
		if (header.packet_size / 8 > left) {
			check->cut_size = MIN(left, header.content_size / 8);
			return;
		}
		check->whole_size += header.packet_size / 8;
		previous = header;
	}
}

struct stream_check stream_check(const char *path, const uint8_t *uuid)
{
	const int file = open(path, O_RDONLY | O_CLOEXEC);
	struct packet_header first = {0};
	struct stream_check check = {0};

	if (file < 0)
		return check;
	check.size = (uint64_t)MAX(lseek(file, 0, SEEK_END), 0);
	check.is_stream = pread(file, &first, sizeof(first), 0) > 0 &&
			  first.magic == PACKET_MAGIC &&
			  memcmp(first.trace_uuid, uuid, UUID_SIZE) == 0;
	if (check.is_stream)
		walk_packets(file, first, &check);
	close(file);
	return check;
}

int stream_compare_index(const char *index_path, const struct stream_check *check)
{
	g_autofree char *bytes = NULL;
	uint32_t entry_size;
	size_t size;

	if (!g_file_get_contents(index_path, &bytes, &size, NULL))
		return 0;
	if (size < INDEX_HEADER_SIZE)
		return -1;
	memcpy(&entry_size, bytes + INDEX_HEADER_SIZE - sizeof(entry_size), sizeof(entry_size));
	entry_size = GUINT32_FROM_BE(entry_size);
	if (!entry_size || (size - INDEX_HEADER_SIZE) % entry_size)
		return -1;

	const uint64_t entries = (size - INDEX_HEADER_SIZE) / entry_size;

	return (entries > check->packets) - (entries < check->packets);
}

static bool copy_start(int from, int to, uint64_t size)
{
	for (off_t done = 0; (uint64_t)done < size;)
		if (sendfile(to, from, &done, size - (uint64_t)done) <= 0)
			return false;
	return true;
}

/* Babeltrace then reads the cut packet's events until the file ends in one of them. */
static bool shorten_cut_packet(int file, const struct stream_check *check)
{
	const uint64_t sizes[] = {8 * check->cut_size, 8 * check->cut_size};
	const off_t at = (off_t)(check->whole_size + offsetof(struct packet_header, content_size));

	return !check->cut_size || pwrite(file, sizes, sizeof(sizes), at) == sizeof(sizes);
}

bool stream_salvage(const char *path, const struct stream_check *check, const char *copy_path,
		    GError **error)
{
	const int from = open(path, O_RDONLY | O_CLOEXEC);
	const int to = open(copy_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	const bool ok = from >= 0 && to >= 0 &&
			copy_start(from, to, check->whole_size + check->cut_size) &&
			shorten_cut_packet(to, check);

	if (!ok)
		cli_set_error(
			error,
			"cannot copy the readable part of %s to %s: %s; set TMPDIR to a folder with room",
			path, copy_path, g_strerror(errno));
	if (from >= 0)
		close(from);
	if (to >= 0)
		close(to);
	return ok;
}
