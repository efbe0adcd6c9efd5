#include "src/cli/inspect/binary.h"

#include <string.h>

#include "src/binary/entry_table.h"
#include "src/cli/message.h"

#define IMAGE_LIMIT 256

/* The descriptor has the same layout, with a count and an array for `start` and `end`. */
struct image_record {
	uint64_t start, end;
	uint64_t entries[2];
};

static bool find_entry_section(Elf *elf, GElf_Shdr *header)
{
	return gelf_getshdr(elf_file_section(elf, "llvm_offload_entries"), header) ||
	       gelf_getshdr(elf_file_section(elf, "omp_offloading_entries"), header);
}

static bool read_entries(struct binary *binary, const GElf_Shdr *section)
{
	const void *bytes = memory_image_bytes(&binary->memory, section->sh_addr, section->sh_size);
	struct entry_record record;
	struct entry_table table;

	if ((section->sh_size && !bytes) || !entry_table_open(&table, bytes, section->sh_size))
		return false;
	for (size_t i = 0; i < table.count; i++) {
		if (!entry_table_read(&table, i, &record))
			continue;

		const char *name = memory_image_string(&binary->memory, record.name);
		const struct scanned_entry entry = {record.kind, name, record.size,
						    record.requires_flags};

		if (!name)
			return false;
		g_array_append_val(binary->entries, entry);
	}
	return true;
}

static void add_image(struct binary *binary, const struct image_record *record)
{
	const uint64_t size = record->end - record->start;
	const void *bytes = memory_image_bytes(&binary->memory, record->start, size);
	struct device_image image;

	device_image_parse(&image, bytes, bytes ? size : 0);
	g_array_append_val(binary->images, image);
}

/* False unless this is the descriptor: its array's records name the same table as it does. */
static bool read_descriptor(struct binary *binary, const struct image_record *descriptor)
{
	const uint32_t count = (uint32_t)descriptor->start;
	const char *array = count <= IMAGE_LIMIT
				    ? memory_image_bytes(&binary->memory, descriptor->end,
							 count * sizeof(*descriptor))
				    : NULL;
	struct image_record record;

	for (uint32_t i = 0; array && i < count; i++) {
		memcpy(&record, array + i * sizeof(record), sizeof(record));
		if (memcmp(record.entries, descriptor->entries, sizeof(record.entries)) != 0)
			break;
		add_image(binary, &record);
	}
	return binary->images->len;
}

/* A stripped file has no symbol for the descriptor, but it ends in the bounds of the table. */
static void read_images(struct binary *binary, const GElf_Shdr *section)
{
	const char *file = g_mapped_file_get_contents(binary->memory.file);
	const char *end = file + g_mapped_file_get_length(binary->memory.file);
	struct image_record record = {
		.entries = {section->sh_addr, section->sh_addr + section->sh_size}};
	const size_t head = offsetof(struct image_record, entries);

	for (const char *at = file + head;
	     (at = memmem(at, (size_t)(end - at), record.entries, sizeof(record.entries))); at++) {
		memcpy(&record, at - head, head);
		if (read_descriptor(binary, &record))
			return;
	}
}

static bool imports(Elf *elf, const char *name)
{
	const struct elf_symbols symbols = elf_symbols_open(elf, SHT_DYNSYM);
	GElf_Sym symbol;

	for (size_t i = 0; i < symbols.count; i++) {
		if (g_str_equal(elf_symbols_read(&symbols, i, &symbol), name))
			return symbol.st_shndx == SHN_UNDEF;
	}
	return false;
}

static gboolean read_offload_code(struct binary *binary, GError **error)
{
	Elf *elf = binary->memory.elf;
	GElf_Shdr section;

	binary->is_program = elf_file_section(elf, ".interp");
	binary->offloads = find_entry_section(elf, &section);
	binary->states_by_calls = imports(elf, "__tgt_register_requires");
	if (binary->offloads && !read_entries(binary, &section))
		return fail_with(error, "the offload entries of %s are damaged; rebuild it",
				 binary->path);
	if (binary->offloads)
		read_images(binary, &section);
	binary->units = units_find(binary->offloads ? elf : NULL,
				   (const void *)binary->entries->data, binary->entries->len);
	return TRUE;
}

struct binary *binary_open(const char *path, GError **error)
{
	struct binary *binary = g_new0(struct binary, 1);

	binary->path = g_strdup(path);
	binary->images = g_array_new(FALSE, FALSE, sizeof(struct device_image));
	binary->entries = g_array_new(FALSE, FALSE, sizeof(struct scanned_entry));
	if (memory_image_open(&binary->memory, path, error) && read_offload_code(binary, error))
		return binary;
	binary_free(binary);
	return NULL;
}

void binary_free(struct binary *binary)
{
	memory_image_close(&binary->memory);
	g_array_unref(binary->images);
	g_array_unref(binary->entries);
	units_free(binary->units);
	g_free(binary->path);
	g_free(binary);
}

bool binary_knows_flags(const struct binary *binary, const struct unit *unit)
{
	return unit->flags || unit->is_exact || !binary->states_by_calls;
}
