/* Modules, from real cubins. The fake reads them by itself, to be a check on the plugin. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "module.h"

enum {
	NEW_ABI_VERSION = 8,
	DEFAULT_SHARED_LIMIT = 48 * 1024,
	MAX_SHARED_LIMIT = 227 * 1024
};
enum {
	FORMAT_WITH_LENGTH = 4,
	ATTRIBUTE_PARAMETER_SIZE = 0x19
};

/* A record of a kernel's .nv.info section. */
struct attribute {
	uint8_t format;
	uint8_t id;
	uint16_t value;
};

static CUmodule modules;

static const Elf64_Shdr *section_at(const char *image, size_t index)
{
	return (const Elf64_Shdr *)(image + ((const Elf64_Ehdr *)image)->e_shoff) + index;
}

static const Elf64_Shdr *find_section(const char *image, const char *prefix, const char *rest)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
	const char *names = image + section_at(image, header->e_shstrndx)->sh_offset;

	for (size_t i = 0; i < header->e_shnum; i++) {
		const char *name = names + section_at(image, i)->sh_name;

		if (strncmp(name, prefix, strlen(prefix)) == 0 &&
		    strcmp(name + strlen(prefix), rest) == 0)
			return section_at(image, i);
	}
	return NULL;
}

static size_t parameter_size(const char *image, const char *function)
{
	const Elf64_Shdr *info = find_section(image, ".nv.info.", function);

	for (size_t at = 0; info && at < info->sh_size;) {
		struct attribute attribute;

		memcpy(&attribute, image + info->sh_offset + at, sizeof(attribute));
		if (attribute.id == ATTRIBUTE_PARAMETER_SIZE)
			return attribute.value;
		at += sizeof(attribute) +
		      (attribute.format == FORMAT_WITH_LENGTH ? attribute.value : 0);
	}
	return 0;
}

static CUdeviceptr load_variable(const char *image, const Elf64_Sym *symbol, const char *name)
{
	const Elf64_Shdr *section = section_at(image, symbol->st_shndx);
	const char *bytes = image + section->sh_offset + symbol->st_value;
	CUdeviceptr address =
		fake_memory_add(section->sh_type == SHT_NOBITS ? NULL : bytes, symbol->st_size);

	if (symbol->st_size == sizeof(address) &&
	    (strstr(name, "_array_object_") || strstr(name, "__omp_offloading_")))
		memcpy(fake_memory_resolve(NULL, address, sizeof(address)), &address,
		       sizeof(address));
	return address;
}

static void load_symbol(CUmodule module, const char *image, const Elf64_Sym *symbol,
			const char *name)
{
	struct CUfunc_st *loaded = &module->symbols[module->count++];

	*loaded =
		(struct CUfunc_st){module, strdup(name), 0, symbol->st_size, DEFAULT_SHARED_LIMIT};
	if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
		loaded->size = parameter_size(image, name);
	else
		loaded->address = load_variable(image, symbol, name);
}

static CUmodule load_symbols(const char *image, const Elf64_Shdr *table)
{
	const Elf64_Sym *symbols = (const Elf64_Sym *)(image + table->sh_offset);
	const char *names = image + section_at(image, table->sh_link)->sh_offset;
	size_t count = table->sh_size / sizeof(*symbols);
	CUmodule module = fake_allocate(sizeof(*module) + count * sizeof(module->symbols[0]));

	*module = (struct CUmod_st){.next = modules, .context = fake_current};
	for (size_t i = 0; i < count; i++)
		if (symbols[i].st_shndx != SHN_UNDEF && symbols[i].st_size)
			load_symbol(module, image, &symbols[i], names + symbols[i].st_name);
	return modules = module;
}

/* For LLVM 19's sake, the tests give some cubins the older flags under the newer ABI version. */
static int sm_of(const Elf64_Ehdr *header)
{
	bool is_new = header->e_ident[EI_ABIVERSION] >= NEW_ABI_VERSION && (header->e_flags >> 24);

	return (int)(header->e_flags >> (is_new ? 8 : 0) & 0xff);
}

CUresult fake_module_load(CUmodule *loaded, const void *image)
{
	const Elf64_Ehdr *header = image;
	int sm = sm_of(header);

	FAKE_REQUIRE(memcmp(image, ELFMAG, SELFMAG) == 0 && header->e_machine == EM_CUDA,
		     "the image is no cubin");
	FAKE_REQUIRE(sm / 10 == fake_current->sm / 10 && sm <= fake_current->sm,
		     "an sm_%d image is loaded on an sm_%d GPU", sm, fake_current->sm);
	*loaded = load_symbols(image, find_section(image, ".symtab", ""));
	fake_log("{\"load\": %d, \"gpu\": %d}\n", sm, fake_current->gpu);
	return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
	FAKE_CALL(NEEDS_CONTEXT);
	return fake_module_load(module, image);
}

static void require_current(CUmodule module)
{
	FAKE_REQUIRE(module->context == fake_current,
		     "the module is unloaded, or not of the current context");
}

CUresult cuModuleUnload(CUmodule hmod)
{
	FAKE_CALL(NEEDS_CONTEXT);
	require_current(hmod);
	for (size_t i = 0; i < hmod->count; i++)
		if (hmod->symbols[i].address)
			fake_memory_remove(hmod->symbols[i].address);
	hmod->context = NULL;
	return CUDA_SUCCESS;
}

static CUfunction find_symbol(CUmodule module, const char *name)
{
	for (size_t i = 0; i < module->count; i++)
		if (strcmp(module->symbols[i].name, name) == 0)
			return &module->symbols[i];
	return NULL;
}

const void *fake_module_variable(CUmodule module, const char *name, size_t *size)
{
	CUfunction variable = find_symbol(module, name);

	*size = variable ? variable->size : 0;
	return variable ? fake_memory_resolve(NULL, variable->address, variable->size) : NULL;
}

const char *fake_module_name_at(CUmodule module, CUdeviceptr address)
{
	for (size_t i = 0; i < module->count; i++)
		if (address && module->symbols[i].address == address)
			return module->symbols[i].name;
	fake_violation("%#llx is no constructor or destructor", address);
}

CUresult cuModuleGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod, const char *name)
{
	FAKE_CALL(NEEDS_CONTEXT);
	CUfunction variable = find_symbol(hmod, name);

	require_current(hmod);
	if (!variable || !variable->address)
		return CUDA_ERROR_NOT_FOUND;
	*dptr = variable->address;
	*bytes = variable->size;
	return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
	FAKE_CALL(NEEDS_CONTEXT);
	CUfunction function = find_symbol(hmod, name);

	require_current(hmod);
	if (!function || function->address)
		return CUDA_ERROR_NOT_FOUND;
	*hfunc = function;
	return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
	FAKE_CALL(NEEDS_CONTEXT);
	require_current(hfunc->module);
	FAKE_REQUIRE(attrib == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ||
			     attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
		     "the fake lacks attribute %d", attrib);
	*pi = attrib == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : (int)hfunc->shared_limit;
	return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value)
{
	FAKE_CALL(NEEDS_CONTEXT);
	require_current(hfunc->module);
	if (attrib != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value < 0 ||
	    value > MAX_SHARED_LIMIT)
		return CUDA_ERROR_INVALID_VALUE;
	hfunc->shared_limit = value;
	return CUDA_SUCCESS;
}
