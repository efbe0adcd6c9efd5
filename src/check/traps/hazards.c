#include "src/check/traps/hazards.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#include "src/binary/elf_file.h"
#include "src/check/traps/signals_taken.h"

#define DEBUGGER_PERIOD_NS 20000000

/* A system call fails on a closed page. These functions hand none of their arguments to one. */
static const char *const harmless_functions[] = {
	"__kmpc_*",
	"omp_*",
	"__tgt_*",
	"llvm_omp_*",
	"__*san_*",
	"__sanitizer_*",
	"__cxa_*",
	"__gxx_*",
	"_Unwind_*",
	"__atomic_*",
	"__mul??3",
	"__div??3",
	"mem*",
	"__mem*_chk",
	"bcmp",
	"str*",
	"*alloc",
	"free",
	"*printf",
	"*printf_chk",
	"puts",
	"putchar",
	"abort",
	"exit",
	"__assert*",
	"__stack_chk_fail",
	"__errno_location",
	"__tls_get_addr",
	"*abs",
	"*rand*48*",
	"rand*",
	"qsort",
	"usleep",
	"sleep",
	"getpid",
	"fflush",
	"clock",
	"clock_gettime",
	"gettimeofday",
	"time",
	"_Zn[wa]*",
	"_Zd[la]*",
	"_ZSt*",
	"_ZNSt8ios_base4Init*",
	"_ZN*St*_error*",
};

static atomic_bool has_system_calls, has_mpi, is_all_exposed;

static bool is_harmless(const char *name)
{
	const void *function = dlsym(RTLD_DEFAULT, name);
	Dl_info library;

	for (size_t i = 0; i < LENGTH(harmless_functions); i++)
		if (!fnmatch(harmless_functions[i], name, 0))
			return true;
	return function && dladdr(function, &library) &&
	       (strstr(library.dli_fname, "/libm.so") || strstr(library.dli_fname, "/libmvec.so"));
}

void hazards_read_image(struct offtrace_image image)
{
	Elf *elf = elf_file_from_memory(image.bytes, image.size);
	const struct elf_symbols symbols = elf_symbols_open(elf, SHT_DYNSYM);

	for (size_t index = 1; index < symbols.count; index++) {
		GElf_Sym symbol;
		const char *name = elf_symbols_read(&symbols, index, &symbol);

		if (symbol.st_shndx == SHN_UNDEF && GELF_ST_BIND(symbol.st_info) != STB_WEAK &&
		    GELF_ST_TYPE(symbol.st_info) != STT_OBJECT && !is_harmless(name))
			has_system_calls = true;
	}
	elf_end(elf);
	if (dlsym(RTLD_DEFAULT, "PMPI_Init"))
		has_mpi = true;
	dlerror();
}

void hazards_expose_all(void)
{
	is_all_exposed = true;
}

/* A debugger stops at each signal, and needs the watchpoints itself. It may come at any time. */
static bool has_debugger(void)
{
	static uint64_t asked_at;
	static bool answer;
	char status[1024] = {0};

	if (asked_at && clock_now() - asked_at < DEBUGGER_PERIOD_NS)
		return answer;

	const int fd = open("/proc/self/status", O_RDONLY | O_CLOEXEC);

	if (fd >= 0) {
		answer = read(fd, status, sizeof(status) - 1) > 0 &&
			 !strstr(status, "TracerPid:\t0\n");
		close(fd);
	}
	asked_at = clock_now();
	return answer;
}

enum blind_spot hazard_of_watchpoints(void)
{
	if (RUNNING_ON_VALGRIND)
		return BLIND_valgrind;
	if (!preload)
		return BLIND_not_preloaded;
	return has_debugger() ? BLIND_debugger : NO_HAZARD;
}

enum blind_spot hazard_of_closing_pages(bool is_exposed)
{
	const enum blind_spot hazard = hazard_of_watchpoints();

	if (hazard != NO_HAZARD)
		return hazard;
	if (has_system_calls)
		return BLIND_system_calls;
	/* A message may be under way to or from them. */
	if ((is_exposed || is_all_exposed) && has_mpi)
		return BLIND_shared_with_mpi;
	return signal_is_unblocked(SIGSEGV) && signal_is_unblocked(SIGTRAP) ? NO_HAZARD
									    : BLIND_blocked_signals;
}

enum blind_spot hazard_of_sealing(void)
{
	const enum blind_spot hazard = hazard_of_watchpoints();

	if (hazard != NO_HAZARD)
		return hazard;
	if (has_mpi)
		return BLIND_shared_with_mpi;
	return signal_is_unblocked(SIGSEGV) ? NO_HAZARD : BLIND_blocked_signals;
}
