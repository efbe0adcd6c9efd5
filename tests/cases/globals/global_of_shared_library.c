/* The program's kernel names a global that only a shared library's image defines, and reads the
 * host's copy. Clang 17 refuses to link that.
 * library: linked
 * except: 17
 * expect: global-unreachable level
 */
#ifdef LIB
#pragma omp declare target
int level;
#pragma omp end declare target
int read_level(void)
{
	int seen;
#pragma omp target map(from : seen)
	seen = level;
	return seen;
}
#else
#pragma omp declare target
extern int level;
#pragma omp end declare target
int read_level(void);
int main(void)
{
	int seen;
	level = 42;
#pragma omp target update to(level)
	level = -5;
#ifdef FIX
	seen = read_level();
#else
#pragma omp target map(from : seen)
	seen = level;
#endif
	return seen != 42;
}
#endif
