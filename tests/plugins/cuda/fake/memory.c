/* Blocks of memory. Device addresses are never reused, so a use after free is always caught. */
#include <stdlib.h>
#include <string.h>

#include "fake.h"

#define FIRST_DEVICE_ADDRESS UINT64_C(0x200000000000)
enum {
	ALIGNMENT = 256,
	GAP = 1 << 20,
	POISON = 0xa5
};

enum block_kind {
	DEVICE,
	GLOBAL,
	PINNED,
	MANAGED,
	REGISTERED
};

struct block {
	struct block *next;
	enum block_kind kind;
	CUcontext context; /* NULL for memory that every GPU reaches. */
	CUdeviceptr address;
	size_t size;
	char *bytes; /* NULL once it is freed. */
};

static struct block *blocks;
static CUdeviceptr next_address = FIRST_DEVICE_ADDRESS;

size_t fake_memory_capacity(void)
{
	return fake_setting("FAKE_CUDA_MEMORY", UINT64_C(1) << 30);
}

static struct block *add_block(enum block_kind kind, void *bytes, size_t size)
{
	struct block *block = fake_allocate(sizeof(*block));

	FAKE_REQUIRE(size, "the size is 0");
	if (!bytes) {
		FAKE_REQUIRE(posix_memalign(&bytes, ALIGNMENT, size) == 0,
			     "the host is out of memory");
		memset(bytes, POISON, size);
	}
	*block = (struct block){blocks, kind, NULL, (CUdeviceptr)bytes, size, bytes};
	if (kind == DEVICE || kind == GLOBAL) {
		block->context = fake_current;
		block->address = next_address;
		next_address += (size / GAP + 2) * GAP;
	}
	return blocks = block;
}

static struct block *find_block(CUdeviceptr address)
{
	for (struct block *block = blocks; block; block = block->next)
		if (address - block->address < block->size)
			return block;
	return NULL;
}

static struct block *find_start(CUdeviceptr address, unsigned kinds)
{
	struct block *block = find_block(address);

	FAKE_REQUIRE(block && block->address == address && (kinds & 1U << block->kind),
		     "%#llx is not a block of this kind", address);
	FAKE_REQUIRE(block->bytes, "%#llx is freed twice", address);
	return block;
}

static CUresult remove_block(struct block *block)
{
	if (block->kind == DEVICE)
		block->context->memory_in_use -= block->size;
	if (block->kind != REGISTERED)
		free(block->bytes);
	block->bytes = NULL;
	/* The host will use its own addresses again. */
	if (!block->context)
		block->size = 0;
	return CUDA_SUCCESS;
}

CUdeviceptr fake_memory_add(const void *bytes, size_t size)
{
	struct block *block = add_block(GLOBAL, fake_allocate(size), size);

	if (bytes)
		memcpy(block->bytes, bytes, size);
	return block->address;
}

void fake_memory_remove(CUdeviceptr address)
{
	remove_block(find_start(address, 1U << GLOBAL));
}

size_t fake_memory_extent(CUdeviceptr address)
{
	const struct block *block = find_block(address);

	FAKE_REQUIRE(!block || block->bytes, "%#llx is used after it was freed", address);
	return block ? block->size - (address - block->address) : 0;
}

void *fake_memory_resolve(CUcontext context, CUdeviceptr address, size_t size)
{
	const struct block *block = find_block(address);

	FAKE_REQUIRE(block && size <= fake_memory_extent(address),
		     "%zu bytes at %#llx are out of bounds", size, address);
	FAKE_REQUIRE(!context || !block->context || block->context == context,
		     "%#llx belongs to another GPU", address);
	return block->bytes + (address - block->address);
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
	FAKE_CALL(NEEDS_CONTEXT);
	if (bytesize > fake_memory_capacity() - fake_current->memory_in_use)
		return CUDA_ERROR_OUT_OF_MEMORY;
	fake_current->memory_in_use += bytesize;
	*dptr = add_block(DEVICE, NULL, bytesize)->address;
	return CUDA_SUCCESS;
}

CUresult cuMemAllocManaged(CUdeviceptr *dptr, size_t bytesize, unsigned flags)
{
	FAKE_CALL(NEEDS_CONTEXT);
	FAKE_REQUIRE(flags == CU_MEM_ATTACH_GLOBAL, "the memory is not for every stream");
	*dptr = add_block(MANAGED, NULL, bytesize)->address;
	return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr)
{
	FAKE_CALL(NEEDS_CONTEXT);
	fake_memory_resolve(fake_current, dptr, 1);
	fake_library_streams_drain();
	return remove_block(find_start(dptr, 1U << DEVICE | 1U << MANAGED));
}

CUresult cuMemAllocHost(void **pp, size_t bytesize)
{
	FAKE_CALL(NEEDS_CONTEXT);
	*pp = add_block(PINNED, NULL, bytesize)->bytes;
	return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *p)
{
	FAKE_CALL(NEEDS_CONTEXT);
	return remove_block(find_start((CUdeviceptr)p, 1U << PINNED));
}

CUresult cuMemHostRegister(void *p, size_t bytesize, unsigned Flags)
{
	FAKE_CALL(NEEDS_CONTEXT);
	(void)Flags;
	if (find_block((CUdeviceptr)p))
		return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
	add_block(REGISTERED, p, bytesize);
	return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *p)
{
	FAKE_CALL(NEEDS_CONTEXT);
	return remove_block(find_start((CUdeviceptr)p, 1U << REGISTERED));
}

static uint64_t pointer_attribute(const struct block *block, CUpointer_attribute attribute,
				  CUdeviceptr address)
{
	if (attribute == CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
		return address;
	if (attribute == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
		return block->address;
	FAKE_REQUIRE(attribute == CU_POINTER_ATTRIBUTE_RANGE_SIZE, "the fake lacks attribute %d",
		     attribute);
	return block->size;
}

CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute *attributes,
				void **data, CUdeviceptr ptr)
{
	FAKE_CALL(NEEDS_CONTEXT);
	const struct block *block = find_block(ptr);

	for (unsigned i = 0; i < numAttributes; i++) {
		uint64_t value = block ? pointer_attribute(block, attributes[i], ptr) : 0;

		memcpy(data[i], &value, sizeof(value));
	}
	return CUDA_SUCCESS;
}
