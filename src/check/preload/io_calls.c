/*
 * The calls by which the system or a network reads or fills the program's memory, which no
 * watchpoint sees. All their arguments travel as words, so one type serves each library, and every
 * MPI whatever its handles are.
 */
#include <dlfcn.h>
#include <errno.h>
#include <sys/uio.h>

#include "src/check/preload/interpose.h"

typedef uintptr_t word;

#define SYSTEM_PARAMETERS word a, word b, word c, word d, word e, word f
#define SYSTEM_ARGUMENTS a, b, c, d, e, f
#define MPI_PARAMETERS SYSTEM_PARAMETERS, word g, word h, word i, word j, word k, word l
#define MPI_ARGUMENTS SYSTEM_ARGUMENTS, g, h, i, j, k, l

#define READS false
#define FILLS true

static void announce(word begin, size_t size, bool fills, const void *caller)
{
	const int program_errno = errno;

	listener->transfer(begin, size, fills, caller);
	errno = program_errno;
}

static void announce_vector(word vector, int count, bool fills, const void *caller)
{
	const struct iovec *parts = (const struct iovec *)vector;

	for (int index = 0; parts && index < count && count <= UIO_MAXIOV; index++)
		announce((word)parts[index].iov_base, parts[index].iov_len, fills, caller);
}

/* A type with holes does not read all that it spans. */
static void announce_message(word buffer, int count, word type, bool fills, const void *caller)
{
	intptr_t lowest, extent;
	int size;

	if (count <= 0 || NEXT(int(word, int *), "PMPI_Type_size")(type, &size) ||
	    NEXT(int(word, intptr_t *, intptr_t *), "PMPI_Type_get_extent")(type, &lowest, &extent))
		return;
	if (fills || size == extent)
		announce(buffer + lowest, (size_t)count * extent, fills, caller);
}

/* Only MPI_PROC_NULL is a negative destination. */
static void announce_send(word buffer, int count, word type, int to, const void *caller)
{
	if (to >= 0)
		announce_message(buffer, count, type, READS, caller);
}

static bool is_rank(word communicator, int rank)
{
	int own, is_inter;

	return !NEXT(int(word, int *), "PMPI_Comm_test_inter")(communicator, &is_inter) &&
	       !is_inter && !NEXT(int(word, int *), "PMPI_Comm_rank")(communicator, &own) &&
	       own == rank;
}

#define WRAPPER(name, parameters, arguments, announcement) \
	static void *_Atomic next_##name; \
	EXPORT word wrap_##name(parameters) __asm__(#name); \
	word wrap_##name(parameters) \
	{ \
		const void *caller = __builtin_return_address(0); \
\
		if (listener) \
			(announcement); \
		return ((__typeof__(wrap_##name) *)(atomic_load(&next_##name) \
							    ?: find_next(&next_##name, #name)))( \
			arguments); \
	}
#define SYSTEM_CALL(name, announcement) \
	WRAPPER(name, SYSTEM_PARAMETERS, SYSTEM_ARGUMENTS, announcement)
#define MPI_CALL(name, announcement) WRAPPER(name, MPI_PARAMETERS, MPI_ARGUMENTS, announcement)

/* clang-format off */
#define SYSTEM_CALLS(CALL) \
	CALL(read, announce(b, c, FILLS, caller)) \
	CALL(pread, announce(b, c, FILLS, caller)) \
	CALL(pread64, announce(b, c, FILLS, caller)) \
	CALL(recv, announce(b, c, FILLS, caller)) \
	CALL(recvfrom, announce(b, c, FILLS, caller)) \
	CALL(fread, announce(a, b * c, FILLS, caller)) \
	CALL(fread_unlocked, announce(a, b * c, FILLS, caller)) \
	CALL(readv, announce_vector(b, (int)c, FILLS, caller)) \
	CALL(preadv, announce_vector(b, (int)c, FILLS, caller)) \
	CALL(process_vm_readv, announce_vector(b, (int)c, FILLS, caller)) \
	CALL(__read_chk, announce(b, c, FILLS, caller)) \
	CALL(__pread_chk, announce(b, c, FILLS, caller)) \
	CALL(__pread64_chk, announce(b, c, FILLS, caller)) \
	CALL(__recv_chk, announce(b, c, FILLS, caller)) \
	CALL(__fread_chk, announce(a, c * d, FILLS, caller)) \
	CALL(write, announce(b, c, READS, caller)) \
	CALL(pwrite, announce(b, c, READS, caller)) \
	CALL(pwrite64, announce(b, c, READS, caller)) \
	CALL(send, announce(b, c, READS, caller)) \
	CALL(fwrite, announce(a, b * c, READS, caller)) \
	CALL(writev, announce_vector(b, (int)c, READS, caller))

SYSTEM_CALLS(SYSTEM_CALL)

MPI_CALL(MPI_Send, announce_send(a, (int)b, c, (int)d, caller))
MPI_CALL(MPI_Isend, announce_send(a, (int)b, c, (int)d, caller))
MPI_CALL(MPI_Ssend, announce_send(a, (int)b, c, (int)d, caller))
MPI_CALL(MPI_Issend, announce_send(a, (int)b, c, (int)d, caller))
MPI_CALL(MPI_Recv, announce_message(a, (int)b, c, FILLS, caller))
MPI_CALL(MPI_Irecv, announce_message(a, (int)b, c, FILLS, caller))
MPI_CALL(MPI_Bcast, announce_message(a, (int)b, c, !is_rank(e, (int)d), caller))
MPI_CALL(MPI_Sendrecv, (announce_send(a, (int)b, c, (int)d, caller),
			announce_message(f, (int)g, h, FILLS, caller)))
MPI_CALL(MPI_Allreduce, (announce_message(a, (int)c, d, READS, caller),
			 announce_message(b, (int)c, d, (intptr_t)a > 1, caller)))
/* clang-format on */

#define FIND_NEXT(name, announcement) find_next(&next_##name, #name);

/* So that the first call in a signal handler need not ask the loader. */
__attribute__((constructor)) static void find_system_calls(void)
{
	SYSTEM_CALLS(FIND_NEXT)
}
