/* Numbers and lists in words. */
#ifndef OFFTRACE_UTIL_WORDS_H
#define OFFTRACE_UTIL_WORDS_H

#include "src/util/printing.h"
#include "tracepoints/event_text.h"

/* "1 kernel", "1,200 kernels". Without a noun, only the number. It lasts to the block's end. */
#define COUNT_TEXT(count, noun) words_count(&TEXT_ON_STACK(80), count, noun)
const char *words_count(struct text *text, uint64_t count, const char *noun);

/* "a, b and c", or after `most` names "a, b and 5 more". The caller frees it. */
char *words_list(const char *const *names, size_t count, size_t most);

#endif
