/*
 * The events of tracepoints/events/symbols.h. Each library and image is scanned at most once, and
 * only when the result is needed. All but the first function need the registry's lock.
 */
#ifndef OFFTRACE_RUNTIME_REGISTRY_SYMBOL_EVENTS_H
#define OFFTRACE_RUNTIME_REGISTRY_SYMBOL_EVENTS_H

#include "src/binary/scanner.h"
#include "src/runtime/registry/registry.h"

/* Calls the loader, so it has to come before a listener's state dump, which may not. */
void symbol_events_load_scanner(void);

/* After the library's entry events. */
void symbol_events_of_library(struct library *library);

/* Before the image is loaded on a device, so that a failure to load it can be explained. */
void symbol_events_of_image(const struct image *image);

void symbol_events_of_entry(const struct entry *entry);

/* Needs no listener. NULL without the scanner. */
const struct image_scan *image_scan(const struct image *image);

/* Needs no listener. Empty without the scanner. */
const struct units *library_units(struct library *library);

/* For a library that is gone. */
void symbol_events_forget(struct library *library);

#endif
