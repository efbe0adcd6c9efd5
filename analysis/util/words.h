/* Numbers in words, for use as arguments: each result lasts to the end of the enclosing block. */
#ifndef OFFTRACE_UTIL_WORDS_H
#define OFFTRACE_UTIL_WORDS_H

#include "src/util/printing.h"
#include "tracepoints/event_text.h"

/* "1 kernel", "1,200 kernels". Without a noun, only the number. */
#define COUNT_TEXT(count, noun) words_count(&TEXT_ON_STACK(80), count, noun)
const char *words_count(struct text *text, uint64_t count, const char *noun);

#endif
