/* What the compilers pass for a target region. */
#ifndef OFFTRACE_RUNTIME_ABI_KERNEL_ARGUMENTS_H
#define OFFTRACE_RUNTIME_ABI_KERNEL_ARGUMENTS_H

#include "src/runtime/abi/abi.h"

#define CLANG_19_VERSION 3
#define CLANG_23_VERSION 5 /* No release has 4. */
#define FLAG_NOWAIT 0x1
#define FLAG_CUDA_STYLE 0x2

/* Version 1 (clang 15) stops after the trip count. Clang 14's calls count as version 0. */
struct kernel_arguments {
	uint32_t version;
	uint32_t count;
	void **bases;
	void **begins;
	int64_t *sizes;
	int64_t *types;
	const char **names;
	void **mappers;
	uint64_t trip_count;
	uint64_t flags;
	uint32_t teams[3];
	uint32_t threads[3];
	uint32_t shared_bytes;
};

static inline bool kernel_version_is_known(uint32_t version)
{
	return version <= CLANG_19_VERSION || version == CLANG_23_VERSION;
}

static inline uint64_t kernel_flags(const struct kernel_arguments *arguments)
{
	return arguments->version >= 2 && kernel_version_is_known(arguments->version)
		       ? arguments->flags
		       : 0;
}

static inline struct map_list kernel_map_list(const struct kernel_arguments *arguments)
{
	return (struct map_list){arguments->count,  arguments->bases, arguments->begins,
				 arguments->sizes,  arguments->types, arguments->names,
				 arguments->mappers};
}

#endif
