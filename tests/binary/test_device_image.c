#include <string.h>

#include "src/binary/device_image.h"
#include "src/binary/elf_file.h"
#include "src/binary/entry_table.h"
#include "tests/harness/random.h"
#include "tests/harness/unit.h"

/* A wrapper around a small ELF file with one segment and one symbol. */
struct sample {
	char magic[4];
	uint32_t version;
	uint64_t size, record_offset, record_size;
	uint64_t record[3], image_offset, image_size;
	struct elf {
		Elf64_Ehdr header;
		Elf64_Phdr segment;
		Elf64_Sym symbols[2];
		char strings[8];
		Elf64_Shdr sections[3];
	} elf;
};

#define AT(member) offsetof(struct elf, member)

static struct sample sample_for(uint16_t machine)
{
	return (struct sample){
		.magic = IMAGE_WRAPPER_MAGIC,
		.size = sizeof(struct sample),
		.record_offset = offsetof(struct sample, record),
		.image_offset = offsetof(struct sample, elf),
		.image_size = sizeof(struct elf),
		.elf.header = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB,
					   EV_CURRENT},
			       .e_machine = machine,
			       .e_phoff = AT(segment),
			       .e_phnum = 1,
			       .e_shoff = AT(sections),
			       .e_shnum = 3},
		.elf.segment = {.p_type = PT_LOAD, .p_filesz = AT(sections)},
		.elf.symbols[1] = {.st_name = 1, .st_shndx = 2, .st_value = 1, .st_size = 6},
		.elf.strings = "\0level",
		.elf.sections[1] = {.sh_type = SHT_SYMTAB,
				    .sh_offset = AT(symbols),
				    .sh_size = 2 * sizeof(Elf64_Sym),
				    .sh_link = 2},
		.elf.sections[2] = {.sh_type = SHT_STRTAB, .sh_offset = AT(strings), .sh_size = 8},
	};
}

TEST(wrapped_and_bare_images_are_the_same)
{
	const struct sample sample = sample_for(EM_X86_64);
	struct device_image wrapped;
	struct device_image bare;

	device_image_parse(&wrapped, &sample, sizeof(sample));
	device_image_parse(&bare, &sample.elf, sizeof(sample.elf));
	assert_null(wrapped.defect);
	assert_string_equal(wrapped.architecture, "x86_64");
	assert_ptr_equal(wrapped.bytes, bare.bytes);
	assert_int_equal(wrapped.size, bare.size);
	assert_int_equal(wrapped.wrapper_size, sizeof(sample));
	assert_int_equal(bare.wrapper_size, 0);
}

TEST(both_cubin_headers_give_their_architecture)
{
	struct sample sample = sample_for(EM_CUDA);
	struct device_image image;

	sample.elf.header.e_ident[EI_ABIVERSION] = 7;
	sample.elf.header.e_flags = 0x500550;
	device_image_parse(&image, &sample, sizeof(sample));
	assert_string_equal(image.architecture, "sm_80");
	sample.elf.header.e_ident[EI_ABIVERSION] = 8;
	sample.elf.header.e_flags = 0x06005a04;
	device_image_parse(&image, &sample, sizeof(sample));
	assert_string_equal(image.architecture, "sm_90");
	assert_int_equal(image.format, IMAGE_cubin);
}

TEST(bitcode_is_named)
{
	struct device_image image;

	device_image_parse(&image, "BC\xc0\xde....", 8);
	assert_int_equal(image.format, IMAGE_bitcode);
	assert_non_null(strstr(image.defect, "bitcode"));
}

/* On the heap and at its exact size, so that a sanitizer sees any step outside. */
static void *exact_copy(const void *bytes, size_t size)
{
	return memcpy(malloc(size ? size : 1), bytes, size);
}

static void assert_refused(const void *bytes, size_t size)
{
	void *copy = exact_copy(bytes, size);
	struct device_image image;

	device_image_parse(&image, copy, size);
	assert_non_null(image.defect);
	assert_int_equal(image.machine, EM_NONE);
	free(copy);
}

TEST(every_truncation_is_refused)
{
	const struct sample sample = sample_for(EM_X86_64);

	for (size_t size = 0; size < sizeof(sample); size++)
		assert_refused(&sample, size);
	for (size_t size = 0; size < sizeof(sample.elf); size++)
		assert_refused(&sample.elf, size);
}

/* Returns how many symbols have their bytes in the image. */
static size_t read_all_symbols(const struct device_image *image)
{
	Elf *elf = elf_file_from_memory(image->bytes, image->size);
	const struct elf_symbols symbols = elf_symbols_open(elf, SHT_SYMTAB);
	size_t count = 0;
	GElf_Sym symbol;

	for (size_t i = 0; i < symbols.count; i++) {
		assert_true(strlen(elf_symbols_read(&symbols, i, &symbol)) < image->size);

		const char *bytes = elf_symbol_bytes(elf, &symbol);

		assert_true(!bytes || symbol.st_size <= image->size);
		count += bytes != NULL;
	}
	elf_file_section(elf, ".text");
	elf_end(elf);
	return count;
}

TEST(damaged_images_are_refused_or_read_within_bounds)
{
	const struct sample sample = sample_for(EM_CUDA);
	size_t symbols = 0;

	for (size_t round = 0; round < 20000; round++) {
		unsigned char *bytes = exact_copy(&sample, sizeof(sample));
		struct device_image image;

		for (uint64_t hits = 1 + random_below(4); hits; hits--)
			bytes[random_below(sizeof(sample))] =
				random_below(2) ? 0xff : random_below(256);
		device_image_parse(&image, bytes, sizeof(sample));
		assert_true((const unsigned char *)image.bytes + image.size <=
			    bytes + sizeof(sample));
		if (!image.defect)
			symbols += read_all_symbols(&image);
		free(bytes);
	}
	assert_true(symbols > 1000);
}

TEST(seven_old_entries_are_not_four_new_ones)
{
	/* A requires record comes first, and its name's address ends as a version of 1 would. */
	const uint64_t old[7][4] = {{0, 0x10001, 0, UINT64_C(8) << 32 | 0x10},
				    {0x2000, 0x3000, 4, 1}};
	const uint64_t new[4][7] = {
		{0, 0x10001, 0x2000, 0x3000, 0}, {0, 0x20001}, {0, 0x10001}, {0, 0x10001}};
	struct entry_table table;
	struct entry_record record;

	assert_true(entry_table_open(&table, old, sizeof(old)));
	assert_int_equal(table.count, 7);
	assert_true(entry_table_read(&table, 0, &record));
	assert_int_equal(record.requires_flags, REQUIRES_UNIFIED_SHARED_MEMORY);
	assert_true(entry_table_read(&table, 1, &record));
	assert_int_equal(record.kind, ENTRY_link);

	assert_true(entry_table_open(&table, new, sizeof(new)));
	assert_int_equal(table.count, 4);
	assert_true(entry_table_read(&table, 0, &record));
	assert_int_equal(record.kind, ENTRY_kernel);
	assert_int_equal(record.host, 0x2000);
	assert_false(entry_table_read(&table, 1, &record));
	assert_false(entry_table_open(&table, old, 40));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(wrapped_and_bare_images_are_the_same),
		cmocka_unit_test(both_cubin_headers_give_their_architecture),
		cmocka_unit_test(bitcode_is_named),
		cmocka_unit_test(every_truncation_is_refused),
		cmocka_unit_test(damaged_images_are_refused_or_read_within_bounds),
		cmocka_unit_test(seven_old_entries_are_not_four_new_ones),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
