/* Only half of the data is mapped.
 * expect: not-present field
 * clang: 19
 */
#ifdef FIX
#define MAPPED 16
#else
#define MAPPED 8
#endif
int main(void)
{
	int field[16] = {0};
#pragma omp target data map(tofrom : field[:MAPPED]) /* HERE */
#pragma omp target map(present, tofrom : field[:16]) /* HERE */
	field[0]++;
	return field[0] != 1;
}
