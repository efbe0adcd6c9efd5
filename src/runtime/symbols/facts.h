/*
 * Emits what the symbol tables say: the events of tracepoints/events/symbols.h. Emit only while
 * someone listens. These keep no state, take no lock and do not call the dynamic loader.
 */
#ifndef OFFTRACE_SYMBOLS_FACTS_H
#define OFFTRACE_SYMBOLS_FACTS_H

#include "src/runtime/registry.h"
#include "src/runtime/symbols/units.h"

/* Emits nothing, so it needs no listener. A unit's `file` lasts only for the visit. */
void symbol_facts_visit_units(const struct library *library, unit_visitor *visit, void *context);

/* After the library's entry events. */
void symbol_facts_emit_library(const struct library *library);

/* Before the image is loaded on a device, so that a failure to load it can be explained. */
void symbol_facts_emit_image(const struct image *image);

#endif
