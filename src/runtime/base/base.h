/* What every file of the runtime uses. */
#ifndef OFFTRACE_RUNTIME_BASE_BASE_H
#define OFFTRACE_RUNTIME_BASE_BASE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))
#define COLD __attribute__((cold, noinline))
/* Static TLS costs no call. The few bytes fit the loader's reserve when the runtime is dlopened. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

#define CACHE_LINE 64

#define load_relaxed(variable) atomic_load_explicit(variable, memory_order_relaxed)
#define load_acquire(variable) atomic_load_explicit(variable, memory_order_acquire)
#define store_relaxed(variable, value) atomic_store_explicit(variable, value, memory_order_relaxed)
#define store_release(variable, value) atomic_store_explicit(variable, value, memory_order_release)

/* Memory for the runtime's own records, freed with free(). Running out of it is fatal. */
__attribute__((returns_nonnull)) void *must_allocate(size_t count, size_t size); /* Zeroed. */
__attribute__((returns_nonnull)) void *must_allocate_lines(size_t size); /* Zeroed and aligned. */
__attribute__((returns_nonnull)) void *must_resize(void *block, size_t count, size_t size);
__attribute__((returns_nonnull)) char *must_copy_string(const char *string);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *must_format(const char *format, ...);

/* Called before that abort, unless it is NULL. It must not allocate. */
extern void (*_Atomic record_out_of_memory)(const char *message);

#endif
