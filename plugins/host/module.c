/* A host image is a shared object. Each device loads its own copy, from a file in memory. */
#include <alloca.h>
#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "plugins/host/host.h"
#include "plugins/host/imports.h"
#include "plugins/host/symbols.h"
#include "src/binary/entry_table.h"

/* A debugger reads the image through its descriptor. Those from here on are closed after use. */
#define KEPT_DESCRIPTORS 128

struct offtrace_module {
	Elf *elf;
	int descriptor;
	ino_t inode;
	char path[128];
	void *_Atomic handle;
	struct symbols symbols; /* Read at the first lookup. */
	struct offtrace_kernel *kernels;
};

/*
 * The images of clang 14 to 16 let the loader bind their own symbols to the program's or another
 * device's. A protected symbol is always bound within its image.
 */
static bool protect_symbols(const struct offtrace_module *module, const char *file)
{
	const struct elf_symbols exported = elf_symbols_open(module->elf, SHT_DYNSYM);
	const size_t size = exported.count * sizeof(Elf64_Sym);
	Elf64_Sym *symbols = malloc(size + 1);

	if (!symbols)
		return false;
	memcpy(symbols, file + exported.file_offset, size);
	for (Elf64_Sym *symbol = symbols; symbol < symbols + exported.count; symbol++) {
		if (symbol->st_shndx != SHN_UNDEF && symbol->st_other == STV_DEFAULT)
			symbol->st_other = STV_PROTECTED;
	}

	const bool is_written = pwrite(module->descriptor, symbols, size,
				       (off_t)exported.file_offset) == (ssize_t)size;

	free(symbols);
	return is_written;
}

static bool write_file(struct offtrace_module *module, const struct offtrace_image *image)
{
	struct stat status;

	module->descriptor = memfd_create("omptarget-image", MFD_CLOEXEC);
	if (module->descriptor < 0 || fstat(module->descriptor, &status))
		return false;
	module->inode = status.st_ino;
	for (size_t done = 0; done < image->size;) {
		const ssize_t written = write(module->descriptor, (const char *)image->bytes + done,
					      image->size - done);

		if (written <= 0)
			return false;
		done += (size_t)written;
	}
	return protect_symbols(module, image->bytes);
}

/*
 * dlopen hands back an earlier object with the same path, and descriptors are used again. So the
 * path spells a serial number, in binary, as "./" and "/". It has the process's number and not
 * "self", which in a debugger would be the debugger.
 */
static void name_file(struct offtrace_module *module)
{
	static atomic_uint serial;
	char process[16] = "self";
	const ssize_t length = readlink("/proc/self", process, sizeof(process) - 1);

	if (length > 0)
		process[length] = '\0';

	char *end = stpcpy(stpcpy(stpcpy(module->path, "/proc/"), process), "/");

	for (unsigned bits = serial++; bits; bits /= 2)
		end = stpcpy(end, bits % 2 ? "./" : "/");
	snprintf(end, (size_t)(module->path + sizeof(module->path) - end), "fd/%d",
		 module->descriptor);
}

/* The program may have closed it, and opened a file of its own under that number. */
static void close_file(struct offtrace_module *module)
{
	struct stat status;

	if (!fstat(module->descriptor, &status) && status.st_ino == module->inode)
		close(module->descriptor);
	module->descriptor = -1;
}

bool host_create_module(struct offtrace_device *device, const struct offtrace_image *image,
			struct offtrace_module **created, struct offtrace_error *error)
{
	struct offtrace_module *module = calloc(1, sizeof(*module));

	(void)device;
	if (!module)
		return host_fail(error, "out of memory");
	module->elf = elf_file_from_memory(image->bytes, image->size);
	if (!write_file(module, image)) {
		host_fail(error, "cannot put it in a file in memory: %m");
		return !host_unload_image(module, error);
	}
	name_file(module);
	*created = module;
	return true;
}

bool host_load_image(struct offtrace_module *module, struct offtrace_error *error)
{
	void *handle = dlopen(module->path, RTLD_LAZY | RTLD_LOCAL);
	void *none = NULL;

	if (!handle) {
		const char *reason = dlerror();
		const size_t length = strlen(module->path);

		return host_fail(error, "%s",
				 strncmp(reason, module->path, length) ? reason
								       : reason + length + 2);
	}
	if (!atomic_compare_exchange_strong(&module->handle, &none, handle))
		dlclose(handle);
	else if (module->descriptor >= KEPT_DESCRIPTORS)
		close_file(module);
	return true;
}

static uintptr_t bias_of(const struct offtrace_module *module)
{
	const struct link_map *object;

	return dlinfo(module->handle, RTLD_DI_LINKMAP, &object) ? 0 : object->l_addr;
}

static const struct symbol *find(struct offtrace_module *module,
				 const struct offtrace_symbol *wanted, struct offtrace_error *error)
{
	const struct symbol *symbol;

	if (!module->symbols.list &&
	    !symbols_read(&module->symbols, module->elf, bias_of(module))) {
		error->call = "calloc";
		host_fail(error, "out of memory");
		return NULL;
	}
	if (!(symbol = symbols_find(&module->symbols, wanted)))
		host_fail(error, "the image does not export it");
	return symbol;
}

bool host_find_global(struct offtrace_module *module, const struct offtrace_symbol *symbol,
		      void **address, size_t *size, struct offtrace_error *error)
{
	if (symbol->place) {
		*address = (void *)(bias_of(module) + symbol->place);
		*size = symbol->size;
		return true;
	}

	const struct symbol *found = find(module, symbol, error);

	if (found) {
		*address = (void *)found->address;
		*size = found->size;
	}
	return found;
}

static uintptr_t address_of(const struct offtrace_module *module, const char *name)
{
	const struct symbol *found =
		symbols_find(&module->symbols, &(struct offtrace_symbol){.name = name});

	return found ? found->address : 0;
}

/* Flang gives each kernel the environment that it has on a GPU, and clang does not. */
static bool is_from_flang(const struct offtrace_module *module, const char *kernel)
{
	char *name = alloca(strlen(kernel) + sizeof(ENVIRONMENT_SUFFIX));

	stpcpy(stpcpy(name, kernel), ENVIRONMENT_SUFFIX);
	return address_of(module, name);
}

bool host_find_kernel(struct offtrace_module *module, const struct offtrace_symbol *symbol,
		      struct offtrace_kernel **kernel, struct offtrace_error *error)
{
	const struct symbol *found = find(module, symbol, error);

	if (!found)
		return false;
	if (!(*kernel = malloc(sizeof(**kernel)))) {
		error->call = "malloc";
		return host_fail(error, "out of memory");
	}
	**kernel = (struct offtrace_kernel){.code = (void (*)(void))found->address,
					    .is_from_flang = is_from_flang(module, symbol->name),
					    .next = module->kernels};
	if ((*kernel)->is_from_flang)
		(*kernel)->run_teams = (run_teams_function *)address_of(module, RUN_TEAMS_SYMBOL);
	module->kernels = *kernel;
	return true;
}

bool host_link_image(struct offtrace_module *module, offtrace_translator *translate, void *context,
		     struct offtrace_error *error)
{
	return imports_translate(module->elf, bias_of(module), translate, context) ||
	       host_fail(error, "cannot write to its table of addresses: %m");
}

bool host_unload_image(struct offtrace_module *module, struct offtrace_error *error)
{
	(void)error;
	if (module->handle)
		dlclose(module->handle);
	close_file(module);
	for (struct offtrace_kernel *kernel; (kernel = module->kernels); free(kernel))
		module->kernels = kernel->next;
	free(module->symbols.list);
	elf_end(module->elf);
	free(module);
	return true;
}
