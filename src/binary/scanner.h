/*
 * What the symbols and code of a library and its images say, as values that borrow nothing. A scan
 * keeps no state and needs only its arguments, so any process can make it.
 */
#ifndef OFFTRACE_BINARY_SCANNER_H
#define OFFTRACE_BINARY_SCANNER_H

#include "src/binary/units.h"

struct scanned_library {
	const char *path;
	const char *build; /* As it was loaded. A file of another build counts as missing. */
	const struct scanned_entry *entries;
	size_t entry_count;
};

/* A variable that an image's code uses and that has no entry, once for each possible host copy. */
struct unlisted_variable {
	uint32_t symbol; /* Numbers it within the image, from 1. */
	char *name, *file;
	enum linkage linkage;
	uint64_t host;	/* In the library's file; 0 if that has no copy of it. */
	uint64_t place; /* In the image's. */
	uint64_t size;
	bool is_certain;
};

/* `kernel` and `entry` are positions in the table, from 1. */
struct variable_use {
	uint32_t kernel;	/* 0 for code that any kernel might call through a pointer. */
	uint32_t entry, symbol; /* One of them is 0. */
	char *name;
};

struct image_scan {
	struct unlisted_variable *variables;
	struct variable_use *uses;
	size_t variable_count, use_count;
	bool is_complete; /* False if the image is stripped or too big. */
};

/* All that symbol-scan.so exports. The two that free take NULL. */
struct scanner {
	struct units *(*scan_units)(const struct scanned_library *library);
	struct image_scan *(*scan_image)(const struct scanned_library *library, const void *bytes,
					 size_t size);
	void (*free_units)(struct units *units);
	void (*free_image)(struct image_scan *scan);
};

__attribute__((visibility("default"))) extern const struct scanner offtrace_scanner;

#endif
