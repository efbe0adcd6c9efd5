#include "src/trace/metadata.h"

#include <glib/gstdio.h>
#include <string.h>

#include "src/trace/files.h"
#include "src/trace/side_file.h"
#include "tracepoints/events.h"

#define METADATA_MAGIC 0x75d11d57
#define MAX_METADATA_SIZE (64 << 20)
/* CTF 2 has one before each JSON fragment. */
#define RECORD_SEPARATOR "\x1e"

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

static enum metadata_kind classify_ctf_1(const GString *text, uint8_t *uuid)
{
	if (strlen(text->str) != text->len || !is_balanced(text->str))
		return METADATA_DAMAGED;
	if (!parse_uuid(text->str, uuid) || !strstr(text->str, "\"lttng-ust\""))
		return METADATA_FOREIGN;
	if (strstr(text->str, "\"" EVENT_PROVIDER ":"))
		return METADATA_OURS;
	return strstr(text->str, "\nevent {") ? METADATA_FOREIGN : METADATA_NO_EVENTS;
}

static enum metadata_kind classify_ctf_2(const GString *text, uint8_t *uuid)
{
	g_auto(GStrv) fragments = g_strsplit(text->str + 1, RECORD_SEPARATOR, -1);
	bool has_events = false;

	for (char **at = fragments; *at; at++) {
		g_autoptr(json_t) fragment = json_loads(*at, JSON_DECODE_INT_AS_REAL, NULL);
		const char *type = side_get_text(fragment, "type");
		const json_t *bytes = json_object_get(fragment, "uuid");

		if (!fragment)
			return METADATA_DAMAGED;
		for (size_t i = 0; g_str_equal(type, "preamble") && i < UUID_SIZE; i++)
			uuid[i] = (uint8_t)json_number_value(json_array_get(bytes, i));
		has_events |= g_str_equal(type, "event-record-class");
	}
	if (!strstr(text->str, "\"lttng-ust\""))
		return METADATA_FOREIGN;
	if (strstr(text->str, "\"" EVENT_PROVIDER ":"))
		return METADATA_OURS;
	return has_events ? METADATA_FOREIGN : METADATA_NO_EVENTS;
}

static struct metadata classify(const GString *text)
{
	struct metadata metadata = {.kind = METADATA_FOREIGN};

	metadata.is_ctf_2 = g_str_has_prefix(text->str, RECORD_SEPARATOR "{");
	if (metadata.is_ctf_2)
		metadata.kind = classify_ctf_2(text, metadata.uuid);
	else if (g_str_has_prefix(text->str, "/* CTF 1."))
		metadata.kind = classify_ctf_1(text, metadata.uuid);
	return metadata;
}

struct metadata metadata_check(const char *path)
{
	const uint32_t magic = METADATA_MAGIC;
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char *bytes = NULL;
	GStatBuf status;
	size_t size;

	if (g_stat(path, &status) == 0 && status.st_size > MAX_METADATA_SIZE)
		return (struct metadata){.kind = METADATA_FOREIGN};
	if (!g_file_get_contents(path, &bytes, &size, NULL))
		return (struct metadata){.kind = METADATA_DAMAGED};
	if (size < sizeof(magic) || memcmp(bytes, &magic, sizeof(magic)) != 0)
		g_string_append_len(text, bytes, (gssize)size);
	else if (!unpack_metadata(bytes, size, text))
		return (struct metadata){.kind = METADATA_DAMAGED};
	return classify(text);
}

gboolean metadata_copy_declarations(const char *from, const char *to)
{
	static const char end[] = "\n};\n";
	g_autofree char *text = NULL;
	const char *last =
		g_file_get_contents(from, &text, NULL, NULL) ? g_strrstr(text, end) : NULL;

	return !last ||
	       (files_make_parents(to) && files_replace(to, text, last - text + strlen(end), NULL));
}
