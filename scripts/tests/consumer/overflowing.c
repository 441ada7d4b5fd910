/* Reads one byte past a block: a fault that only an instrumented build shows. */
int core_answer(void);

#define ON_LOAD impl.max_pools = (uint32_t)core_answer()
#define ON_DESTROY (void)((volatile unsigned char *)pool->live)[pool->room]
#include <minimal.c> /* NOLINT(bugprone-suspicious-include) */
