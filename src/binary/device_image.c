#include "src/binary/device_image.h"

#include <stdio.h>
#include <string.h>

#include "src/binary/elf_file.h"

#define BITCODE_MAGIC "BC\xc0\xde"
#define MAGIC_SIZE 4

struct wrapper_header {
	char magic[MAGIC_SIZE];
	uint32_t version;
	uint64_t size;
	uint64_t record_offset;
	uint64_t record_size;
};

struct wrapper_record {
	uint16_t image_kind;
	uint16_t language;
	uint32_t flags;
	uint64_t strings_offset;
	uint64_t string_count;
	uint64_t image_offset;
	uint64_t image_size;
};

static bool has_magic(const struct device_image *image, const char *magic)
{
	return image->size >= MAGIC_SIZE && !memcmp(image->bytes, magic, MAGIC_SIZE);
}

static bool unwrap(struct device_image *image)
{
	const unsigned char *bytes = image->bytes;
	struct wrapper_header header;
	struct wrapper_record record;

	if (image->size < sizeof(header))
		return false;
	memcpy(&header, bytes, sizeof(header));
	if (header.size > image->size ||
	    !range_fits(header.record_offset, sizeof(record), header.size))
		return false;
	memcpy(&record, bytes + header.record_offset, sizeof(record));
	if (!range_fits(record.image_offset, record.image_size, header.size))
		return false;
	image->wrapper_size = header.size;
	image->bytes = bytes + record.image_offset;
	image->size = record.image_size;
	return true;
}

uint32_t cubin_sm_number(const Elf64_Ehdr *header)
{
	const unsigned first_version_with_second_byte = 8;

	if (header->e_ident[EI_ABIVERSION] >= first_version_with_second_byte)
		return (header->e_flags >> 8) & 0xff;
	return header->e_flags & 0xff;
}

/* A loader that maps a segment past the end of its file dies of SIGBUS. */
static bool is_whole(Elf *elf, const GElf_Ehdr *header, size_t size)
{
	GElf_Phdr segment;

	for (int i = 0; i < header->e_phnum; i++) {
		if (!gelf_getphdr(elf, i, &segment) ||
		    !range_fits(segment.p_offset, segment.p_filesz, size))
			return false;
	}
	return range_fits(header->e_shoff, (uint64_t)header->e_shnum * sizeof(Elf64_Shdr), size);
}

static void name_architecture(struct device_image *image, const GElf_Ehdr *header)
{
	const size_t room = sizeof(image->architecture);

	if (header->e_machine == EM_CUDA)
		snprintf(image->architecture, room, "sm_%u", cubin_sm_number(header));
	else if (header->e_machine == EM_X86_64)
		snprintf(image->architecture, room, "x86_64");
	else if (header->e_machine == EM_AMDGPU)
		snprintf(image->architecture, room, "amdgcn");
	else
		snprintf(image->architecture, room, "ELF machine %u", header->e_machine);
}

static void parse_elf(struct device_image *image)
{
	Elf *elf = elf_file_from_memory(image->bytes, image->size);
	GElf_Ehdr header;

	image->format = IMAGE_elf;
	image->defect = "the ELF file is truncated or damaged; rebuild the program";
	if (elf && gelf_getclass(elf) == ELFCLASS64 && gelf_getehdr(elf, &header)) {
		name_architecture(image, &header);
		image->without_plugin =
			"no plugin runs this architecture; build for the host or for an NVIDIA GPU";
		if (header.e_machine == EM_CUDA) {
			image->format = IMAGE_cubin;
			image->without_plugin =
				"no CUDA plugin is installed; build offtrace with --with-cuda";
			image->is_plugin_optional = true;
		}
		if (is_whole(elf, &header, image->size)) {
			image->machine = header.e_machine;
			image->defect = NULL;
		}
	}
	elf_end(elf);
}

void device_image_parse(struct device_image *image, const void *bytes, size_t size)
{
	*image = (struct device_image){.bytes = bytes, .size = size, .architecture = "unknown"};
	if (has_magic(image, IMAGE_WRAPPER_MAGIC) && !unwrap(image)) {
		image->defect = "its offload wrapper is truncated or damaged; rebuild the program";
	} else if (has_magic(image, BITCODE_MAGIC)) {
		image->format = IMAGE_bitcode;
		image->defect =
			"it is LLVM bitcode, which needs a JIT compiler; rebuild without -fopenmp-target-jit";
	} else if (!has_magic(image, ELFMAG)) {
		image->defect = "it is neither an ELF file nor LLVM bitcode; rebuild the program";
	} else if ((uintptr_t)image->bytes % _Alignof(Elf64_Ehdr)) {
		image->defect = "it is not aligned to 8 bytes; rebuild the program";
	} else {
		parse_elf(image);
	}
}
