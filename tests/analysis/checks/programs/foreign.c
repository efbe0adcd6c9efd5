/* With -DLIB, a library. Both it and the program have kernels that use the same globals. */
#pragma omp declare target
#ifdef LIB
int level;
#else
extern int level;
#endif
int twice = 1;
#pragma omp end declare target
int linked;
#pragma omp declare target link(linked)

#ifdef LIB
int library_read(void)
{
	int seen;

#pragma omp target map(from : seen) map(to : linked)
	seen = level + linked;
	return seen;
}
#else
int library_read(void);

int main(int argc, char **argv)
{
	int seen;

#pragma omp target update to(level, twice)	     /* UPDATE */
	if (argv[1][0] == 'u') {
#pragma omp target map(from : seen)		     /* UNDEFINED */
		seen = level;
	} else if (argv[1][0] == 'd') {
#pragma omp target map(from : seen)		     /* DUPLICATE */
		seen = twice;
	} else if (argv[1][0] == 'l') {
#pragma omp target map(from : seen) map(to : linked) /* LINK */
		seen = linked;
	}
	return library_read();
}
#endif
