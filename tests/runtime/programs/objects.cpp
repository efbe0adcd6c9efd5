/* Lambdas, classes and device constructors. */
#include "cases.h"

#pragma omp declare target
int constructions;

struct Counted {
	int order;
	Counted() : order(++constructions)
	{
	}
};
Counted first, second;
#pragma omp end declare target

template <typename Body> void offload(Body body)
{
#pragma omp target
	body();
}

CASE(constructors_run_once_and_in_order_on_each_device)
{
	for (int round = 0; round < 8; round++) {
		int seen = 0;

#pragma omp target map(from : seen) device(round % 4)
		seen = constructions * 100 + first.order * 10 + second.order;
		EXPECT_EQUAL(seen, 212);
	}
}

CASE(constructors_run_before_the_first_update)
{
	second.order = 0;
#pragma omp target update from(second)
	EXPECT_EQUAL(second.order, 2);
}

/* Clang 14 numbers the lambdas of a static function differently for the host and the device. */
inline void add_through_a_lambda(int *p, int step)
{
	offload([=] { p[2] += step; });
}

CASE(lambda_captures_mapped_pointers)
{
	int a[4] = {0};

#pragma omp target data map(a)
	{
		add_through_a_lambda(a, 3);
		EXPECT_EQUAL(a[2], 0);
	}
	EXPECT_EQUAL(a[2], 3);
}

CASE(lambda_captures_references)
{
	int x = 1, y = 2;
	auto add = [&] { x += y; };

#pragma omp target data map(x, y)
	{
#pragma omp target
		add();
		EXPECT_EQUAL(x, 1);
	}
	EXPECT_EQUAL(x, 3);
	add();
	EXPECT_EQUAL(x, 5);
}

struct Vector {
	int size = 4;
	int *items = new_numbers(4);

	Vector()
	{
#pragma omp target enter data map(to : this [0:1])
#pragma omp target enter data map(to : items [0:size])
	}

	void scale(int factor)
	{
#pragma omp target
		for (int i = 0; i < size; i++)
			items[i] *= factor;
	}

	void scale_one_by_lambda(int factor)
	{
		auto scale_item = [this, factor](int i) { items[i] *= factor; };

#pragma omp target
		scale_item(3);
	}

	void finish()
	{
#pragma omp target exit data map(from : items [0:size])
#pragma omp target exit data map(release : this [0:1])
	}
};

CASE(class_maps_itself)
{
	Vector vector;

	vector.scale(2);
	vector.scale(5);
	EXPECT_EQUAL(vector.items[3], 3);
	vector.finish();
	EXPECT(vector.items[3] == 30 && !present(&vector) && !present(vector.items));
	free(vector.items);
}

CASE(lambda_captures_a_mapped_this)
{
	Vector vector;

	vector.scale_one_by_lambda(2);
	EXPECT_EQUAL(vector.items[3], 3);
	vector.finish();
	EXPECT_EQUAL(vector.items[3], 6);
	free(vector.items);
}

CASE(reference_member_is_followed)
{
	int x = 1;
	struct {
		int &value;
	} holder = {x};

#pragma omp target map(holder.value)
	holder.value++;
	EXPECT(x == 2 && &holder.value == &x && !present(&x));
}
