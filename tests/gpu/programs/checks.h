/* Checks of results on a GPU. Each runs in a process of its own, and ends it if it fails. */
#ifndef OFFTRACE_GPU_CHECKS_H
#define OFFTRACE_GPU_CHECKS_H

#include <omp.h>
#include <stdbool.h>
#include <stdlib.h>

/* clang-format off */
#define CHECKS(X) \
	X(geometry) X(reductions) X(globals) X(indirect) X(mappers) X(printf) X(settings) \
	X(nowait) X(threads) X(allocators) X(copies) X(out_of_memory) X(fork) \
	X(interop) X(unmap_in_use) X(own_context) X(reset)
/* clang-format on */

#define DECLARE_CHECK(name) void check_##name(void);
CHECKS(DECLARE_CHECK)

void expect(bool holds, const char *text, const char *file, int line);
#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)

/* LLVM's extensions, which omp.h does not declare. */
void *llvm_omp_target_alloc_host(size_t size, int device);
void *llvm_omp_target_alloc_shared(size_t size, int device);
void llvm_omp_target_free_host(void *block, int device);
void llvm_omp_target_free_shared(void *block, int device);
void *llvm_omp_target_lock_mem(void *host, size_t size, int device);
void llvm_omp_target_unlock_mem(void *host, int device);

#endif
