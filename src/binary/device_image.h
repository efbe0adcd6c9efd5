/* What a device image is, told from its bytes. None of them is trusted. */
#ifndef OFFTRACE_BINARY_DEVICE_IMAGE_H
#define OFFTRACE_BINARY_DEVICE_IMAGE_H

#include <elf.h>

#include "tracepoints/events.h"

#define IMAGE_WRAPPER_MAGIC "\x10\xff\x10\xad"

struct device_image {
	const void *bytes; /* Borrowed: the image itself, inside its wrapper if it has one. */
	size_t size;
	size_t wrapper_size; /* The wrapper's whole length, or 0 for a bare image. */
	enum image_format format;
	uint16_t machine;      /* EM_NONE unless it is a sound ELF file. */
	char architecture[32]; /* "x86_64", "sm_90" */
	const char *defect;    /* Why no device can run it, as a static string, or NULL. */
	/* For a sound image that no plugin runs: what to do, and whether that is ordinary. */
	const char *without_plugin;
	bool is_plugin_optional;
};

/* With a wrapper, `size` may reach past its end. */
void device_image_parse(struct device_image *image, const void *bytes, size_t size);

/* 90 for sm_90, from either form of the header. */
uint32_t cubin_sm_number(const Elf64_Ehdr *header);

#endif
