/* The header and the variables of a cubin, read from the file and not from the device. */
#ifndef OFFTRACE_CUDA_CUBIN_H
#define OFFTRACE_CUDA_CUBIN_H

#include "plugins/offtrace-plugin.h"

struct cubin;

struct cubin_symbol {
	const char *name;
	size_t index;	   /* In the symbol table. */
	const void *bytes; /* NULL if the file does not hold them. */
	size_t size;
};

/* 90 for sm_90. */
bool cubin_read_sm(const struct offtrace_image *image, int *sm, struct offtrace_error *error);

/* The image must outlive the cubin, and symbols last until cubin_close. */
struct cubin *cubin_open(const struct offtrace_image *image, struct offtrace_error *error);
void cubin_close(struct cubin *cubin);

/* NULL if there is none. */
const struct cubin_symbol *cubin_find(const struct cubin *cubin, const char *name);
/* The first of `count` symbols in a row. */
const struct cubin_symbol *cubin_find_prefix(const struct cubin *cubin, const char *prefix,
					     size_t *count);

/* Whether any code or data of the image holds the symbol's address. */
bool cubin_refers_to(const struct cubin *cubin, const char *name);

#endif
