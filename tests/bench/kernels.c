/* A library of twenty kernels. */
long launch_all(void);

/* A kernel is named after its function and its line. */
#define KERNEL(name) \
	static long name(void) \
	{ \
		long ran = 0; \
		_Pragma("omp target map(from : ran)") ran = 1; \
		return ran; \
	}
#define CALL(name) +name()
#define FIVE(EACH, name) EACH(name##0) EACH(name##1) EACH(name##2) EACH(name##3) EACH(name##4)
#define TWENTY(EACH) FIVE(EACH, a) FIVE(EACH, b) FIVE(EACH, c) FIVE(EACH, d)

TWENTY(KERNEL)

/* Returns how many ran. */
long launch_all(void)
{
	return 0 TWENTY(CALL);
}
