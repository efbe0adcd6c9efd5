/*
 * Each case must abort, with a message that holds the words after "says" and names the lines marked
 * HERE. The argument is image.c's library.
 */
#include <elf.h>

#include "abi.h"
#include "cases.h"

static int grid[16];

CASE(section_extends_a_mapping) /* says: grid[4:8], grid[0:8] */
{
#pragma omp target enter data map(to : grid [0:8]) /* HERE */
#pragma omp target enter data map(to : grid [4:8]) /* HERE */
}

CASE(section_encloses_a_mapping) /* says: grid */
{
#pragma omp target data map(grid [4:4]) /* HERE */
#pragma omp target map(grid)		/* HERE */
	grid[5]++;
}

CASE(absent_on_entry) /* says: grid, present */
{
#pragma omp target map(present, to : grid) /* HERE */
	grid[0]++;
}

struct mesh {
	double *cells;
	double a[8], b[8];
};

CASE(absent_member) /* says: mesh.cells[0:4], present */
{
	double cells[4];
	struct mesh mesh = {.cells = cells};

#pragma omp target map(mesh.a) map(present, alloc : mesh.cells [0:4]) /* HERE */
	mesh.a[0] = mesh.cells[0];
}

CASE(member_beyond_those_mapped) /* says: mesh.b, overlaps */
{
	struct mesh mesh = {0};

#pragma omp target enter data map(to : mesh.a)
#pragma omp target map(mesh.a, mesh.b) /* HERE */
	mesh.a[0] = mesh.b[0];
}

CASE(absent_in_an_update) /* says: grid, present */
{
#pragma omp target data map(grid [0:4])
	{
#pragma omp target update from(present : grid) /* HERE */
	}
}

CASE(absent_on_exit) /* says: grid, present */
{
#pragma omp target exit data map(present, from : grid) /* HERE */
}

CASE(device_number_too_high) /* says: device 9 */
{
#pragma omp target device(9) /* HERE */
	grid[0]++;
}

CASE(device_number_negative) /* says: device -5 */
{
	const volatile int device = -5;

#pragma omp target enter data map(to : grid) device(device) /* HERE */
}

CASE(negative_size) /* says: grid, -12 */
{
	const volatile int count = -3;

#pragma omp target enter data map(to : grid [0:count]) /* HERE */
}

CASE(allocation_fails) /* says: vast, memory */
{
	const char *vast = (const char *)((uintptr_t)1 << 60);

#pragma omp target enter data map(alloc : vast [0:(size_t)1 << 59]) /* HERE */
}

CASE(section_wraps_around_the_address_space) /* says: top */
{
	const char *top = (const char *)(UINTPTR_MAX - 7);

#pragma omp target enter data map(alloc : top [0:64]) /* HERE */
}

static void launch_from(struct bytes image, const char *kernel, uint32_t version)
{
	struct items items = {0};

	add_literal(&items, 0);
	add_literal(&items, -1);
	add_literal(&items, 0);
	launch(0, register_kernel(image, kernel), version, &items);
}

CASE(arguments_of_a_later_clang) /* says: version 6 */
{
	launch_from(read_file(case_arguments[0]), "store", 6);
}

CASE(kernel_missing_from_the_image) /* says: no_such_kernel */
{
	launch_from(read_file(case_arguments[0]), "no_such_kernel", 3);
}

CASE(region_never_registered) /* says: regist */
{
	struct items items = {0};

	launch(0, grid, 3, &items);
}

CASE(bitcode_image) /* says: bitcode */
{
	static _Alignas(8) char bitcode[64] = "BC\xc0\xde";

	launch_from((struct bytes){bitcode, sizeof(bitcode)}, "store", 3);
}

CASE(image_of_another_machine) /* says: machine */
{
	const struct bytes image = read_file(case_arguments[0]);

	((Elf64_Ehdr *)image.begin)->e_machine = EM_AARCH64;
	launch_from(image, "store", 3);
}

CASE(image_cut_in_half) /* says: truncated */
{
	const struct bytes image = read_file(case_arguments[0]);

	launch_from((struct bytes){image.begin, image.size / 2}, "store", 3);
}

CASE(image_cut_inside_its_header) /* says: truncated */
{
	launch_from((struct bytes){read_file(case_arguments[0]).begin, 20}, "store", 3);
}

/* The loader would take this one, and die of SIGBUS. */
CASE(image_without_sections_cut_inside_a_segment) /* says: truncated */
{
	const struct bytes image = read_file(case_arguments[0]);
	Elf64_Ehdr *header = (Elf64_Ehdr *)image.begin;

	header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
	launch_from((struct bytes){image.begin, 1000}, "store", 3);
}

CASE(wrapper_larger_than_its_image) /* says: truncated */
{
	static uint64_t wrapper[10] = {0x1ad10ff10, 5000, 32, 40, 0x10001, 72, 0, 80, 4920};

	launch_from((struct bytes){(char *)wrapper, sizeof(wrapper)}, "old_store", 2);
}

CASE(empty_image) /* says: image */
{
	launch_from((struct bytes){(char *)grid, 0}, "store", 3);
}
