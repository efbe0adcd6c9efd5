/* Globals, functions and deep copies. */
#include "checks.h"

int counter = 5;
double linked[1000];
#pragma omp declare target to(counter) link(linked)

void check_globals(void)
{
	counter = 100;
#pragma omp target
	counter++;
#pragma omp target update from(counter)
	EXPECT(counter == 6);

	linked[999] = 2;
#pragma omp target map(linked)
	linked[0] = linked[999] * counter;
	EXPECT(linked[0] == 12);
}

int doubled(int value);
int negated(int value);
#pragma omp declare target to(doubled, negated) indirect

int doubled(int value)
{
	return 2 * value;
}

int negated(int value)
{
	return -value;
}

void check_indirect(void)
{
	int (*functions[])(int) = {doubled, negated};
	int value = 21;

	for (int i = 0; i < 2; i++) {
		int (*function)(int) = functions[i];

#pragma omp target map(value)
		value = function(value);
	}
	EXPECT(value == -42);
}

struct row {
	int length;
	int *cells;
};
#pragma omp declare mapper(struct row row) map(row, row.cells [0:row.length])

void check_mappers(void)
{
	enum {
		ROWS = 500,
		LENGTH = 20
	};
	static int cells[ROWS][LENGTH];
	static struct row rows[ROWS];

	for (int i = 0; i < ROWS; i++) {
		rows[i] = (struct row){LENGTH, cells[i]};
		cells[i][0] = i;
	}
#pragma omp target teams distribute parallel for map(rows [0:ROWS])
	for (int i = 0; i < ROWS; i++)
		rows[i].cells[rows[i].length - 1] = rows[i].cells[0] + 1;
	for (int i = 0; i < ROWS; i++)
		EXPECT(rows[i].cells == cells[i] && cells[i][LENGTH - 1] == i + 1);
	EXPECT(!omp_target_is_present(rows, omp_get_default_device()));
}
