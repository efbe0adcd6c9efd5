#include "shutdown.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct handler {
	struct handler *next;
	void (*function)(void *argument);
	void *argument;
};

struct search {
	const struct link_map *driver;
	struct import import;
};

static _Atomic(struct handler *) handlers;
/* It holds unless something below knows better. */
static _Atomic(const char *) explanation =
	"its exit handler bypassed __cxa_atexit and was not postponed: offload before main returns";

/* The C library's, from the Itanium C++ ABI. No header declares it for C. */
void libc_finalize(void *owner) __asm__("__cxa_finalize");

static int postpone(void (*function)(void *argument), void *argument, void *owner)
{
	struct handler *handler = malloc(sizeof(*handler));

	(void)owner;
	if (!handler)
		return -1;
	*handler = (struct handler){atomic_load(&handlers), function, argument};
	while (!atomic_compare_exchange_weak(&handlers, &handler->next, handler))
		;
	return 0;
}

__attribute__((destructor)) static void run_postponed(void)
{
	struct handler *next;

	if (atomic_load(&handlers))
		explanation = "its exit handler cannot be postponed past the destructors "
			      "of all libraries: offload before main returns";
	for (struct handler *handler = atomic_exchange(&handlers, NULL); handler; handler = next) {
		next = handler->next;
		handler->function(handler->argument);
		free(handler);
	}
}

static void finalize(void *owner)
{
	run_postponed();
	libc_finalize(owner);
}

static Elf64_Xword dynamic_value(const struct link_map *library, Elf64_Sxword tag)
{
	for (const Elf64_Dyn *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	return 0;
}

/* The loader makes these addresses absolute, unless the dynamic section is read-only. */
static const void *dynamic_address(const struct link_map *library, Elf64_Sxword tag)
{
	uintptr_t address = dynamic_value(library, tag);

	if (address && address < library->l_addr)
		address += library->l_addr;
	return (const void *)address;
}

static bool fills_offset_table(const Elf64_Rela *relocation)
{
	return ELF64_R_TYPE(relocation->r_info) == R_X86_64_JUMP_SLOT ||
	       ELF64_R_TYPE(relocation->r_info) == R_X86_64_GLOB_DAT;
}

static void **find_slot(const struct link_map *library, const char *name, Elf64_Sxword table,
			Elf64_Sxword size)
{
	const Elf64_Rela *relocations = dynamic_address(library, table);
	const Elf64_Sym *symbols = dynamic_address(library, DT_SYMTAB);
	const char *names = dynamic_address(library, DT_STRTAB);
	size_t count = dynamic_value(library, size) / sizeof(*relocations);

	for (size_t i = 0; relocations && symbols && names && i < count; i++) {
		const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];

		if (fills_offset_table(&relocations[i]) &&
		    strcmp(names + symbol->st_name, name) == 0)
			return (void **)(library->l_addr + relocations[i].r_offset);
	}
	return NULL;
}

static uintptr_t page_of(uintptr_t address)
{
	return address & -(uintptr_t)sysconf(_SC_PAGESIZE);
}

static int note_protection(struct dl_phdr_info *object, size_t size, void *data)
{
	struct search *search = data;
	uintptr_t slot = (uintptr_t)search->import.slot;

	(void)size;
	if (object->dlpi_addr != search->driver->l_addr)
		return 0;
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		uintptr_t begin = object->dlpi_addr + segment->p_vaddr;

		if (segment->p_type == PT_GNU_RELRO)
			search->import.is_read_only =
				slot >= page_of(begin) && slot < page_of(begin + segment->p_memsz);
	}
	return 1;
}

static bool is_loaded_after_plugin(const struct link_map *library)
{
	for (; library; library = library->l_prev)
		if (library->l_ld == _DYNAMIC)
			return true;
	return false;
}

static struct import find_import(const struct link_map *library, const char *name)
{
	struct search search = {.driver = library};

	search.import.slot = find_slot(library, name, DT_JMPREL, DT_PLTRELSZ);
	if (!search.import.slot)
		search.import.slot = find_slot(library, name, DT_RELA, DT_RELASZ);
	dl_iterate_phdr(note_protection, &search);
	return search.import;
}

struct exit_hook exit_hook_find(void *library)
{
	const struct link_map *driver;

	if (dlinfo(library, RTLD_DI_LINKMAP, &driver) != 0)
		return (struct exit_hook){0};
	return (struct exit_hook){.at_exit = find_import(driver, "__cxa_atexit"),
				  .finalize = find_import(driver, "__cxa_finalize"),
				  .is_finalised_first = !is_loaded_after_plugin(driver)};
}

static bool redirect(const struct import *import, void *function)
{
	void *page = (void *)page_of((uintptr_t)import->slot);

	if (import->is_read_only && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0)
		return false;
	__atomic_store_n(import->slot, function, __ATOMIC_RELEASE);
	if (import->is_read_only)
		mprotect(page, 1, PROT_READ);
	return true;
}

/* Finalisation first: no handler may be postponed until after the driver's own end. */
static bool redirect_imports(const struct exit_hook *hook)
{
	return (!hook->is_finalised_first || redirect(&hook->finalize, (void *)finalize)) &&
	       redirect(&hook->at_exit, (void *)postpone);
}

#define NOT_POSTPONED(why) \
	"its exit handler was not postponed, as " why " offload before main returns"

void exit_hook_install(const struct exit_hook *hook, bool driver_has_started)
{
	/* Its later handlers would run after its earlier ones, instead of before them. */
	if (driver_has_started)
		explanation = NOT_POSTPONED(
			"CUDA was started before OpenMP: call omp_get_num_devices first, or");
	else if (!hook->at_exit.slot)
		explanation = NOT_POSTPONED("it does not import __cxa_atexit:");
	else if (hook->is_finalised_first && !hook->finalize.slot)
		explanation = NOT_POSTPONED("it is linked and does not import __cxa_finalize:");
	else if (!redirect_imports(hook))
		explanation = NOT_POSTPONED("its table of imports is not writable:");
}

const char *exit_hook_explain(void)
{
	return explanation;
}
