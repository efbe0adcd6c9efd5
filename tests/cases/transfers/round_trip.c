/* Each step fetches the field and the next sends it back untouched.
 * options: --check-data
 * expect: round-trip field
 */
enum {
	N = 1 << 16
};
int main(void)
{
	static int field[N];
#ifdef FIX
#pragma omp target data map(tofrom : field)
#endif
	for (int step = 0; step < 20; step++) {
#pragma omp target map(tofrom : field) /* HERE */
		for (int i = 0; i < N; i++)
			field[i]++;
	}
	return field[0] != 20;
}
