/* Prints the life of the device's objects, and of a host object that offloads as it dies. */
#include <cstdio>
#include <omp.h>

#pragma omp declare target
struct Speaker {
	int number;

	explicit Speaker(int given) : number(given)
	{
		if (!omp_is_initial_device())
			printf("device constructor %d\n", number);
	}

	~Speaker()
	{
		if (!omp_is_initial_device())
			printf("device destructor %d\n", number);
	}
};

/* Without a destructor, since clang gives all of those the same priority. */
struct Herald {
	Herald()
	{
		if (!omp_is_initial_device())
			printf("device herald\n");
	}
};

Speaker first(1);
Speaker second(2);
Herald herald __attribute__((init_priority(200)));
#pragma omp end declare target

static int sum_on_device()
{
	int sum = 0;

#pragma omp target map(from : sum)
	sum = first.number + second.number;
	return sum;
}

static struct Finisher {
	~Finisher()
	{
		printf("host destructor %d\n", sum_on_device());
	}
} finisher;

int main()
{
	printf("main %d\n", sum_on_device());
}
