/* Globals without an entry. The argument says which one the program uses, and how. */
#include <string.h>

#pragma omp declare target
static int counts[8] = {1};
static int idle = 1;
static const int primes[4] = {2, 3, 5, 7};
static int *cursor;
__attribute__((visibility("hidden"))) int secret = 1;

int peek(int index)
{
	return counts[index] + primes[index];
}
#pragma omp end declare target

static void push(int *values)
{
#pragma omp target update to(values [2:4]) /* UPDATE */
}

int main(int argc, char **argv)
{
	int seen = 0, values[4] = {0};

	if (!strcmp(argv[1], "update")) {
		push(counts);
	} else if (!strcmp(argv[1], "plain")) {
#pragma omp target map(counts)
		counts[1]++;
	} else if (!strcmp(argv[1], "hidden")) {
#pragma omp target map(always, to : secret) map(from : seen) /* HIDDEN */
		seen = secret++;
	} else if (!strcmp(argv[1], "pointer")) {
		cursor = values;
#pragma omp target map(cursor [0:4]) /* POINTER */
		cursor = cursor ? cursor + 1 : 0;
	} else {
#pragma omp target map(always, to : idle, primes)
		;
	}
#pragma omp target map(from : seen) /* READ */
	seen = peek(argc);
	return 0;
}
