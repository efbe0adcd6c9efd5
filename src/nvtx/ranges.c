/*
 * The tool that NVTX injects under `offtrace run`: it turns ranges into phases. A tool that the
 * user has set is started first, gets every call, and gives the answers.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "src/nvtx/nvtx_abi.h"

#define NAME_SIZE 201

static void (*_Atomic set_phase)(const char *name, uint64_t range);
static _Atomic uint64_t last_range;
static __thread int depth;

/* A registered string, under the handle that the program was given for it. */
struct string {
	const void *handle;
	char text[NAME_SIZE];
};

static pthread_mutex_t strings_mutex = PTHREAD_MUTEX_INITIALIZER;
static void *strings;

static int compare_handles(const void *left, const void *right)
{
	const uintptr_t a = (uintptr_t)((const struct string *)left)->handle;
	const uintptr_t b = (uintptr_t)((const struct string *)right)->handle;

	return (a > b) - (a < b);
}

static const char *registered_text(const void *handle)
{
	const struct string key = {.handle = handle};

	pthread_mutex_lock(&strings_mutex);

	const struct string *const *found = tfind(&key, &strings, compare_handles);
	const char *text = found ? (*found)->text : "";

	pthread_mutex_unlock(&strings_mutex);
	return text;
}

/* The program's locale may not be able to spell what is not ASCII. */
static const char *text_of(enum nvtx_message kind, const void *message, char room[NAME_SIZE])
{
	const wchar_t *wide = message;
	size_t length = 0;

	if (!message || kind < NVTX_TEXT || kind > NVTX_REGISTERED)
		return "";
	if (kind != NVTX_WIDE)
		return kind == NVTX_TEXT ? message : registered_text(message);
	if (snprintf(room, NAME_SIZE, "%.*ls", NAME_SIZE - 1, wide) >= 0)
		return room;
	for (; length + 1 < NAME_SIZE && wide[length]; length++)
		room[length] = (char)(wide[length] > '~' ? '?' : wide[length]);
	room[length] = '\0';
	return room;
}

/* Without a handle from another tool, the record is its own. */
static const void *remember(const void *handle, enum nvtx_message kind, const void *message)
{
	struct string *string = calloc(1, sizeof(*string));

	if (!string)
		return handle;
	string->handle = handle ?: string;
	snprintf(string->text, NAME_SIZE, "%s", text_of(kind, message, (char[NAME_SIZE]){0}));
	pthread_mutex_lock(&strings_mutex);

	struct string *const *kept = tsearch(string, &strings, compare_handles);
	const bool is_kept = kept && *kept == string;

	pthread_mutex_unlock(&strings_mutex);
	if (is_kept)
		return string->handle;
	free(string);
	return handle;
}

static void begin(uint64_t range, enum nvtx_message kind, const void *message)
{
	set_phase(text_of(kind, message, (char[NAME_SIZE]){0}), range);
}

/* The other tool's function of that name, if it has one; else the last argument. */
#define NEXT(name, otherwise, ...) \
	(next_##name ? ((typeof(name) *)next_##name)(__VA_ARGS__) : (otherwise))
#define MESSAGE_OF(attributes) \
	(attributes) ? (attributes)->message_kind : 0, (attributes) ? (attributes)->message : NULL

#define DEFINE_PUSH(name, parameters, message, ...) \
	static nvtx_function *_Atomic next_##name; \
	static int name parameters \
	{ \
		begin(0, message); \
		depth++; \
		return NEXT(name, depth - 1, __VA_ARGS__); \
	}

/* An event's range is never 0, which another tool's may be. */
#define DEFINE_START(name, parameters, message, ...) \
	static nvtx_function *_Atomic next_##name; \
	static uint64_t name parameters \
	{ \
		const uint64_t range = NEXT(name, ++last_range, __VA_ARGS__); \
\
		begin(range + 1, message); \
		return range; \
	}

#define TEXT NVTX_TEXT, text
#define WIDE NVTX_WIDE, text
#define ATTRIBUTES MESSAGE_OF(attributes)

DEFINE_PUSH(push, (const struct nvtx_attributes *attributes), ATTRIBUTES, attributes)
DEFINE_PUSH(push_text, (const char *text), TEXT, text)
DEFINE_PUSH(push_wide, (const wchar_t *text), WIDE, text)
DEFINE_PUSH(domain_push, (void *domain, const struct nvtx_attributes *attributes), ATTRIBUTES,
	    domain, attributes)
DEFINE_START(start, (const struct nvtx_attributes *attributes), ATTRIBUTES, attributes)
DEFINE_START(start_text, (const char *text), TEXT, text)
DEFINE_START(start_wide, (const wchar_t *text), WIDE, text)
DEFINE_START(domain_start, (void *domain, const struct nvtx_attributes *attributes), ATTRIBUTES,
	     domain, attributes)

static nvtx_function *_Atomic next_pop, *_Atomic next_domain_pop, *_Atomic next_end,
	*_Atomic next_domain_end, *_Atomic next_register_text, *_Atomic next_register_wide;

/* Returns the level that has ended, or -1. */
static int end_latest(void)
{
	if (!depth)
		return -1;
	set_phase(NULL, 0);
	return --depth;
}

static int pop(void)
{
	const int level = end_latest();

	return NEXT(pop, level);
}

static int domain_pop(void *domain)
{
	const int level = end_latest();

	return NEXT(domain_pop, level, domain);
}

static void end(uint64_t range)
{
	set_phase(NULL, range + 1);
	NEXT(end, (void)0, range);
}

static void domain_end(void *domain, uint64_t range)
{
	set_phase(NULL, range + 1);
	NEXT(domain_end, (void)0, domain, range);
}

static const void *register_text(void *domain, const char *text)
{
	return remember(NEXT(register_text, NULL, domain, text), TEXT);
}

static const void *register_wide(void *domain, const wchar_t *text)
{
	return remember(NEXT(register_wide, NULL, domain, text), WIDE);
}

#define HOOK(module, place, name) \
	{ \
		module, place, (nvtx_function *)(name), &next_##name \
	}

static const struct hook {
	enum nvtx_module module;
	unsigned place;
	nvtx_function *own, *_Atomic *next;
} hooks[] = {
	HOOK(NVTX_CORE, NVTX_START, start),
	HOOK(NVTX_CORE, NVTX_START_TEXT, start_text),
	HOOK(NVTX_CORE, NVTX_START_WIDE, start_wide),
	HOOK(NVTX_CORE, NVTX_END, end),
	HOOK(NVTX_CORE, NVTX_PUSH, push),
	HOOK(NVTX_CORE, NVTX_PUSH_TEXT, push_text),
	HOOK(NVTX_CORE, NVTX_PUSH_WIDE, push_wide),
	HOOK(NVTX_CORE, NVTX_POP, pop),
	HOOK(NVTX_DOMAINS, NVTX_DOMAIN_START, domain_start),
	HOOK(NVTX_DOMAINS, NVTX_DOMAIN_END, domain_end),
	HOOK(NVTX_DOMAINS, NVTX_DOMAIN_PUSH, domain_push),
	HOOK(NVTX_DOMAINS, NVTX_DOMAIN_POP, domain_pop),
	HOOK(NVTX_DOMAINS, NVTX_REGISTER_TEXT, register_text),
	HOOK(NVTX_DOMAINS, NVTX_REGISTER_WIDE, register_wide),
};

#define HOOK_COUNT (sizeof(hooks) / sizeof(*hooks))

/* NULL if this NVTX lacks the function. */
static nvtx_function **slot_of(const struct nvtx_callbacks *callbacks, const struct hook *hook)
{
	nvtx_function ***table;
	unsigned count;

	return callbacks->get_table(hook->module, &table, &count) && hook->place < count
		       ? table[hook->place]
		       : NULL;
}

static bool start_users_tool(nvtx_lookup *lookup)
{
	const char *path = getenv("OFFTRACE_NVTX_TOOL");
	void *tool = path && *path ? dlopen(path, RTLD_LAZY) : NULL;
	typeof(InitializeInjectionNvtx2) *start_tool =
		tool ? (typeof(start_tool))dlsym(tool, "InitializeInjectionNvtx2") : NULL;

	return start_tool && start_tool != InitializeInjectionNvtx2 && start_tool(lookup);
}

int InitializeInjectionNvtx2(nvtx_lookup *lookup)
{
	const struct nvtx_callbacks *callbacks = lookup(NVTX_CALLBACKS);
	nvtx_function **slots[HOOK_COUNT], *stubs[HOOK_COUNT];

	set_phase = (void (*)(const char *, uint64_t))dlsym(RTLD_DEFAULT, "offtrace_set_phase");
	if (!callbacks || !set_phase)
		return start_users_tool(lookup);
	for (size_t i = 0; i < HOOK_COUNT; i++) {
		slots[i] = slot_of(callbacks, &hooks[i]);
		stubs[i] = slots[i] ? *slots[i] : NULL;
	}

	const bool has_tool = start_users_tool(lookup);

	for (size_t i = 0; i < HOOK_COUNT; i++) {
		if (slots[i] && has_tool && *slots[i] != stubs[i])
			*hooks[i].next = *slots[i];
		if (slots[i])
			*slots[i] = hooks[i].own;
	}
	return 1;
}
