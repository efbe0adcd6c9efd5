/* Nothing stays mapped after a region that used a mapper. LLVM keeps the struct. */
#include <omp.h>
#include <stdlib.h>

typedef struct {
	int *items;
} list;
#pragma omp declare mapper(deep : list l) map(l.items [0:64])

int main(void)
{
	list l = {calloc(64, sizeof(int))};
#pragma omp target map(mapper(deep), tofrom : l)
	l.items[0]++;
	return l.items[0] != 1 || omp_target_is_present(&l, 0) || omp_target_is_present(l.items, 0);
}
