#include "src/check/memory/host_memory.h"

#include <link.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define LOWEST_ADDRESS ((uintptr_t)1 << 16)
#define HIGHEST_ADDRESS ((uintptr_t)1 << 47)

/* Where Linux puts all but a fixed-address program and its heap. Few numbers are as large. */
#define LOWEST_RANDOM_ADDRESS ((uintptr_t)1 << 46)

#define LARGEST_PROGRAM ((uintptr_t)1 << 28)
#define FUNCTION_ALIGNMENT 16

static struct range heap_block_at(uintptr_t address)
{
	struct heap_block block;

	if (!preload || address < LOWEST_ADDRESS || address >= HIGHEST_ADDRESS ||
	    !preload->find_block(address, &block))
		return (struct range){0};
	return range_at(block.begin, block.size);
}

void host_memory_follow(struct mirror *mirror)
{
	struct range block = heap_block_at(mirror->host.begin);

	if (!range_size(block))
		block = heap_block_at(mirror->host.end - 1);
	if (!range_size(block))
		return;
	if (mirror->host.begin >= block.begin && mirror->host.end <= block.end) {
		preload->follow_block(block.begin);
		return;
	}
	/* Its neighbours come and go, which is not another fault. */
	mirror->has_lost_host = true;
	mirror_leave_host(mirror);
	EMIT(heap_overrun, .mapping = mirror->id.begin, .heap_block = block.begin,
	     .heap_size = range_size(block));
}

void host_memory_check_section(struct range section, uint32_t variable)
{
	const struct range block = heap_block_at(section.begin);

	if (range_size(block) && section.end > block.end)
		EMIT(heap_overrun, .heap_block = block.begin, .heap_size = range_size(block),
		     .variable = variable, .host = section.begin, .size = range_size(section));
}

/* The system reads for us: it cannot fault, and neither a watchpoint nor a sanitizer sees it. */
bool host_memory_read(void *to, uintptr_t from, size_t size)
{
	const struct iovec target = {to, size};
	const struct iovec source = {(void *)from, size};

	return syscall(SYS_process_vm_readv, getpid(), &target, 1L, &source, 1L, 0L) ==
	       (ssize_t)size;
}

bool host_memory_read_mapped(void *to, const struct mirror *mirror, struct range offsets)
{
	return !mirror->has_lost_host &&
	       host_memory_read(to, mirror->host.begin + offsets.begin, range_size(offsets));
}

bool host_memory_exists(uintptr_t address)
{
	char byte;

	return address >= LOWEST_ADDRESS && address < HIGHEST_ADDRESS &&
	       host_memory_read(&byte, address, 1);
}

static bool stack_holds(uintptr_t address)
{
	static __thread struct range stack;
	pthread_attr_t attributes;

	if (!stack.end && !pthread_getattr_np(pthread_self(), &attributes)) {
		void *begin;
		size_t size;

		if (!pthread_attr_getstack(&attributes, &begin, &size))
			stack = range_at((uintptr_t)begin, size);
		pthread_attr_destroy(&attributes);
	}
	return range_holds(stack, address) && address >= (uintptr_t)__builtin_frame_address(0);
}

/* Returns the region, which ends the search unless it is REGION_none. */
static int object_region(struct dl_phdr_info *object, size_t size, void *address)
{
	enum host_region region = REGION_none;

	(void)size;
	for (const ElfW(Phdr) *part = object->dlpi_phdr;
	     part < object->dlpi_phdr + object->dlpi_phnum; part++) {
		if (!range_holds(range_at(object->dlpi_addr + part->p_vaddr, part->p_memsz),
				 (uintptr_t)address))
			continue;
		if (part->p_type == PT_GNU_RELRO) {
			region = REGION_constant;
			break;
		}
		if (part->p_type == PT_LOAD && part->p_flags & PF_X)
			region = REGION_code;
		else if (part->p_type == PT_LOAD)
			region = part->p_flags & PF_W ? REGION_static : REGION_constant;
	}
	if (region != REGION_none && !strncmp(object->dlpi_name, "/proc/", strlen("/proc/")))
		return REGION_image;
	/* A reused heap block still holds malloc's links to its own variables. */
	return region == REGION_static && strstr(object->dlpi_name, "/libc.so") ? REGION_other
										: region;
}

static enum host_region known_region(uintptr_t address)
{
	if (range_size(heap_block_at(address)))
		return REGION_heap;
	if (stack_holds(address))
		return REGION_stack;
	return dl_iterate_phdr(object_region, (void *)address);
}

/* A vtable's address is that of its first function. Before that come its offset and its type. */
static bool is_vtable(uintptr_t address)
{
	uintptr_t words[3];

	return address % sizeof(*words) == 0 &&
	       host_memory_read(words, address - 2 * sizeof(*words), sizeof(words)) &&
	       -words[0] < PAGE && known_region(words[2]) == REGION_code;
}

enum host_region host_memory_region(uintptr_t address)
{
	enum host_region region = known_region(address);

	if (region == REGION_constant && is_vtable(address))
		return REGION_vtable;
	return region == REGION_none && host_memory_exists(address) ? REGION_other : region;
}

bool host_memory_starts_heap_block(uintptr_t value)
{
	return value && heap_block_at(value).begin == value;
}

bool host_memory_is_likely_data(uintptr_t value)
{
	if (value < LOWEST_RANDOM_ADDRESS || value >= HIGHEST_ADDRESS)
		return host_memory_starts_heap_block(value);

	enum host_region region = known_region(value);

	return region == REGION_heap || region == REGION_stack || region == REGION_static;
}

static bool is_in_fixed_program(uintptr_t value)
{
	const uintptr_t headers = getauxval(AT_PHDR);

	return value >= headers && value - headers < LARGEST_PROGRAM;
}

/* Compilers align their functions, and leftover return addresses are seldom aligned. */
bool host_memory_is_likely_code(uintptr_t value)
{
	if (value >= HIGHEST_ADDRESS ||
	    (value < LOWEST_RANDOM_ADDRESS && !is_in_fixed_program(value)))
		return false;

	const enum host_region region = known_region(value);

	return region == REGION_code ? value % FUNCTION_ALIGNMENT == 0
				     : region == REGION_constant && is_vtable(value);
}
