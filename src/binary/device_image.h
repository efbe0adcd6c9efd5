/* What a device image is, told from its bytes. None of them is trusted. */
#ifndef OFFTRACE_DEVICE_IMAGE_H
#define OFFTRACE_DEVICE_IMAGE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

#define IMAGE_WRAPPER_MAGIC "\x10\xff\x10\xad"

enum image_type {
	IMAGE_TYPE_UNKNOWN,
	IMAGE_TYPE_ELF,
	IMAGE_TYPE_CUBIN,
	IMAGE_TYPE_BITCODE
};

struct device_image {
	const void *bytes; /* Borrowed: the image itself, inside its wrapper if it has one. */
	size_t size;
	size_t wrapper_size; /* The wrapper's whole length, or 0 for a bare image. */
	enum image_type format;
	uint16_t machine;      /* EM_NONE unless it is a sound ELF file. */
	char architecture[32]; /* "x86_64", "sm_90" */
	const char *defect;    /* Why no device can run it, as a static string, or NULL. */
	/* For a sound image that no installed plugin runs: what to do, and whether that is
	 * ordinary. */
	const char *without_plugin;
	bool is_plugin_optional;
};

/* With a wrapper, `size` may reach past its end. */
void device_image_parse(struct device_image *image, const void *bytes, size_t size);

/* 90 for sm_90, from either form of the header. */
uint32_t cubin_sm_number(const Elf64_Ehdr *header);

#endif
