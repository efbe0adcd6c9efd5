/*
 * Makes the ABI calls that stdin lists, on an array of 8-byte cells, and prints all that can be
 * seen after each. The argument is image.c's library. mapping_model.py writes the input and reads
 * the output.
 */
#include <inttypes.h>
#include <string.h>

#include "abi.h"

enum {
	CELLS = 32,
	DEVICES = 2
};

static uint64_t cells[CELLS];
static const void *store;

static int64_t read_number(void)
{
	int64_t number = 0;

	EXPECT_EQUAL(scanf("%" SCNd64, &number), 1);
	return number;
}

static struct items read_items(void)
{
	struct items items = {0};

	for (int64_t left = read_number(); left > 0; left--) {
		const int64_t base = read_number(), begin = read_number(), length = read_number();

		add_item(&items, cells + base, cells + begin, length * 8, read_number());
	}
	return items;
}

static void run_construct(const char *name)
{
	const int device = (int)read_number();
	struct items items = read_items();

	if (strcmp(name, "enter") == 0) {
		__tgt_target_data_begin_mapper(NULL, device, ITEMS(items), NULL, NULL);
	} else if (strcmp(name, "exit") == 0) {
		__tgt_target_data_end_mapper(NULL, device, ITEMS(items), NULL, NULL);
	} else if (strcmp(name, "update") == 0) {
		__tgt_target_data_update_mapper(NULL, device, ITEMS(items), NULL, NULL);
	} else {
		add_literal(&items, read_number());
		add_literal(&items, read_number());
		EXPECT_EQUAL(launch(device, store, 3, &items), 0);
	}
}

static void run_step(const char *name)
{
	if (strcmp(name, "write") == 0 || strcmp(name, "point") == 0) {
		const int64_t cell = read_number(), value = read_number();

		cells[cell] = name[0] == 'w' ? (uint64_t)value : (uintptr_t)(cells + value);
	} else {
		run_construct(name);
	}
}

/* For each cell: its host address and value, then each device's. Host devices can be read. */
static void print_state(void)
{
	for (int i = 0; i < CELLS; i++) {
		printf("%" PRIuPTR " %" PRIu64 " ", (uintptr_t)&cells[i], cells[i]);
		for (int device = 0; device < DEVICES; device++) {
			const uint64_t *copy = omp_get_mapped_ptr(&cells[i], device);

			printf("%" PRIuPTR " %" PRIu64 " ", (uintptr_t)copy, copy ? *copy : 0);
		}
	}
	puts("");
	fflush(stdout);
}

int main(int argc, char **argv)
{
	char name[16];

	EXPECT_EQUAL(argc, 2);
	store = register_kernel(read_file(argv[1]), "store");
	while (scanf("%15s", name) == 1) {
		run_step(name);
		print_state();
	}
	return 0;
}
