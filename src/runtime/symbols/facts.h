/*
 * Emits what the symbol tables say: the events of tracepoints/events/symbols.h. Call these only
 * while someone listens. They keep no state, take no lock and do not call the dynamic loader.
 */
#ifndef OFFTRACE_SYMBOLS_FACTS_H
#define OFFTRACE_SYMBOLS_FACTS_H

#include "src/runtime/registry.h"

/* After the library's entry events. */
void symbol_facts_emit_library(const struct library *library);

/* Before the image is loaded on a device, so that a failure to load it can be explained. */
void symbol_facts_emit_image(const struct image *image);

#endif
