/* What marks a file or a symbol as Fortran's. */
#ifndef OFFTRACE_UTIL_FORTRAN_H
#define OFFTRACE_UTIL_FORTRAN_H

#include <stdbool.h>
#include <string.h>
#include <strings.h>

/* The name that is given to the C main function which flang adds to call the program. */
#define FORTRAN_START "(start of a Fortran program)"

static inline bool source_is_fortran(const char *file, size_t length)
{
	static const char *const suffixes[] = {".f",   ".for", ".ftn", ".f77", ".f90",
					       ".f95", ".f03", ".f08", ".f18", ".inc"};

	for (size_t i = 0; i < sizeof(suffixes) / sizeof(*suffixes); i++) {
		const size_t size = strlen(suffixes[i]);

		if (length >= size && !strncasecmp(file + length - size, suffixes[i], size))
			return true;
	}
	return false;
}

/*
 * The user's name at the end of one of flang's symbols, or NULL for any other. Capitals mark the
 * scopes, as in _QMphysicsEscale, and the names between them are in lower case.
 */
static inline const char *fortran_name(const char *symbol)
{
	const char *name = NULL;

	if (strncmp(symbol, "_Q", 2) != 0)
		return NULL;
	for (const char *at = symbol + 2; *at; at++) {
		if (*at >= 'A' && *at <= 'Z')
			name = at + 1;
	}
	return name && *name ? name : NULL;
}

#endif
