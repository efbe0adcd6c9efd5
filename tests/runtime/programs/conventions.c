/* The conventions of the compilers that the tests do not run. The argument is image.c's library. */
#include "abi.h"
#include "cases.h"

typedef void old_data_call(int64_t device, ITEM_PARAMETERS);
old_data_call __tgt_target_data_begin, __tgt_target_data_update, __tgt_target_data_end;
int __tgt_target(int64_t device, const void *region, ITEM_PARAMETERS);
int __tgt_target_teams(int64_t device, const void *region, ITEM_PARAMETERS, int teams, int threads);
void __kmpc_push_target_tripcount(int64_t device, uint64_t count);

static uint64_t cells[2];

/* The arguments that make a kernel of image.c store 7 in the device's cells[1]. */
static struct items store_seven(int64_t type)
{
	struct items items = {0};

	add_item(&items, cells, cells, sizeof(cells), PARAM | type);
	add_literal(&items, 1);
	add_literal(&items, 7);
	return items;
}

static void expect_a_launch_to_store(const void *region, uint32_t version)
{
	struct items discarding = store_seven(TO), fetching = store_seven(TO | FROM);

	EXPECT(launch(-1, region, version, &discarding) == 0 && cells[1] == 0);
	EXPECT(launch(-1, region, version, &fetching) == 0 && cells[1] == 7);
}

static struct bytes wrapped_image(void)
{
	const struct bytes image = read_file(case_arguments[0]);
	const uint64_t header[10] = {
		0x1ad10ff10, sizeof(header) + image.size, 32, 40, 0x10001, 72, 0, sizeof(header),
		image.size};
	const struct bytes wrapped = {malloc(header[1]), header[1]};

	memcpy(wrapped.begin, header, sizeof(header));
	memcpy(wrapped.begin + sizeof(header), image.begin, image.size);
	return wrapped;
}

CASE(before_clang_14)
{
	const void *region = register_kernel(read_file(case_arguments[0]), "old_store");
	struct items data = {0}, items = store_seven(TO | FROM);

	add_item(&data, cells, cells, sizeof(cells), TO);
	__tgt_target_data_begin(0, ITEMS(data));
	EXPECT(__tgt_target(0, region, ITEMS(items)) == 0 && cells[1] == 0);
	data.types[0] = FROM;
	__tgt_target_data_update(0, ITEMS(data));
	EXPECT_EQUAL(cells[1], 7);
	__tgt_target_data_end(0, ITEMS(data));
	EXPECT(!present(cells));
	cells[1] = 0;
	__kmpc_push_target_tripcount(0, 100);
	EXPECT(__tgt_target_teams(0, region, ITEMS(items), 1, 1) == 0 && cells[1] == 7);
}

CASE(clang_15)
{
	expect_a_launch_to_store(register_kernel(wrapped_image(), "old_store"), 1);
}

CASE(clang_17)
{
	expect_a_launch_to_store(register_kernel(wrapped_image(), "old_store"), 2);
}

CASE(clang_18)
{
	expect_a_launch_to_store(register_kernel(read_file(case_arguments[0]), "store"), 2);
}

CASE(clang_21_with_entries_of_another_language)
{
	static const struct {
		uint64_t zero;
		uint16_t version, kind;
		uint32_t flags;
		const void *address;
		const char *name;
		uint64_t size, data, auxiliary;
	} entries[] = {{0, 1, 2, 0, cells, "cuda_variable", sizeof(cells), 0, 0},
		       {0, 1, 1, 0, &entries[1], "store", 0, 0, 0}};

	register_table(read_file(case_arguments[0]), entries, sizeof(entries));
	expect_a_launch_to_store(&entries[1], 3);
}

CASE(library_without_entries)
{
	__tgt_unregister_lib(register_table(read_file(case_arguments[0]), NULL, 0));
	EXPECT_EQUAL(omp_get_num_devices(), 4);
}

CASE(malformed_locations_are_harmless)
{
	static const char *texts[] = {"", ";", ";;;;;;;;", "no separators", ";a;b;-1;x", NULL};
	static struct {
		int32_t unused[4];
		const char *text;
	} sites[6];
	struct items items = {0};

	add_item(&items, cells, cells, sizeof(cells), TO | FROM);
	for (int i = 0; i < 6; i++) {
		sites[i].text = texts[i];
		__tgt_target_data_begin_mapper(&sites[i], 0, ITEMS(items), &texts[i], NULL);
		EXPECT(present(cells));
		__tgt_target_data_end_mapper(&sites[i], 0, ITEMS(items), &texts[i], NULL);
	}
	EXPECT(!present(cells));
}
