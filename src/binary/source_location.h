/* The strings in which compilers give a construct's place and a clause's variable. */
#ifndef OFFTRACE_BINARY_SOURCE_LOCATION_H
#define OFFTRACE_BINARY_SOURCE_LOCATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A part of the parsed string; empty where the compiler said "unknown". */
struct span {
	const char *bytes;
	size_t length;
};

struct source_location {
	struct span name; /* A construct's function, or a variable's expression. */
	struct span file;
	uint32_t line;
	uint32_t column;
	uint32_t line_without_file; /* Of a construct whose `line` is 0 for that reason. */
	bool is_fortran;	    /* Of a variable. */
};

/* ";file;function;line;column;;". Both return false for a string of any other form. */
bool source_location_of_construct(struct source_location *location, const char *string);

/* Clang's ";expression;file;line;column;;" or flang's ";file;name;line;column;;". */
bool source_location_of_variable(struct source_location *location, const char *string);

#endif
