/* The struct is left without its mapper, so what it points to stays.
 * expect: mapping-leak data
 */
#include <stdlib.h>
struct vector {
	int size;
	double *data;
};
#pragma omp declare mapper(deep : struct vector v) map(v, v.data[:v.size])
int main(void)
{
	struct vector vectors[20];
	for (int i = 0; i < 20; i++)
		vectors[i] = (struct vector){8, calloc(8, sizeof(double))};
#pragma omp target enter data map(mapper(deep), to : vectors[:20]) /* HERE */
#ifdef FIX
#pragma omp target exit data map(mapper(deep), from : vectors[:20])
#else
#pragma omp target exit data map(delete : vectors[:20])
#endif
	return 0;
}
