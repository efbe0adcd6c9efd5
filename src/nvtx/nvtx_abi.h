/* What NVTX gives a tool that it injects, so that no build needs its header. */
#ifndef OFFTRACE_NVTX_ABI_H
#define OFFTRACE_NVTX_ABI_H

#include <stddef.h>
#include <stdint.h>

#define NVTX_CALLBACKS 1

enum nvtx_module {
	NVTX_CORE = 1,
	NVTX_DOMAINS = 5,
};

/* The places of the functions in the two modules' tables. */
enum {
	NVTX_START = 4,
	NVTX_START_TEXT,
	NVTX_START_WIDE,
	NVTX_END,
	NVTX_PUSH,
	NVTX_PUSH_TEXT,
	NVTX_PUSH_WIDE,
	NVTX_POP,
};
enum {
	NVTX_DOMAIN_START = 2,
	NVTX_DOMAIN_END,
	NVTX_DOMAIN_PUSH,
	NVTX_DOMAIN_POP,
	NVTX_REGISTER_TEXT = 10,
	NVTX_REGISTER_WIDE,
};

enum nvtx_message {
	NVTX_TEXT = 1,
	NVTX_WIDE,
	NVTX_REGISTERED,
};

struct nvtx_attributes {
	uint16_t version, size;
	uint32_t unused[5];
	uint64_t payload;
	int32_t message_kind;
	const void *message;
};

typedef void nvtx_function(void);

struct nvtx_callbacks {
	size_t size;
	int (*get_table)(enum nvtx_module module, nvtx_function ****table, unsigned *count);
};

typedef const void *nvtx_lookup(uint32_t id);

/* Each binary that includes NVTX calls it once. Returns 0 to refuse. */
__attribute__((visibility("default"))) int InitializeInjectionNvtx2(nvtx_lookup *lookup);

#endif
