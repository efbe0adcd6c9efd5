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
	struct exit_hook hook;
};

static _Atomic(struct handler *) handlers;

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

	for (struct handler *handler = atomic_exchange(&handlers, NULL); handler; handler = next) {
		next = handler->next;
		handler->function(handler->argument);
		free(handler);
	}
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

static void **find_slot(const struct link_map *library, Elf64_Sxword table, Elf64_Sxword size)
{
	const Elf64_Rela *relocations = dynamic_address(library, table);
	const Elf64_Sym *symbols = dynamic_address(library, DT_SYMTAB);
	const char *names = dynamic_address(library, DT_STRTAB);
	size_t count = dynamic_value(library, size) / sizeof(*relocations);

	for (size_t i = 0; relocations && symbols && names && i < count; i++) {
		const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];

		if (fills_offset_table(&relocations[i]) &&
		    strcmp(names + symbol->st_name, "__cxa_atexit") == 0)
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
	uintptr_t slot = (uintptr_t)search->hook.slot;

	(void)size;
	if (object->dlpi_addr != search->driver->l_addr)
		return 0;
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		uintptr_t begin = object->dlpi_addr + segment->p_vaddr;

		if (segment->p_type == PT_GNU_RELRO)
			search->hook.is_read_only =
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

struct exit_hook exit_hook_find(void *library)
{
	struct search search = {0};

	if (dlinfo(library, RTLD_DI_LINKMAP, &search.driver) != 0 ||
	    !is_loaded_after_plugin(search.driver))
		return search.hook;
	search.hook.slot = find_slot(search.driver, DT_JMPREL, DT_PLTRELSZ);
	if (!search.hook.slot)
		search.hook.slot = find_slot(search.driver, DT_RELA, DT_RELASZ);
	dl_iterate_phdr(note_protection, &search);
	return search.hook;
}

void exit_hook_install(const struct exit_hook *hook)
{
	void *page = (void *)page_of((uintptr_t)hook->slot);

	if (!hook->slot || (hook->is_read_only && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0))
		return;
	__atomic_store_n(hook->slot, (void *)postpone, __ATOMIC_RELEASE);
	if (hook->is_read_only)
		mprotect(page, 1, PROT_READ);
}
