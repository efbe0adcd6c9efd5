/* The bits that the compiler passes and that events carry on unchanged. */
#ifndef OFFTRACE_FLAGS_H
#define OFFTRACE_FLAGS_H

enum map_type_bit {
	MAP_TO = 0x1,
	MAP_FROM = 0x2,
	MAP_ALWAYS = 0x4,
	MAP_DELETE = 0x8,
	MAP_PTR_AND_OBJ = 0x10,
	MAP_PARAM = 0x20,
	MAP_RETURN = 0x40,
	MAP_FIRSTPRIVATE = 0x80, /* PRIVATE to the compiler; mmap has taken that name. */
	MAP_LITERAL = 0x100,
	MAP_IMPLICIT = 0x200,
	MAP_CLOSE = 0x400,
	MAP_PRESENT = 0x1000,
	MAP_HOLD = 0x2000,
	MAP_ATTACH = 0x4000,
	MAP_NULLIFY = 0x8000,
	/* The runtime's own, above the compiler's low 16 bits. */
	MAP_MEMBER = 0x10000,
	MAP_STRIDED = 0x20000,
	MAP_POINTER = 0x40000,	 /* The pointer of a MAP_PTR_AND_OBJ item; the pointee is next. */
	MAP_COMPONENT = 0x80000, /* Pushed by a mapper. */
	MAP_DESCRIPTOR =
		0x200000, /* Of a Fortran array, or a part of one; the data is another item. */
};

enum requires_bit {
	REQUIRES_NONE = 0x1,
	REQUIRES_REVERSE_OFFLOAD = 0x2,
	REQUIRES_UNIFIED_ADDRESS = 0x4,
	REQUIRES_UNIFIED_SHARED_MEMORY = 0x8,
	REQUIRES_DYNAMIC_ALLOCATORS = 0x10,
};

#endif
