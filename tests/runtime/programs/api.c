/* The device memory routines, their error returns, interop and pause. */
#include <limits.h>
#include <stdint.h>

#include "cases.h"

const char *omp_get_uid_from_device(int device);
int omp_get_device_from_uid(const char *uid);
void *llvm_omp_target_alloc_device(size_t size, int device);
void *llvm_omp_target_alloc_host(size_t size, int device);
void *llvm_omp_target_alloc_shared(size_t size, int device);
void llvm_omp_target_free_device(void *block, int device);
void llvm_omp_target_free_host(void *block, int device);
void llvm_omp_target_free_shared(void *block, int device);
void *llvm_omp_target_lock_mem(void *host, size_t size, int device);
void llvm_omp_target_unlock_mem(void *host, int device);
int __tgt_activate_record_replay(int64_t device, uint64_t size, void *address, _Bool records,
				 _Bool saves, uint64_t *offset);

#define HOST omp_get_initial_device()
#define INTS(count) ((count) * sizeof(int))

#pragma omp declare target
int level = 5;
#pragma omp end declare target

static int read_through(const int *block, int device)
{
	int value = -1;

#pragma omp target is_device_ptr(block) map(from : value) device(device)
	value = *block;
	return value;
}

CASE(memcpy_between_every_pair_of_devices)
{
	const int source[4] = {1, 2, 3, 4};

	for (int pair = 0; pair < 25; pair++) {
		const int a = pair / 5, b = pair % 5;
		int *on_a = omp_target_alloc(INTS(4), a), *on_b = omp_target_alloc(INTS(4), b);
		int back[4] = {0};

		EXPECT(!omp_target_memcpy(on_a, source, INTS(3), 0, INTS(1), a, HOST));
		EXPECT(!omp_target_memcpy(on_b, on_a, INTS(2), INTS(2), INTS(1), b, a));
		EXPECT(!omp_target_memcpy(back, on_b, INTS(2), INTS(1), INTS(2), HOST, b));
		EXPECT(back[0] == 0 && back[1] == 3 && back[2] == 4 && back[3] == 0);
		EXPECT_EQUAL(read_through(on_b + 3, b), 4);
		omp_target_free(on_a, a);
		omp_target_free(on_b, b);
	}
}

CASE(empty_requests)
{
	int x = 1;

	EXPECT(!omp_target_alloc(0, 0) && !omp_target_alloc(0, HOST));
	EXPECT(!omp_target_memcpy(&x, &x, 0, 0, 0, 0, HOST));
	EXPECT(!omp_target_is_present(NULL, 0) && !omp_get_mapped_ptr(NULL, 0));
	EXPECT(omp_target_memcpy(NULL, &x, INTS(1), 0, 0, 0, HOST));
	omp_target_free(NULL, 0);
}

CASE(allocation_failure_returns_null)
{
	EXPECT(!omp_target_alloc((size_t)1 << 60, 0));
	EXPECT(!omp_target_alloc(SIZE_MAX, 0));
	EXPECT(!omp_target_alloc(SIZE_MAX - 8, HOST));
}

CASE(bad_device_numbers_give_error_returns)
{
	const int bad[] = {5, 99, -7, INT_MAX, INT_MIN};
	const size_t one[] = {1}, zero[] = {0};
	int x = 1, y = 2;

	for (int i = 0; i < 5; i++) {
		EXPECT(!omp_target_alloc(8, bad[i]));
		EXPECT(!omp_target_is_present(&x, bad[i]) && !omp_get_mapped_ptr(&x, bad[i]));
		EXPECT(!omp_target_is_accessible(&x, 4, bad[i]));
		EXPECT(omp_target_memcpy(&x, &y, 4, 0, 0, bad[i], HOST));
		EXPECT(omp_target_memcpy(&x, &y, 4, 0, 0, HOST, bad[i]));
		EXPECT(omp_target_memcpy_rect(&x, &y, 4, 1, one, zero, zero, one, one, bad[i],
					      HOST));
		EXPECT(omp_target_associate_ptr(&x, &y, 4, 0, bad[i]));
		EXPECT(omp_target_disassociate_ptr(&x, bad[i]));
		EXPECT(omp_pause_resource(omp_pause_soft, bad[i]));
	}
	EXPECT_EQUAL(x, 1);
}

CASE(rectangles_in_three_dimensions)
{
	const size_t volume[] = {2, 2, 3}, none[] = {0, 0, 0};
	const size_t shape[] = {3, 4, 5}, corner[] = {1, 2, 1}, other_corner[] = {0, 1, 2};
	int *source = new_numbers(60), *block = omp_target_alloc(INTS(12), 1), back[3][4][5] = {0};
	int changed = 0;

	EXPECT(!omp_target_memcpy_rect(block, source, INTS(1), 3, volume, none, corner, volume,
				       shape, 1, HOST));
	EXPECT(!omp_target_memcpy_rect(back, block, INTS(1), 3, volume, other_corner, none, shape,
				       volume, HOST, 1));
	for (int i = 0; i < 60; i++)
		changed += back[i / 20][i / 5 % 4][i % 5] != 0;
	EXPECT(changed == 12 && back[0][1][2] == 31 && back[1][2][4] == 58);
	omp_target_free(block, 1);
	free(source);
}

CASE(rectangle_limits)
{
	const size_t one[] = {1}, zero[] = {0};
	int x = 1, y = 2;

	EXPECT(omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, 0, HOST) >=
	       3);
	EXPECT(omp_target_memcpy_rect(&x, NULL, 4, 1, one, zero, zero, one, one, HOST, HOST));
	EXPECT(omp_target_memcpy_rect(&x, &y, 4, 0, one, zero, zero, one, one, HOST, HOST));
	EXPECT(omp_target_memcpy_rect(&x, &y, 4, -1, one, zero, zero, one, one, HOST, HOST));
	EXPECT(omp_target_memcpy_rect(&x, &y, 4, 1, NULL, zero, zero, one, one, HOST, HOST));
	EXPECT_EQUAL(x, 1);
}

CASE(memset_fills_just_its_range)
{
	for (int device = 3; device <= HOST; device++) {
		int *block = omp_target_alloc(INTS(3), device);

		EXPECT(omp_target_memset(block, 0, INTS(3), device) == block);
		EXPECT(omp_target_memset(block + 1, 0x101, INTS(1), device) == block + 1);
		EXPECT(omp_target_memset(block, 9, 0, device) == block);
		EXPECT(read_through(block, device) == 0 && read_through(block + 2, device) == 0);
		EXPECT_EQUAL(read_through(block + 1, device), 0x01010101);
		omp_target_free(block, device);
	}
}

CASE(asynchronous_routines_follow_their_dependences)
{
	static int source[2], back[2];
	int *block = omp_target_alloc(INTS(2), 0);
	omp_depend_t order;

#pragma omp depobj(order) depend(inout : source)
#pragma omp parallel num_threads(2)
#pragma omp single
	{
		size_t one[] = {1}, two[] = {2}, zero[] = {0};

#pragma omp task depend(out : source)
		{
			usleep(20000);
			source[0] = source[1] = 7;
		}
		EXPECT(!omp_target_memcpy_async(block, source, INTS(2), 0, 0, 0, HOST, 1, &order));
		EXPECT(omp_target_memset_async(block, 0, INTS(1), 0, 1, &order) == block);
		EXPECT(!omp_target_memcpy_rect_async(back, block, INTS(1), 1, one, zero, one, two,
						     two, HOST, 0, 1, &order));
#pragma omp taskwait
	}
	EXPECT(back[0] == 7 && back[1] == 0 && read_through(block, 0) == 0);
	omp_target_free(block, 0);
}

CASE(asynchronous_rectangle_keeps_its_own_shape)
{
	static int source[2] = {1, 2}, back[2];
	size_t one[] = {1}, two[] = {2}, zero[] = {0};
	omp_depend_t order;

#pragma omp depobj(order) depend(inout : source)
#pragma omp parallel num_threads(2)
#pragma omp single
	{
#pragma omp task depend(out : source)
		usleep(20000);
		EXPECT(!omp_target_memcpy_rect_async(back, source, INTS(1), 1, one, zero, one, two,
						     two, HOST, HOST, 1, &order));
		one[0] = 0;
#pragma omp taskwait
	}
	EXPECT(back[0] == 2 && back[1] == 0);
}

CASE(asynchronous_copy_outside_any_parallel_region)
{
	int x = 1, y = 2;

	EXPECT(!omp_target_memcpy_async(&x, &y, INTS(1), 0, 0, HOST, HOST, 0, NULL));
#pragma omp taskwait
	EXPECT_EQUAL(x, 2);
	EXPECT(omp_target_memcpy_async(NULL, &y, INTS(1), 0, 0, HOST, HOST, 0, NULL));
}

CASE(mapped_pointer_lookup)
{
	int a[4] = {1, 2, 3, 4};

#pragma omp target data map(a [1:2])
	{
		EXPECT_EQUAL(read_through(omp_get_mapped_ptr(&a[2], 0), 0), 3);
		EXPECT(!omp_get_mapped_ptr(&a[0], 0) && !omp_get_mapped_ptr(&a[3], 0));
		EXPECT(!omp_get_mapped_ptr(&a[2], 1));
	}
	EXPECT(omp_get_mapped_ptr(a, HOST) == a && omp_target_is_present(a, HOST));
	EXPECT_EQUAL(read_through(omp_get_mapped_ptr(&level, 2), 2), 5);
}

CASE(associated_memory_is_permanent)
{
	int a[2] = {1, 2}, *block = omp_target_alloc(INTS(3), 0);

	EXPECT(!omp_target_associate_ptr(a, block, INTS(2), INTS(1), 0));
	EXPECT(omp_get_mapped_ptr(a, 0) == block + 1);
#pragma omp target update to(a)
#pragma omp target map(a)
	a[1] = 20;
#pragma omp target exit data map(delete : a)
	EXPECT(a[1] == 2 && present(a));
	EXPECT(!omp_target_disassociate_ptr(a, 0));
	EXPECT(!present(a) && read_through(block + 2, 0) == 20);
	omp_target_free(block, 0);
}

CASE(association_conflicts_are_refused)
{
	int a[4] = {0}, *block = omp_target_alloc(INTS(8), 0);

	EXPECT(omp_target_disassociate_ptr(a, 0));
	EXPECT(omp_target_associate_ptr(a, block, INTS(2), 0, HOST));
	EXPECT(omp_target_associate_ptr(NULL, block, INTS(2), 0, 0));
	EXPECT(!omp_target_associate_ptr(a, block, INTS(2), 0, 0));
	EXPECT(!omp_target_associate_ptr(a, block, INTS(2), 0, 0));
	EXPECT(omp_target_associate_ptr(a, block + 4, INTS(2), 0, 0));
#pragma omp target data map(ompx_hold, alloc : a [0:2])
	EXPECT(omp_target_disassociate_ptr(a, 0));
	EXPECT(!omp_target_disassociate_ptr(a, 0));
#pragma omp target data map(a)
	EXPECT(omp_target_disassociate_ptr(a, 0) && present(a));
	omp_target_free(block, 0);
}

CASE(association_may_not_overlap_a_mapping)
{
	int a[4] = {0}, *block = omp_target_alloc(INTS(4), 0);

#pragma omp target data map(a [0:2])
	EXPECT(omp_target_associate_ptr(&a[1], block, INTS(3), 0, 0) && !present(&a[3]));
	omp_target_free(block, 0);
}

CASE(global_cannot_be_disassociated)
{
	EXPECT_EQUAL(device_value(&level), 5);
	EXPECT(omp_target_disassociate_ptr(&level, 0) && present(&level));
}

CASE(host_can_access_its_own_memory)
{
	int x = 0;

	EXPECT(omp_target_is_accessible(&x, sizeof(x), HOST));
}

CASE(llvm_allocation_routines)
{
	int *host = llvm_omp_target_alloc_host(INTS(1), 0);
	int *shared = llvm_omp_target_alloc_shared(INTS(1), 0);
	int *block = llvm_omp_target_alloc_device(INTS(1), 0);

	*host = 4;
	EXPECT(!omp_target_memcpy(block, host, INTS(1), 0, 0, 0, HOST));
#pragma omp target is_device_ptr(shared, block)
	*shared = *block + 1;
	EXPECT_EQUAL(*shared, 5);
	llvm_omp_target_free_host(host, 0);
	llvm_omp_target_free_shared(shared, 0);
	llvm_omp_target_free_device(block, 0);
}

CASE(llvm_allocators_through_libomp)
{
	int *shared = omp_alloc(INTS(1), llvm_omp_target_shared_mem_alloc);

	EXPECT(shared);
	*shared = 3;
	EXPECT_EQUAL(read_through(shared, 0), 3);
	omp_free(shared, llvm_omp_target_shared_mem_alloc);
}

CASE(locked_memory_can_be_mapped)
{
	int x = 1;

	EXPECT(llvm_omp_target_lock_mem(&x, sizeof(x), 0));
#pragma omp target map(x)
	x++;
	llvm_omp_target_unlock_mem(&x, 0);
	EXPECT_EQUAL(x, 2);
}

CASE(device_uids_name_their_devices)
{
	for (int device = 0; device <= HOST; device++)
		EXPECT_EQUAL(omp_get_device_from_uid(omp_get_uid_from_device(device)), device);
	EXPECT(omp_get_device_from_uid("no such device") < -1);
}

CASE(interop_waits_for_its_dependences)
{
	static int x;
	omp_interop_t object = omp_interop_none;

#pragma omp parallel num_threads(2)
#pragma omp single
	{
#pragma omp task depend(out : x)
		{
			usleep(20000);
			x = 1;
		}
#pragma omp interop init(targetsync : object) device(1) depend(in : x)
		EXPECT_EQUAL(x, 1);
#pragma omp interop use(object)
#pragma omp interop destroy(object)
	}
	EXPECT(object == omp_interop_none);
}

CASE(soft_pause_keeps_the_mappings)
{
	int x = 1;

#pragma omp target data map(to : x)
	{
		x = 2;
		EXPECT(!omp_pause_resource(omp_pause_soft, 0));
		EXPECT(!omp_pause_resource_all(omp_pause_soft));
		EXPECT_EQUAL(device_value(&x), 1);
	}
}

CASE(device_works_after_a_hard_pause)
{
	EXPECT_EQUAL(device_value(&level), 5);
	EXPECT(!omp_pause_resource(omp_pause_hard, 0));
	EXPECT_EQUAL(device_value(&level), 5);
}

CASE(record_and_replay_fails)
{
	uint64_t offset = 0;

	EXPECT(__tgt_activate_record_replay(0, 4096, NULL, 1, 0, &offset));
}
