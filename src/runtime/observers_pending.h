#if __has_include("src/runtime/observers/observers.h")
#include "src/runtime/observers/observers.h"
#else
#include "src/runtime/lock.h"
static inline void observers_start(void)
{
}
static inline void observers_set_info(uint32_t bits)
{
	(void)bits;
}
static inline void observers_print_tables(void)
{
}
static inline void observers_at_fork(enum fork_stage stage)
{
	(void)stage;
}
static inline void observers_find_tool(void)
{
}
#endif
