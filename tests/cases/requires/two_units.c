/* One object file requires unified shared memory and the other does not. LLVM 19 and 22 say
 * nothing.
 * library: object
 * expect: requires-mismatch
 */
#if defined LIB || defined FIX
#pragma omp requires unified_shared_memory
#endif
#ifdef LIB
int shared_read(int *value)
{
	int seen;
#pragma omp target map(from : seen) /* HERE */
	seen = *value;
	return seen;
}
#else
int shared_read(int *value);
int main(void)
{
	int value = 41;
#pragma omp target map(tofrom : value) /* HERE */
	value++;
	return shared_read(&value) != 42;
}
#endif
