/* A container whose one directive maps every array, as real codes have. */
#include <cstdlib>

template <class T> struct Mirrored {
	using value_type = T;
	Mirrored() = default;
	template <class U> Mirrored(const Mirrored<U> &)
	{
	}

	T *allocate(std::size_t n)
	{
		T *pt = static_cast<T *>(std::calloc(n, sizeof(T)));
#pragma omp target enter data map(alloc : pt [0:n]) /* ENTER */
		return pt;
	}

	void deallocate(T *pt, std::size_t n)
	{
#pragma omp target exit data map(delete : pt [0:n])
		std::free(pt);
	}
};
