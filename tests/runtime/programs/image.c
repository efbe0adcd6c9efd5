/* A device image made without OpenMP, for the programs that use abi.h. */
#include <stdint.h>

/* As clang 14 to 17 make a kernel. */
void old_store(uint64_t *cells, intptr_t index, uint64_t value)
{
	if (index >= 0)
		cells[index] = value;
}

/* From clang 18 on, the launch environment comes first. */
void store(void *environment, uint64_t *cells, intptr_t index, uint64_t value)
{
	old_store(cells, index, value);
}
