/* map(from) copies nothing because an outer reference holds the data, and nothing fetches it later.
 * options: --check-data
 * expect: copy-back-skipped result
 */
int main(void)
{
	int result[1000] = {0};
#pragma omp target enter data map(to : result) /* HERE */
#pragma omp target map(from : result)	       /* HERE */
	result[10] = 2;
#ifdef FIX
#pragma omp target exit data map(from : result)
#else
#pragma omp target exit data map(release : result)
#endif
	return result[10] != 2;
}
